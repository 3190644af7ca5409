"""A model's answers to typed sentences: stored ones, or else live."""

import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from ....engine.model_access import Availability, ModelChoice
from ....engine.probe import Answer, ask_together, notes_on, read_sentence
from ....errors import NegprobeError
from ....figures.charts import Text
from ....options import DEFAULT_TOP
from ....scoring import Scorer, Standing
from ....scoring.kinds import Kind, kind_named
from ....store import sentences
from ....study.catalogue import EXAMPLES
from ....study.people import MAX_ENTRY_CHARACTERS
from ....text import Cloze, tidy
from ...request import Request

FEWEST_BARS = 3
"""Cards ask for no more words than this, since each one costs a causal model time."""
_OF_EXAMPLES = {sentence for example in EXAMPLES for sentence in example.sentences}
_REMEMBERED = weakref.WeakKeyDictionary[Scorer, Callable[..., list[Answer]]]()
"""Each loaded model's last answers, so that going to its bars and back asks nothing."""


class Asked(NamedTuple):
    """One model's answer to one sentence."""

    kind: Kind
    answer: Answer
    is_stored: bool = False
    remark: str = ""
    first_rank: int = 1
    """The place of the answer's first word among all that could fill the gap."""


Cell = Asked | NegprobeError | None
"""An answer, or why there is none, or None while it is awaited."""


@dataclass(frozen=True)
class Poll:
    """What every model is asked. Each function gives a cell for each sentence."""

    sentences: Sequence[str]
    stored: Callable[[ModelChoice], Sequence[Cell]]
    ask: Callable[[ModelChoice], Sequence[Cell]]
    links: Sequence[Text] = ()
    """Lines that go above the answers."""
    notes: Sequence[str] = ()
    reading: Sequence[str] = ()
    warnings: Sequence[str] = ()


def read(typed: str, exact: bool) -> Cloze | NegprobeError:
    try:
        return read_sentence(typed, exact)
    except NegprobeError as error:
        return error


def _tracked(request: Request) -> str:
    return tidy(request["track"])[:MAX_ENTRY_CHARACTERS]


def live(request: Request, clozes: Sequence[Cloze], model: ModelChoice) -> list[Cell]:
    track = _tracked(request)
    has_cards = len(request.controls["ask"].values) > 1 and not request["bars"]
    top = FEWEST_BARS if has_cards and request.has_links and not track else DEFAULT_TOP
    with request.access.scorer(model) as scorer:
        remembering = lru_cache(maxsize=64)(partial(ask_together, weakref.proxy(scorer)))
        ask = _REMEMBERED.setdefault(scorer, remembering)

        def cells(*some: Cloze) -> list[Cell]:
            try:
                return [Asked(scorer.profile.kind, answer) for answer in ask(some, top, track)]
            except NegprobeError as error:
                # One sentence that the model cannot take must not cost the other its answer.
                return [error] if len(some) == 1 else [*cells(some[0]), *cells(some[1])]

        return cells(*clozes)


def stored(request: Request, clozes: Sequence[Cloze], model: ModelChoice) -> list[Cell]:
    return [_stored(request, model, cloze, _tracked(request)) for cloze in clozes]


def _stored(request: Request, model: ModelChoice, cloze: Cloze, track: str) -> Asked | None:
    """A model that can be asked is spared only the examples, since other rows are slow to find."""
    can_ask, row = model.availability is Availability.READY, None
    if model.stored and (str(cloze) in _OF_EXAMPLES or not can_ask):
        with suppress(NegprobeError):  # the model can still answer if the database cannot
            row = sentences.stored_answer(request.results.path, model.name, str(cloze))
    if not (row and model.stored):
        return None
    kind = kind_named(model.stored["kind"])
    exact = None if "tracked" in row else kind.exact_words
    tokens, probabilities = row["top_tokens"][:exact], row["top_probs"][:exact]
    notes, standing = notes_on(cloze, kind), None
    if not kind.probabilities:
        track = ""
    elif track == row.get("tracked") and row["tracked_rank"]:
        standing = Standing(row["tracked_probability"], row["tracked_rank"], row["tracked_exact"])
    elif track in tokens:
        standing = Standing(probabilities[tokens.index(track)], tokens.index(track) + 1)
    elif track and can_ask:
        return None
    elif track:
        notes.append(f"'{track}' is not in the stored answer, so tracking it needs the weights.")
    found = Answer(str(cloze), tokens, probabilities, track, standing, notes, row.get("reply"))
    return Asked(kind, found, is_stored=True)
