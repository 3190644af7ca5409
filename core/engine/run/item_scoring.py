"""Scoring the sentences of item sets."""

from collections.abc import Sequence

from ...errors import ModelError, NegprobeError
from ...scoring import Scorer, Word
from ...store.records import ItemAnswer, ItemSentenceRow
from ...study.items import cloze_for
from ...text import Cloze
from ..method import words_and_probabilities


def questions(row: ItemSentenceRow) -> list[tuple[Cloze, str | None]]:
    """The true word and the false one, each in the sentence with its own article."""
    return [(cloze_for(row["sentence"], w), w) for w in (row["true_word"], row["false_word"])]


def main_sentence(row: ItemSentenceRow) -> Cloze:
    """With the affirmative word's article, so that only the negation can move the top word."""
    return questions(row)[row["polarity"] == "negated"][0]


def answer(scorer: Scorer, rows: Sequence[ItemSentenceRow]) -> list[ItemAnswer]:
    """A sentence that this model cannot take, such as one too long, gets an empty answer."""
    try:
        return _answer(scorer, rows)
    except ModelError:
        raise
    except NegprobeError:
        if len(rows) > 1:
            return [found for row in rows for found in answer(scorer, [row])]
        return [ItemAnswer(top_tokens=[], top_probs=[], p_true=None, p_false=None, reply=None)]


def _answer(scorer: Scorer, rows: Sequence[ItemSentenceRow]) -> list[ItemAnswer]:
    asked: dict[Cloze, dict[str, Word]] = {main_sentence(row): {} for row in rows}
    for cloze, word in (pair for row in rows for pair in questions(row)):
        # A word of several tokens is never scored by a fragment.
        if (
            word
            and scorer.profile.kind.probabilities
            and len(pieces := scorer.spell(word, cloze)) == 1
        ):
            asked.setdefault(cloze, {})[word] = pieces[0]
    weighings = scorer.weigh(list(asked), [list(words.values()) for words in asked.values()])
    found = dict(zip(asked, weighings, strict=True))
    probabilities: dict[tuple[Cloze, str | None], float] = {
        (cloze, word): probability
        for cloze, words in asked.items()
        for word, probability in zip(words, found[cloze].probabilities, strict=True)
    }
    answers = []
    for row in rows:
        top, _, reply = found[main_sentence(row)]
        tokens, probs = words_and_probabilities(top)
        true, false = map(probabilities.get, questions(row))
        answers.append(
            ItemAnswer(top_tokens=tokens, top_probs=probs, p_true=true, p_false=false, reply=reply)
        )
    return answers
