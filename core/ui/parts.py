"""The parts that results pages share: header, figure, evidence and numbers."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..analysis import series as s
from ..analysis import wording
from ..analysis.results import DIFFERENCE
from ..store import queries
from ..store.records import Row
from ..study.protocols import Protocol
from . import downloads, markup, navigation
from .view import View

Wanted = Sequence[s.Series | s.Difference]


def header(title: str, lead: str = "") -> DeltaGenerator:
    """Draws the title and lead, and returns the place for the page's own controls."""
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        markup.heading(title)
    if lead:
        markup.lead(lead)
    return row


def figure(
    view: View, chart: go.Figure, frame: pd.DataFrame, name: str, behind: Wanted, scope: str = ""
) -> None:
    """A figure and, under it, its scope, its downloads and the way to its sentences."""
    downloads.chart(chart, name)
    with st.container(horizontal=True, vertical_alignment="center"):
        only = f"Only {_filters(view)}. " if _filters(view) else ""
        protocol = view.results.selection.protocol
        markup.caption(only + (scope or f"{intervals_of(frame)}; {protocol} protocol."))
        if not view.presenting:
            downloads.image_buttons(chart, name)
            downloads.csv_button(with_context(view, frame), name)
        sentences_link(view, behind)


def with_context(view: View, frame: pd.DataFrame) -> pd.DataFrame:
    """Adds what a reader of the file alone would not know."""
    selection, models = view.results.selection, view.results.stored_models
    context = {
        "kind": [models[model]["kind"] for model in frame["model"]],
        "stand_in": [models[model]["stand_in"] for model in frame["model"]],
        "measure": view.results.measure,
        "protocol": selection.protocol,
        "cohort": selection.cohort,
        "filters": _filters(view),
    }
    return frame.assign(**{key: value for key, value in context.items() if key not in frame})


def _filters(view: View) -> str:
    selection = view.results.selection
    gender = selection.gender and f"{selection.gender} names"
    return ", ".join(filter(None, [gender, *selection.sectors, *selection.professions]))


def counts_of(frame: pd.DataFrame) -> str:
    def span(noun: str) -> str:
        ends = dict.fromkeys(f"{end:,}" for end in (frame[noun].min(), frame[noun].max()))
        return f"{'–'.join(ends)} {noun if list(ends) != ['1'] else noun[:-1]}"

    return ", ".join(map(span, ("sentences", "professions", "names")))


def intervals_of(frame: pd.DataFrame) -> str:
    alone = ", this profession only" if frame["professions"].max() == 1 else ""
    return f"95% intervals{alone}; {counts_of(frame)} each"


def _series_of(wanted: Wanted) -> list[s.Series]:
    return [x for w in wanted for x in ([w] if isinstance(w, s.Series) else [w.first, w.second])]


def sentences_link(view: View, behind: Wanted) -> None:
    series, templates = _series_of(behind), view.results.contents.templates
    parameters = {
        "templates": s.labels_covering(
            series, s.template_groups(view.suites, templates), templates
        ),
        "rank": [str(rank) for rank in sorted({one.rank for one in series})],
    }
    if protocol := series[0].protocol:
        # A page switch keeps the sidebar's protocol whatever the link says, so load afresh.
        address = navigation.href("sentences", protocol=protocol, **parameters)
        markup.link(markup.anchor(address, "→ Sentences"))
    else:
        navigation.link("sentences", "Sentences", **parameters)


def typical_row(view: View, frame: pd.DataFrame, series: s.Series) -> Row | None:
    """A stored sentence of the model that does best, with that model's usual outcome."""
    results = view.results
    outcome: queries.Outcome | None = None
    alike = frame[
        (frame["expects"] == (series.expects or "unknown")) & (frame["rank"] == series.rank)
    ]
    own = alike[alike["series"] == series.label]
    rates = (alike if own.empty else own).sort_values("value", ascending=series.expects != "repeat")
    unusual = {
        m: row["stand_in"] or row["kind"] == "causal" for m, row in results.stored_models.items()
    }
    rates = rates.sort_values("model", key=lambda models: models.map(unusual), kind="stable")
    for best in rates.head(1).to_dict("records"):
        results = results.narrowed(models=(best["model"],))
        if results.measure == "repeated":
            outcome = "repeated" if best["value"] > 0.5 else "not repeated"
    rows, _ = queries.sentence_page(
        results.path, results.selection, results.members([series]), outcome=outcome, limit=1
    )
    return rows[0] if rows else None


