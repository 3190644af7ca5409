"""The backend protocol's questions, in terms of `predict`, `weigh`, `standing` and `spell`."""

from collections.abc import Sequence
from typing import Any

from ...errors import ModelError, NegprobeError
from ...text import Cloze
from .. import MAX_WORD_TOKENS, Comparison, Prediction, Weight, Word


class Bridge:
    def fill(self: Any, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> Any:
        return self.predict(clozes, verbs)

    def compare(self: Any, comparisons: Sequence[Comparison]) -> list[Prediction]:
        try:
            return _compare(self, comparisons)
        except ModelError:
            raise
        except NegprobeError:
            if len(comparisons) > 1:
                return [found for one in comparisons for found in self.compare([one])]
            return [Prediction([], weights=dict.fromkeys(comparisons[0].options, Weight()))]

    def probe(self: Any, cloze: Cloze, count: int, track: str) -> Prediction:
        [top] = self.rank([cloze], count, False)
        pieces = self.spell(track, cloze) if track else []
        standing = self.standing(cloze, pieces[0]) if len(pieces) == 1 else None
        return Prediction(top, standing=standing)

    def verb(self: Any, text: str) -> Word:
        pieces = self.spell(text, Cloze("to ", "."))
        if len(pieces) != 1:
            return Word(text)
        return Word(" " * pieces[0].text.startswith(" ") + text, pieces[0].token_id)


def _compare(scorer: Any, comparisons: Sequence[Comparison]) -> list[Prediction]:
    asked: dict[Cloze, dict[str, list[int]]] = {one.cloze: {} for one in comparisons}
    lengths = {}
    for word, cloze in (option for one in comparisons for option in one.options.items()):
        pieces = scorer.spell(word, cloze)
        lengths[cloze, word] = len(pieces)
        if 0 < len(pieces) <= MAX_WORD_TOKENS:
            asked.setdefault(cloze, {})[word] = [piece.token_id for piece in pieces]
    weighings = scorer.weigh(list(asked), [list(words.values()) for words in asked.values()])
    found = dict(zip(asked, weighings, strict=True))
    scores = {
        (cloze, word): probability
        for cloze, words in asked.items()
        for word, probability in zip(words, found[cloze].probabilities, strict=True)
    }
    return [
        Prediction(
            found[one.cloze].top,
            weights={w: Weight(scores.get((c, w)), lengths[c, w]) for w, c in one.options.items()},
        )
        for one in comparisons
    ]
