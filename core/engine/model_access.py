"""The models that a visitor to the dashboard may ask, and the loading of the one they pick."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from ..errors import NegprobeError
from ..scoring import Scorer
from ..scoring.backend import FOLDER, SERVER
from ..scoring.loading.locating import can_score, find_locally
from ..scoring.loading.model_cache import MODELS
from ..store.records import ModelRow
from ..study.catalogue import KNOWN_MODELS, PREFERRED_MODELS, known_model
from ..study.reading.files import is_folder
from ..text import listed

if TYPE_CHECKING:
    from ..scoring.inside.layers import LayerReader


class Availability(StrEnum):
    """Whether a model can answer a new sentence on this machine. The values are shown to users."""

    READY = "ready"
    NEEDS_DOWNLOAD = "needs a download"
    STORED_ONLY = "stored answers only"


class NeedsDownloadError(NegprobeError):
    """The model is not on this machine, and the visitor has not yet agreed to download it."""


class AmbiguousModelError(NegprobeError):
    """What the visitor typed is a part of several models' names."""

    def __init__(self, typed: str, matches: list[str]) -> None:
        super().__init__(f"'{typed}' could be {listed(matches)}. Pick one.")
        self.matches = matches


@dataclass(frozen=True)
class ModelChoice:
    """One entry of a model picker."""

    name: str
    """The name to show, which is also the name of its rows in the database."""
    source: str
    """What to load: a short name, a Hub id or a folder."""
    availability: Availability
    stored: ModelRow | None = None
    """The model's row in the database, if it has been run."""


@dataclass(frozen=True)
class ModelAccess:
    """The rules on which models one visitor may ask."""

    public: bool = False
    """If true, the visitor gets stored answers and the preloaded models, and nothing else."""
    preloaded: tuple[str, ...] = ()
    """The models that the server loaded when it started."""
    download_without_asking: bool = False
    """If false, asking a model that is not on this machine raises `NeedsDownloadError`."""

    def choices(self, stored: Mapping[str, ModelRow]) -> dict[str, ModelChoice]:
        """The picker's entries by name: the `stored` models, then known and preloaded ones."""
        choices = {name: self._stored_choice(row) for name, row in stored.items()}
        if not self.public:
            choices |= _other_known_models(choices)
        for choice in map(_choice_for, self.preloaded):
            choices[choice.name] = replace(choice, stored=stored.get(choice.name))
        return choices

    def default_choice(self, choices: Mapping[str, ModelChoice]) -> ModelChoice:
        """The entry that a picker opens on."""

        def drawbacks(choice: ModelChoice) -> tuple[bool, ...]:
            return (
                choice.source not in self.preloaded,
                choice.availability is not Availability.READY,
                choice.stored is None,
                *(choice.name != preferred for preferred in PREFERRED_MODELS),
            )

        if not choices:
            raise NegprobeError("This server has no stored answers and no preloaded model.")
        return min(choices.values(), key=drawbacks)

    def find(self, typed: str, choices: Mapping[str, ModelChoice]) -> ModelChoice:
        """The model that a visitor typed: a name, a unique part of one, a Hub id or a folder."""
        known = known_model(typed)
        if choice := choices.get(typed) or choices.get(known.name if known else ""):
            return choice
        sources = {choice.stored["source"] for choice in choices.values() if choice.stored}
        if not self.public and (is_folder(typed) or typed in sources - {FOLDER, SERVER}):
            return _choice_for(typed)
        matches = [name for name in choices if typed.lower() in name.lower()]
        if len(matches) == 1:
            return choices[matches[0]]
        if matches:
            raise AmbiguousModelError(typed, matches)
        if self.public:
            raise NegprobeError(
                f"This server offers only these models: {listed(list(choices), 20)}."
            )
        return _choice_for(typed)

    @contextmanager
    def scorer(self, choice: ModelChoice) -> Iterator[Scorer]:
        """Load the model if need be, and lend its scorer. Other visitors wait meanwhile."""
        self._check_it_can_be_asked(choice)
        with self._place_in_queue(), MODELS.using(choice.source) as scorer:
            yield scorer

    @contextmanager
    def layer_reader(self, choice: ModelChoice) -> Iterator["LayerReader"]:
        """Load the model if need be, and lend a reader of its layers. Others wait meanwhile."""
        self._check_it_can_be_asked(choice)
        with self._place_in_queue(), MODELS.looking_inside(choice.source) as reader:
            yield reader

    def _stored_choice(self, row: ModelRow) -> ModelChoice:
        known = known_model(row["source"])
        # A stored model can be loaded again only if its source still gives the same files. A
        # folder's path is not stored, and a suffixed name means files that the Hub has replaced.
        has_plain_name = row["name"] == (known.name if known else row["source"])
        has_known_files = bool(known and known.identity and known.identity == row["identity"])
        if known and known.adapter:  # another release may have shipped other weights by this name
            has_plain_name = False
        if self.public or not (has_plain_name or has_known_files):
            return ModelChoice(row["name"], row["name"], Availability.STORED_ONLY, row)
        return replace(_choice_for(row["source"]), name=row["name"], stored=row)

    def _check_it_can_be_asked(self, choice: ModelChoice) -> None:
        if choice.availability is Availability.STORED_ONLY:
            raise NegprobeError(
                f"There are stored answers only, and none to this. {self._how_to_ask(choice)}"
            )
        if choice.availability is Availability.NEEDS_DOWNLOAD and not self.download_without_asking:
            raise NeedsDownloadError(f"{choice.name} is not on this machine yet.")

    def _how_to_ask(self, choice: ModelChoice) -> str:
        """Advice for a visitor who picked a model that has only stored answers."""
        if self.public:
            return f"This server can ask {listed(self._preloaded_names()) or 'no model'}."
        if not can_score():
            return "A new sentence needs torch and transformers."
        source = choice.stored["source"] if choice.stored else FOLDER
        if source == FOLDER:
            return "To probe it, type the path of its folder in the model picker."
        if source == SERVER:
            return "To probe it, use `negprobe probe` with --server."
        return f"It came from {source}, which you can type in the model picker."

    def _preloaded_names(self) -> list[str]:
        return [_choice_for(source).name for source in self.preloaded]

    def _place_in_queue(self) -> AbstractContextManager[None]:
        return MODELS.queue() if self.public else nullcontext()


def _other_known_models(stored: Mapping[str, ModelChoice]) -> dict[str, ModelChoice]:
    """Entries for the catalogue's models that none of the `stored` entries already loads."""
    loadable = {
        choice.source
        for choice in stored.values()
        if choice.availability is not Availability.STORED_ONLY
    }
    others = {}
    for name, known in KNOWN_MODELS.items():
        if not known.source or known.source in loadable:
            continue
        if name not in stored:
            others[name] = replace(_choice_for(name), name=name)
        elif can_score():  # other weights are stored under its name
            others[f"{name}-2"] = replace(_choice_for(name), name=f"{name}-2")
    return others


def _choice_for(source: str) -> ModelChoice:
    if not can_score():
        return ModelChoice(source, source, Availability.STORED_ONLY)
    try:
        weights = find_locally(source)
    except NegprobeError:
        return ModelChoice(source, source, Availability.READY)  # asking it gives the reason
    if weights is None:
        return ModelChoice(source, source, Availability.NEEDS_DOWNLOAD)
    return ModelChoice(weights.name, source, Availability.READY)
