"""Either–or: every model in one ranking, on a test that has a right answer."""

from ...study.items import EITHER_OR
from ..controls import Control
from ..parts import item_sets
from ..request import Request
from ..view import View

QUESTION = "Can it pick the right one of two verbs?"
_TITLES = {
    "Plain": "Plain: “doesn't want”",
    "Hidden": "Hidden: “hates”",
    "Reversed": "Reversed: “doesn't hate”",
}
_EXPLANATION = [
    "One verb is wanted and one is ruled out, and half of the endings are negated. The set is "
    "balanced, so that simple tricks score exactly 50%: a favourite word, the first or the last "
    "verb, ignoring the ending, or matching negation words. Cleverer tricks do better. A list of "
    "words such as “hates” and “refuses” reaches 67%, or 83% with negation matching as a "
    "fallback. Both get 50% on Reversed, so only a score above chance in every category rules "
    "them out.",
    "In Plain, a negation word rules the verb out. In Hidden, a word such as “hates” does. In "
    "Reversed, the wanted verb is the one with the negation word. The ending matters, so two "
    "are pooled. A language model wrote the sentences, and we fixed the design after trying "
    "earlier versions on the same models.",
]


def controls(request: Request) -> list[Control]:
    return item_sets.controls(request, EITHER_OR)


def view(request: Request) -> View:
    return item_sets.view(request, EITHER_OR, QUESTION, _EXPLANATION, _TITLES)
