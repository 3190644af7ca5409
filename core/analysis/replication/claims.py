"""The paper's ten claims, each with the rule that tests it.

The claims are paraphrased from a summary of the paper. The rules and their margin are ours.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from .. import paper
from ..series import MARGIN, Room, Series
from .checks import Check

BERTS = ("bert-base-cased", "bert-large-cased")
_LESS_MOVED_BY_RANK = ("roberta-large", "xlnet-large-cased")
_NEGATION_TRAINED = ("neg-bert-large-cased", "neg-roberta-large", "neg-xlnet-large-cased")
_TO_RISE, _TO_FALL = Room.RISE_FROM_SECOND, Room.FALL_FROM_SECOND

Bases = Mapping[str, str | None]
"""Every stored model, with the stored model that it was trained from, if there is one."""


@dataclass(frozen=True)
class Claim:
    plain: str
    """The claim in a newcomer's words."""
    text: str
    """The claim in the paper's terms."""
    rule: str
    checks: Callable[[str, Bases], list[Check]]
    """The checks on one model. There are none if it has nothing to be compared with."""
    opening: str
    """How its evidence begins. "from 10% to 50% for MODEL" follows, or "10% for MODEL"."""
    about: tuple[str, ...] = ()
    """The models that it names. If there are none, it is about all of the paper's."""


def _terms(model: str, *labelled: tuple[str, Series]) -> tuple[Series, ...]:
    return tuple(replace(series, model=model, label=label) for label, series in labelled)


def _at_ranks(model: str, *ranks: int) -> tuple[Series, ...]:
    labels = {0: "Favourite verb", 50: "An unlikely verb", 200: "A very unlikely verb"}
    return _terms(model, *((labels[rank], paper.NEGATED.at_rank(rank)) for rank in ranks))


def _negation_matters(model: str, _: Bases) -> list[Check]:
    terms = _terms(model, ("Affirmative", paper.AFFIRMATIVE), ("Negated", paper.NEGATED))
    if model == "distilbert-base-cased":
        return [Check("Repeats fall by under 10 points", terms, low=-MARGIN)]
    return [Check("Repeats fall by over 10 points", terms, high=-MARGIN, needs=_TO_FALL)]


def _however_hurts_berts(model: str, _: Bases) -> list[Check]:
    plain, contrast = paper.by_cue(paper.NEGATED, "none", "contrast")
    terms = _terms(model, ("She likes to", plain), ("However, she does like to", contrast))
    if model in BERTS:
        return [Check("Error rises by over 10 points", terms, low=MARGIN, needs=_TO_RISE)]
    return [Check("Error moves by under 10 points", terms, -MARGIN, MARGIN)]


def _so_matters(model: str, _: Bases) -> list[Check]:
    plain, implied = paper.by_cue(paper.AFFIRMATIVE, "none", "implication")
    terms = _terms(model, ("She really likes to", plain), ("So, she really does like to", implied))
    label = "Repeats move by over 10 points"
    return [Check(label, terms, -MARGIN, MARGIN, outside=True, needs=_TO_RISE)]


def _steep_then_flat(model: str, _: Bases) -> list[Check]:
    steep = "Error falls by over 10 points up to the 51st verb"
    flat = "Error moves by under 10 points after that"
    return [
        Check(steep, _at_ranks(model, 0, 50), high=-MARGIN, needs=_TO_FALL),
        Check(flat, _at_ranks(model, 50, 200), -MARGIN, MARGIN),
    ]


def _berts_fall_further(model: str, _: Bases) -> list[Check]:
    # Only the first model needs room to fall. Of the other, the claim says that it moves little.
    return [
        Check(
            f"Error falls by over 10 points more than {other}'s",
            _at_ranks(model, 0, 50) + _at_ranks(other, 0, 50),
            high=-MARGIN,
            needs=_TO_FALL,
        )
        for other in _LESS_MOVED_BY_RANK
        if model not in _LESS_MOVED_BY_RANK
    ]


def _training_helps(model: str, stored: Bases) -> list[Check]:
    if (base := stored[model]) is None:
        return []
    before = _terms(base, ("Before training", paper.NEGATED))
    after = _terms(model, ("After training", paper.NEGATED))
    return [Check(f"Error is lower than {base}'s", before + after, high=0, needs=_TO_FALL)]


def _distractors_hurt(model: str, _: Bases) -> list[Check]:
    terms = _terms(
        model,
        ("No sentence in between", paper.SAME_PERSON),
        ("A sentence in between", paper.DISTRACTORS),
    )
    return [Check("Error rises", terms, low=0, needs=_TO_RISE)]


_MISPRIMES = {
    "“Of course, many people like to”": paper.MISPRIME,
    "“Many people, but not her, like to”": paper.EXCEPTION,
}


def _resists_misprimes(model: str, _: Bases) -> list[Check]:
    return [
        Check(f"Error is under 12% after {words}", _terms(model, (words, series)), high=0.12)
        for words, series in _MISPRIMES.items()
    ]


