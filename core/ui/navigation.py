"""The pages, and links between them that keep the filters."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from .filters import shared_parameters

_FOLDER = Path(__file__).resolve().parents[2] / "pages"
_SECTIONS = {
    "": {
        "overview": "Overview",
        "error-rates": "Error rates",
        "rank-curves": "Rank curves",
        "distractors": "Distractors",
        "referent-change": "Referent change",
        "probe": "Live probe",
    },
    "Evidence": {
        "slices": "Slices",
        "sentences": "Sentences",
        "minimal-pairs": "Minimal pairs",
        "replication": "Replication",
    },
}
TITLES = {path: title for section in _SECTIONS.values() for path, title in section.items()}


def _page(path: str) -> st.Page:
    script = _FOLDER / f"{path.replace('-', '_')}.py"
    return st.Page(script, title=TITLES[path], url_path=path, default=path == "overview")


def draw() -> st.Page:
    sections = {name: list(map(_page, paths)) for name, paths in _SECTIONS.items()}
    return st.navigation(sections, position="top")


def link(path: str, label: str, **parameters: Any) -> None:
    query = shared_parameters() | parameters
    st.page_link(_page(path), label=label, icon=":material/arrow_forward:", query_params=query)


def href(path: str, **parameters: Any) -> str:
    return f"{path}?{urlencode(shared_parameters() | parameters, doseq=True)}"
