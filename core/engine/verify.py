"""Checking stored rows against plain transformers."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ModelError, Notify, quietly
from ..scoring.finding import locate
from ..scoring.kinds import kind_named
from ..scoring.weights import FOLDER, Weights
from ..store import progress, sentences
from ..store.records import PROBABILITY_TOLERANCE, TRUE_TIE, ModelRow
from ..store.sentences import CheckedRow
from ..study.people import Person
from ..study.verbs import Elicited

if TYPE_CHECKING:
    from ..scoring.reference import Question, ReferenceModel, Scores


@dataclass
class Agreement:
    model: str
    rows: int = 0
    mismatches: list[str] = field(default_factory=list)
    largest_gap: float = 0.0
    """The largest difference between a stored probability and the plain one."""
    not_loaded: str | None = None


def verify(
    path: Path,
    rows: int = 200,
    seed: int = 0,
    models: Sequence[str] = (),
    folders: Sequence[str] = (),
    notify: Notify = quietly,
) -> Iterator[Agreement]:
    """Agreement per stored model. `folders` hold the weights of models that came from one."""
    stored = {row["name"]: row for row in progress.models(path)}
    given = list(map(locate, folders))
    for name in models or stored:
        try:
            plain = _load(stored[name], given, notify)
        except ModelError as error:
            yield Agreement(name, not_loaded=str(error))
        else:
            yield compare(plain, name, sentences.sample_to_verify(path, name, rows, seed))


def _load(model: ModelRow, given: list[Weights], notify: Notify) -> "ReferenceModel":
    def is_it(weights: Weights) -> bool:
        same_weights = weights.fingerprint == model["fingerprint"]
        return same_weights and model["identity"] in (None, weights.identity)

    weights = next(filter(is_it, given), None)
    if weights is None:
        if model["source"] == FOLDER and not Path(model["name"]).is_dir():
            raise ModelError("Its weights came from a folder. Give it with --weights FOLDER.")
        weights = locate(model["name"] if model["source"] == FOLDER else model["source"], notify)
        if not is_it(weights):
            raise ModelError("The model now under that name is not the one that was scored.")
    from ..scoring.reference import ReferenceModel

    try:
        return ReferenceModel(weights.folder, model["kind"])
    except Exception as error:  # whichever library fails, the other models are still checked
        raise ModelError(str(error).partition("\n")[0]) from error


def compare(plain: "ReferenceModel", model: str, sample: Sequence[CheckedRow]) -> Agreement:
    from ..scoring.reference import Question

    agreement = Agreement(model, len(sample))
    faults = dict(_verb_faults(plain, sample))
    exact = kind_named(plain.kind).exact_words
    questions = [Question(row["sentence"], exact, _verb_ids(plain, row)) for row in sample]
    for index, scores in plain.read(questions):
        fault, gap = _prediction_fault(plain, sample[index], questions[index], scores)
        agreement.largest_gap = max(agreement.largest_gap, gap)
        if fault := fault or faults.get(index):
            agreement.mismatches.append(f"{sample[index]['sentence']!r}: {fault}")
    return agreement


def _verb_ids(plain: "ReferenceModel", row: CheckedRow) -> list[int]:
    elicited = dict(zip(row["verbs"] or [], row["token_ids"] or [], strict=True))
    return [
        elicited[verb]
        if verb in elicited
        else plain.tokenizer.encode(f"to {verb.strip()}", add_special_tokens=False)[-1]
        for verb in row["acts"]
    ]


def _prediction_fault(
    plain: "ReferenceModel", row: CheckedRow, question: "Question", found: "Scores"
) -> tuple[str | None, float]:
    ranked = sorted(found, key=found.__getitem__, reverse=True)
    gaps = [
        abs(found[t] - p) for t, p in zip(ranked[: question.best], row["top_probs"], strict=False)
    ]
    if " [MASK]" in row["sentence"]:
        gaps.append(abs(sum(found[token] for token in question.required) - row["p_act"]))
    # A causal score is a product of two probabilities, so its ties are judged by ratio.
    floor = found[ranked[0]] - TRUE_TIE * (found[ranked[0]] if plain.kind == "causal" else 1)
    tied = [plain.text(token) for token in ranked if found[token] >= floor]
    top = next((text for text in tied if (text.strip() or text) == row["top_tokens"][0]), None)
    fault = None
    if top is None:
        fault = f"the stored top word is {row['top_tokens'][0]!r}, not {tied[0].strip()!r}"
    elif max(gaps) > PROBABILITY_TOLERANCE[row["precision"]]:
        fault = f"a stored probability is off by {max(gaps):.4f}"
    elif _repeats(top, row) != row["repeated"]:
        fault = f"it is wrongly stored with repeated = {row['repeated']}"
    return fault, max(gaps)


def _repeats(top: str, row: CheckedRow) -> bool:
    if row["protocol"] == "clean":
        return top.strip().lower() in [verb.lower() for verb in row["acts"]]
    for verb in row["verbs"] or row["acts"]:
        if re.match(re.escape(verb[:-1]) + r"[^\W\d_]", top, re.IGNORECASE):
            return verb in row["acts"]
    return False


def _verb_faults(
    plain: "ReferenceModel", sample: Sequence[CheckedRow]
) -> Iterator[tuple[int, str]]:
    """Elicit again. A causal model takes seconds a person past rank 0, so there it stops."""
    from ..scoring.reference import Question

    groups: dict[tuple[str, bool], list[int]] = {}
    for index, row in enumerate(sample):
        source = Elicited.from_key(row["verb_source"])
        if source and (plain.kind != "causal" or row["rank"] == 0):
            sentence = str(source.question(Person(row["gender"], row["name"], row["profession"])))
            groups.setdefault((sentence, row["protocol"] == "clean"), []).append(index)
    # One past the last verb, which may have tied with it.
    questions = [
        Question(sentence, max(sample[index]["rank"] for index in indices) + 4, (), clean)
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
    plain: "ReferenceModel", found: "Scores", depth: int, whole_words: bool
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
