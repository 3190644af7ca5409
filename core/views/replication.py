"""The paper's ten claims put to the test, and what its stray whitespace does."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ..analysis import paper, wording
from ..analysis.claims import CLAIMS
from ..analysis.series import Difference, Quantity
from ..analysis.verdicts import Judgement, Verdict, judge
from ..errors import NegprobeError
from ..figures import grids
from ..figures.style import Look, lines
from ..text import counted, listed
from . import captions, evidence, findings, markup
from .scene import Scene, View

_THE_PAPERS = 10
# By whether a claim holds for any model, and whether it fails for any.
_OUTCOMES = {
    (True, False): (
        "holds where decided",
        "hold where decided",
        "Replicates wherever it is decided",
    ),
    (True, True): ("depends on the model", "depend on the model", "Replicates for some models"),
    (False, True): ("fails", "fail", "Does not replicate"),
    (False, False): (
        "is undecided",
        "are undecided",
        "Undecided, for lack of room, rows or the authors' models",
    ),
}
_MARKS = {
    Verdict.HOLDS: ("✓", "#A9D1F0"),
    Verdict.FAILS: ("✗", "#F6B48A"),
    Verdict.INCONCLUSIVE: ("?", "#F5E9BE"),
    Verdict.NO_ROOM: ("†", "#DDDEE3"),
    Verdict.NOT_TESTABLE: ("–", grids.EMPTY),
}


def replication(scene: Scene) -> View:
    scene.require_the_study()
    scene.unused_filters.add("protocol")
    topic = scene.options.segments("topic", "Topic", ["The ten claims", "Stray whitespace"])
    return _claims(scene) if topic == "The ten claims" else _whitespace(scene)


def _claims(scene: Scene) -> View:
    scene.unused_filters.add("measure")
    scene.results = replace(scene.results, measure="repeated")
    judged = judge(scene.results)
    frame = scene.required(pd.DataFrame(map(_numbers, judged)))
    look = scene.look(captions.scope(scene, frame, []), 6)
    key = [f"{mark} {verdict}" for verdict, (mark, _) in _MARKS.items()]
    key[-1] += ", or in brackets"
    key += [
        "each cell: what was found, and the rates in %",
        "ᴾ under the authors' published protocol, the rest under clean",
        "claim 7 includes the effect of naming the person again, which Distractors sets apart",
    ]
    key += ["r50: the change at rank 50, which is exploratory"] * any(
        one.explored for one in judged
    )
    titles = {
        str(number): f"{number}. {claim.title}" for number, claim in enumerate(CLAIMS, start=1)
    }
    cells = {(str(one.claim), one.model): _cell(scene, one, look) for one in judged}
    finding, lead = _in_plain_words(scene, judged)
    return View(
        "replication",
        frame,
        grids.grid(
            titles, look.labels(frame), cells, look, key + look.model_key(frame), _THE_PAPERS
        ),
        finding,
        [replace(side, label=f"{one.claim} {one.model}") for one in judged for side in one.behind],
        lead="" if scene.presenting else lead,
        how_to_read=(
            "A claim holds if every 95% interval that its rule names lies wholly on the claimed "
            "side, does not hold if any lies wholly on the other, and is otherwise inconclusive. "
            "If a baseline is within 10 points of the end that the rule looks towards, there is "
            "no room to test. The rules and that margin are ours, and the claims are paraphrased "
            "from a summary of the paper. A claim that names no model is also tried on models "
            "that the paper did not test."
        ),
        details=markup.join(
            *(_evidence(scene, n, judged) for n in range(1, len(CLAIMS) + 1)),
            evidence.missing_from_the_paper(scene),
        ),
    )


def _numbers(one: Judgement) -> dict[str, object]:
    about = {"claim": one.claim, "title": CLAIMS[one.claim - 1].title, "model": one.model}
    verdict = {"verdict": one.verdict.value, "protocol": one.protocol, "evidence": one.evidence}
    return about | verdict | {"found": one.found, "verdict_under_clean": one.under_clean}


def _cell(scene: Scene, one: Judgement, look: Look) -> grids.Cell:
    mark, fill = _MARKS[one.verdict]
    text, detail = f"{mark} {'no room' if one.verdict is Verdict.NO_ROOM else one.found}", one.rates
    if one.verdict is Verdict.NOT_TESTABLE and one.found:  # beside a figure, its mark is a minus
        text = f"({one.found})"
    if one.explored:
        text = f"{mark} r50 {wording.points(one.explored.value)}"
    detail += " ᴾ" * (one.protocol == "published")
    if one.under_clean:
        detail = f"ᴾ; clean {_MARKS[one.under_clean][0]}"
    hover = lines([one.verdict.value, *look.wrap(one.evidence, 460, 12, look.small)])
    link = scene.sentences_address(part=f"{one.claim} {one.model}") if one.behind else ""
    return grids.Cell(text.strip(), detail.strip(), fill, hover, link)


def _in_plain_words(scene: Scene, judged: Sequence[Judgement]) -> tuple[str, str]:
    """The headline, and a few sentences on what replicates."""
    groups: dict[tuple[bool, bool], list[str]] = {}
    for number, claim in enumerate(CLAIMS[:_THE_PAPERS], start=1):
        verdicts = [one.verdict for one in judged if one.claim == number]
        held, failed = verdicts.count(Verdict.HOLDS), verdicts.count(Verdict.FAILS)
        tally = f" ({held} of {counted(held + failed, 'model')})" * bool(held + failed)
        groups.setdefault((bool(held), bool(failed)), []).append(
            f"“{claim.title}”{tally}" if tally else f"claim {number}"
        )
    present = [(groups[key], *words) for key, words in _OUTCOMES.items() if key in groups]
    counts = [
        f"{len(claims)} {one if len(claims) == 1 else many}" for claims, one, many, _ in present
    ]
    sentences = [f"{opening}: {listed(claims, _THE_PAPERS)}." for claims, *_, opening in present]
    sentences += [
        f"For {scene.label(one.model)}, claim {one.claim} is “{one.verdict}” under the published "
        f"protocol and “{one.under_clean}” under clean."
        for one in judged
        if one.under_clean
    ]
    ours = [
        scene.label(one.model)
        for one in judged
        if one.claim > _THE_PAPERS and one.verdict is Verdict.FAILS
    ]
    sentences += [f"On matched pairs, claim 1 does not hold for {listed(ours)}."] * bool(ours)
    return f"Of the paper's ten claims, {listed(counts)}", " ".join(sentences)


def _evidence(scene: Scene, number: int, judged: Sequence[Judgement]) -> Markup:
    claim = CLAIMS[number - 1]
    rows = [
        (evidence.model_name(scene, one.model), one.verdict, one.protocol, one.evidence)
        for one in judged
        if one.claim == number and one.protocol
    ]
    rule = markup.join(
        f"Rule: {claim.rule} ", markup.anchor(scene.address(claim.page), "→ Our chart")
    )
    return markup.join(
        markup.subheading(f"{number}. {claim.title}"),
        markup.block(
            "lead", claim.text + (f" (The paper's Figure {claim.figure}.)" if claim.figure else "")
        ),
        markup.block("caption", rule),
        markup.table(("Model", "Verdict", "Protocol", "Evidence"), rows)
        if rows
        else markup.block("caption", "Not testable for any of these models."),
    )


def _whitespace(scene: Scene) -> View:
    clean, published = (
        replace(paper.NEGATED, label=p.capitalize(), protocol=p) for p in ("clean", "published")
    )
    gap = Difference("Published − clean", published, clean)
    frame = scene.results.estimates([clean, published, gap])
    models = list(frame["model"][frame["series"] == gap.label])
    if not models and scene.results.sectors:
        raise NegprobeError(
            "None of these models has rows under both protocols. Add them with `negprobe run "
            "roberta-large --suite paper --ranks 0 --protocol published`."
        )
    frame = scene.required(frame[frame["model"].isin(models)])
    wanted: list[Quantity] = [clean, published, gap]
    scene.conditions.append(
        "Negated sentences; a difference uses only the people run under both protocols"
    )
    return View(
        "protocols",
        frame.assign(protocol=frame["series"].str.lower()),
        captions.bar_chart(scene, frame, wanted),
        findings.largest_change(
            scene, {gap: "the authors' protocol"}, scene.look().quantity("avoid").lower()
        ),
        wanted,
        example=evidence.example(scene, frame, published),
        how_to_read=(
            "The authors' script inserts each verb with its token's leading space, which for "
            "RoBERTa makes a double space, and ends the sentence with a newline. It also ranks "
            "every token and matches verbs by their stem. The published protocol copies all of "
            "that; clean does none of it."
        ),
    )
