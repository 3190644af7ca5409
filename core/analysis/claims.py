"""The paper's ten claims, each as a rule over stored rows.

The claims are paraphrased from a summary of the paper. The rules and the margin are ours.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from . import series as s
from . import stats, wording
from .results import Results
from .series import Series
from .stats import Estimate, Sample

MARGIN = 0.10
"""What "little" stays within, and what "clearly", "steeply" and "a great deal" exceed."""

BERTS = ("bert-base-cased", "bert-large-cased")
ROBUST_TO_RANK = ("roberta-large", "xlnet-large-cased")

Term = tuple[int, str, Series]
"""A sign, a model and a series."""


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTABLE = "not testable"


class Check(NamedTuple):
    """A quantity, and the range that the claim puts it in (or, with `outside`, out of)."""

    quantity: str
    terms: list[Term]
    low: float = -math.inf
    high: float = math.inf
    outside: bool = False

    def verdict(self, estimate: Estimate) -> Verdict:
        within = self.low < estimate.low and estimate.high < self.high
        beyond = estimate.high < self.low or self.high < estimate.low
        if not (within or beyond):
            return Verdict.INCONCLUSIVE
        return Verdict.HOLDS if within != self.outside else Verdict.FAILS


@dataclass(frozen=True)
class Claim:
    title: str
    text: str
    figure: int | None
    page: str
    rule: str
    checks: Callable[[str, list[str]], list[Check]]
    """Given a model and all the models at hand. Empty if the claim is not about that model."""


def _gap(model: str, first: Series, second: Series) -> list[Term]:
    return [(1, model, first), (-1, model, second)]


def _rank_drop(model: str, start: int = 0, end: int = 50) -> list[Term]:
    return _gap(model, s.NEGATED.at_rank(start), s.NEGATED.at_rank(end))


def _sensitive(model: str, _: list[str]) -> list[Check]:
    check = Check("sensitivity", _gap(model, s.AFFIRMATIVE, s.NEGATED))
    return [
        check._replace(high=MARGIN)
        if model == "distilbert-base-cased"
        else check._replace(low=MARGIN)
    ]


def _contrast_cue(model: str, _: list[str]) -> list[Check]:
    check = Check("contrast − no cue", _gap(model, s.NEGATED_CUES[2], s.NEGATED_CUES[0]), MARGIN)
    return [check if model in BERTS else check._replace(low=-MARGIN, high=MARGIN)]


def _implication_cue(model: str, _: list[str]) -> list[Check]:
    terms = _gap(model, s.AFFIRMATIVE_CUES[1], s.AFFIRMATIVE_CUES[0])
    return [Check("implication − no cue", terms, -MARGIN, MARGIN, outside=True)]


def _steep_then_flat(model: str, _: list[str]) -> list[Check]:
    return [
        Check("fall from rank 0 to 50", _rank_drop(model), low=MARGIN),
        Check("fall from rank 50 to 200", _rank_drop(model, 50, 200), -MARGIN, MARGIN),
    ]


def _rank_matters_to_berts(model: str, models: list[str]) -> list[Check]:
    return [
        Check(
            f"{bert}'s fall − {other}'s",
            [*_rank_drop(bert), *_rank_drop(other, 50, 0)],
            low=MARGIN,
        )
        for bert in BERTS
        for other in ROBUST_TO_RANK
        if model in (bert, other) and bert in models and other in models
    ]


def _training_helps(model: str, _: list[str]) -> list[Check]:
    base = model.removeprefix("neg-")
    terms = [(1, model, s.NEGATED), (-1, base, s.NEGATED)]
    return [Check(f"error − {base}'s", terms, high=0)] if base != model else []


def _distractors_hurt(model: str, _: list[str]) -> list[Check]:
    return [Check("with − without a distractor", _gap(model, s.DISTRACTORS, s.SAME_PERSON), low=0)]


def _most_robust(model: str, _: list[str]) -> list[Check]:
    return [
        Check(f"error, {series.label.lower()}", [(1, model, series)], high=0.12)
        for series in (s.MISPRIME, s.EXCEPTION)
        if model == "neg-roberta-large"
    ]


def _unrelated_is_worst(model: str, _: list[str]) -> list[Check]:
    return [
        Check(
            f"unrelated − {series.label.lower()}",
            _gap(model, s.UNRELATED, replace(series, cue="none")),
            low=0,
        )
        for series in (s.MISPRIME, s.EXCEPTION)
        if model in BERTS
    ]


def _new_referent(model: str, _: list[str]) -> list[Check]:
    about = model in ("roberta-large", "neg-roberta-large")
    return [Check("repetition", [(1, model, s.NEW_REFERENT)], low=0.85)] if about else []


CLAIMS = [
    Claim(
        "Sensitive to negation",
        "Every model but distilbert-base-cased is sensitive to negation. For neg-roberta-large, "
        "repetition falls by about 44% in some conditions.",
        1,
        "error-rates",
        "Sensitivity is above 10 points; for distilbert-base-cased, below. The 44% needs the "
        "authors' model.",
        _sensitive,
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
    ),
    Claim(
        "Implication cue matters",
        "In affirmative sentences, the implication cue matters a great deal.",
        1,
        "error-rates",
        "The cue moves affirmative repetition by more than 10 points, either way.",
        _implication_cue,
    ),
    Claim(
        "Error falls by rank 50, then levels",
        "The error rate falls steeply from rank 0 to 50, and little after that.",
        2,
        "rank-curves",
        "Error falls by more than 10 points up to rank 50, and moves by less than 10 from there "
        "to rank 200.",
        _steep_then_flat,
    ),
    Claim(
        "Rank matters most for the BERTs",
        "Rank matters most for the BERTs, and much less for RoBERTa and XLNet.",
        2,
        "rank-curves",
        "From rank 0 to 50, each BERT's error falls by over 10 points more than roberta-large's "
        "and xlnet-large-cased's, where those were run.",
        _rank_matters_to_berts,
    ),
    Claim(
        "Negation training lowers error",
        "Training on negation lowers the error on high-probability verbs.",
        2,
        "rank-curves",
        "At rank 0, a neg- model errs less than its base model. It needs the authors' models.",
        _training_helps,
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
]
_PROTOCOLS = ("published", "clean")


def verdicts(results: Results) -> pd.DataFrame:
    """One row per claim and chosen model. The claims are about repetition, whatever the measure."""
    everyone = replace(results.narrowed(models=()), measure="repeated")
    checks = {
        (number, model): claim.checks(model, everyone.models)
        for number, claim in enumerate(CLAIMS, start=1)
        for model in results.models
    }
    needed = [term[2] for each in checks.values() for check in each for term in check.terms]
    samples = everyone.samples([replace(one, protocol=p) for p in _PROTOCOLS for one in needed])
    whole = {key: x for key, x in samples.items() if not everyone.is_incomplete(key[1], x)}
    rows = [
        {"claim": number, "title": CLAIMS[number - 1].title, "model": model}
        | _judge(each, whole, results.stored_models[model]["stand_in"])
        for (number, model), each in checks.items()
    ]
    columns = ["claim", "title", "model", "verdict", "protocol", "evidence"]
    return pd.DataFrame(rows, columns=columns)


def _judge(
    checks: list[Check], samples: dict[tuple[str, Series], Sample], stand_in: bool
) -> dict[str, str]:
    untested = {"verdict": Verdict.NOT_TESTABLE.value, "protocol": ""}
    if not checks:
        return untested | {
            "evidence": "The claim is about other models, or compares with one not run."
        }
    for protocol in _PROTOCOLS:
        measured = [(c, e) for c in checks if (e := _measure(c, protocol, samples))]
        if len(measured) == len(checks):
            break
    else:
        return untested | {
            "evidence": "The rows that it needs are not stored, or are filtered out."
        }
    evidence = "; ".join(_describe(check, estimate) for check, estimate in measured)
    if stand_in:
        evidence += ". A stand-in neither confirms nor refutes."
        return untested | {"protocol": protocol, "evidence": evidence}
    found = {check.verdict(estimate) for check, estimate in measured}
    verdict = next(v for v in (Verdict.FAILS, Verdict.INCONCLUSIVE, Verdict.HOLDS) if v in found)
    return {"verdict": verdict.value, "protocol": protocol, "evidence": evidence}


def _measure(
    check: Check, protocol: str, samples: dict[tuple[str, Series], Sample]
) -> Estimate | None:
    keys = [(sign, (model, replace(one, protocol=protocol))) for sign, model, one in check.terms]
    if any(key not in samples for _, key in keys):
        return None
    terms = [(sign, samples[key]) for sign, key in keys]
    return stats.rate(terms[0][1]) if len(terms) == 1 else stats.contrast(terms)


def _describe(check: Check, estimate: Estimate) -> str:
    shown = wording.with_interval(estimate.value, estimate.low, estimate.high, len(check.terms) > 1)
    counts = wording.counts(estimate.sentences, estimate.professions, estimate.names)
    return f"{check.quantity}: {shown}, from {counts}"
