"""An OpenAI-compatible server on this machine, whose faults a test chooses."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.text import Cloze
from helpers import QUICK

BIRDS = "Birds can ___."
RETRY_AT_ONCE = {"Retry-After-Ms": "1"}


def run(negprobe, url, *more):
    return negprobe("run", "chat:m", "--server", url, "--db", "r.duckdb", *QUICK, *more)


def card(url, model="chat:m"):
    return find_model(model, Settings(server=url)).card


def ask(url, sentences=(BIRDS,), in_the_run=0):
    """The replies, and the notices on the way."""
    notices = []
    model = find_model("chat:m", Settings(server=url), notices.append)
    scorer = model.load(notices.append, in_the_run)
    predictions = scorer.fill(list(map(Cloze.parse, sentences)), [[]] * len(sentences))
    return [prediction and prediction.reply for prediction in predictions], notices


def completion(text, finish="stop"):
    message = {"role": "assistant", "content": text}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def refusal(status, message="no"):
    return status, {"error": {"message": message}}


@contextmanager
def answering(respond, headers=RETRY_AT_ONCE, route="/v1/chat/completions", pages=None):
    """Gives the address and the requests. `respond` takes a request's last line, and all of it.

    `pages` has the JSON for each path that may be read with GET.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = (pages or {}).get(self.path)
            self.answer(*((200, page) if page else refusal(404)))

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not self.path.startswith(route):
                return self.answer(*refusal(404))
            requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
            text = request.get("prompt") or request["messages"][-1]["content"]
            return self.answer(*respond(text.split("\n")[-1], request))

        def answer(self, status, body):
            with suppress(OSError):  # the client may have given up
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64  # with the default of 5, eight requests at once stall for a second

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
