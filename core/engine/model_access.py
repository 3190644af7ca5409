"""Which models the probe may ask, and getting hold of one."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from ..errors import NegprobeError
from ..scoring import Scorer
from ..scoring.loading.locating import can_score, find_locally
from ..scoring.loading.model_cache import MODELS
from ..store.records import ModelRow
from ..study.catalogue import KNOWN_MODELS, PREFERRED_MODELS, known_model
from ..study.reading.files import is_folder
from ..text import listed

if TYPE_CHECKING:
    from ..scoring.inside.layers import LayerReader


class Status(StrEnum):
    READY = "ready"
    DOWNLOAD = "needs a download"
    STORED_ONLY = "stored answers only"


class NeedsDownloadError(NegprobeError):
    """The viewer has not yet agreed to it."""


@dataclass(frozen=True)
class Offer:
    name: str
    source: str
    """What to load: a short name, a Hub id or a folder."""
    status: Status
    stored: ModelRow | None = None


@dataclass(frozen=True)
class Access:
    public: bool = False
    """Visitors get stored answers and the preloaded models, and nothing else."""
    preloaded: tuple[str, ...] = ()
    downloads_unasked: bool = False

    def offers(self, stored: Mapping[str, ModelRow]) -> dict[str, Offer]:
        found = {name: self._stored_offer(row) for name, row in stored.items()}
        if not self.public:
            loadable = {o.source for o in found.values() if o.status is not Status.STORED_ONLY}
            for name, known in KNOWN_MODELS.items():
                if (
                    known.source
                    and known.source not in loadable
                    and (can_score() or name not in found)
                ):
                    shown = f"{name}-2" if name in found else name  # other weights have its name
                    found[shown] = replace(_offer(name), name=shown)
        for offer in map(_offer, self.preloaded):
            found[offer.name] = Offer(
                offer.name, offer.source, offer.status, stored.get(offer.name)
            )
        return found

    def _stored_offer(self, row: ModelRow) -> Offer:
        known = known_model(row["source"])
        # A folder's path is not stored, and a suffixed name means files that the Hub has replaced.
        is_current = row["name"] == (known.name if known else row["source"]) or (
            known and known.identity and known.identity == row["identity"]
        )
        if self.public or not is_current:
            return Offer(row["name"], row["name"], Status.STORED_ONLY, row)
        return Offer(row["name"], row["source"], _offer(row["source"]).status, row)

    def preferred(self, offers: Mapping[str, Offer], avoid: str = "") -> Offer:
        def rank(offer: Offer) -> tuple[bool, ...]:
            unloved = [offer.name != favourite for favourite in PREFERRED_MODELS]
            standing = (offer.source not in self.preloaded, offer.status is not Status.READY)
            return (offer.name == avoid, *standing, offer.stored is None, *unloved)

        if not offers:
            raise NegprobeError("This server has no stored answers and no preloaded model.")
        return min(offers.values(), key=rank)

    def resolve(self, typed: str, offers: Mapping[str, Offer]) -> Offer:
        """A name, enough of one to tell it from the rest, a Hub id or a folder."""
        known = known_model(typed)
        if offer := offers.get(typed) or offers.get(known.name if known else ""):
            return offer
        names_folder = not self.public and is_folder(typed)
        matches = [] if names_folder else [name for name in offers if typed.lower() in name.lower()]
        if len(matches) == 1:
            return offers[matches[0]]
        if matches:
            raise NegprobeError(f"'{typed}' could be {listed(matches)}. Pick one.")
        if self.public:
            raise NegprobeError(
                f"This server offers only these models: {listed(list(offers), 20)}."
            )
        return _offer(typed)

    @contextmanager
    def using(self, offer: Offer) -> Iterator[Scorer]:
        with self._turn(offer), MODELS.using(offer.source) as scorer:
            yield scorer

    @contextmanager
    def looking_inside(self, offer: Offer) -> Iterator["LayerReader"]:
        with self._turn(offer), MODELS.looking_inside(offer.source) as reader:
            yield reader

    def _turn(self, offer: Offer) -> AbstractContextManager[None]:
        if offer.status is Status.STORED_ONLY:
            how = "To probe it, type the path of its folder in the model picker."
            if self.public or not can_score():
                how = (
                    "Pick a model that is ready."
                    if self.public
                    else "Asking it needs torch and transformers."
                )
            raise NegprobeError(
                f"{offer.name} has stored answers only, and none to this sentence. {how}"
            )
        if offer.status is Status.DOWNLOAD and not self.downloads_unasked:
            raise NeedsDownloadError(f"{offer.name} is not on this machine yet.")
        return MODELS.queue() if self.public else nullcontext()


def _offer(source: str) -> Offer:
    if not can_score():
        return Offer(source, source, Status.STORED_ONLY)
    try:
        weights = find_locally(source)
    except NegprobeError:
        return Offer(source, source, Status.READY)  # asking it gives the reason
    if weights is None:
        return Offer(source, source, Status.DOWNLOAD)
    return Offer(weights.name, source, Status.READY)
