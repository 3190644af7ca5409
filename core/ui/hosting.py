"""What the server was started with, and who may ask which model."""

import ipaddress
import json
import os
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from ..engine.model_access import ModelAccess
from ..options import DB_VARIABLE, PRELOAD_VARIABLE, PUBLIC_VARIABLE, TALK_VARIABLE
from ..store.database import path_to_read
from ..views import talk

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def database_path() -> Path:
    return path_to_read(os.environ.get(DB_VARIABLE))


def preloaded() -> tuple[str, ...]:
    return tuple(json.loads(os.environ.get(PRELOAD_VARIABLE, "[]")))


@cache
def served_talk() -> talk.Talk:
    """The one that Present starts."""
    file = os.environ.get(TALK_VARIABLE)
    return talk.read(Path(file)) if file else talk.built_in()


def server_access() -> ModelAccess:
    """That of a visitor on this machine."""
    is_shared = os.environ.get(PUBLIC_VARIABLE) or not _is_loopback(st.get_option("server.address"))
    return ModelAccess(bool(is_shared), preloaded())


def access() -> ModelAccess:
    """Public, unless the server and the visitor are both plainly on this machine alone."""
    headers = st.context.headers
    visited = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    is_remote = any(header in headers for header in _PROXY_HEADERS) or not _is_loopback(visited)
    return ModelAccess(True, preloaded()) if is_remote else server_access()


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
