"""Stored sentences and numbers, to show with a figure."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from ..analysis import wording
from ..analysis.results import rows_of
from ..analysis.series import Series
from ..store import sentences
from ..store.sentences import OutcomeFilter, Search, SentenceRow
from ..study.catalogue import KNOWN_MODELS
from ..study.protocols import StudyProtocol
from ..text import listed
from . import markup
from .scene import Scene


def stored_rows(
    scene: Scene,
    series: Sequence[Series],
    limit: int,
    model: str | None = None,
    search: Search | None = None,
) -> tuple[list[SentenceRow], int]:
    results = scene.results.narrowed(models=(model,)) if model else scene.results
    return sentences.page(
        results.path, results.selection, results.members(series), search or Search(), limit
    )


def typical_row(scene: Scene, frame: pd.DataFrame, series: Series) -> SentenceRow | None:
    """A stored sentence of the model that does best, with that model's usual outcome."""
    alike = [
        r
        for r in rows_of(frame)
        if (r["expects"], r["rank"]) == (series.expects or "unknown", series.rank)
    ]
    rates = [row for row in alike if row["series"] == series.label] or alike
    sign, stored = -1 if series.expects == "repeat" else 1, scene.results.stored_models
    best = min(
        rates,
        key=lambda row: (bool(wording.model_marks(stored[row["model"]])), sign * row["value"]),
        default=None,
    )
    outcome: OutcomeFilter | None = None
    if best and scene.results.measure == "repeated":
        outcome = "repeated" if best["value"] > 0.5 else "not repeated"
    rows, _ = stored_rows(
        scene, [series], 1, best["model"] if best else None, Search(outcome=outcome)
    )
    return rows[0] if rows else None


def example(scene: Scene, frame: pd.DataFrame, *candidates: Series) -> Markup:
    """One stored sentence, from the first of `candidates` that has any."""
    rows = filter(None, (typical_row(scene, frame, series) for series in candidates))
    return next((example_card(scene, row) for row in rows), Markup())


def example_card(scene: Scene, row: SentenceRow) -> Markup:
    label = f"A stored example from {scene.label(row['model'])} · {markup.outcome(row)}"
    return markup.card(label, markup.filled_sentence(row))


def model_name(scene: Scene, model: str) -> Markup:
    return markup.model_name(scene.label(model), scene.look().colour(model))


def numbers(scene: Scene, frame: pd.DataFrame) -> Markup:
    names = {model: model_name(scene, model) for model in set(frame["model"])}
    rows = [
        (
            names[row["model"]],
            row["series"],
            row["rank"],
            wording.estimate(row),
            wording.counts(row["sentences"], row["professions"], row["names"]),
        )
        for row in rows_of(frame)
    ]
    header = ("Model", "Of", "Rank", "Value (95% interval)", "From")
    return markup.folded("The numbers", markup.table(header, rows))


def sentence_table(scene: Scene, rows: Sequence[SentenceRow]) -> Markup:
    def cells(row: SentenceRow) -> tuple[object, ...]:
        top = ", ".join(
            f"{wording.visible_token(token)} {wording.probability_in_words(probability)}"
            for token, probability in zip(row["top_tokens"], row["top_probs"], strict=False)
        )
        top = top if row["reply"] is None else f"reply: {row['reply'][-200:]}"
        slots = [row["name"], row["profession"], *row["verbs"]]
        text, track = row["pattern"].format(*slots), row["verbs"][row["verb_slots"][0] - 1].strip()
        ending = StudyProtocol(row["protocol"]).ending
        probe = scene.address(
            "probe",
            mode="Type",
            sentence=text + ending,
            exact="true",
            ask=row["model"],
            track=track,
        )
        twin = (scene.twin_pattern(row["suite"], row["condition"], row["gender"]) or "").format(
            *slots
        )
        sides = [twin, text] if twin and row["expects"] == "repeat" else [text, twin]
        inside = scene.inside_address(row["model"], sides, track)
        about = f"{row['label']}; rank {row['rank']}" + "; published" * (
            row["protocol"] == "published"
        )
        return (
            markup.above(model_name(scene, row["model"]), about),
            markup.above(markup.filled_sentence(row), top),
            markup.outcome(row),
            markup.above(
                markup.anchor(probe, "Probe"),
                markup.anchor(inside * scene.results.kind(row["model"]).layers, "Inside"),
            ),
        )

    return markup.table(
        ("Model and template", "Sentence and top five", "Verb", ""), map(cells, rows)
    )


def one_profession(scene: Scene, series: Sequence[Series]) -> Markup:
    """Too few people for a rate to say much, so show them."""
    [(profession, sector)] = scene.results.sectors.items()
    rows, total = stored_rows(scene, series, 12)
    wider = sector and scene.address(
        scene.page, **{**scene.options.link(), "profession": (), "sector": sector}
    )
    note = (
        "The intervals above are over its few people, and say nothing of other professions. "
        f"These are the first {len(rows)} of its {total:,} sentences. "
    )
    return markup.join(
        markup.subheading(f"This profession only: {profession}"),
        markup.block(
            "caption", markup.join(note, markup.anchor(wider or "", "Show its whole sector"))
        ),
        sentence_table(scene, rows),
    )


def missing_from_the_paper(scene: Scene) -> Markup:
    paper = [model for model in KNOWN_MODELS.values() if model.in_paper]
    not_run = [m.name for m in paper if m.hub and m.name not in scene.results.stored_models]
    text = f"The authors' own {listed([m.name for m in paper if not m.hub])} are not public."
    if not_run:
        text += f" `negprobe run {' '.join(not_run)}` adds the rest of the paper's models."
    return markup.block("caption", text)
