"""Any measure by gender, sector, profession or verb, and what a model said instead."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ..analysis import elicited, paper, slices, wording
from ..analysis import series as s
from ..analysis.results import EstimateRow, rows_of
from ..errors import NegprobeError
from ..figures import rankings
from ..store import queries
from ..store.sentences import Search
from ..study.people import GENDERS, without_article
from ..study.verbs import is_list
from ..text import listed
from . import captions, evidence, findings, gender, markup
from .scene import Scene, View

_ALL = "All main measures"
_ENDS = 10
_MOST_VERBS = 26
_MOST_WORDS = 20
_FEWEST_PEOPLE = 10


def slices_view(scene: Scene) -> View:
    by = scene.options.segments(
        "by", "Slice", ["Gender", "Sector", "Profession", "Verbs", "Said instead"]
    )
    main, others = _measures(scene)
    offered = {quantity.label: quantity for quantity in [*main, *others]}
    chosen = scene.options.select("of", "Measure", [_ALL] * (by == "Gender") + list(offered))
    if by == "Gender":
        view = (
            gender.every_gap(scene, main)
            if chosen == _ALL
            else gender.one_gap(scene, offered[chosen], main)
        )
    else:
        quantity = offered[chosen]
        models = list(scene.estimates([quantity])["model"])
        model = scene.pick_model("for", models)
        view = (_said_instead if by == "Said instead" else _ranking)(scene, quantity, model, by)
    return replace(view, details=markup.join(view.details, _verbs_by_gender(scene)))


def _measures(scene: Scene) -> tuple[list[s.Quantity], list[s.Quantity]]:
    """The main ones, and the rest."""
    results = scene.results
    pairs: list[s.Quantity] = [
        replace(gap, label=f"Sensitivity to “{pair.label}”")
        for pair, gap in results.pairs(scene.suite or paper.MATCHED).items()
    ]
    if scene.suite:
        return [*scene.pooled, *pairs[:4]], [
            *pairs[4:],
            *s.by_condition(scene.suites, results.contents.templates),
        ]
    main = [quantity for both in gender.ON_MATCHED.items() for quantity in both]
    distractors = [paper.NO_DISTRACTOR, paper.MISPRIME, paper.EXCEPTION, paper.UNRELATED]
    referents = [paper.SAME_PERSON, paper.SAME_GENDER_REFERENT]
    return [*main, paper.DISTRACTORS, paper.ANY_REFERENT], [*distractors, *referents, *pairs[1:]]


def _of_model(quantity: s.Quantity, model: str) -> list[s.Quantity]:
    return [replace(side, model=model) for side in quantity.sides]


def _ranking(scene: Scene, quantity: s.Quantity, model: str, by: str) -> View:
    results, noun = scene.results.narrowed(models=(model,)), by.lower().removesuffix("s")
    if noun != "verb" and is_list(results.verb_source(quantity)):
        raise NegprobeError(
            f"“{quantity.label}” uses a fixed list of verbs, and a profession gets one of them a "
            f"round, so a {noun}'s rate would be that of its verbs. Slice it by gender or by verb."
        )
    if noun == "profession":
        frame = slices.by_profession(results, quantity)
    else:
        frame = slices.by_group(results, quantity, "verb" if noun == "verb" else "sector")
    frame = scene.required(frame).sort_values(["value", "series"], ascending=[False, True])
    # A verb that a few people were given can have any rate.
    solid = frame[frame["people"] >= _FEWEST_PEOPLE] if noun == "verb" else frame
    among = f"verb of {_FEWEST_PEOPLE} people or more" if 0 < len(solid) < len(frame) else noun
    solid = frame if solid.empty else solid
    frame, labels = _shown(scene, frame, noun)
    kind = quantity.expects or "unknown" if isinstance(quantity, s.Series) else "difference"
    look = scene.look(captions.scope(scene, frame, [quantity]), 9)
    heading = f"{scene.label(model)}, {quantity.label}. {look.heading(kind)}"

    def link(row: EstimateRow) -> str:
        return scene.sentences_address(**{noun: row["series"]})

    names = [without_article(group) or "No sector" for group in solid["series"]]
    subject = f"By {among}, “{quantity.label}” for {scene.label(model)}"
    lead = {
        "sector": "Sectors also differ in the verbs that the model picks for them.",
        "verb": "A verb goes with certain professions, so this is not its effect alone.",
        "profession": "A profession has two people a round, so most of this order is noise. "
        + (
            "Only those with ✱ stand out"
            if frame.get("marked", pd.Series()).any()
            else "None stands out"
        )
        + " after correcting for multiple comparisons.",
    }[noun]
    if noun == "profession" and not isinstance(quantity, s.Series):
        lead = lead.partition(". ")[0] + "."
    numbers = frame.assign(**{noun: frame["series"]})
    if noun == "profession":
        numbers["sector"] = numbers["profession"].map(results.sectors)
    return View(
        f"{noun}s",
        numbers,
        rankings.ranking(frame, look, labels, heading, link),
        findings.extremes(subject, rows_of(solid), names),
        _of_model(quantity, model),
        lead="" if is_list(results.verb_source(quantity)) else lead,
        how_to_read="Click a bar for its sentences. Our own sectors are model-labelled.",
    )


def _shown(scene: Scene, frame: pd.DataFrame, noun: str) -> tuple[pd.DataFrame, list[str]]:
    """The rows to draw, and their labels."""
    if noun == "verb":
        if len(frame) > _MOST_VERBS:
            scene.conditions.append(f"The {_MOST_VERBS} commonest of {len(frame):,} verbs")
            frame = frame[frame["people"].rank(method="first", ascending=False) <= _MOST_VERBS]
        labels = [
            f"{v} ({n:,} {'people' if n > 1 else 'person'})"
            for v, n in zip(frame["series"], frame["people"], strict=True)
        ]
        return frame, labels
    ranks = frame["value"].round(9).rank(method="min", ascending=False).astype(int)
    frame = frame.assign(place=ranks)
    if (
        len(frame) > 2 * _ENDS + 4
        and scene.options.segments("extent", "Show", ["Both ends", "All"]) != "All"
    ):
        scene.conditions.append(
            f"The {_ENDS} highest and {_ENDS} lowest of {len(frame):,}; ties are in alphabetical "
            "order"
        )
        is_end = [at < _ENDS or at >= len(frame) - _ENDS for at in range(len(frame))]
        frame = frame[frame.get("marked", False) | pd.Series(is_end, frame.index)]
    names = (without_article(group) or "No sector" for group in frame["series"])
    return frame, [f"{place}. {name}" for place, name in zip(frame["place"], names, strict=True)]


def _said_instead(scene: Scene, quantity: s.Quantity, model: str, _: str) -> View:
    scene.unused_filters.add("measure")
    scene.results = replace(scene.results, measure="repeated")
    results, series = scene.results.narrowed(models=(model,)), quantity.sides[-1]
    frame = queries.other_answers(results.path, results.selection, results.members([series]))
    if frame.empty:
        raise NegprobeError(
            f"{scene.label(model)} repeats the verb in every one of these sentences."
        )
    total = int(frame["sentences"].sum())
    frame = frame.assign(share=frame["sentences"] / total).head(_MOST_WORDS)
    scene.conditions.append(
        f"Shares are of the {total:,} sentences in which it did not repeat the verb"
    )
    links = [scene.sentences_address(answer=answer) for answer in frame["answer"]]
    look = scene.look(captions.scope(scene, frame, [series]), 8)
    top = [f"“{word}”" for word in frame["answer"][frame["sentences"] == frame["sentences"].max()]]
    return View(
        "answers",
        frame,
        rankings.word_shares(
            frame, look, f"{scene.label(model)}, {series.label}: its top word instead", links
        ),
        f"When {scene.label(model)} does not repeat the verb, it says {listed(top, 3)} in "
        f"{wording.percent(frame['share'].max())} of sentences{' each' * (len(top) > 1)}",
        _of_model(series, model),
        lead=(
            "A model that falls back on one word avoids the verb without making much of the "
            "sentence."
        ),
        how_to_read="Click a bar for its sentences.",
        search=Search(outcome="not repeated"),
    )


def _verbs_by_gender(scene: Scene) -> Markup:
    verbs = elicited.commonest(scene.results, scene.pooled[0], "gender")
    if verbs.empty:
        return Markup()
    listing = {key: elicited.in_words(own) for key, own in verbs.groupby(["model", "gender"])}
    genders = [one for one in GENDERS if one in set(verbs["gender"])]
    rows = [
        [evidence.model_name(scene, model), *(listing.get((model, one), "") for one in genders)]
        for model in scene.look().labels(verbs)
    ]
    return markup.join(
        markup.subheading("Each model's favourite verbs, and the share of these people given each"),
        markup.table(["Model", *(f"{one.capitalize()} names" for one in genders)], rows),
    )
