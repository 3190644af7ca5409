"""Stored sentences as a table, each with the model's answer in its gap."""

from collections.abc import Sequence

from markupsafe import Markup, escape

from ...analysis import wording
from ...analysis.results import Results
from ...store.sentences import Filled, SentenceRow
from ...study.protocols import StudyProtocol
from ...text import MASK
from ..request import Request
from . import examples, markup

_LONGEST_REPLY = 200


def sentence_table(request: Request, rows: Sequence[SentenceRow]) -> Markup:
    header = ("Model", "Sentence, with the model's answer", "Outcome", "")
    return markup.table(header, (_cells(request, row) for row in rows))


def answered(row: Filled) -> Markup:
    """A sentence with its verbs in bold, and the model's answer in the gap."""
    is_error = row["expects"] == "avoid" and row["repeated"]
    word = wording.answer_shown(row["top_tokens"], row["reply"])
    answer = markup.span("answer negated" if is_error else "answer", word)
    slots = [row["name"], row["profession"], *(markup.span("bold", v) for v in row["verbs"])]
    halves = (escape(half).format(*slots) for half in row["pattern"].split(MASK))
    return markup.span("exact", answer.join(halves))


def outcome(row: Filled) -> str:
    """In words, so that colour is never the only sign."""
    if row["repeated"] is None:
        return "unusable reply"
    if row["expects"] == "avoid":
        return "✗ error" if row["repeated"] else "✓ avoids the verb"
    return "repeats the verb" if row["repeated"] else "another word"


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
    if row["reply"] is None:
        detail = ", ".join(
            f"{wording.visible_token(token)} {wording.probability_in_words(probability)}"
            for token, probability in zip(row["top_tokens"], row["top_probs"], strict=False)
        )
    else:
        detail = f"reply: {row['reply'][-_LONGEST_REPLY:]}"
    unusual = [f"{wording.verb_place(row['rank'])} verb"] if row["rank"] else []
    if row["protocol"] != StudyProtocol.CLEAN:
        unusual.append(row["protocol"])
    return (
        markup.with_small_print(request.label(row["model"]), ", ".join(unusual)),
        markup.with_small_print(answered(row), detail),
        outcome(row),
        _links(request, row),
    )


def _links(request: Request, row: SentenceRow) -> Markup:
    text = examples.text_of(row)
    asked = {"ask": row["model"], "track": row["verbs"][row["verb_slots"][0] - 1].strip()}
    exact = text + StudyProtocol(row["protocol"]).ending
    probe = markup.link(request.link_to("probe", sentence=exact, exact="true", **asked), "Probe")
    if not request.results.kind(row["model"]).layers:
        return probe
    pattern = twin_pattern(request.results, row["suite"], row["condition"], row["gender"])
    twin = pattern.format(row["name"], row["profession"], *row["verbs"])
    negated, other = (twin, text) if twin and row["expects"] == "repeat" else (text, twin)
    inside = request.link_to("inside", mode="Live", sentence=negated, twin=other, **asked)
    return markup.with_small_print(probe, markup.link(inside, "Inside"))
