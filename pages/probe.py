"""Ask a model about one sentence."""

import streamlit as st

from core.engine.probe import read_sentence, without_negation
from core.study.catalogue import EXAMPLES
from core.text import tidy
from core.ui import answers, controls, markup, parts
from core.ui.builder import build
from core.ui.model_picker import offers, pick_model
from core.ui.view import current_view

view = current_view()
with parts.header("Live probe"):
    mode = controls.segments("Mode", "mode", ["Examples", "Type", "Build"])
offered = offers(view)
row = st.container(horizontal=True, vertical_alignment="bottom")
with row:
    offer = pick_model("Model", "ask", offered)

if mode == "Examples":
    with row:
        by_title = {example.title: example for example in EXAMPLES}
        example = by_title[controls.segments("Example", "example", list(by_title), labelled=True)]
        live = controls.switch("Ask live", "live")
    markup.lead(example.note)
    questions = [(offer, read_sentence(sentence)) for sentence in example.sentences]
    track = example.track
elif mode == "Type":
    with row:
        compare = controls.pick_one(
            "Beside it", "beside", ["Nothing", "Its un-negated twin", "Another model"], width=190
        )
        other = (
            pick_model("Other model", "versus", offered, offer.name)
            if compare == "Another model"
            else None
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(
            "Sentence, with [MASK] or ___ for the gap",
            EXAMPLES[-1].sentences[-1],
            key="sentence",
            bind="query-params",
        )
        track = tidy(
            st.text_input(
                "Track a word", max_chars=100, key="track", bind="query-params", width=130
            )
        )
        with st.container(width="content"):
            exact = controls.switch("Keep exact spacing", "exact")
            live = controls.switch("Ask live", "live")
    cloze = read_sentence(typed, exact)
    questions = [(offer, cloze)]
    if other:
        questions.append((other, cloze))
    elif compare != "Nothing":
        questions.append((offer, without_negation(cloze)))

if mode == "Build":
    build(view, offer)
else:
    answers.show(view, [answers.answer(view, *question, track, live) for question in questions])
