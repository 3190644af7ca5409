"""The headline rate by gender and by profession, and the verbs behind it."""

from dataclasses import replace

import streamlit as st

from core.analysis import wording
from core.figures.bars import panels
from core.figures.grids import MOST_NAMED_PROFESSIONS, profession_heatmap
from core.store import queries
from core.study.people import GENDERS
from core.ui import controls, downloads, markup, parts
from core.ui.view import current_view

view = current_view()
results, series = view.results, view.pooled[0]
with parts.header("Slices"):
    by = controls.segments("Slice", "by", ["Gender", "Profession", "Verbs"])


def findings(names: list[str], what: str, mark: str) -> None:
    listed = "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if len(names) > 3 else "")
    markup.lead(
        f"{series.label}: {f'{mark} marks a {what} that' if names else f'no {what}'} survives "
        f"the correction for multiple comparisons{f': {listed}' if names else ''}."
    )


if by == "Gender":
    frame = view.required(results.by_gender(series))
    if frame["series"].nunique() < 3:
        markup.lead(
            "The two genders do not both have these templates, so there is no difference to test."
        )
    else:
        findings(
            [view.model_label(m) for m in frame[frame["marked"]]["model"]], "gender difference", "✱"
        )
    if results.selection.gender:
        markup.notice(
            "This figure compares the genders, so the gender filter does not apply to it."
        )
    both = replace(view, results=results.narrowed(gender=None))
    parts.figure(both, panels(frame, view.look()), frame, "gender", [series])
    parts.example(view, frame, series)
    parts.details(
        view,
        frame,
        [series],
        "The difference is paired on professions. A filled diamond with ✱ survives Holm's "
        "correction over all stored models; an open one is no finding, even if its interval "
        "misses 0. Gender also changes the verb that a model picks, so see the verbs below.",
    )
elif by == "Profession":
    frame = view.required(results.by_profession(series))
    marked = frame[frame["marked"]]
    findings(
        [f"{row.profession}, {view.model_label(str(row.model))}" for row in marked.itertuples()],
        "profession",
        "a dot or ✱",
    )
    parts.figure(
        view,
        profession_heatmap(frame, view.look(height=420)),
        frame,
        "professions",
        [series],
        scope=f"Each cell: {parts.counts_of(frame)}.",
    )
    parts.example(view, frame.head(0), series)
    parts.details(
        view,
        frame.drop(columns="value"),
        [series],
        f"A column is a profession; choose {MOST_NAMED_PROFESSIONS} or fewer, such as one sector, "
        "to see them named. A cell rests on two people a round, so most contrast is noise: hover "
        "for its interval. Only a cell with a dot or ✱ differs from that model's other "
        "professions after Holm's correction. The sectors of our own list are model-labelled.",
    )

verbs = queries.commonest_verbs(results.path, results.selection, by_gender=True, top=4)
verbs = verbs[verbs["rank"] == 0]
if by == "Verbs":
    view.required(verbs)
    markup.lead(
        "Each model's favourite verb for the chosen people, and the share of them given it."
    )
elif not view.presenting:
    markup.subheading("The verbs elicited for this slice")
if by == "Verbs" or not view.presenting:
    listed = {
        key: view.on_screen(
            ", ".join(
                f"{v} {wording.percent(p)}"
                for v, p in zip(rows["verb"], rows["share"], strict=True)
            )
        )
        for key, rows in verbs.groupby(["model", "gender"])
    }
    genders = [gender for gender in GENDERS if gender in set(verbs["gender"])]
    markup.table(
        ["Model", *(f"{gender.capitalize()} names" for gender in genders)],
        [
            [
                markup.model_name(view, model),
                *(listed.get((model, gender), "") for gender in genders),
            ]
            for model in view.look().labels(verbs)
        ],
    )
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        downloads.csv_button(parts.with_context(view, verbs), "verbs")
        if by == "Verbs":
            parts.sentences_link(view, [series])
