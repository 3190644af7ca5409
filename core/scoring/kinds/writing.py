"""Writing a word into its sentence, and tokenising the whole, as the model saw text in training."""

import re
from typing import NamedTuple

from ...errors import NegprobeError
from ...text import Cloze, shared_start
from . import Kind
from .vocabulary import Vocabulary

Tokens = tuple[int, ...]

_STAND_INS = ("a", "0", "q")
# BERT's tokenizer starts a new word after a Chinese character, and not after any other letter.
_CHINESE_CHARACTER = re.compile("[\u4e00-\u9fff]")


class Written(NamedTuple):
    """The tokens of a whole sentence, cut around those that overlap one word."""

    before: Tokens
    word: Tokens
    """The space before the word counts as part of it."""
    after: Tokens
    is_snug: bool
    """False if a token of the word takes in neighbouring text too, as "cats" does for "cat"."""


class Writer:
    def __init__(self, vocabulary: Vocabulary, kind: Kind, preamble: str = "") -> None:
        self._vocabulary, self._preamble = vocabulary, preamble
        self._is_causal = not kind.reads_past_gap
        self._opening, closing = vocabulary.special_tokens
        self._closing = () if self._is_causal else closing

    def write(self, cloze: Cloze, word: str) -> Written:
        """The sentence with `word` in its gap, and the special tokens that the model expects."""
        before = self._preamble + cloze.before
        after = cloze.after.rstrip() if self._is_causal else cloze.after
        cut = _by_offsets if self._vocabulary.tokenizer.is_fast else _by_prefixes
        text = cut(self._vocabulary, before, word, after)
        is_opened = self._is_causal and text.before[: len(self._opening)] == self._opening
        return text._replace(
            before=text.before if is_opened else self._opening + text.before,
            after=text.after + self._closing,
        )

    def readable(self, cloze: Cloze, word: str) -> Written | None:
        """As `write`, but None if the model cannot read the word or the sentence."""
        written = self.write(cloze, word)
        is_known = not self._vocabulary.has_unknown(cloze.before + word + cloze.after)
        return written if written.word and is_known and self._fits(written) else None

    def token_of(self, word: str, cloze: Cloze) -> int | None:
        """The one token that `word` is in this gap, if it is one."""
        _, tokens, _, is_snug = self.write(cloze, word)
        is_one = is_snug and len(tokens) == 1
        return tokens[0] if is_one and tokens[0] != self._vocabulary.unknown else None

    def gap(self, cloze: Cloze) -> Written:
        """The tokens around a word that is not yet known. Too long a sentence is refused."""
        written = (self.write(cloze, word) for word in stand_ins(cloze))
        gap = next((one for one in written if one.is_snug), None) or self.write(cloze, "a")
        if self._is_causal and not (cloze.before.strip() and gap.before):
            raise NegprobeError(
                "A causal model predicts a word from those before it, and here there are none. "
                "Move the gap, or use a masked model."
            )
        self._vocabulary.check_length(len(gap.before) + 1 + len(gap.after))
        return gap

    def gaps(self, cloze: Cloze) -> list[Written]:
        """As `gap`, but every way in which the word may make the text around it split."""
        written = (self.write(cloze, word) for word in stand_ins(cloze))
        ways = [self.gap(cloze), *(one for one in written if one.is_snug and self._fits(one))]
        return list({(one.before, one.after): one for one in ways}.values())

    def _fits(self, written: Written) -> bool:
        length = len(written.before + written.word + written.after)
        has_context = bool(written.before) or not self._is_causal
        return has_context and length <= (self._vocabulary.max_tokens or length)


def stand_ins(cloze: Cloze) -> list[str]:
    """Words to put in the gap, to see how the text around it splits. The likeliest is first."""
    return [*_CHINESE_CHARACTER.findall(str(cloze))[:1], *_STAND_INS]


def _by_offsets(vocabulary: Vocabulary, before: str, word: str, after: str) -> Written:
    text = before + word + after
    encoding = vocabulary.tokenizer(
        text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    )
    ids, spans = tuple(encoding["input_ids"]), encoding["offset_mapping"]
    first, last = len(before.removesuffix(" ")), len(before + word)
    start = sum(end <= first for _, end in spans)
    stop = max(start, sum(begin < last for begin, _ in spans))
    is_snug = start < stop and text[spans[start][0] : spans[stop - 1][1]].strip() == word.strip()
    return Written(ids[:start], ids[start:stop], ids[stop:], is_snug)


def _by_prefixes(vocabulary: Vocabulary, before: str, word: str, after: str) -> Written:
    """For a tokenizer that gives no offsets. It finds no word whose last token runs on."""
    opening, filled, ids = (
        tuple(vocabulary.encode(text))
        for text in (before.removesuffix(" "), before + word, before + word + after)
    )
    start = len(shared_start(opening, ids))
    stop = len(filled) if ids[: len(filled)] == filled else start
    return Written(ids[:start], ids[start:stop], ids[stop:], len(opening) == start < stop)
