"""The reader's words for what is measured."""

from collections.abc import Iterable, Sequence

from ...analysis import paper
from ...analysis.estimates import DIFFERENCE, EstimateRow
from ...analysis.series import Quantity, Series
from ...figures.charts import Axis, Tone, percent_axis
from ...study.people import without_article
from ..request import Request

_SENTENCES = {
    paper.NEGATED.label: "sentences with a negation",
    paper.AFFIRMATIVE.label: "sentences with no negation",
    paper.SENSITIVITY.label: "the effect of a negation",
    paper.MATCHED_NEGATED.label: "negated minimal pairs",
    paper.MATCHED_AFFIRMATIVE.label: "affirmative minimal pairs",
    paper.MATCHED_SENSITIVITY.label: "the effect of a negation in minimal pairs",
    paper.DISTRACTORS.label: "sentences with a distractor",
    paper.NO_DISTRACTOR.label: "sentences with no distractor",
    paper.MISPRIME.label: "sentences with “many people like to”",
    paper.EXCEPTION.label: "sentences with “many people, but not”",
    paper.UNRELATED.label: "sentences with the unrelated one added",
    paper.SAME_PERSON.label: "sentences about the same person",
    paper.ANY_REFERENT.label: "sentences about someone else",
    paper.NEW_REFERENT.label: "sentences about someone else",
    paper.FEMALE_REFERENT.label: "sentences about someone else",
    paper.SAME_GENDER_REFERENT.label: "sentences about someone else of the same gender",
}


def sentences_of(request: Request, quantity: Quantity) -> str:
    """What a reader would call the sentences of a rate."""
    if not request.suite and quantity.label in _SENTENCES:
        return _SENTENCES[quantity.label]
    return f"“{quantity.label}”"


def is_graded(request: Request) -> bool:
    """Whether values are the verb's probability, and not how often it is the model's answer."""
    return request.results.measure == "p_act"


def noun(request: Request, quantity: Quantity) -> str:
    """What to call a value in a headline."""
    if not isinstance(quantity, Series):
        return "negation effect"
    if is_graded(request):
        return "probability"
    return "error" if quantity.expects == "avoid" else "repeat rate"


def axis(request: Request, series: Sequence[Series], rows: Iterable[EstimateRow] = ()) -> Axis:
    """For an item set it starts not far below chance, unless an interval of `rows` is lower."""
    if series[0].same_top:
        return percent_axis("gives the same word after the negation")
    if not series[0].item_set:
        return percent_axis(axis_title(request, *series))
    least = min(row["low"] for row in rows if row["expects"] != DIFFERENCE)
    lowest = next(share for share in (0.4, 0.25, 0) if share <= least)
    ticks = {0: "0%", 0.5: "50%", 1: "100%"}
    shown = {at: text for at, text in ticks.items() if at >= lowest}
    return Axis("% right (dashed: guessing)", shown, (lowest, 1), reference=0.5)


def axis_title(request: Request, *quantities: Quantity) -> str:
    if not all(isinstance(quantity, Series) for quantity in quantities):
        return "fall in repeats after a negation, in points"
    is_ruled_out = all(quantity.sides[0].expects == "avoid" for quantity in quantities)
    if is_graded(request):
        return "probability of the ruled-out verb" if is_ruled_out else "probability of the verb"
    return "says the ruled-out verb" if is_ruled_out else "says the verb again"


def tone_of(quantity: Quantity) -> Tone:
    expects = quantity.expects if isinstance(quantity, Series) else None
    return {"avoid": Tone.NEGATED, "repeat": Tone.AFFIRMED, None: Tone.NEUTRAL}[expects]


def plural(profession: str) -> str:
    """ "a pilot" becomes "pilots". A profession with no English article is left as it is."""
    bare = without_article(profession)
    if bare == profession or " of " in bare:
        return bare
    from lemminflect import getInflection

    *first, last = bare.split()
    return " ".join([*first, next(iter(getInflection(last, tag="NNS")), last)])
