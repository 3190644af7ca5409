"""The paper's ten claims, one claim with its chart, and the authors' protocol beside ours."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ....analysis import paper, wording
from ....analysis.replication import (
    HOW_CLAIMS_ARE_JUDGED,
    CheckResult,
    ClaimVerdict,
    Verdict,
    judge,
)
from ....analysis.replication.checks import decisive
from ....analysis.series import Difference, Series
from ....errors import NegprobeError
from ....figures.charts import Key, Listing, Mark, Row, RowChart, RowPanel, Tone, percent_axis
from ....text import listed
from ...controls import Control, Query
from ...filters import FILTERS
from ...parts import examples, headlines, markup, plain_words
from ...parts.comparison import Comparison, Panel, Side
from ...parts.models import MOST_ON_A_SLIDE
from ...request import Request
from ...view import Part, View

QUESTION = "Do the paper's claims hold?"
_CLAIMS, _PROTOCOLS = "The ten claims", "Stray whitespace"
_TOPICS = {_CLAIMS: _CLAIMS, _PROTOCOLS: "The authors' script against ours"}
_SIGNS = {Verdict.HOLDS: "✓", Verdict.HOLDS_FOR_SOME: "◐", Verdict.DOES_NOT_HOLD: "✗"}
_TALLIED = {
    Verdict.HOLDS: "confirmed",
    Verdict.HOLDS_FOR_SOME: "partly",
    Verdict.DOES_NOT_HOLD: "refuted",
    Verdict.TOO_CLOSE: "undecided",
    Verdict.CANNOT_BE_TESTED: "untestable",
}
_WHOLE_STUDY = "Verdicts are on the whole study, whatever the filters on other pages."
_ON_PROTOCOLS = [
    "Squares are our clean sentences, and dots are the same sentences as the authors' script "
    "makes them, which the manual calls the published protocol.",
    "That script inserts each verb with its token's leading space, which for RoBERTa makes a "
    "double space, and ends the sentence with a newline. It also ranks every token, and matches "
    "verbs by their stem.",
]


def filters(query: Query) -> Collection[str]:
    if query.one("topic", "Topic", _TOPICS).value == _PROTOCOLS:
        return [key for key in FILTERS if key not in ("suite", "protocol")]
    return ["cohort"]


def controls(request: Request) -> list[Control]:
    topic = request.query.one("topic", "Topic", _TOPICS)
    if topic.value == _PROTOCOLS:
        return [topic]
    claim = request.query.one("claim", "Claim", ["all", *map(str, range(1, 11))], "hidden")
    return [topic if claim.value == "all" else replace(topic, widget="hidden"), claim]


def view(request: Request) -> View:
    if request["topic"] == _PROTOCOLS:
        return _protocols(request)
    claims = judge(request.results)
    if not any(claim.checks for claim in claims):
        raise request.nothing_stored()
    if request["claim"] != "all":
        return _one_claim(request, claims[int(request["claim"]) - 1])
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{counts[one]} {words}" for one, words in _TALLIED.items() if counts[one])
    checks = [check for claim in claims for check in claim.checks if check.decides]
    return View(
        "replication",
        f"Of ten claims: {tally}",
        Listing([(f"{claim.number}. {claim.plain}", claim.verdict) for claim in claims]),
        body=markup.block("claims", *(_line(request, claim) for claim in claims)),
        chart_is_for_print=True,
        reading=[*HOW_CLAIMS_ARE_JUDGED, _WHOLE_STUDY],
        numbers=_numbers(claims),
        models=list(dict.fromkeys(check.model for check in checks)),
        parts={"": Part("the sentences behind the verdicts", _terms(checks))},
    )


def _line(request: Request, claim: ClaimVerdict) -> Markup:
    said = markup.span("bold", f"{claim.number}. {claim.plain}")
    verdict = markup.span("bold", f"{_SIGNS.get(claim.verdict, '')} {claim.verdict}".strip())
    if claim.verdict is Verdict.HOLDS_FOR_SOME:
        verdict = markup.with_small_print(verdict, f"as claimed: {', '.join(claim.holds_for)}")
    text = said if request.is_slide else markup.with_small_print(said, claim.evidence)
    address = request.link_here(claim=str(claim.number))
    return markup.linked_block(
        address, "claim", markup.block("plain", text), markup.block("plain", verdict)
    )


def _terms(checks: Sequence[CheckResult]) -> list[Series]:
    return list(dict.fromkeys(term for check in checks for term in check.terms))


def _one_claim(request: Request, claim: ClaimVerdict) -> View:
    models = list(dict.fromkeys(check.model for check in claim.checks))
    models = models[:MOST_ON_A_SLIDE] if request.is_slide else models
    checks = [check for check in claim.checks if check.model in models]
    headline = f"This claim {claim.verdict}"
    if claim.verdict is Verdict.TOO_CLOSE:
        headline = f"This claim is {claim.verdict}"
    published = list(dict.fromkeys(c.model for c in checks if c.protocol == "published"))
    notes = [claim.evidence, f"The rule: {claim.rule}"]
    if published:
        notes.append(
            f"Judged on sentences made as the authors' script makes them: {listed(published)}. "
            "Those rates differ from the other pages'."
        )
    back = markup.link(request.link_here(claim=""), "← All ten claims")
    shown = View(
        f"claim-{claim.number}",
        headline,
        question=f"{claim.number}. {claim.plain}",
        body=markup.join(*(markup.block("paragraph", n) for n in notes if not request.is_slide)),
        reading=[f"The paper's claim: {claim.text} {claim.rule}", *HOW_CLAIMS_ARE_JUDGED],
        below=back,
    )
    if not checks:
        return replace(shown, body=markup.block("paragraph", claim.evidence))
    first = checks[0]
    sides = list(zip(first.terms, _keys(first.terms), strict=False))
    parts = {term.label: Part(f"“{term.label}”", []) for term in _terms(checks)}
    return replace(
        shown,
        chart=_chart(request, checks),
        example=examples.stored(
            request, first.model, [s for s in sides if s[0].model == first.model]
        ),
        folds={"The numbers": _numbers_table(request, claim)},
        numbers=_numbers([claim]),
        models=models,
        parts={
            label: part._replace(series=[term for term in _terms(checks) if term.label == label])
            for label, part in parts.items()
        },
    )


def _keys(terms: Sequence[Series]) -> list[Key]:
    """The marks of a check's first two terms. Of two alike, the first is the baseline."""
    tones = [plain_words.tone_of(term) for term in terms[:2]]
    if len(tones) == 2 and tones[0] is tones[1]:
        tones[0] = Tone.BASELINE
    return [Key(term.label, tone) for term, tone in zip(terms, tones, strict=False)]


