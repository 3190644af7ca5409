"""Choosing a model to ask, and getting its answer: a stored one if there is one, or else live."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...engine.model_access import Availability, ModelChoice
from ...engine.probe import Answer, ask, notes_on, read_sentence
from ...errors import NegprobeError
from ...scoring import Standing
from ...scoring.kinds import Kind, kind_named
from ...store import sentences
from ...study.english import suggest_twin
from ...text import Cloze
from ..controls import Control, Place, Widget
from ..request import Request


class Asked(NamedTuple):
    """One model's answer to one sentence."""

    model: ModelChoice
    kind: Kind
    answer: Answer
    is_stored: bool


def label(model: ModelChoice) -> str:
    return model.name


def chosen_model(request: Request, key: str, avoid: str = "") -> ModelChoice:
    access = request.access
    choices = access.choices(request.results.stored_models)
    typed = request.query.typed(key).strip()
    return access.find(typed, choices) if typed else access.default_choice(choices, avoid)


def model_menu(request: Request, key: str, title: str, place: Place, avoid: str = "") -> Control:
    """It offers the known models, and takes part of a name, a Hub id or a folder too."""
    choices = request.access.choices(request.results.stored_models)
    try:
        model = chosen_model(request, key, avoid)
    except NegprobeError:  # the view says what is wrong with the name
        model = request.access.default_choice(choices, avoid)
    value = model.name if choices.get(model.name) == model else model.source
    labels = {
        name: f"{label(one)} · {one.availability}"
        for name, one in (choices | {value: model}).items()
    }
    widget: Widget = "menu" if request.access.public else "combo"
    return Control(key, title, widget, (value,), True, place, labels)


def suggested_twin(typed: str, word_for_word: bool = False) -> tuple[str, str]:
    """The sentence without its negation, or else the reason why none is suggested."""
    try:
        cloze, reason = suggest_twin(read_sentence(typed), word_for_word)
    except NegprobeError:  # asking the sentence itself says what is wrong with it
        return "", ""
    return (str(cloze), "") if cloze else ("", f"{reason} Type a twin to set beside it.")


def twin_box(request: Request, typed: str, word_for_word: bool = False) -> Control:
    default, _ = suggested_twin(typed, word_for_word)
    title = "Its twin, which you can edit"
    box = request.query.text("twin", title, "sentence", default=default, place="first")
    return replace(box, reset_by=("sentence",))


def answer(request: Request, model: ModelChoice, sentence: str, track: str) -> Asked:
    cloze = read_sentence(sentence, bool(request["exact"]))
    can_ask = model.availability is Availability.READY
    if not request["live"] or model.availability is Availability.STORED_ONLY:
        stored = _stored(request, model, cloze, track)
        if stored and (stored.answer.standing or not stored.answer.tracked or not can_ask):
            return stored
    with request.access.scorer(model) as scorer:
        return Asked(model, scorer.profile.kind, ask(scorer, cloze, track=track), is_stored=False)


def _stored(request: Request, model: ModelChoice, cloze: Cloze, track: str) -> Asked | None:
    row = None
    if model.stored:
        with suppress(NegprobeError):  # the model can still answer if the database cannot
            row = sentences.stored_answer(request.results.path, model.name, str(cloze))
    if not (row and model.stored):
        return None
    kind = kind_named(model.stored["kind"])
    exact = None if "tracked" in row else kind.exact_words
    tokens, probabilities = row["top_tokens"][:exact], row["top_probs"][:exact]
    notes, standing = notes_on(cloze, kind), None
    if kind.asked_in_words:
        track = ""
    elif track == row.get("tracked") and row["tracked_rank"]:
        standing = Standing(row["tracked_probability"], row["tracked_rank"], row["tracked_exact"])
    elif track in tokens:
        standing = Standing(probabilities[tokens.index(track)], tokens.index(track) + 1)
    elif track:
        notes.append(f"'{track}' is not in the stored answer, so tracking it needs the weights.")
    found = Answer(str(cloze), tokens, probabilities, track, standing, notes, row.get("reply"))
    return Asked(model, kind, found, is_stored=True)