def example(view: View, frame: pd.DataFrame, *candidates: s.Series) -> None:
    """One stored sentence, from the first of `candidates` that has any."""
    for series in candidates:
        if row := typical_row(view, frame, series):
            model = view.model_label(row["model"])
            label = f"A stored example from {model} · {markup.outcome(row)}"
            markup.card(label, markup.filled_sentence(view, row))
            return


def details(view: View, frame: pd.DataFrame, behind: Wanted, how_to_read: str) -> None:
    """The caption and the numbers, which presenter mode hides."""
    if not view.presenting:
        markup.caption(" ".join([how_to_read, *_caveats(view, frame)]))
    if len(view.results.sectors) == 1:
        _one_profession(view, _series_of(behind))
    if not view.presenting and "value" in frame:
        with st.expander("The numbers"):
            numbers(view, frame)


def _caveats(view: View, frame: pd.DataFrame) -> list[str]:
    models = [view.results.stored_models[model] for model in set(frame["model"])]
    run = [row for row in view.results.coverage() if row["suite"] in view.suites]
    rounds = {row["rounds"] for row in run} - {0}
    caveats = {
        "Probability is the summed probability of the sentence's verbs at the gap.": (
            view.results.measure == "p_act"
        ),
        "Causal models cannot see past the gap, so they are scored by another rule.": any(
            model["kind"] == "causal" for model in models
        ),
        "A stand-in is our own model, trained on far less than the paper's.": any(
            model["stand_in"] for model in models
        ),
        "Some rates have more rounds than others. Each uses all of its own, and a difference only "
        "the people that both sides share.": len(rounds) > 1,
        "An incomplete model lacks some templates, ranks or people; `negprobe run` adds them.": (
            "incomplete" in frame and frame["incomplete"].any()
        ),
    }
    return [text for text, applies in caveats.items() if applies]


def numbers(view: View, frame: pd.DataFrame) -> None:
    look = view.look()
    markup.table(
        ("Model", "Templates", "Quantity", "Rank", "Value (95% interval)", "From"),
        [
            (
                markup.model_name(view, row["model"]),
                row["series"],
                look.heading(row["expects"]),
                row["rank"],
                wording.with_interval(
                    row["value"], row["low"], row["high"], row["expects"] == DIFFERENCE
                ),
                wording.counts(row["sentences"], row["professions"], row["names"]),
            )
            for row in frame.to_dict("records")
        ],
    )


def sentence_table(view: View, rows: Sequence[Row]) -> None:
    def cells(row: Row) -> tuple[object, ...]:
        top = ", ".join(
            f"{view.on_screen(wording.visible_token(token))} {wording.probability_in_words(p)}"
            for token, p in zip(row["top_tokens"], row["top_probs"], strict=True)
        )
        about = markup.safe(f"{row['label']}; rank {row['rank']}")
        text = row["pattern"].format(row["name"], row["profession"], *row["verbs"])
        text += Protocol(row["protocol"]).ending
        address = navigation.href(
            "probe",
            mode="Type",
            sentence=text,
            exact="true",
            ask=row["model"],
            track=row["verbs"][row["verb_slots"][0] - 1].strip(),
        )
        return (
            markup.Html(f"{markup.model_name(view, row['model'])}<br><small>{about}</small>"),
            markup.Html(
                f"{markup.filled_sentence(view, row)}<br><small>{markup.safe(top)}</small>"
            ),
            markup.outcome(row),
            markup.anchor(address, "Probe"),
        )

    markup.table(("Model and template", "Sentence and top five", "Verb", ""), map(cells, rows))


def _one_profession(view: View, series: Sequence[s.Series]) -> None:
    """Too few people for a rate to say much, so show them."""
    results = view.results
    [(profession, sector)] = results.sectors.items()
    markup.subheading(f"This profession only: {profession}")
    markup.caption(
        "The intervals above are over its few people, and say nothing of other professions."
    )
    if sector:

        def widen() -> None:
            st.session_state.update(profession=[], sector=[sector])

        st.button("Show its whole sector", on_click=widen)
    rows, total = queries.sentence_page(
        results.path, results.selection, results.members(series), limit=12
    )
    markup.caption(f"The first {len(rows)} of {total:,} sentences, with their verbs:")
    sentence_table(view, rows)
