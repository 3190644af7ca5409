"""The probabilities of vLLM and its like, whose completions can echo a prompt with its scores."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from .causal import CANDIDATES, NEUTRAL, Passage, Token
from .connection import Connection
from .faults import RejectedError, check_finished

_REMEMBERED = 4096


class Echo:
    at_once = 32

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._echo = lru_cache(_REMEMBERED)(self._ask_for_an_echo)
        self.tokens("to be")

    def tokens(self, text: str) -> list[Token]:
        return self._echo(text)[0]

    def likeliest(
        self, passage: Passage, count: int = CANDIDATES, settings: Mapping[str, float] = NEUTRAL
    ) -> dict[Token, float]:
        def read(body: Any) -> dict[Token, float]:
            listed = _logprobs(body)["top_logprobs"][0]
            # vLLM puts the token that it chose first, wherever it ranks.
            best = sorted(listed, key=listed.get, reverse=True)[:count]
            return {Token(text.encode()): math.exp(listed[text]) for text in best}

        request = {**settings, "prompt": passage.text.decode(), "logprobs": count}
        # A model that ends the text here must still say what else it might have written.
        request |= {"max_tokens": 1, "min_tokens": 1}
        try:
            return self._connection.post("completions", request, read)
        except RejectedError as error:
            if count <= CANDIDATES or error.status not in (400, 422):
                raise
            return self.likeliest(passage, CANDIDATES, settings)  # it allows no longer list

    def probability(self, passage: Passage, following: Sequence[Token], floor: float = 0) -> float:
        if not following:
            return 1
        # vLLM takes no echo from its prefix cache, so a list is cheaper, and often settles it.
        if floor and len(following) == 1:
            listed = self.likeliest(passage)
            if following[0] in listed or min(listed.values()) <= floor:
                return listed.get(following[0], 0)
        text = passage.text + b"".join(token.piece for token in following)
        tokens, logprobs = self._echo(text.decode())
        if tokens[-len(following) :] != list(following):
            return 0  # the tokenizer never writes the text so, and a model hardly does
        return math.exp(sum(logprobs[-len(following) :]))

    def _ask_for_an_echo(self, text: str) -> tuple[list[Token], list[float]]:
        """The text's tokens, and the log probability of each but the first."""

        def read(body: Any) -> tuple[list[Token], list[float]]:
            found = _logprobs(body)
            end = len(found["tokens"]) - body["usage"]["completion_tokens"]
            if end < 1:
                raise ValueError("It has no echo.")
            tokens = [Token(token.encode()) for token in found["tokens"][:end]]
            return tokens, list(map(float, found["token_logprobs"][1:end]))

        # To some servers, a limit of 0 tokens means no limit.
        request = {**NEUTRAL, "prompt": text, "echo": True, "logprobs": 1, "max_tokens": 1}
        return self._connection.post("completions", request, read)


def _logprobs(body: Any) -> Any:
    [choice] = body["choices"]
    check_finished(choice.get("finish_reason"))
    return choice["logprobs"]
