"""Twins that differ in the negation alone: one pair, every pair, and the "happy to" controls."""

from dataclasses import replace

from markupsafe import Markup

from ..analysis import paper, wording
from ..analysis import series as s
from ..analysis.results import EstimateRow, rows_of
from ..errors import NegprobeError
from ..figures import grids, marks
from ..study.suite import Pair
from ..text import listed
from . import captions, evidence, findings, markup
from .scene import Scene, View

Pairs = dict[Pair, s.Difference]
_ONE, _EVERY, _HAPPY = "One pair", "Kinds of negation", "Happy to"
HANDLED = 0.5
"""A model handles a kind of negation if its sensitivity is at least this."""


def minimal_pairs(scene: Scene) -> View:
    suite = scene.suite or paper.MATCHED
    pairs = scene.results.pairs(suite)
    if not pairs:
        raise NegprobeError(
            f"The suite {suite} declares no twins. Give a negated template `twin = ID`, or a table "
            "a `twin` column, and run it again."
        )
    lacks_rows = all(row["suite"] != suite for row in scene.results.narrowed(models=()).coverage())
    # Links from before there were matched pairs give `pairs`, and mean the controls.
    default = _HAPPY if not scene.suite and (lacks_rows or scene.options.typed("pairs")) else None
    topics = [_ONE, _EVERY] if scene.suite else [_ONE, _EVERY, _HAPPY]
    topic = scene.options.segments("topic", "Topic", topics, default)
    return (
        _happy_to(scene)
        if topic == _HAPPY
        else (_one_pair if topic == _ONE else _every_pair)(scene, pairs)
    )


def _name(pair: Pair) -> str:
    return f"{'Control: ' * pair.is_control}{pair.twin_label} / {pair.label}"


def _one_pair(scene: Scene, pairs: Pairs) -> View:
    by_id = {pair.id: pair for pair in pairs}
    pair = by_id[scene.options.select("pair", "Pair", {pair.id: _name(pair) for pair in pairs})]
    gap = replace(pairs[pair], label="Sensitivity (points)")
    scene.conditions.append(f"Pair: {_name(pair)}")
    wanted: list[s.Quantity] = [gap.first, gap.second, gap]
    apart = _each_ending(scene, pair, gap)
    if apart and scene.options.segments("endings", "Endings", ["Pooled", "Apart"]) == "Apart":
        wanted = [gap, *apart]
    frame = scene.estimates(wanted)
    heading = "No change is right" if pair.is_control else "Should be high ↑"
    headings = {q.label: heading for q in wanted if isinstance(q, s.Difference)}
    reversed_ = [
        scene.label(r["model"])
        for r in rows_of(frame)
        if r["series"] == gap.label and r["high"] < 0
    ]
    lead = "The two sentences differ in the negation alone."
    if reversed_ and not pair.is_control:
        lead += (
            " Below 0, the negation makes the verb more likely to be repeated: "
            f"{listed(reversed_)}."
        )
    shown = next(
        iter(frame["model"][frame["value"] == frame["value"][frame["series"] == gap.label].max()]),
        None,
    )
    rows, _ = evidence.stored_rows(scene, _first_condition(gap), 2, shown or frame["model"].iloc[0])
    return View(
        "minimal-pairs",
        frame,
        captions.bar_chart(scene, frame, wanted, headings),
        findings.across_models(scene, frame, gap.label, f"Sensitivity to “{pair.label}”"),
        wanted,
        lead=lead,
        example=markup.side_by_side(*(evidence.example_card(scene, row) for row in rows)),
        how_to_read=(
            "Sensitivity is the affirmative twin's rate minus the negated twin's, paired on people."
        )
        + f" {paper.WHY_MATCHED_DIFFERS}" * (not scene.suite),
        details=_sentences(scene, {pair: gap}, frame["model"].iloc[0]),
    )


def _first_condition(gap: s.Difference) -> list[s.Series]:
    return [replace(side, conditions=side.conditions[:1]) for side in gap.sides]


def _each_ending(scene: Scene, pair: Pair, gap: s.Difference) -> list[s.Difference]:
    labels = {t["condition"]: t["label"] for t in scene.results.templates(gap.second)}
    return [
        s.sensitivity(
            labels.get(negated, negated).removeprefix(f"{pair.label}, "),
            replace(gap.first, conditions=(affirmative,)),
            replace(gap.second, conditions=(negated,)),
        )
        for affirmative, negated in zip(pair.affirmative, pair.negated, strict=True)
        if len(pair.negated) > 1
    ]


