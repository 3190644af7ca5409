"""Choosing a model to probe, and getting hold of it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import StrEnum

import streamlit as st

from ..analysis.wording import model_label
from ..errors import NegprobeError
from ..scoring import Scorer
from ..scoring.model_cache import MODELS
from ..scoring.weights import (
    download_megabytes,
    download_size,
    find_locally,
    locate,
    megabytes_fetched,
)
from ..store.records import Row
from ..study.catalogue import KNOWN_MODELS, known_model
from .server import preloaded
from .view import View

_PREFERRED = ("roberta-large", "roberta-base", "bert-base-cased")


class Status(StrEnum):
    READY = "ready"
    DOWNLOAD = "needs a download"
    STORED_ONLY = "stored answers only"


@dataclass(frozen=True)
class Offer:
    name: str
    source: str
    """What to load: a short name, a Hub id or a folder."""
    status: Status
    stored: Row | None = None

    @property
    def label(self) -> str:
        return model_label(self.stored) if self.stored else self.name


def offers(view: View) -> dict[str, Offer]:
    stored = view.results.stored_models
    found = {name: _stored_offer(row) for name, row in stored.items()}
    for name in (name for name, known in KNOWN_MODELS.items() if known.hub and name not in found):
        found[name] = _offer(name)
    for source in preloaded():
        offer = _offer(source)
        found[offer.name] = Offer(offer.name, source, offer.status, stored.get(offer.name))
    return found


def _stored_offer(row: Row) -> Offer:
    known = known_model(row["source"])
    # A folder's path is not stored, and a suffixed name means weights that the Hub has replaced.
    if row["name"] != (known.name if known else row["source"]):
        return Offer(row["name"], row["name"], Status.STORED_ONLY, row)
    return Offer(row["name"], row["source"], _offer(row["source"]).status, row)


def _offer(source: str) -> Offer:
    try:
        weights = find_locally(source)
    except NegprobeError:
        return Offer(source, source, Status.READY)  # asking it gives the reason
    if weights is None:
        return Offer(source, source, Status.DOWNLOAD)
    return Offer(weights.name, source, Status.READY)


def pick_model(label: str, key: str, offered: dict[str, Offer], avoid: str = "") -> Offer:
    """Kept in the URL by hand: Streamlit would store the label, whose status varies by machine."""

    def rank(name: str) -> tuple[bool, ...]:
        unloved = [name != favourite for favourite in _PREFERRED]
        return (name == avoid, name not in preloaded(), offered[name].stored is None, *unloved)

    def described(name: str) -> str:
        offer = offered.get(name) or _offer(name)
        return f"{offer.label} · {offer.status}"

    widget, default = f"_picked_{key}", min(offered, key=rank)
    if widget not in st.session_state:
        st.session_state[widget] = st.query_params.get(key) or default
    current = st.session_state[widget] or default
    chosen = (
        st.selectbox(
            label,
            list(dict.fromkeys([*offered, current])),
            key=widget,
            format_func=described,
            accept_new_options=True,
            placeholder="A name, Hub id or folder",
        )
        or default
    )
    if st.query_params.get(key, default) != chosen:
        st.query_params[key] = chosen
    return offered.get(chosen) or _offer(chosen)


@contextmanager
def scorer_of(offer: Offer) -> Iterator[Scorer]:
    """The loaded model. A download starts only when the viewer agrees to it."""
    if offer.status is Status.STORED_ONLY:
        raise NegprobeError(
            f"{offer.name} has stored answers only, and none to this sentence. To probe it, type "
            "the path of its folder in the model picker."
        )
    if find_locally(offer.source) is None:
        _download(offer)
    with ExitStack() as stack:
        with st.spinner("Loading the model", show_time=True):
            scorer = stack.enter_context(MODELS.using(offer.source))
        yield scorer


def _download(offer: Offer) -> None:
    place = st.empty()
    label = f"Download the model ({download_size(offer.source)})"
    if not place.button(label, key=f"download-{offer.name}"):
        raise NegprobeError(f"{offer.name} is not on this machine yet.")
    total = download_megabytes(offer.source)
    pool = ThreadPoolExecutor(1)
    download = pool.submit(locate, offer.source)
    pool.shutdown(wait=False)  # the download goes on if the viewer leaves the page
    while wait([download], timeout=0.5).not_done:
        fetched = megabytes_fetched(offer.source)
        place.progress(min(fetched / total, 1.0) if total else 0.0, f"Downloaded {fetched:,} MB")
    place.empty()
    download.result()