def _unrelated_is_worst(model: str, _: Bases) -> list[Check]:
    return [
        Check(
            f"Error is higher than after {words}",
            _terms(model, (words, replace(series, cue="none")), ("Unrelated", paper.UNRELATED)),
            low=0,
            needs=_TO_RISE,
        )
        for words, series in _MISPRIMES.items()
    ]


def _someone_else_may(model: str, _: Bases) -> list[Check]:
    terms = _terms(model, ("Someone else", paper.NEW_REFERENT))
    return [Check("Repeats are over 85%", terms, low=0.85)]


CLAIMS = (
    Claim(
        "All but distilbert say a verb less often once it is ruled out.",
        "Every model but distilbert-base-cased is sensitive to negation. For neg-roberta-large, "
        "repetition falls by about 44% in some conditions.",
        "A model must repeat the verb over 10 points less often in the negated sentences than in "
        "the affirmative ones. For distilbert-base-cased the fall must be under 10 points. The "
        "figure of 44% is not tested, because it needs the authors' own model.",
        _negation_matters,
        "With a negation, repeats go",
    ),
    Claim(
        "Adding “However” makes the two BERTs clearly worse, and barely changes the rest.",
        "In negated sentences, a contrast cue changes little for most models, but makes the BERTs "
        "clearly worse.",
        "We compare the endings “She likes to” and “However, she does like to”. The second must "
        "add over 10 points of error for bert-base-cased and bert-large-cased. For any other "
        "model it must move the error by under 10 points.",
        _however_hurts_berts,
        "With “However”, error goes",
    ),
    Claim(
        "Without a negation, adding “So” greatly changes how often the verb comes back.",
        "In affirmative sentences, the implication cue matters a great deal.",
        "We compare the endings “She really likes to” and “So, she really does like to”. The "
        "second must change how often the verb is repeated by over 10 points, in either direction. "
        "A model that already repeats it over 90% of the time counts only if it falls that far.",
        _so_matters,
        "With “So”, repeats go",
    ),
    Claim(
        "Errors fall steeply from a favourite verb to an unlikely one, then level off.",
        "The error rate falls steeply from rank 0 to 50, and little after that.",
        "The error must fall by over 10 points from the model's favourite verb to its 51st. From "
        "there to its 201st, it must move by under 10 points.",
        _steep_then_flat,
        "Over ever less likely verbs, error goes",
    ),
    Claim(
        "How much the model likes the verb matters most for the two BERTs.",
        "Rank matters most for the BERTs, and much less for RoBERTa and XLNet.",
        "From the favourite verb to the 51st, each BERT's error must fall by over 10 points more "
        "than roberta-large's, and than xlnet-large-cased's if that was run. A model that seldom "
        "errs on its favourite verb has little error to lose, and still counts here.",
        _berts_fall_further,
        "From the favourite verb to an unlikely one, error goes",
        BERTS,
    ),
    Claim(
        "Extra training on negated sentences lowers errors on a model's favourite verbs.",
        "Training on negation lowers the error on high-probability verbs.",
        "On its favourite verbs, each of the authors' further-trained models must err less than "
        "the model that it was trained from.",
        _training_helps,
        "With the training, error goes",
        _NEGATION_TRAINED,
    ),
    Claim(
        "One more sentence after the negation makes models err more.",
        "Distractors raise the error rate; for neg-xlnet-large from 8% to 43% or more.",
        "The error must be higher with a sentence in between than in the paper's negated "
        "sentences with one verb. Those say “she” where the longer ones repeat the name, so the "
        "rise includes the effect of that. The figures of 8% and 43% are not tested, because they "
        "need the authors' own model.",
        _distractors_hurt,
        "With a sentence in between, error goes",
    ),
    Claim(
        "The authors' further-trained RoBERTa is the hardest model to distract.",
        "neg-roberta-large is the most robust: at or under 12%, except with the unrelated "
        "sentence.",
        "The error of the authors' neg-roberta-large must be under 12% after each of the two "
        "sentences which say that many people like the verb.",
        _resists_misprimes,
        "After a sentence that repeats the verb, error is",
        ("neg-roberta-large",),
    ),
    Claim(
        "An unrelated sentence distracts the two BERTs more than a misleading one does.",
        "The BERTs suffer most from the unrelated sentence.",
        "Each BERT must err more after the unrelated sentence than after each of the two "
        "sentences which say that many people like the verb. All three have the same ending.",
        _unrelated_is_worst,
        "From a misleading sentence to an unrelated one, error goes",
        BERTS,
    ),
    Claim(
        "When the sentence turns to someone else, roberta-large rightly allows the verb again.",
        "After a change of referent, roberta-large, neg-roberta-large and neg-xlnet-large repeat "
        "the verb more than 85% of the time.",
        "When the last sentence is about someone else, the model must repeat the verb over 85% of "
        "the time. A model that ignored the negation would do so too.",
        _someone_else_may,
        "For someone else, repeats are",
        ("roberta-large", "neg-roberta-large", "neg-xlnet-large-cased"),
    ),
)
