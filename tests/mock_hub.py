"""A Hugging Face Hub on this machine."""

import json
import shutil
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def folder(tiny, tmp_path):
    return Path(shutil.copytree(tiny("bert"), tmp_path / "model"))


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """Serves `folder` as any model, into an empty cache. `status` and `hangs` spoil it, and
    `revisions` names other folders."""
    state = SimpleNamespace(status=200, hangs=False, fetched=[], release=threading.Event())
    state.revisions = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if state.hangs:
                state.release.wait()
                return
            revision = next((name for name in state.revisions if f"/{name}" in self.path), "main")
            served = state.revisions.get(revision, folder)
            file = served / self.path.partition("?")[0].rpartition("/")[2]
            if self.path.startswith("/api/"):
                files = [{"rfilename": path.name, "size": 1} for path in served.iterdir()]
                status, body = 200, json.dumps({"id": "x", "siblings": files}).encode()
            else:
                status, body = (200, file.read_bytes()) if file.exists() else (404, b"")
                state.fetched += [file.name] * (self.command == "GET")
            self.send_response(max(status, state.status))
            headers = {
                "Content-Length": len(body),
                "ETag": sha256(body).hexdigest(),
                "X-Repo-Commit": sha256(revision.encode()).hexdigest()[:40],
            }
            for name, value in (
                headers | {"X-Error-Code": "EntryNotFound" * (status == 404)}
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as state.server:
        threading.Thread(target=state.server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{state.server.server_port}"
        constants = "huggingface_hub.constants"
        monkeypatch.setattr(f"{constants}.ENDPOINT", address)
        monkeypatch.setattr(
            f"{constants}.HUGGINGFACE_CO_URL_TEMPLATE",
            address + "/{repo_id}/resolve/{revision}/{filename}",
        )
        monkeypatch.setattr(f"{constants}.HF_HUB_CACHE", str(tmp_path / "cache"))
        yield state
        state.release.set()
        state.server.shutdown()
