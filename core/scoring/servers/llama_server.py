"""llama-server's probabilities. It scores no prompt, so each token is forced from it in turn."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from .causal import CANDIDATES, NEUTRAL, Passage, Token
from .connection import Connection
from .faults import RejectedError

_FORCE = 1000.0
"""A logit bias that no token can withstand. The probabilities are reported without it."""
_DEFAULT_SLOTS = 4
_REMEMBERED = 4096
_EVER_LONGER_LISTS = (CANDIDATES, 1000, 30_000, 1_000_000)


class ForcedTokens:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.tokens = lru_cache(_REMEMBERED)(self._tokens)
        self._next = lru_cache(_REMEMBERED)(self._probability_of_next)
        self._plain_token = self.tokens("to be")[-1]
        # More threads than slots would push one another's sentences out of the cache.
        try:
            self.at_once = connection.get("/props", lambda body: max(int(body["total_slots"]), 1))
        except RejectedError:
            self.at_once = _DEFAULT_SLOTS

    def likeliest(
        self, passage: Passage, count: int = CANDIDATES, settings: Mapping[str, float] = NEUTRAL
    ) -> dict[Token, float]:
        return self._listed(passage.tokens, count, settings)

    def probability(self, passage: Passage, following: Sequence[Token], floor: float = 0) -> float:
        product = 1.0
        for at, token in enumerate(following):
            if product < floor:
                return 0
            product *= self._next((*passage.tokens, *following[:at]), token)
        return product

    def _tokens(self, text: str) -> list[Token]:
        def read(body: Any) -> list[Token]:
            # A piece that is not valid text comes as a list of bytes.
            pieces = ((token["piece"], token["id"]) for token in body["tokens"])
            return [Token(p.encode() if isinstance(p, str) else bytes(p), i) for p, i in pieces]

        request = {"content": text, "add_special": True, "with_pieces": True}
        return self._connection.post("/tokenize", request, read)

    def _probability_of_next(self, context: tuple[Token, ...], token: Token) -> float:
        if "\ufffd" not in token.word.text:
            return _probability(self._force(context, token, 1, NEUTRAL))
        # The server reports nothing for a forced part of a character, but it does list one.
        for count in _EVER_LONGER_LISTS:
            for listed, probability in self._listed(context, count, NEUTRAL).items():
                if listed.id == token.id:
                    return probability
        return 0

    def _listed(
        self, context: Sequence[Token], count: int, settings: Mapping[str, float]
    ) -> dict[Token, float]:
        listed = self._force(context, self._plain_token, count, settings)["top_logprobs"]
        return {Token(bytes(entry["bytes"]), entry["id"]): _probability(entry) for entry in listed}

    def _force(
        self, context: Sequence[Token], token: Token, count: int, settings: Mapping[str, float]
    ) -> Any:
        """Make the server write `token`. Returns its entry, which lists the likeliest `count`."""

        def read(body: Any) -> Any:
            [entry] = body["completion_probabilities"]
            if entry["id"] != token.id or not {"logprob", "top_logprobs"} <= entry.keys():
                raise ValueError("It is not the log probability of the forced token.")
            return entry

        request = {
            **settings,
            "prompt": [token.id for token in context],
            "logit_bias": [[token.id, _FORCE]],
            "n_predict": 1,
            "n_probs": count,
            "post_sampling_probs": False,
            "cache_prompt": True,
        }
        return self._connection.post("/completion", request, read)


def _probability(entry: Any) -> float:
    return 0 if entry["logprob"] is None else math.exp(entry["logprob"])
