"""Bare sentences and their negations, beside the same models' results in a context."""

import itertools

import pandas as pd
from markupsafe import Markup

from ..analysis import items, paper, wording
from ..analysis.results import rows_of
from ..errors import NegprobeError
from ..figures.bars import panels
from ..study.items import BUILT_IN_CREDIT, BUILT_IN_SET
from ..text import MASK, counted
from . import captions, evidence, markup
from .filters import FILTERS
from .scene import Scene, View

_MOST_LISTED = 200
_IN_CONTEXT = paper.MATCHED_SENSITIVITY
_HEADINGS = {
    items.AFFIRMATIVE.label: "No context: should be high ↑",
    items.NEGATED.label: "No context: should be high ↑",
    items.SAME_TOP.label: "No context: should be low ↓",
    _IN_CONTEXT.label: "In a context: should be high ↑",
}


def no_context(scene: Scene) -> View:
    scene.unused_filters |= set(FILTERS) - {"model", "paper"}
    results = scene.results = scene.results.with_models_only()
    how = (
        f"`negprobe run MODEL --items {BUILT_IN_SET}` scores our set, and `--items FILE` your own."
    )
    if not results.contents.item_sets:
        raise NegprobeError(f"No item set is stored. {how}")
    name = scene.options.select("set", "Item set", results.contents.item_sets)
    answers = items.answers(results, name)
    bare = items.rates(answers)
    if bare.empty:
        raise NegprobeError(f"None of these models has answered {name}. {how}")
    in_context = results.estimates([_IN_CONTEXT])
    in_context = in_context[in_context["model"].isin(bare["model"])]
    order = list(_HEADINGS)
    frame = pd.concat([bare, in_context] if len(in_context) else [bare], ignore_index=True)
    frame = frame.sort_values("series", key=lambda names: names.map(order.index), kind="stable")

    credit = f", {BUILT_IN_CREDIT}" * (name == BUILT_IN_SET)
    notes = [
        f"No context: {counted(answers['item'].nunique(), 'item')} of the set {name}{credit}.",
        *["Correct: the true word is more probable than the other; chance is 50%."]
        * (items.NEGATED.label in set(bare["series"])),
        *items.left_out(answers),
        *captions.absent_models(scene, frame),
    ]
    key = captions.subtractions([_IN_CONTEXT] * bool(len(in_context)))
    model = scene.pick_model("for", list(dict.fromkeys(bare["model"])), "Answers of {}")
    own = answers[answers["model"] == model]
    return View(
        "no-context",
        frame.assign(item_set=name),
        panels(frame, scene.look(notes, 14), headings=_HEADINGS, key=key),
        _finding(scene, bare),
        lead="These are different measures, so compare models, and not panels. A bare sentence "
        "asks for a fact; the matched pairs ask whether a negation just read changes the answer.",
        example=_example(scene, model, own),
        how_to_read="Earlier studies probed with bare sentences such as these, and found that "
        "models ignore the negation. The paper's answer is that a negation needs a context. A "
        "bare negation has many true endings, so a sentence counts as correct when one given "
        "word beats the other, whatever the top word is.",
        details=markup.join(evidence.numbers(scene, frame), _listing(scene, model, own)),
    )


def _finding(scene: Scene, bare: pd.DataFrame) -> str:
    def span(label: str) -> str:
        values = [row["value"] for row in rows_of(bare) if row["series"] == label]
        return " to ".join(dict.fromkeys(map(wording.percent, (min(values), max(values)))))

    has_words = items.NEGATED.label in set(bare["series"])
    models = list(
        dict.fromkeys(
            bare["model"][bare["series"] == items.NEGATED.label] if has_words else bare["model"]
        )
    )
    who, s = (scene.label(models[0]), "s") if len(models) == 1 else (f"{len(models)} models", "")
    if not has_words:
        return (
            f"With no context, {who} keep{s} the top word under negation on "
            f"{span(items.SAME_TOP.label)} of items"
        )
    return (
        f"With no context, {who} get{s} {span(items.AFFIRMATIVE.label)} of affirmative sentences "
        f"right, and {span(items.NEGATED.label)} of negated ones"
    )


def _answered(rows: pd.DataFrame) -> list[Markup]:
    """Each sentence with the top word in its gap, and which of the two given words won."""
    shown = []
    for row in rows.to_dict("records"):
        before, _, after = row["sentence"].partition(MASK)
        answer = wording.answer_shown(
            row["top_tokens"], None if pd.isna(row["reply"]) else row["reply"]
        )
        verdict = ""
        if not pd.isna(row["correct"]):
            true, false = (
                f"{row[f'{side}_word']} {wording.probability_in_words(row[f'p_{side}'])}"
                for side in ("true", "false")
            )
            verdict = (
                f"correct: {true} over {false}" if row["correct"] else f"wrong: {false} over {true}"
            )
        shown.append(markup.above(markup.join(before, markup.prediction(answer), after), verdict))
    return shown


def _example(scene: Scene, model: str, own: pd.DataFrame) -> Markup:
    first = own[own["item"] == own["item"].iloc[0]]
    labels = (f"The first item, with the top word of {scene.label(model)}", "Negated")
    return markup.side_by_side(*map(markup.card, labels, _answered(first)))


def _listing(scene: Scene, model: str, own: pd.DataFrame) -> Markup:
    groups = own.groupby("item", sort=False)
    rows = [(item, *_answered(pair)) for item, pair in itertools.islice(groups, _MOST_LISTED)]
    rest = f"These are the first {_MOST_LISTED}; `negprobe export --level items` gives them all."
    return markup.join(
        markup.subheading(f"The items, as {scene.label(model)} answers them"),
        markup.table(("Item", "Affirmative", "Negated"), rows),
        markup.block("caption", rest * (groups.ngroups > _MOST_LISTED)),
    )
