"""The probe's answers: stored where there is one, live otherwise, and drawn side by side."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd
import streamlit as st

from ..analysis import wording
from ..engine.probe import Answer, ask, notes_on
from ..errors import NegprobeError
from ..figures.predictions import prediction_bars
from ..scoring import Standing
from ..store import queries
from ..text import Cloze
from . import downloads, markup
from .model_picker import Offer, Status, scorer_of
from .view import View

_BARS_WHEN_PRESENTING = 6


class Side(NamedTuple):
    offer: Offer
    answer: Answer
    is_stored: bool


def answer(view: View, offer: Offer, cloze: Cloze, track: str, live: bool) -> Side:
    stored = (
        None
        if live and offer.status is not Status.STORED_ONLY
        else _stored(view, offer, cloze, track)
    )
    if stored and (stored.standing or not track or offer.status is not Status.READY):
        return Side(offer, stored, is_stored=True)
    with scorer_of(offer) as scorer:
        return Side(offer, ask(scorer, cloze, track=track), is_stored=False)


def _stored(view: View, offer: Offer, cloze: Cloze, track: str) -> Answer | None:
    row = None
    with suppress(NegprobeError):  # the model can still answer if the database cannot
        row = offer.stored and queries.stored_answer(view.results.path, offer.name, str(cloze))
    if not (row and offer.stored):
        return None
    tokens, probabilities, standing = row["top_tokens"], row["top_probs"], None
    notes = notes_on(cloze, offer.stored["kind"])
    if "tracked" not in row and offer.stored["kind"] == "causal":
        tokens, probabilities = tokens[:1], probabilities[:1]  # only its top word is exact
    if track == row.get("tracked") and row["tracked_rank"]:
        standing = Standing(row["tracked_probability"], row["tracked_rank"], row["tracked_exact"])
    elif track in tokens:
        standing = Standing(probabilities[tokens.index(track)], tokens.index(track) + 1)
    elif track:
        notes.append(f"'{track}' is not in the stored answer, so tracking it needs the weights.")
    return Answer(str(cloze), tokens, probabilities, track, standing, notes)


def show(view: View, sides: Sequence[Side], with_sentences: bool = True) -> None:
    for column, side in zip(st.columns(len(sides), gap="xsmall"), sides, strict=True):
        with column:
            origin = "stored answer" if side.is_stored else "live answer"
            if with_sentences:
                text = markup.sentence(view.on_screen(side.answer.sentence))
                markup.card(f"{side.offer.label} · {origin}", text)
    frame = pd.DataFrame(
        {
            **{"side": index + 1, "model": side.offer.name, "sentence": side.answer.sentence},
            **{"rank": rank, "token": token, "probability": probability},
            **{"tracked": token == side.answer.tracked, "stored": side.is_stored},
        }
        for index, side in enumerate(sides)
        for rank, (token, probability) in enumerate(
            zip(side.answer.tokens, side.answer.probabilities, strict=True), start=1
        )
    )
    shown = frame.assign(token=frame["token"].map(view.on_screen))
    if view.presenting:
        shown = shown[shown["rank"] <= _BARS_WHEN_PRESENTING]
    downloads.chart(prediction_bars(shown, view.look()), "probe")
    for column, side in zip(st.columns(len(sides), gap="xsmall"), sides, strict=True):
        if side.answer.standing:
            with column:
                words = wording.standing_in_words(side.answer.tracked, side.answer.standing)
                markup.lead(markup.sentence(view.on_screen(words)))
    for note in dict.fromkeys(note for side in sides for note in side.answer.notes):
        markup.notice(markup.sentence(note))
    if not view.presenting:
        with st.container(horizontal=True, vertical_alignment="center"):
            markup.caption("A bar is the model's probability for that word in the gap, best first.")
            downloads.image_buttons(prediction_bars(shown, view.look(), titled=True), "probe")
            downloads.csv_button(frame, "probe")
