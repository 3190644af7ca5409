"""One model on the item sets, the minimal pairs and the user's own suites."""

from dataclasses import replace

from ....analysis import paper
from ....analysis.series import Series, by_condition, of_items
from ....store.versions import latest
from ....study.suite import BUILT_IN_SUITES
from ...parts.profile import Profile
from ...request import Request
from ...view import View
from .comparing import EVERY_TEST, ROWS_ON_A_SLIDE, by_expectation, how_wrong, question_and_headline

_ITEM_SETS_ON_A_SLIDE = 8


def groups(request: Request) -> dict[str, list[Series]]:
    """Item sets, minimal pairs, and the suites that the first view does not show."""
    results, contents = request.results, request.results.contents
    found = {"Item sets": [of_items(name, name) for name in latest(contents.item_sets)]}
    run = set(latest(row["suite"] for row in results.coverage()))
    if paper.MATCHED in run:
        pairs = results.pairs(paper.MATCHED).items()
        found["Minimal pairs"] = [
            replace(side, label=label)
            for pair, gap in pairs
            for side, label in zip(gap.sides[::-1], (pair.label, pair.twin_label), strict=True)
        ]
    for suite in run - {*BUILT_IN_SUITES, request.suite}:
        each = by_condition((suite,), contents.templates)
        named = [replace(one, label=f"{suite}: {one.label}") for one in each]
        found |= by_expectation(named, f"Your suite {suite}")
    return {heading: series for heading, series in sorted(found.items()) if series}


def view(request: Request, model: str, versus: str) -> View:
    every = groups(request)
    chosen = {name: own for name, own in every.items() if request["test"] in (EVERY_TEST, name)}
    profile, label = Profile(request, model, chosen, versus), request.label(model)
    notes = []
    if request.is_slide:
        heading, series = next(iter(profile.groups.items()))
        most = _ITEM_SETS_ON_A_SLIDE if series[0].item_set else ROWS_ON_A_SLIDE
        profile = replace(profile, wanted={heading: series}).shortened(most)
        notes = ["The hardest rows, and the easiest."] if len(series) > most else []
    question, headline = f"How does {label} do on other tests?", how_wrong(profile)
    if versus:
        question, headline = question_and_headline(request, None, profile)
    drawn = (
        f"Values are the share of sentences that {label} gets wrong. In an item set it picks one "
        "of two words, so guessing is 50% wrong, and no filter on people applies. In a template it "
        "says a verb that was ruled out, or avoids one that was affirmed."
    )
    return profile.view("other-tests", question, headline, [drawn], notes)
