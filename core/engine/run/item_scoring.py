"""Finding which sentences of item sets a model still lacks, and scoring them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from ...errors import ModelError, NegprobeError, Notify
from ...scoring import MAX_WORD_TOKENS, Scorer, Spelling, WeighingScorer
from ...scoring.kinds.asking import AskedScorer
from ...store import items, naming, records
from ...store.records import ItemAnswer, ItemScoreRow, ItemSentenceRow, Origin
from ...study.items import ItemSet, cloze_for
from ...text import Cloze
from ..method import words_and_probabilities

_STEP_MULTIPLE = 32
"""Neighbouring items often begin alike, and a step computes a shared beginning only once."""
_NO_ANSWER = ItemAnswer(
    top_tokens=[],
    top_probs=[],
    p_true=None,
    p_false=None,
    reply=None,
    choice=None,
    choice_reply=None,
    true_tokens=None,
    false_tokens=None,
)


class PendingSentence(NamedTuple):
    row: ItemSentenceRow
    so_far: ItemAnswer
    """What an earlier release stored for it, which may be nothing."""


@dataclass(frozen=True)
class ItemBacklog:
    """One item set, as it is stored, and what one model lacks of it."""

    sentences: list[ItemSentenceRow]
    lacking: list[PendingSentence]
    is_relabelled: bool
    """Whether a stored sentence now has another group or category."""

    @property
    def name(self) -> str:
        return self.sentences[0]["item_set"]

    @property
    def requests(self) -> int:
        """How many questions a chat model will be asked."""
        open_questions = sum(so_far["reply"] is None for _, so_far in self.lacking)
        return open_questions + sum(_has_both_words(row) for row, _ in self.lacking)


def find_item_backlogs(
    path: Path, model_id: int, item_sets: Sequence[ItemSet], notify: Notify
) -> list[ItemBacklog]:
    """Compare each set with what the database holds of it for this model."""
    if not item_sets:
        return []
    stored, answers = items.stored(path, model_id)
    labels = {row["item_id"]: _labels(row) for row in stored}
    backlogs = []
    for item_set in item_sets:
        rows = naming.place_items(records.item_rows(item_set), stored, notify)
        lacking = [
            PendingSentence(row, answers.get(row["item_id"], _NO_ANSWER))
            for row in rows
            if not _is_answered(row, answers)
        ]
        relabelled = any(labels.get(row["item_id"]) not in (None, _labels(row)) for row in rows)
        backlogs.append(ItemBacklog(rows, lacking, relabelled))
    return backlogs


def score_items(
    scorer: Scorer, backlog: ItemBacklog, origin: Origin
) -> Iterator[list[ItemScoreRow]]:
    """Score the sentences that are lacking, and give their rows a step at a time."""
    size = _STEP_MULTIPLE * math.ceil(scorer.profile.sentences_per_step / _STEP_MULTIPLE)
    for start in range(0, len(backlog.lacking), size):
        step = backlog.lacking[start : start + size]
        yield [
            {**answer, **origin, "item_id": row["item_id"]}
            for (row, _), answer in zip(step, _answers(scorer, step), strict=True)
        ]


def words_in_gaps(row: ItemSentenceRow) -> list[tuple[Cloze, str | None]]:
    """The true word and the false one, each with the sentence that has its own article."""
    return [(cloze_for(row["sentence"], w), w) for w in (row["true_word"], row["false_word"])]


def main_sentence(row: ItemSentenceRow) -> Cloze:
    """The sentence whose top words are stored.

    It has the affirmative word's article, so that only the negation can move the top word.
    """
    return words_in_gaps(row)[row["polarity"] == "negated"][0]


def choice_question(row: ItemSentenceRow) -> tuple[Cloze, tuple[str, str]] | None:
    """The sentence and the two words that a chat model chooses between, if the item has both."""
    if not (row["true_word"] and row["false_word"]):
        return None
    return Cloze.parse(row["sentence"]), (row["true_word"], row["false_word"])


def _has_both_words(row: ItemSentenceRow) -> bool:
    return bool(row["true_word"] and row["false_word"])


def _labels(row: ItemSentenceRow) -> tuple[str | None, str | None]:
    return row["item_group"], row["category"]


def _is_answered(row: ItemSentenceRow, answers: Mapping[int, ItemAnswer]) -> bool:
    """Format 2 has rows with no choice, and rows with no score for a word of several tokens."""
    answer = answers.get(row["item_id"])
    if answer is None:
        return False
    if answer["reply"] is not None and (
        answer["choice_reply"] is not None or not _has_both_words(row)
    ):
        return True
    lengths = {row["true_word"]: answer["true_tokens"], row["false_word"]: answer["false_tokens"]}
    return all(length is not None for word, length in lengths.items() if word)


def _answers(scorer: Scorer, step: Sequence[PendingSentence]) -> list[ItemAnswer]:
    """A sentence that this model cannot take, such as one too long, is stored without scores."""
    try:
        if isinstance(scorer, AskedScorer):
            return _ask(scorer, step)
        return _weigh(cast(WeighingScorer, scorer), [row for row, _ in step])
    except ModelError:
        raise
    except NegprobeError:
        if len(step) > 1:
            return [answer for pending in step for answer in _answers(scorer, [pending])]
        [(row, answer)] = step
        answer = answer.copy()
        if row["true_word"] and answer["p_true"] is None:
            answer["true_tokens"] = 0
        if row["false_word"] and answer["p_false"] is None:
            answer["false_tokens"] = 0
        return [answer]


def _ask(scorer: AskedScorer, step: Sequence[PendingSentence]) -> list[ItemAnswer]:
    """Ask a chat model the open question, unless its reply is stored, and then the choice."""
    answers = [so_far.copy() for _, so_far in step]
    unasked = [at for at, answer in enumerate(answers) if answer["reply"] is None]
    clozes = [main_sentence(step[at].row) for at in unasked]
    for at, prediction in zip(unasked, scorer.predict(clozes, [[]] * len(clozes)), strict=True):
        answers[at]["top_tokens"] = [filler.shown for filler in prediction.top]
        answers[at]["reply"] = prediction.reply
    questions = {at: found for at, (row, _) in enumerate(step) if (found := choice_question(row))}
    choices = scorer.choose(
        [cloze for cloze, _ in questions.values()], [words for _, words in questions.values()]
    )
    for at, choice in zip(questions, choices, strict=True):
        answers[at]["choice"], answers[at]["choice_reply"] = choice
    return answers


def _weigh(scorer: WeighingScorer, rows: Sequence[ItemSentenceRow]) -> list[ItemAnswer]:
    """Find each sentence's top words, and the probabilities of its true and false words."""
    lengths: dict[tuple[Cloze, str | None], int] = {}
    asked: dict[Cloze, dict[str, Spelling]] = {main_sentence(row): {} for row in rows}
    for cloze, word in (pair for row in rows for pair in words_in_gaps(row)):
        if word:
            pieces = scorer.spell(word, cloze)
            lengths[cloze, word] = len(pieces)
            if 0 < len(pieces) <= MAX_WORD_TOKENS:
                asked.setdefault(cloze, {})[word] = [piece.token_id or 0 for piece in pieces]
    weighings = scorer.weigh(list(asked), [list(words.values()) for words in asked.values()])
    by_cloze = dict(zip(asked, weighings, strict=True))
    probabilities: dict[tuple[Cloze, str | None], float] = {
        (cloze, word): probability
        for cloze, words in asked.items()
        for word, probability in zip(words, by_cloze[cloze].probabilities, strict=True)
    }
    answers = []
    for row in rows:
        answer, gaps = _NO_ANSWER.copy(), words_in_gaps(row)
        top = by_cloze[main_sentence(row)].top
        answer["top_tokens"], answer["top_probs"] = words_and_probabilities(top)
        answer["p_true"], answer["p_false"] = map(probabilities.get, gaps)
        answer["true_tokens"], answer["false_tokens"] = map(lengths.get, gaps)
        answers.append(answer)
    return answers
