"""The paper's ten claims, and one test of ours, each as a rule over stored rows.

The claims are paraphrased from a summary of the paper. The rules and the margin are ours.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from . import paper
from .series import MARGIN, Room, Series

BERTS = ("bert-base-cased", "bert-large-cased")
ROBUST_TO_RANK = ("roberta-large", "xlnet-large-cased")


class Check(NamedTuple):
    """A quantity, and the range that the claim puts it in (or, with `outside`, out of)."""

    quantity: str
    terms: list[Series]
    """Each has its model. A rate; a difference of two; or the difference of two differences."""
    room: Room = Room.EITHER_WAY
    low: float = -math.inf
    high: float = math.inf
    outside: bool = False
    found: tuple[str, str, str] | None = None
    """In place of the claim's."""


@dataclass(frozen=True)
class Claim:
    title: str
    text: str
    figure: int | None
    page: str
    rule: str
    checks: Callable[[str, list[str]], list[Check]]
    """Given a model and all the models at hand. Empty if the claim is not about that model."""
    found: tuple[str, str, str] = ("lower", "no change", "higher")
    """What to call a check that comes out below, near or above 0."""
    explores_rank: int | None = None
    """Also shown where rank 0 leaves no room. It was chosen after seeing the rows."""


def _of(model: str, *series: Series) -> list[Series]:
    return [replace(one, model=model) for one in series]


def _fall(model: str, start: int = 0, end: int = 50) -> list[Series]:
    return _of(model, paper.NEGATED.at_rank(start), paper.NEGATED.at_rank(end))


def _sensitive(
    model: str, _: list[str], sides: tuple[Series, ...] = paper.SENSITIVITY.sides
) -> list[Check]:
    check = Check("affirmative − negated", _of(model, *sides), Room.FALL_FROM_FIRST)
    if model == "distilbert-base-cased":
        return [check._replace(high=MARGIN)]
    return [check._replace(low=MARGIN)]


def _contrast_cue(model: str, _: list[str]) -> list[Check]:
    terms = _of(model, paper.NEGATED_CUES[2], paper.NEGATED_CUES[0])
    check = Check("contrast − no cue", terms, Room.RISE_FROM_SECOND, MARGIN)
    return [check if model in BERTS else check._replace(low=-MARGIN, high=MARGIN)]


def _implication_cue(model: str, _: list[str]) -> list[Check]:
    terms = _of(model, paper.AFFIRMATIVE_CUES[1], paper.AFFIRMATIVE_CUES[0])
    return [Check("implication − no cue", terms, Room.RISE_FROM_SECOND, -MARGIN, MARGIN, True)]


def _steep_then_flat(model: str, _: list[str]) -> list[Check]:
    return [
        Check("rank 0 − rank 50", _fall(model), Room.FALL_FROM_FIRST, MARGIN),
        Check(
            "rank 50 − rank 200",
            _fall(model, 50, 200),
            Room.FALL_FROM_FIRST,
            -MARGIN,
            MARGIN,
            found=("rebounds", "levels", "falls on"),
        ),
    ]


def _rank_matters_to_berts(model: str, models: list[str]) -> list[Check]:
    return [
        Check(
            f"{bert}'s fall − {other}'s", _fall(bert) + _fall(other), Room.FALL_FROM_FIRST, MARGIN
        )
        for bert in BERTS
        for other in ROBUST_TO_RANK
        if model in (bert, other) and bert in models and other in models
    ]


def _training_helps(model: str, _: list[str]) -> list[Check]:
    base = model.removeprefix("neg-")
    terms = _of(model, paper.NEGATED) + _of(base, paper.NEGATED)
    return (
        [Check(f"error − {base}'s", terms, Room.FALL_FROM_SECOND, high=0)] if base != model else []
    )


def _distractors_hurt(model: str, _: list[str]) -> list[Check]:
    terms = _of(model, paper.DISTRACTORS, paper.SAME_PERSON)
    return [Check("with a distractor − Experiment 1", terms, Room.RISE_FROM_SECOND, low=0)]


def _most_robust(model: str, _: list[str]) -> list[Check]:
    return [
        Check(f"error, {series.label.lower()}", _of(model, series), high=0.12)
        for series in (paper.MISPRIME, paper.EXCEPTION)
        if model == "neg-roberta-large"
    ]


