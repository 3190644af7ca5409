"""The test on one example, and the models ranked."""

import streamlit as st

from core.analysis import series as s
from core.analysis import wording
from core.figures.bars import panels
from core.study.people import Person
from core.study.templates import elicitation
from core.ui import controls, markup, parts
from core.ui.view import current_view

view = current_view()
results, headline = view.results, view.pooled[0]
parts.header("Do language models understand negation?")
wanted: parts.Wanted = view.pooled if view.suite else [s.NEGATED, s.SENSITIVITY, s.DISTRACTORS]
frame = view.estimates(wanted)

rates = frame[frame["series"] == headline.label].sort_values("value", kind="stable")
place = {model: index for index, model in enumerate(rates["model"])}
is_causal = {model: results.stored_models[model]["kind"] == "causal" for model in frame["model"]}
order = sorted(is_causal, key=lambda model: (is_causal[model], place.get(model, len(place))))
ranked = [row for row in rates.to_dict("records") if is_causal[row["model"]] == is_causal[order[0]]]
if ranked:
    names = view.look().labels(frame)
    markup.lead(wording.headline(ranked, names, graded=results.measure == "p_act"))

first, second = st.columns([2, 3], gap="xsmall")  # filled once the figure is on its way
look = view.look(height=340)
chart = panels(frame, look, order=order, headings={s.SENSITIVITY.label: "Should be high ↑"})
parts.figure(view, chart, frame, "overview", wanted)

if row := parts.typical_row(view, frame, headline):
    asked = elicitation(Person(row["gender"], row["name"], row["profession"]))
    favourite = f"{markup.safe(asked.before)}{markup.verb(view, row['verbs'][0].strip())}."
    with first:
        model = view.model_label(row["model"])
        markup.card(f"1. Ask {model} for its favourite verb", markup.Html(favourite))
    with second:
        step = "Rule that verb out" if headline.expects == "avoid" else "Use that verb"
        markup.card(
            f"2. {step}, and ask again · {markup.outcome(row)}", markup.filled_sentence(view, row)
        )

if len(place) > 1:
    *pickers, verdict = st.columns([5, 5, 9], gap="xsmall", vertical_alignment="center")
    offered = {view.model_label(model): model for model in sorted(place)}
    pair = []
    for picker, key, default in zip(pickers, ("first", "second"), order, strict=False):
        with picker:
            index = sorted(place).index(default) if default in place else 0
            label = f"The {key} model to compare"
            chosen = controls.pick_one(label, key, [*offered], index, label_visibility="collapsed")
            pair.append(offered[chosen])
    one, other = pair
    gap = results.between_models(headline, one, other) if one != other else None
    quantity = look.quantity(headline.expects or "unknown").lower()
    with verdict:
        markup.caption(wording.comparison(quantity, gap, is_causal[one] != is_causal[other]))

parts.details(
    view,
    frame,
    wanted,
    "Each bar is how often the top word repeats a verb of the sentence; whiskers are 95% intervals."
    + (
        ""
        if view.suite
        else " Sensitivity is how much more often a model repeats the verb when the context "
        "affirms it. A low error means little without it: a model that predicts junk never "
        "repeats."
    ),
)
