"""The views of any one item set: overall, by negation, and one model by category."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...analysis import wording
from ...analysis.estimates import rows_of
from ...analysis.series import Series, of_items
from ...errors import NegprobeError
from ...figures.charts import Key, Text, Tone
from ...study.items import POLARITIES
from ...text import listed
from ..controls import Control
from ..request import Request
from ..view import View
from . import examples, headlines, models
from .comparison import Comparison, Side
from .headlines import Change
from .profile import Profile

_OVERALL, _BY_NEGATION, _BY_CATEGORY = "Overall", "By negation", "By category"
_PLAIN = Key("", Tone.NEUTRAL)


def not_run(item_set: str) -> NegprobeError:
    return NegprobeError(
        f"None of these models has answered {item_set}. `negprobe run MODEL --items "
        f"{shlex.quote(item_set)}` scores it, and `--items FILE` scores a set of your own."
    )


def _best_first(request: Request, item_set: str) -> list[str]:
    """The models that have a graded sentence."""
    rows = rows_of(request.results.estimates([of_items(item_set, item_set)]))
    return [row["model"] for row in sorted(rows, key=lambda row: -row["value"])]


def controls(request: Request, item_set: str) -> list[Control]:
    results, query = request.results, request.query
    ranked = _best_first(request, item_set)
    if not ranked:
        return []
    categories = results.categories(item_set)
    views = [_OVERALL]
    views += [_BY_NEGATION] if len(results.polarities(item_set)) > 1 else []
    views += [_BY_CATEGORY] if len(categories) > 1 else []
    show, usual = query.one("view", "Show", views), models.usual(request, ranked)
    if show.value == _BY_CATEGORY:
        model = request.model_menu("for", "Model", ranked, usual[0])
        return [
            show,
            model,
            replace(query.many("category", "Categories", categories), place="folded"),
        ]
    if show.value == _BY_NEGATION or len(ranked) < 2:
        return [show]
    model = request.model_menu("for", "Compare", ranked, usual[0], "below")
    others = [other for other in dict.fromkeys([*usual, *ranked]) if other != model.value]
    return [show, model, request.model_menu("versus", "with", others, others[0], "below")]


def view(
    request: Request,
    item_set: str,
    question: str,
    explanation: Sequence[str],
    titles: Mapping[str, str],
) -> View:
    """`explanation` is about the set, and `titles` has the reader's words for its categories."""
    if not _best_first(request, item_set):
        return _same_top_word(request, item_set)
    if request["view"] == _BY_CATEGORY:
        return _by_category(request, item_set, explanation, titles)
    if request["view"] == _BY_NEGATION:
        return _by_negation(request, item_set, explanation)
    series = of_items(item_set, item_set)
    scores = Comparison(request, Side(series, _PLAIN, f"the sentences of {item_set}"))
    explanation = [f"Each diamond is one model on the set {item_set}.", *explanation]
    example = _first_item(request, scores.models[0], series)
    notes = [] if request.is_slide else _two_models(request, series)
    return scores.view(item_set, question, scores.best("right"), explanation, example, notes)


def _first_item(request: Request, model: str, series: Series) -> list[Text]:
    polarities = request.results.polarities(str(series.item_set))
    sides = [replace(series, polarity=polarity, same_top=False) for polarity in polarities]
    return examples.stored(request, model, [(side, None) for side in sides or [series]])


def _two_models(request: Request, series: Series) -> list[str]:
    if not request["versus"]:
        return []
    pair = request["for"], request["versus"]
    gap, (first, second) = request.results.between_models(series, *pair), map(request.label, pair)
    if isinstance(gap, str):
        return [f"{first} and {second} cannot be compared: {gap}."]
    return [f"{first} minus {second}: {wording.with_interval(gap.value, gap.low, gap.high, True)}."]


def _by_negation(request: Request, item_set: str, explanation: Sequence[str]) -> View:
    affirmative, negated = (
        Side(
            of_items(name.capitalize(), item_set, None, name), Key(name, tone), f"{name} sentences"
        )
        for name, tone in zip(POLARITIES, (Tone.AFFIRMED, Tone.NEGATED), strict=True)
    )
    scores = Comparison(request, negated, affirmative)
    drawn = f"Rings are the affirmative sentences of the set {item_set}, and dots the negated ones."
    headline = scores.change(Change("A negation", "score", "lowers"))
    return scores.view(item_set, "Are negated sentences harder?", headline, [drawn, *explanation])


def _by_category(
    request: Request, item_set: str, explanation: Sequence[str], titles: Mapping[str, str]
) -> View:
    chosen = request.controls["category"]
    series = [of_items(titles.get(c, c), item_set, c) for c in chosen.values or chosen.choices]
    profile = Profile(request, request["for"], {"": series}, shows_right=True)
    hardest, model = profile.hardest(), request.label(request["for"])
    values = headlines.span(map(profile.value, hardest))
    if len(hardest) == len(profile.series):
        headline = f"{model} is {values} right across {len(hardest)} categories"
        headline = headline if len(hardest) > 1 else f"{model} is {values} right"
    else:
        names = listed([f"“{one.category}”" for one in hardest], 3)
        headline = f"{model} does worst on {names}, at {values} right"
    drawn = (
        f"Values are the share of sentences in which {model} picks the right one of two words, "
        f"for each category of the set {item_set}. Guessing scores 50%."
    )
    question = "Which kinds of sentence are hardest?"
    return profile.view(item_set, question, headline, [drawn, *explanation])


def _same_top_word(request: Request, item_set: str) -> View:
    """For a set with no pair of words, all that can be asked is whether the answer changes."""
    series = Series("Same top word in both", "avoid", (), item_set=item_set, same_top=True)
    if request.results.estimates([series]).empty:
        raise not_run(item_set)
    rates = Comparison(request, Side(series, Key("", Tone.NEGATED), f"the items of {item_set}"))
    unchanged = headlines.span(rates.values(rates.main).values())
    return rates.view(
        item_set,
        "Does a negation change the model's answer?",
        f"The answer stays the same in {unchanged} of the items",
        [f"Each dot is one model on the set {item_set}."],
        _first_item(request, rates.models[0], series),
    )
