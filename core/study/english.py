"""What needs English grammar: telling verbs, and suggesting a sentence's un-negated twin."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..text import MASK, Cloze

if TYPE_CHECKING:
    import inflect

_INITIALS = re.compile(r"[A-Z]{1,3}\b")
_NEGATION = re.compile(
    r"n't\b|\b(?:not|cannot|never|no|nobody|none|nothing|nowhere|neither|nor|cant|dont|doesnt|"
    r"didnt|isnt|arent|wasnt|werent|wont|hasnt|havent|couldnt|wouldnt|shouldnt)\b",
    re.IGNORECASE,
)
# With these, taking the negation out leaves a broken sentence, or one about something else.
_NEEDS_REWORDING = re.compile(
    r"(?:^|[.!?] )(?:never|not|don't|do not)\b|\bnot (?:only|just|even)\b|\bain't\b", re.IGNORECASE
)
_NEEDS_A_NEGATION = re.compile(
    r"\b(?:any\w*|ever|yet|either|at all|much|even|until|but)\b", re.IGNORECASE
)
_DO_SUPPORT = re.compile(
    r"\b(do|does|did)(?:n't| not) ((?:(?:always|often|really|usually) )?)([a-z]+)\b"
)
_TENSES = {"do": "VB", "does": "VBZ", "did": "VBD"}
_AFFIRMED = {
    r"([Cc])an(?:not|'t)": r"\1an",
    r"([Ww])on't": r"\1ill",
    r"([Ss])han't": r"\1hall",
    r"(?i:(is|are|was|were|does|do|did|has|have|had|could|would|should|must|might)n't)": r"\1",
    r"no longer": "still",
    r"(\w+) (?:not|never)": r"\1",
}


class Twin(NamedTuple):
    cloze: Cloze | None
    warning: str = ""


@lru_cache(maxsize=10_000)
def indefinite_article(phrase: str) -> str:
    """Choose "a" or "an" by the phrase's first sound: "an heir", "a UPS driver"."""
    if not phrase.strip():
        return "a"
    unaccented = unicodedata.normalize("NFD", phrase)
    # Short initials are read letter by letter, but inflect would read "UPS" as a word.
    spoken = unaccented[0] if _INITIALS.match(phrase) else unaccented
    return _inflect_engine().a(spoken).split()[0]


@cache
def _inflect_engine() -> "inflect.engine":
    import inflect

    engine = inflect.engine()
    engine.defan("usher.*")  # inflect says "a usher"
    return engine


@lru_cache(maxsize=10_000)
def is_verb(word: str) -> bool:
    from lemminflect import getAllLemmas

    return word.islower() and bool(getAllLemmas(word, upos="VERB"))


@lru_cache(maxsize=10_000)
def base_forms(word: str) -> tuple[str, ...]:
    """The verbs that it may be a form of, itself first if it is one; or else just itself."""
    from lemminflect import getAllLemmas

    verbs = getAllLemmas(word, upos="VERB").get("VERB", (word,))
    return tuple(sorted(verbs, key=lambda verb: verb != word))


def has_negation(cloze: Cloze) -> bool:
    return bool(_NEGATION.search(str(cloze)))


def suggest_twin(cloze: Cloze, word_for_word: bool = False) -> Twin:
    """The sentence without its negations. It is grammatical, or comes with a warning.

    `word_for_word` puts "always" for "never", so that the two sentences stay aligned.
    """
    if not has_negation(cloze):
        return Twin(None, "Found no negation to remove.")
    text = _DO_SUPPORT.sub(lambda m: _finite(m[3], m[1], m[2]) or m[0], str(cloze))
    text = re.sub(r"\bnor (does|did|do) (\w+) ([a-z]+)", _conjoined, text)
    text = re.sub(r"\bnever\b", "always", text) if word_for_word else text
    keeps_do = re.search(r"\b(?:do|does|did)(?:n't| not)\b", text)
    for negated, affirmed in _AFFIRMED.items():
        text = re.sub(rf"\b(?:{negated})\b", affirmed, text)
    if _NEEDS_REWORDING.search(str(cloze)) or _NEGATION.search(text):
        return Twin(None, "This sentence needs rewording to lose its negation.")
    twin = Cloze(*text.split(MASK))
    if keeps_do:
        return Twin(twin, "The suggested twin keeps “do”, which may add an emphasis. Check it.")
    if leftover := _NEEDS_A_NEGATION.search(text):
        return Twin(twin, f"“{leftover[0]}” may not suit the suggested twin. Check it.")
    return Twin(twin)


def _conjoined(match: re.Match[str]) -> str:
    verb = _finite(match[3], match[1])
    return f"and {match[2]} {verb}" if verb else match[0]


def _finite(verb: str, auxiliary: str, adverb: str = "") -> str | None:
    """In the auxiliary's tense: "doesn't eat" becomes "eats", since "does eat" stresses it."""
    from lemminflect import getInflection

    forms = getInflection(verb, _TENSES[auxiliary]) if is_verb(verb) and verb != "even" else ()
    return adverb + forms[0] if forms else None
