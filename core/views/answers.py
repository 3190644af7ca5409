"""The probe's answers: stored where there is one, live otherwise, and drawn side by side."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ..analysis import wording
from ..engine.model_access import Availability, ModelChoice, NeedsDownloadError
from ..engine.probe import Answer, ask, notes_on, read_sentence
from ..errors import NegprobeError
from ..figures.predictions import prediction_bars
from ..scoring import Standing
from ..scoring.kinds import Kind, kind_named
from ..store import sentences
from ..study.english import has_negation
from ..text import Cloze
from . import markup
from .scene import Scene, View

_BARS_ON_A_SLIDE = 6


class Question(NamedTuple):
    offer: ModelChoice
    sentence: str
    track: str
    exact: bool = False
    live: bool = False


class Side(NamedTuple):
    offer: ModelChoice
    kind: Kind
    answer: Answer
    is_stored: bool


def label(offer: ModelChoice) -> str:
    return wording.model_label(offer.stored) if offer.stored else offer.name


def ask_all(scene: Scene, questions: Sequence[Question]) -> View:
    return side_by_side(scene, [(q.offer, partial(_answer, scene, q)) for q in questions])


def side_by_side(scene: Scene, asking: Sequence[tuple[ModelChoice, Callable[[], Side]]]) -> View:
    """A problem on one side is a warning, and the other side's answer shows all the same."""
    sides, problems, downloadable = [], [], []
    for number, (offer, answer) in enumerate(asking):
        try:
            sides.append(answer())
        except NegprobeError as error:
            problems.append((("First", "Second")[number], str(error)))
            downloadable += [offer.source] * isinstance(error, NeedsDownloadError)
    warnings = [f"{which} side: {text}" if sides else text for which, text in problems]
    warnings += [note for side in sides for note in side.answer.notes]
    frame = pd.DataFrame(
        {"side": number, "model": side.offer.name, "sentence": side.answer.sentence}
        | {"rank": rank, "token": token, "probability": probability}
        | {
            "tracked": token == side.answer.tracked,
            "stored": side.is_stored,
            "kind": side.kind.name,
        }
        for number, side in enumerate(sides, start=1)
        for rank, (token, probability) in enumerate(
            zip(side.answer.tokens, side.answer.probabilities, strict=False), start=1
        )
        if rank <= _BARS_ON_A_SLIDE or not scene.presenting
    )
    titles = [
        f"{label(side.offer)} · {'stored' if side.is_stored else 'live'} answer" for side in sides
    ]
    replies = [
        markup.card(
            f"{title}. It is asked in words, and gives no probabilities",
            markup.reply(side.answer.sentence, side.answer.reply or " ".join(side.answer.tokens)),
        )
        for side, title in zip(sides, titles, strict=True)
        if not side.kind.probabilities
    ]
    titles = [title for side, title in zip(sides, titles, strict=True) if side.kind.probabilities]
    standings = [
        markup.block(
            "card",
            markup.join(wording.standing_in_words(side.answer.tracked, side.answer.standing)),
        )
        for side in sides
        if side.answer.standing
    ]
    return View(
        "probe",
        frame,
        prediction_bars(frame, scene.look(lines_of_text=15), titles) if titles else None,
        _finding(sides),
        example=markup.side_by_side(*replies, *standings, _way_inside(scene, sides)),
        warnings=list(dict.fromkeys(warnings)),
        downloadable=list(dict.fromkeys(downloadable)),
    )


def _way_inside(scene: Scene, sides: Sequence[Side]) -> Markup:
    if not (sides and sides[0].kind.layers):
        return Markup()
    offer, track = sides[0].offer, sides[0].answer.tracked
    clozes = [Cloze.parse(side.answer.sentence) for side in sides if side.offer == offer]
    negated_first = sorted(clozes, key=lambda cloze: not has_negation(cloze))
    address = scene.inside_address(offer.source, list(map(str, negated_first)), track)
    return markup.block("link", markup.anchor(address, "→ Look inside"))


def _finding(sides: Sequence[Side]) -> str:
    if not sides:
        return "No answer yet"
    (model, word), *others = [
        (label(s.offer), f"“{wording.answer_shown(s.answer.tokens, s.answer.reply).strip('“”')}”")
        for s in sides
    ]
    for other_model, other_word in others:
        if other_model != model:
            return f"{model} says {word}, and {other_model} says {other_word}"
        if other_word == word:
            return f"{model} says {word} in both sentences"
        return f"{model} says {word} in the first sentence and {other_word} in the second"
    return f"{model} says {word}"


def _answer(scene: Scene, question: Question) -> Side:
    offer, track = question.offer, question.track
    cloze = read_sentence(question.sentence, question.exact)
    wants_stored = not question.live or offer.availability is Availability.STORED_ONLY
    stored = _stored(scene, offer, cloze, track) if wants_stored else None
    if stored and (
        stored.answer.standing
        or not stored.answer.tracked
        or offer.availability is not Availability.READY
    ):
        return stored
    with scene.access.scorer(offer) as scorer:
        return Side(offer, scorer.profile.kind, ask(scorer, cloze, track=track), is_stored=False)


def _stored(scene: Scene, offer: ModelChoice, cloze: Cloze, track: str) -> Side | None:
    row = None
    with suppress(NegprobeError):  # the model can still answer if the database cannot
        row = (
            sentences.stored_answer(scene.results.path, offer.name, str(cloze))
            if offer.stored
            else None
        )
    if not (row and offer.stored):
        return None
    kind = kind_named(offer.stored["kind"])
    exact = None if "tracked" in row else kind.exact_words
    tokens, probabilities, standing = row["top_tokens"][:exact], row["top_probs"][:exact], None
    notes = notes_on(cloze, kind)
    if not kind.probabilities:
        track = ""
    elif track == row.get("tracked") and row["tracked_rank"]:
        standing = Standing(row["tracked_probability"], row["tracked_rank"], row["tracked_exact"])
    elif track in tokens:
        standing = Standing(probabilities[tokens.index(track)], tokens.index(track) + 1)
    elif track:
        notes.append(f"'{track}' is not in the stored answer, so tracking it needs the weights.")
    return Side(
        offer,
        kind,
        Answer(str(cloze), tokens, probabilities, track, standing, notes, row.get("reply")),
        True,
    )
