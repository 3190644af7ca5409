"""Checking stored probabilities, top words and verbs against the reference model."""

import math
import re
from collections.abc import Iterator, Sequence

from ...scoring.kinds import kind_named
from ...scoring.reference import ReferenceModel, ReferenceQuery, Scores
from ...store.items import CheckedItem
from ...store.records import PROBABILITY_TOLERANCE, TRUE_TIE
from ...store.sentences import CheckedRow
from ...study.people import Person
from ...study.verbs import Elicited
from ..run import item_scoring
from .agreement import RowCheck

_BF16_TIE = 0.25
"""In bfloat16, the batch alone can move a probability by this share."""
_WORD_RATIO = 0.01
_SMALLEST_STORED = 1e-37


def check_sentences(plain: ReferenceModel, sample: Sequence[CheckedRow]) -> Iterator[RowCheck]:
    faults = dict(_verb_faults(plain, sample))
    exact = kind_named(plain.kind).exact_words
    questions = [ReferenceQuery(row["sentence"], exact, _verb_ids(plain, row)) for row in sample]
    for index, found in plain.read(questions):
        row, gaps = sample[index], []
        if " [MASK]" in row["sentence"]:
            gaps.append(abs(sum(found[t] for t in questions[index].required) - (row["p_act"] or 0)))
        top, fault, gap = _compare(plain, row, found, gaps)
        if not fault and _repeats(top, row) != row["repeated"]:
            fault = f"it is wrongly stored with repeated = {row['repeated']}"
        yield RowCheck(row["sentence"], fault or faults.get(index), gap)


def check_items(plain: ReferenceModel, sample: Sequence[CheckedItem]) -> Iterator[RowCheck]:
    """Check each sentence's top words, and the probabilities of its true and false words."""
    exact = kind_named(plain.kind).exact_words
    queries = [ReferenceQuery(str(item_scoring.main_sentence(row)), exact) for row in sample]
    for index, found in plain.read(queries):
        # Items are never screened in bfloat16, so they are held to the tolerance of float32.
        row = sample[index] | {"precision": sample[index]["precision"].removeprefix("bf16+")}
        stored = row["p_true"], row["p_false"]
        pairs = [
            (value, plain.word_probability(str(cloze), word))
            for (cloze, word), value in zip(item_scoring.words_in_gaps(row), stored, strict=True)
            if word and value is not None
        ]
        _, fault, gap = _compare(plain, row, found, [abs(ours - theirs) for ours, theirs in pairs])
        if row["precision"] == "fp32" and not fault:
            fault = _ratio_fault(pairs)
        yield RowCheck(row["sentence"], fault, gap)


def _ratio_fault(pairs: Sequence[tuple[float, float]]) -> str | None:
    """An item's words may be too improbable for any fixed tolerance, so compare them by ratio."""
    for stored, plain in pairs:
        if not math.isclose(stored, plain, rel_tol=_WORD_RATIO, abs_tol=_SMALLEST_STORED):
            return f"a word's stored probability is {stored:.3g}, not {plain:.3g}"
    return None


def _verb_ids(plain: ReferenceModel, row: CheckedRow) -> list[int]:
    elicited = dict(zip(row["verbs"] or [], row["token_ids"] or [], strict=True))
    return [
        elicited[verb]
        if verb in elicited
        else plain.tokenizer.encode(f"to {verb.strip()}", add_special_tokens=False)[-1]
        for verb in row["acts"]
    ]


def _compare(
    plain: ReferenceModel, row: CheckedRow | CheckedItem, found: Scores, gaps: list[float]
) -> tuple[str, str | None, float]:
    """Compare a row with plain scores. Returns the top word, any fault, and the largest gap."""
    ranked = sorted(found, key=found.__getitem__, reverse=True)
    exact, best = ranked[: kind_named(plain.kind).exact_words], found[ranked[0]]
    gap = max(gaps + [abs(found[t] - p) for t, p in zip(exact, row["top_probs"], strict=False)])
    # A causal score is a product of two probabilities, so its ties are judged by ratio.
    tie = TRUE_TIE * (best if plain.kind == "causal" else 1)
    floor = best - (best * _BF16_TIE if row["precision"] == "bf16" else tie)
    tied = [plain.text(token) for token in ranked if found[token] >= floor]
    top = next((text for text in tied if (text.strip() or text) == row["top_tokens"][0]), None)
    if top is None:
        return "", f"the stored top word is {row['top_tokens'][0]!r}, not {tied[0].strip()!r}", gap
    is_off = gap > PROBABILITY_TOLERANCE[row["precision"]]
    return top, f"a stored probability is off by {gap:.4f}" if is_off else None, gap


def _repeats(top: str, row: CheckedRow) -> bool:
    if row["protocol"] == "clean":
        return top.strip().lower() in [verb.lower() for verb in row["acts"]]
    for verb in row["verbs"] or row["acts"]:
        if re.match(re.escape(verb[:-1]) + r"[^\W\d_]", top, re.IGNORECASE):
            return verb in row["acts"]
    return False


def _verb_faults(plain: ReferenceModel, sample: Sequence[CheckedRow]) -> Iterator[tuple[int, str]]:
    """Elicit the verbs again, and give the index and fault of each row whose verbs differ.

    A causal model is checked only at rank 0, since a lower rank takes seconds a person.
    """
    groups: dict[tuple[str, bool], list[int]] = {}
    for index, row in enumerate(sample):
        source = Elicited.from_key(row["verb_source"])
        if source and row["precision"] != "bf16" and (plain.kind != "causal" or row["rank"] == 0):
            sentence = str(source.question(Person(row["gender"], row["name"], row["profession"])))
            groups.setdefault((sentence, row["protocol"] == "clean"), []).append(index)
    # One past the last verb, which may have tied with it.
    questions = [
        ReferenceQuery(sentence, max(sample[index]["rank"] for index in indices) + 4, (), clean)
        for (sentence, clean), indices in groups.items()
    ]
    for at, scores in plain.read(questions):
        question = questions[at]
        ranking = _ranking(plain, scores, question.best, question.whole_words)
        for index in groups[question.sentence, question.whole_words]:
            row = sample[index]
            slots = sorted(set(map(int, re.findall(r"\{verb(\d)\}", row["template_text"]))))
            for slot, verb in zip(slots, row["acts"], strict=True):
                wanted, probability = ranking[row["rank"] + slot - 1]
                near = [w for w, p in ranking if math.isclose(p, probability, rel_tol=1e-3)]
                if verb not in near:
                    yield index, f"the stored verb is {verb!r}, not {wanted!r}"


def _ranking(
    plain: ReferenceModel, found: Scores, depth: int, whole_words: bool
) -> list[tuple[str, float]]:
    ranking: dict[object, tuple[str, float]] = {}
    for token in sorted(found, key=found.__getitem__, reverse=True):
        if len(ranking) == depth:
            break
        if not whole_words:
            ranking[token] = (plain.text(token), found[token])
        elif plain.is_word(token):
            word = plain.text(token).strip()
            ranking.setdefault(word.lower(), (word, found[token]))
    return list(ranking.values())
