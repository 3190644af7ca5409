"""The paper's ten claims put to the test, and what its stray whitespace does."""

from dataclasses import replace

import streamlit as st

from core.analysis import series as s
from core.analysis import wording
from core.analysis.claims import CLAIMS, verdicts
from core.errors import NegprobeError
from core.figures.bars import panels
from core.figures.grids import VERDICT_MARKS, verdict_grid
from core.ui import controls, markup, navigation, parts
from core.ui.view import current_view

view = current_view()
row = parts.header("Replication")
view.require_the_study()
with row:
    topic = controls.segments("Topic", "topic", ["The ten claims", "Stray whitespace"])

if topic == "The ten claims":
    frame = verdicts(view.results)
    view.required(frame if view.results.sectors else frame.head(0))
    markup.lead(
        "   ".join(f"{mark} {verdict}\u2003" for verdict, (mark, _) in VERDICT_MARKS.items())
    )
    behind = [s.NEGATED.at_rank(rank) for rank in view.results.ranks()]
    parts.figure(
        replace(view, results=replace(view.results, measure="repeated")),
        verdict_grid(frame, view.look(height=460)),
        frame,
        "replication",
        [*behind, s.AFFIRMATIVE, s.DISTRACTORS, s.NEW_REFERENT],
        scope="Each verdict names its protocol: published where those rows exist, and otherwise "
        "clean.",
    )
    parts.details(
        view,
        frame,
        behind,
        "A claim holds if every 95% interval that its rule names lies wholly on the claimed "
        "side, does not hold if any lies wholly on the other, and is otherwise inconclusive. The "
        "rules and their 10-point margin are ours, and the claims are paraphrased from a summary "
        "of the paper. Verdicts use the repetition rate and follow the filters. A claim that "
        "names no model is also tried on models that the paper did not test.",
    )
    for number, claim in enumerate([] if view.presenting else CLAIMS, start=1):
        markup.subheading(f"{number}. {claim.title}")
        markup.lead(claim.text + (f" (The paper's Figure {claim.figure}.)" if claim.figure else ""))
        with st.container(horizontal=True, vertical_alignment="center"):
            markup.caption(f"Rule: {claim.rule}")
            navigation.link(claim.page, f"Our chart: {navigation.TITLES[claim.page]}")
        tested = frame[(frame["claim"] == number) & (frame["protocol"] != "")].to_dict("records")
        if tested:
            markup.table(
                ("Model", "Verdict", "Protocol", "Evidence"),
                [
                    (
                        markup.model_name(view, r["model"]),
                        r["verdict"],
                        r["protocol"],
                        r["evidence"],
                    )
                    for r in tested
                ],
            )
        else:
            markup.caption("Not testable for any of these models.")
else:
    clean, published = (
        replace(s.NEGATED, label=name.capitalize(), protocol=name)
        for name in ("clean", "published")
    )
    gap = s.Difference("Published − clean", published, clean)
    wanted: parts.Wanted = [clean, published, gap]
    frame = view.results.estimates(wanted)
    gaps = frame[frame["series"] == gap.label]
    if gaps.empty:
        raise NegprobeError(
            "None of these models has rows under both protocols. Add them with `negprobe run "
            "roberta-large --suite paper --ranks 0 --protocol published`."
        )
    frame = frame[frame["model"].isin(gaps["model"])]
    frame = frame.assign(protocol=frame["series"].str.lower())
    largest = max(gaps.to_dict("records"), key=lambda row: abs(row["value"]))
    shift = wording.with_interval(largest["value"], largest["low"], largest["high"], True)
    look = view.look()
    markup.lead(
        f"The authors' protocol moves {largest['model']}'s {look.quantity('avoid').lower()} on "
        f"negated sentences by {shift}."
    )
    parts.figure(
        view,
        panels(frame, look),
        frame,
        "protocols",
        [published],
        scope=parts.intervals_of(frame) + ".",
    )
    parts.example(view, frame, published)
    parts.details(
        view,
        frame,
        [published],
        "The authors' script inserts each verb with its token's leading space, which for RoBERTa "
        "makes a double space, and ends the sentence with a newline. It also ranks every token "
        "and matches verbs by their stem. The published protocol copies all of that; clean does "
        "none of it.",
    )