def _unrelated_is_worst(model: str, _: list[str]) -> list[Check]:
    return [
        Check(
            f"unrelated − {series.label.lower()}",
            _of(model, paper.UNRELATED, replace(series, cue="none")),
            Room.RISE_FROM_SECOND,
            low=0,
        )
        for series in (paper.MISPRIME, paper.EXCEPTION)
        if model in BERTS
    ]


def _new_referent(model: str, _: list[str]) -> list[Check]:
    about = model in ("roberta-large", "neg-roberta-large")
    return [Check("repetition", _of(model, paper.NEW_REFERENT), low=0.85)] if about else []


_SENSITIVITY_FOUND = ("reversed", "insensitive", "sensitive")
_ERROR_FOUND = ("helps", "no change", "hurts")
CLAIMS = [
    Claim(
        "All but distilbert are sensitive",
        "Every model but distilbert-base-cased is sensitive to negation. For neg-roberta-large, "
        "repetition falls by about 44% in some conditions.",
        1,
        "error-rates",
        "Sensitivity is above 10 points; for distilbert-base-cased, below. The 44% needs the "
        "authors' model.",
        _sensitive,
        _SENSITIVITY_FOUND,
    ),
    Claim(
        "Contrast cue hurts only the BERTs",
        "In negated sentences, a contrast cue changes little for most models, but makes the BERTs "
        "clearly worse.",
        1,
        "error-rates",
        "The cue adds more than 10 points of error for bert-base-cased and bert-large-cased, and "
        "moves it by less than 10 for any other model.",
        _contrast_cue,
        _ERROR_FOUND,
        explores_rank=50,
    ),
    Claim(
        "Implication cue matters",
        "In affirmative sentences, the implication cue matters a great deal.",
        1,
        "error-rates",
        "The cue moves affirmative repetition by more than 10 points, either way.",
        _implication_cue,
        explores_rank=50,
    ),
    Claim(
        "Error falls by rank 50, then levels",
        "The error rate falls steeply from rank 0 to 50, and little after that.",
        2,
        "rank-curves",
        "Error falls by more than 10 points up to rank 50, and moves by less than 10 from there "
        "to rank 200.",
        _steep_then_flat,
        ("rises", "flat", "falls"),
    ),
    Claim(
        "Rank matters most for the BERTs",
        "Rank matters most for the BERTs, and much less for RoBERTa and XLNet.",
        2,
        "rank-curves",
        "From rank 0 to 50, each BERT's error falls by over 10 points more than roberta-large's "
        "and xlnet-large-cased's, where those were run.",
        _rank_matters_to_berts,
        ("BERT less", "alike", "BERT more"),
    ),
    Claim(
        "Negation training lowers error",
        "Training on negation lowers the error on high-probability verbs.",
        2,
        "rank-curves",
        "At rank 0, a neg- model errs less than its base model. It needs the authors' models.",
        _training_helps,
        _ERROR_FOUND,
    ),
    Claim(
        "Distractors raise error",
        "Distractors raise the error rate; for neg-xlnet-large from 8% to 43% or more.",
        3,
        "distractors",
        "Experiment 2's error is above that of Experiment 1's negated, one-verb templates, since "
        "the paper has no other baseline; our chart uses a stricter control. The two figures "
        "need the authors' model.",
        _distractors_hurt,
        _ERROR_FOUND,
    ),
    Claim(
        "neg-roberta-large is most robust",
        "neg-roberta-large is the most robust: at or under 12%, except with the unrelated "
        "sentence.",
        3,
        "distractors",
        "Its error is under 12% with either misprime. It needs the authors' model.",
        _most_robust,
    ),
    Claim(
        "Unrelated sentence hurts BERTs most",
        "The BERTs suffer most from the unrelated sentence.",
        3,
        "distractors",
        "Each BERT errs more with the unrelated sentence than with either misprime, given the "
        "same continuation.",
        _unrelated_is_worst,
        ("milder", "alike", "worst"),
    ),
    Claim(
        "New referent: repeats over 85%",
        "After a change of referent, roberta-large, neg-roberta-large and neg-xlnet-large repeat "
        "the verb more than 85% of the time.",
        None,
        "referent-change",
        "Repetition in Experiment 3 is above 85%.",
        _new_referent,
    ),
    Claim(
        "Our test: claim 1 on matched pairs",
        "Claim 1 again, on sentences that differ in the negation alone. This test is ours, and not "
        "the paper's.",
        None,
        "minimal-pairs",
        "As for claim 1, with matched sensitivity.",
        lambda model, models: _sensitive(model, models, paper.MATCHED_SENSITIVITY.sides),
        _SENSITIVITY_FOUND,
    ),
]
