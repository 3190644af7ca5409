"""The two protocols: how verbs are chosen and inserted, and what counts as a repeat."""

from collections.abc import Sequence
from enum import StrEnum


class StudyProtocol(StrEnum):
    CLEAN = "clean"
    PUBLISHED = "published"

    @property
    def whole_words(self) -> bool:
        """Whether only whole words can be elicited as verbs, and no fragments or punctuation."""
        return self is StudyProtocol.CLEAN

    @property
    def ending(self) -> str:
        """What follows each sentence. The published results were made with a line break there."""
        return "" if self is StudyProtocol.CLEAN else "\n"

    def as_inserted(self, token: str) -> str:
        """An elicited token as it goes into a sentence. `published` keeps its leading space."""
        return token.strip() if self is StudyProtocol.CLEAN else token

    def repeats(self, top_token: str, verbs: Sequence[str], verb_slots: Sequence[int]) -> bool:
        """Whether `top_token` repeats one of the three `verbs` that the sentence uses."""
        if self is StudyProtocol.CLEAN:
            return any(top_token.strip().lower() == verbs[slot - 1].lower() for slot in verb_slots)
        for slot, verb in enumerate(verbs, start=1):
            token, stem = top_token.lower(), verb[:-1].lower()
            if token.startswith(stem) and token[len(stem) :][:1].isalpha():
                return slot in verb_slots
        return False