def _every_pair(scene: Scene, pairs: Pairs) -> View:
    ordered = sorted(pairs, key=lambda pair: pair.is_control)
    wanted = [replace(pairs[pair], label=pair.id) for pair in ordered]
    frame = scene.estimates(wanted)
    rows, look = rows_of(frame), scene.look(captions.notes(scene, frame, wanted), 7)
    cells = {
        (row["series"], row["model"]): grids.difference_cell(row, look, 1, scene.link_to_row(row))
        for row in rows
    }
    tested = [pair for pair in ordered if not pair.is_control]
    key = [
        "Sensitivity, in points (affirmative − negated rate, in %)",
        "blue: repeats less under negation, as it should",
        "orange: repeats more",
    ]
    key += ["in a control, no change is right"] * (len(tested) < len(ordered))
    key += [marks.NO_ROOM_KEY] * bool(frame["no_room"].any()) + look.model_key(frame)
    names = {pair.id: _name(pair) for pair in ordered}
    return View(
        "kinds-of-negation",
        frame,
        grids.grid(names, look.labels(frame), cells, look, key, len(tested)),
        _who_handles(scene, rows, tested),
        wanted,
        how_to_read=(
            "Hover over a cell for its 95% interval, and click it for its sentences. A pair with "
            "several endings is pooled over them."
        ),
        details=_sentences(scene, pairs, rows[0]["model"]),
    )


def _who_handles(scene: Scene, rows: list[EstimateRow], pairs: list[Pair]) -> str:
    ids = {pair.id for pair in pairs}
    handled = dict.fromkeys((row["model"] for row in rows), 0)
    for row in rows:
        handled[row["model"]] += row["series"] in ids and row["value"] >= HANDLED
    most, bar = max(handled.values()), f"{wording.figure(HANDLED)} points or more"
    if not most:
        return f"No kind of negation here cuts a model's repetition by {bar}"
    best, none = ([scene.label(m) for m, n in handled.items() if n == count] for count in (most, 0))
    rest = f", and none does for {listed(none, 3)}" if none else ""
    return (
        f"{most} of {len(pairs)} kinds of negation cut repetition by {bar} for "
        f"{listed(best, 3)}{rest}"
    )


def _sentences(scene: Scene, pairs: Pairs, model: str) -> Markup:
    """Each pair's sentences in full, for the first person."""
    count = sum(2 * len(pair.negated) for pair in pairs)
    rows, _ = evidence.stored_rows(scene, s.series_of(pairs.values()), 2 * count, model)
    found = {row["condition"]: markup.filled_sentence(row, with_gap=True) for row in reversed(rows)}
    listing = [
        (_name(pair), found[affirmative], found[negated])
        for pair in pairs
        for affirmative, negated in zip(pair.affirmative, pair.negated, strict=True)
        if affirmative in found and negated in found
    ]
    return markup.table(("Pair", "Affirmative", "Its twin"), listing)


def _happy_to(scene: Scene) -> View:
    as_change = scene.options.segments("pairs", "Show", ["Change", "Rates"]) == "Change"
    baseline, variants = paper.HAPPY_BASELINE, [*paper.HAPPY_RULED_OUT, *paper.HAPPY_ALLOWED]
    changes = [s.Difference(one.label, one, baseline, s.Room.FALL_FROM_SECOND) for one in variants]
    wanted: list[s.Quantity] = [baseline, *changes] if as_change else [baseline, *variants]
    frame = scene.estimates(wanted)
    headings = {baseline.label: "Baseline ↑"}
    if as_change:
        headings |= {one.label: "Change in points: should fall ↓" for one in paper.HAPPY_RULED_OUT}
        headings |= {one.label: "Change: should stay near 0" for one in paper.HAPPY_ALLOWED}
    causes = {change: f"“{change.label}”" for change in changes}
    return View(
        "happy-to",
        frame,
        captions.bar_chart(scene, frame, wanted, headings),
        findings.largest_change(scene, causes, scene.look().quantity("repeat").lower()),
        wanted,
        lead="One negation rules the verb out. Two negations agree, and “very” negates nothing.",
        example=evidence.example(scene, frame, *variants, baseline),
        how_to_read=(
            "The baseline is how often the verb is repeated with no negation. These templates "
            "are ours, after an idea of Kletz, Amsili and Candito; the paper has no such figure."
        ),
    )
