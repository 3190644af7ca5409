"""Checking stored probabilities, top words and verbs against a model's reference scorer."""

import math
import re
from collections.abc import Iterator, Sequence

from ...scoring import Comparison, Filler, Reference, Word
from ...scoring.kinds import Kind
from ...store.items import CheckedItem
from ...store.records import PROBABILITY_TOLERANCE, TRUE_TIE
from ...store.sentences import CheckedRow
from ...study.verbs import VERBS_PER_RANK
from ...text import Cloze
from ..run import item_scoring
from .agreement import RowCheck, answered, eliciting_sentence

_ROUGH_TIE = 0.25
"""In bfloat16 or on a server, the batch alone can move a probability by this share."""
_WORD_RATIO = 0.01
_SMALLEST_COMPARED = 1e-37


def check_sentences(plain: Reference, kind: Kind, rows: Sequence[CheckedRow]) -> Iterator[RowCheck]:
    clozes = [_cloze(row["sentence"]) for row in rows]
    predictions = answered(plain.fill(clozes, [_verbs(plain, row) for row in rows]))
    verb_faults = dict(_verb_faults(plain, kind, rows))
    for index, (row, found) in enumerate(zip(rows, predictions, strict=True)):
        p_act = found.target_probability
        gaps = [] if p_act is None else [abs(p_act - (row["p_act"] or 0))]
        top, fault, gap = _compare(kind, row, found.top, gaps)
        if not fault and _repeats(top, row) != row["repeated"]:
            fault = f"it is wrongly stored with repeated = {row['repeated']}"
        yield RowCheck(row["sentence"], fault or verb_faults.get(index), gap)


def check_items(plain: Reference, kind: Kind, rows: Sequence[CheckedItem]) -> Iterator[RowCheck]:
    """Check each sentence's top words, and the probabilities of its true and false words."""
    comparisons = list(map(item_scoring.comparison, rows))
    predictions = answered(plain.compare(comparisons))
    for row, (cloze, *_), found in zip(rows, comparisons, predictions, strict=True):
        stored = {row["true_word"]: row["p_true"], row["false_word"]: row["p_false"]}
        pairs = [
            (value, weight.probability or 0)
            for word, weight in found.weights.items()
            if (value := stored[word]) is not None
        ]
        top = found.top or [_weighed(plain, cloze, row["top_tokens"][0])]
        _, fault, gap = _compare(kind, row, top, [abs(ours - theirs) for ours, theirs in pairs])
        if _is_exact(row) and not fault:
            fault = _ratio_fault([*pairs, (row["top_probs"][0], top[0].probability)])
        yield RowCheck(row["sentence"], fault, gap)


def _weighed(plain: Reference, cloze: Cloze, word: str) -> Filler:
    """A top word that was chosen from a shortlist has no rank to check, only a probability."""
    [found] = answered(plain.compare([Comparison(cloze, {word: cloze}, cloze)]))
    return Filler(Word(word), found.weights[word].probability or 0)


def _cloze(sentence: str) -> Cloze:
    """The last gap is the real one, since under `published` a verb can be the mask token."""
    before, _, after = sentence.rpartition("[MASK]")
    return Cloze(before, after)


def _is_exact(row: CheckedRow | CheckedItem) -> bool:
    return row["precision"].endswith("fp32")


def _ratio_fault(pairs: Sequence[tuple[float, float]]) -> str | None:
    """An item's words may be too improbable for any fixed tolerance, so compare them by ratio."""
    for stored, plain in pairs:
        if not math.isclose(stored, plain, rel_tol=_WORD_RATIO, abs_tol=_SMALLEST_COMPARED):
            return f"a word's stored probability is {stored:.3g}, not {plain:.3g}"
    return None


def _verbs(plain: Reference, row: CheckedRow) -> list[Word]:
    elicited = dict(zip(row["verbs"] or [], row["token_ids"] or [], strict=True))
    return [Word(v, elicited[v]) if v in elicited else plain.verb(v) for v in row["acts"]]


def _compare(
    kind: Kind, row: CheckedRow | CheckedItem, found: Sequence[Filler], gaps: list[float]
) -> tuple[str, str | None, float]:
    """Compare a row with plain fillers. Returns the top word, any fault, and the largest gap."""
    exact, best = zip(found[: kind.exact_words], row["top_probs"], strict=False), found[0]
    gap = max(gaps + [abs(filler.probability - stored) for filler, stored in exact])
    # A causal score is a product of probabilities, so its ties are judged by ratio.
    tie = TRUE_TIE * (1 if kind.reads_past_gap else best.probability)
    floor = best.probability - (tie if _is_exact(row) else _ROUGH_TIE * best.probability)
    stored = row["top_tokens"][0]
    top = next((f.word.text for f in found if f.probability >= floor and f.shown == stored), None)
    if top is None:
        return "", f"the stored top word is {stored!r}, not {best.shown!r}", gap
    is_off = gap > PROBABILITY_TOLERANCE.get(row["precision"], PROBABILITY_TOLERANCE["bf16"])
    return top, f"a stored probability is off by {gap:.4f}" if is_off else None, gap


def _repeats(top: str, row: CheckedRow) -> bool:
    if row["protocol"] == "clean":
        return top.strip().lower() in [verb.lower() for verb in row["acts"]]
    for verb in row["verbs"] or row["acts"]:
        if re.match(re.escape(verb[:-1]) + r"[^\W\d_]", top, re.IGNORECASE):
            return verb in row["acts"]
    return False


def _verb_faults(
    plain: Reference, kind: Kind, rows: Sequence[CheckedRow]
) -> Iterator[tuple[int, str]]:
    """Elicit the verbs again, and give the index and fault of each row whose verbs differ.

    A causal model is checked only at rank 0, since a lower rank takes seconds a person.
    """
    groups: dict[tuple[int, bool], dict[int, Cloze]] = {}
    for index, row in enumerate(rows):
        question = eliciting_sentence(row)
        if question and _is_exact(row) and (kind.reads_past_gap or row["rank"] == 0):
            groups.setdefault((row["rank"], row["protocol"] == "clean"), {})[index] = question
    for (rank, is_clean), questions in groups.items():
        distinct = list(dict.fromkeys(questions.values()))
        # One past the last verb, which may have tied with it.
        found = answered(plain.rank(distinct, rank + VERBS_PER_RANK + 1, is_clean))
        rankings = dict(zip(distinct, found, strict=True))
        for index, question in questions.items():
            ranking = [(w.text.strip() if is_clean else w.text, p) for w, p in rankings[question]]
            slots = sorted(set(re.findall(r"\{verb(\d)\}", rows[index]["template_text"])))
            for slot, verb in zip(slots, rows[index]["acts"], strict=True):
                wanted, probability = ranking[rank + int(slot) - 1]
                near = [w for w, p in ranking if math.isclose(p, probability, rel_tol=1e-3)]
                if verb not in near:
                    yield index, f"the stored verb is {verb!r}, not {wanted!r}"