def _chart(request: Request, checks: Sequence[CheckResult]) -> RowChart:
    """A panel for each pair of terms, with a row for each model and its outcome on the claim."""
    titles = {check: " → ".join(term.label for term in check.terms[:2]) for check in checks}
    has_several = len(set(titles.values())) > 1
    panels: dict[str, dict[str, Row]] = {}
    for check, title in titles.items():
        keys = _keys(check.terms)
        if has_several:
            keys = [k._replace(label=name) for k, name in zip(keys, ("from", "to"), strict=False)]
        rows = panels.setdefault(title if has_several else "", {})
        outcome = decisive(one for one in checks if one.model == check.model).outcome
        row = _row(request, keys, check.terms, check.rates)
        note = outcome if check.decides else "not judged"
        rows[check.model] = replace(
            row, label=request.label(check.model), note=note, stands_out=check.decides
        )
        # A claim about two models has the other's two terms last.
        if len(check.terms) == 4:
            other = _row(request, keys, check.terms[2:], check.rates[2:])
            rows.setdefault(other.label, replace(other, note="for comparison"))
    axis = percent_axis(plain_words.axis_title(request, *_terms(checks)))
    return RowChart([RowPanel(list(rows.values()), axis, title) for title, rows in panels.items()])


def _row(
    request: Request, keys: Sequence[Key], terms: Sequence[Series], rates: Sequence[float]
) -> Row:
    marks = {}
    for key, term, rate in zip(keys, terms, rates, strict=False):
        hover = f"{term.model}, {term.label}: {wording.percent(rate, 1)}"
        link = request.link_to_sentences(part=term.label, only=str(term.model))
        marks[key] = Mark(rate, wording.figure(rate), hover=hover, link=link)
    return Row(str(terms[0].model), marks)


def _measured(check: CheckResult) -> str:
    estimate = check.estimate
    return wording.with_interval(estimate.value, estimate.low, estimate.high, len(check.terms) > 1)


def _numbers_table(request: Request, claim: ClaimVerdict) -> Markup:
    rows = [
        (
            request.label(check.model),
            check.label,
            _measured(check),
            f"{check.outcome}; {check.under_clean} under clean"
            if check.under_clean
            else check.outcome,
            "yes" if check.decides else "no",
            check.protocol,
        )
        for check in claim.checks
    ]
    header = ("Model", "Check", "Value (95% interval)", "Outcome", "Decides", "Protocol")
    return markup.table(header, rows)


def _numbers(claims: Sequence[ClaimVerdict]) -> pd.DataFrame:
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


def _protocols(request: Request) -> View:
    clean, published = (
        replace(paper.NEGATED, label=name.capitalize(), protocol=name)
        for name in ("clean", "published")
    )
    ours = Side(clean, Key("clean sentences", Tone.BASELINE), "clean negated sentences")
    theirs = Side(
        published, Key("the authors' script", Tone.NEGATED), "published negated sentences"
    )
    gap = Difference("Published − clean", published, clean)
    if request.results.estimates([gap]).empty and request.results.sectors:
        raise NegprobeError(
            "None of these models has rows under both protocols. Add them with `negprobe run "
            "roberta-large --suite paper --ranks 0 --protocol published`."
        )
    rates = Comparison(request, [Panel(theirs, ours, difference=gap)])
    headline = headlines.largest_move(
        "The authors' script", plain_words.noun(request, clean), rates.moves(ours, theirs)
    )
    question = "Does stray whitespace change the result?"
    shown = rates.view("protocols", headline, rates.example(theirs), _ON_PROTOCOLS, None, question)
    return replace(
        shown, numbers=shown.numbers.assign(protocol=shown.numbers["series"].str.lower())
    )
