"""One claim with its chart, and the numbers behind the verdicts."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ....analysis import wording
from ....analysis.replication import HOW_CLAIMS_ARE_JUDGED, CheckResult, ClaimVerdict, Verdict
from ....analysis.replication.checks import decisive
from ....analysis.series import Series
from ....figures.charts import Key, Mark, Row, RowChart, Span, Tone
from ....text import counted, listed
from ...parts import examples, markup, models, plain_words
from ...request import Request
from ...view import Evidence, Part, View

_OTHERS = "Other models, which do not decide"


def view(request: Request, claim: ClaimVerdict) -> View:
    deciding = list(dict.fromkeys(check.model for check in claim.checks if check.decides))
    # Our trained models are all that some claims have to show.
    others = models.usual(request, dict.fromkeys(c.model for c in claim.checks if not c.decides))
    shown = (
        (deciding or others[: models.MOST_ON_A_SLIDE]) if request.is_slide else deciding + others
    )
    checks = [check for check in claim.checks if check.model in shown]
    back = (Span("← All ten claims", link=request.link_here(claim="")),)
    plain = View(
        f"claim-{claim.number}",
        f"{claim.number}. {claim.plain}",
        _headline(request, claim, deciding),
        notes=[] if request.is_slide else [claim.evidence, *([back] if request.has_links else [])],
        reading=[f"The paper's claim: {claim.text} The rule: {claim.rule}", *HOW_CLAIMS_ARE_JUDGED],
    )
    if not checks:
        return replace(plain, notes=plain.notes or [claim.evidence])
    first, terms = checks[0], terms_of(checks)
    sides = list(zip(first.terms, _keys(first.terms), strict=False))
    parts = {
        label: Part(f"“{label}”", [term for term in terms if term.label == label])
        for label in dict.fromkeys(term.label for term in terms)
    }
    return replace(
        plain,
        example=examples.stored(
            request, first.model, [s for s in sides if s[0].model == first.model]
        ),
        chart=_chart(request, checks),
        folds={"The numbers": _numbers_table(request, claim)},
        numbers=numbers([claim]),
        models=shown,
        evidence=Evidence(request.results, parts),
    )


def _headline(request: Request, claim: ClaimVerdict, deciding: Sequence[str]) -> str:
    if not deciding:
        return f"This claim {claim.verdict}"
    names = listed(list(map(request.label, deciding)))
    who = names if len(deciding) <= 2 else f"the paper's {counted(len(deciding), 'model')}"
    if claim.verdict is Verdict.HOLDS_FOR_SOME:
        return f"It holds for {len(claim.holds_for)} of {who}"
    return f"It {'is ' * (claim.verdict is Verdict.TOO_CLOSE)}{claim.verdict} for {who}"


def terms_of(checks: Sequence[CheckResult]) -> list[Series]:
    return list(dict.fromkeys(term for check in checks for term in check.terms))


def _keys(terms: Sequence[Series]) -> list[Key]:
    """The marks of a check's first two terms. Of two alike, the first is the baseline."""
    tones = [plain_words.tone_of(term) for term in terms[:2]]
    if len(tones) == 2 and tones[0] is tones[1]:
        tones[0] = Tone.BASELINE
    return [Key(term.label, tone) for term, tone in zip(terms, tones, strict=False)]


def _chart(request: Request, checks: Sequence[CheckResult]) -> RowChart:
    """A group for each pair of terms, with a row for each model and its outcome on the claim."""
    titles = {check: " → ".join(term.label for term in check.terms[:2]) for check in checks}
    has_several = len(set(titles.values())) > 1
    groups: dict[str, dict[str, Row]] = {}
    for check, title in titles.items():
        keys = _keys(check.terms)
        if has_several:
            names = ("from", "to") if len(keys) > 1 else ("",)
            keys = [key._replace(label=name) for key, name in zip(keys, names, strict=True)]
        heading = [_OTHERS * (not check.decides), title * has_several]
        rows = groups.setdefault(": ".join(filter(None, heading)), {})
        outcome = decisive(one for one in checks if one.model == check.model).outcome
        rows[check.model] = _row(request, check.model, keys, check.terms, check.rates, outcome)
        # A claim about two models has the other's two terms last.
        if len(check.terms) == 4 and check.decides:
            other = str(check.terms[2].model)
            row = _row(request, other, keys, check.terms[2:], check.rates[2:], "for comparison")
            rows.setdefault(other, row)
    axis = plain_words.axis(request, terms_of(checks))
    return RowChart({heading: list(rows.values()) for heading, rows in groups.items()}, axis)


def _row(
    request: Request,
    model: str,
    keys: Sequence[Key],
    terms: Sequence[Series],
    rates: Sequence[float],
    note: str,
) -> Row:
    marks = {}
    for key, term, rate in zip(keys, terms, rates, strict=False):
        measured = str(term.model)  # before its training, a model is its base
        hover = f"{request.label(measured)}, {term.label}: {wording.percent(rate, 1)}"
        link = request.link_to_sentences(part=term.label, only=measured)
        marks[key] = Mark(rate, wording.figure(rate), hover=hover, link=link)
    return Row((Span(f"{request.label(model)} "), Span(note, Tone.BASELINE)), marks)


def _measured(check: CheckResult) -> str:
    estimate = check.estimate
    return wording.with_interval(estimate.value, estimate.low, estimate.high, len(check.terms) > 1)


def _numbers_table(request: Request, claim: ClaimVerdict) -> Markup:
    rows = [
        (
            request.label(check.model),
            check.label,
            _measured(check),
            check.outcome,
            check.as_published or "",
            "yes" if check.decides else "no",
        )
        for check in claim.checks
    ]
    header = (
        "Model",
        "Check",
        "Value (95% interval)",
        "Outcome",
        "By the authors' script",
        "Decides",
    )
    return markup.table(header, rows)


def numbers(claims: Sequence[ClaimVerdict]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "claim": claim.number,
            "title": claim.plain,
            "model": check.model,
            "verdict": claim.verdict.value,
            "protocol": check.protocol,
            "evidence": f"{check.label}: {_measured(check)}",
            "outcome": check.outcome.value,
            "decides": check.decides,
        }
        for claim in claims
        for check in claim.checks
    )
