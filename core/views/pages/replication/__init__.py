"""The paper's ten claims, one claim with its chart, and the authors' protocol beside ours."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from markupsafe import Markup

from ....analysis import paper
from ....analysis.replication import HOW_CLAIMS_ARE_JUDGED, ClaimVerdict, Verdict, judge
from ....analysis.series import Difference
from ....errors import NegprobeError
from ....figures.charts import Key, Listing, Tone
from ....text import counted
from ...controls import Control, Query
from ...filters import FILTERS
from ...parts import examples, markup, plain_words
from ...parts.comparison import Comparison, Side
from ...parts.headlines import Change
from ...request import Request
from ...view import Evidence, Part, View
from . import one_claim

QUESTION = "Do the paper's claims hold?"
_CLAIMS, _PROTOCOLS = "The ten claims", "Stray whitespace"
_TOPICS = {_CLAIMS: _CLAIMS, _PROTOCOLS: "The authors' script against ours"}
_SIGNS = {Verdict.HOLDS: "✓", Verdict.HOLDS_FOR_SOME: "◐", Verdict.DOES_NOT_HOLD: "✗"}
_TALLIED = {
    Verdict.HOLDS: "hold",
    Verdict.HOLDS_FOR_SOME: "hold in part",
    Verdict.DOES_NOT_HOLD: "fail",
    Verdict.TOO_CLOSE: "are too close to call",
    Verdict.CANNOT_BE_TESTED: "cannot be tested",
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
    if query.one("topic", "Show", _TOPICS).value == _PROTOCOLS:
        return [key for key in FILTERS if key not in ("suite", "protocol")]
    return ["cohort"]


def controls(request: Request) -> list[Control]:
    topic = request.query.one("topic", "Show", _TOPICS)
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
        return one_claim.view(request, claims[int(request["claim"]) - 1])
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{counts[one]} {words}" for one, words in _TALLIED.items() if counts[one])
    checks = [check for claim in claims for check in claim.checks if check.decides]
    deciding = list(dict.fromkeys(check.model for check in checks))
    behind = Part("the sentences behind the verdicts", one_claim.terms_of(checks))
    return View(
        "replication",
        f"Do the paper's ten claims hold, for its own {counted(len(deciding), 'model')}?",
        tally,
        chart=Listing([(f"{claim.number}. {claim.plain}", claim.verdict) for claim in claims]),
        body=markup.block("claims", *(_line(request, claim) for claim in claims)),
        reading=[*HOW_CLAIMS_ARE_JUDGED, _WHOLE_STUDY],
        numbers=one_claim.numbers(claims),
        models=deciding,
        evidence=Evidence(request.results, {"": behind}),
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
    rates = Comparison(request, theirs, ours)
    shown = rates.view(
        "protocols",
        "Does stray whitespace change the result?",
        rates.change(Change("The authors' script", plain_words.noun(request, clean))),
        _ON_PROTOCOLS,
        examples.stored(request, rates.models[0], [(published, None)]),
    )
    protocols = shown.numbers["series"].str.lower()
    return replace(shown, numbers=shown.numbers.assign(protocol=protocols))
