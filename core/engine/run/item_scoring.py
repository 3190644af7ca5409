"""Scoring the sentences of item sets that a model still lacks."""

import math
from collections.abc import Sequence

from ...scoring import Comparison, Prediction
from ...store import items
from ...store.records import ItemScoreRow, ItemSentenceRow, Rows
from ...study.items import cloze_for
from ...text import Cloze
from ..method import words_and_probabilities
from .context import RunContext

_STEP_MULTIPLE = 32
"""Neighbouring items often begin alike, and a step computes a shared beginning only once."""


class ItemScoring:
    def __init__(self, context: RunContext) -> None:
        self._context, recorder = context, context.recorder
        answered = items.answered(recorder.path, recorder.model["model_id"])
        self.missing = {
            name: lacking
            for name, rows in recorder.item_sets.items()
            if (lacking := [row for row in rows if row["item_id"] not in answered])
        }
        """The sentences that each set lacks. Sets that lack none are left out."""

    def score_set(self, name: str) -> None:
        self._context.recorder.begin_items(name)
        usual = self._context.scorer.profile.sentences_per_step
        size = _STEP_MULTIPLE * math.ceil(usual / _STEP_MULTIPLE)
        self._context.score(self.missing[name], size, self._ask)

    def _ask(self, step: Sequence[ItemSentenceRow]) -> Rows:
        answers = zip(step, self._context.scorer.compare([*map(comparison, step)]), strict=True)
        return {"item_scores": [self._row(row, found) for row, found in answers if found]}

    def _row(self, row: ItemSentenceRow, found: Prediction) -> ItemScoreRow:
        tokens, probabilities = words_and_probabilities(found.top)
        (p_true, true_tokens), (p_false, false_tokens) = (
            found.weights.get(word or "", (None, None))
            for word in (row["true_word"], row["false_word"])
        )
        return {
            **self._context.recorder.origin,
            "item_id": row["item_id"],
            "top_tokens": tokens,
            "top_probs": probabilities,
            "p_true": p_true,
            "p_false": p_false,
            "reply": found.reply,
            "choice": found.choice,
            "choice_reply": found.choice_reply,
            "true_tokens": true_tokens,
            "false_tokens": false_tokens,
        }


def comparison(row: ItemSentenceRow) -> Comparison:
    """What a model is asked about one sentence.

    Its top words follow the affirmative word's article, so that only the negation can move them.
    """
    sentence, words = row["sentence"], (row["true_word"], row["false_word"])
    options = {word: cloze_for(sentence, word) for word in words if word}
    main = cloze_for(sentence, words[row["polarity"] == "negated"])
    return Comparison(main, options, Cloze.parse(sentence))
