"""Stored sentences as a table, each with the model's answer in its gap."""

from collections.abc import Sequence

from markupsafe import Markup, escape

from ...analysis import wording
from ...analysis.results import Results
from ...store.sentences import SentenceRow
from ...study.protocols import StudyProtocol
from ...text import MASK
from ..request import Request
from . import markup

_LONGEST_REPLY = 200


def sentence_table(request: Request, rows: Sequence[SentenceRow]) -> Markup:
    header = ("Model", "Sentence, with the model's answer", "Outcome", "")
    return markup.table(header, (_cells(request, row) for row in rows))


def _answered(row: SentenceRow) -> Markup:
    """A sentence with its verbs in bold, and the model's answer in the gap."""
    word = wording.answer_shown([row["answer"]] if row["answer"] else [], _reply(row))
    answer = markup.span("answer negated" if row["correct"] is False else "answer", word)
    slots = [row["name"], row["profession"], *(markup.span("bold", v) for v in row["verbs"])]
    halves = (escape(half).format(*slots) for half in row["pattern"].split(MASK))
    return markup.span("exact", answer.join(halves))


def _reply(row: SentenceRow) -> str | None:
    return row["reply"] if row["choice_reply"] is None else row["choice_reply"]


def _outcome(row: SentenceRow) -> str:
    """In words, so that colour is never the only sign."""
    if row["correct"] is not None:
        return "✓ right" if row["correct"] else "✗ wrong"
    if row["answer"] is None:
        return "unusable reply"
    if row["item_set"]:
        return "not graded"
    return "repeats the verb" if row["repeated"] else "another word"


def _detail(request: Request, row: SentenceRow) -> str:
    """The reply, or else the words whose probabilities are known to be in their true order."""
    if (reply := _reply(row)) is not None:
        return f"reply: {reply[-_LONGEST_REPLY:]}"
    exact = request.results.kind(row["model"]).exact_words
    words = list(zip(row["top_tokens"], row["top_probs"], strict=False))[:exact]
    if row["p_true"] is not None and row["p_false"] is not None:
        words = [
            (f"✓ {row['true_word']}", row["p_true"]),
            (f"✗ {row['false_word']}", row["p_false"]),
        ]
    return ", ".join(
        f"{wording.visible_token(word)} {wording.probability_in_words(probability)}"
        for word, probability in words
    )


def twin_pattern(results: Results, suite: str, condition: str, gender: str) -> str:
    """The text of a template's declared twin, on whichever side that is. Empty if it has none."""
    twins: dict[str, str] = {}
    for pair in results.contents.outlines[suite].pairs:
        twins |= dict(zip(pair.affirmative, pair.negated, strict=True))
        twins |= dict(zip(pair.negated, pair.affirmative, strict=True))
    wanted = (suite, twins.get(condition), gender)
    templates = results.contents.templates
    found = (t for t in templates if (t["suite"], t["condition"], t["gender"]) == wanted)
    return next((template["pattern"] for template in found), "")


def _cells(request: Request, row: SentenceRow) -> tuple[object, ...]:
    unusual = [f"{wording.verb_place(row['rank'])} verb"] if row["rank"] else []
    if row["protocol"] != StudyProtocol.CLEAN:
        unusual.append(row["protocol"])
    return (
        markup.with_small_print(request.label(row["model"]), ", ".join(unusual)),
        markup.with_small_print(_answered(row), _detail(request, row)),
        _outcome(row),
        _links(request, row),
    )


def _links(request: Request, row: SentenceRow) -> Markup:
    text, verbs = row["sentence"], [row["verbs"][slot - 1] for slot in row["verb_slots"]]
    asked = {"ask": row["model"], "track": verbs[0].strip() if verbs else row["true_word"] or ""}
    exact = text + StudyProtocol(row["protocol"]).ending
    probe = markup.link(request.link_to("probe", sentence=exact, exact="true", **asked), "Probe")
    if row["item_set"] or not request.results.kind(row["model"]).layers:
        return probe
    pattern = twin_pattern(request.results, row["suite"], row["condition"], row["gender"])
    twin = pattern.format(row["name"], row["profession"], *row["verbs"])
    negated, other = (twin, text) if twin and row["expects"] == "repeat" else (text, twin)
    inside = request.link_to("inside", mode="Live", sentence=negated, twin=other, **asked)
    return markup.with_small_print(probe, markup.link(inside, "Inside"))
