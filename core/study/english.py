"""English grammar: articles, verb forms, and a sentence's twin without its negation.

The libraries behind it are slow to import, so each is loaded when it is first needed.
"""

import gzip
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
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
# A sentence with one of these is seldom right once its negation is simply taken out.
_NEEDS_REWORDING = re.compile(
    r"\?|\b(?:why|or|but|any\w*|ever|yet|either|at all|much|even|until|not only|not just)\b"
    r"|(?:n't|not)\b.*\band\b|(?:\bha(?:s|ve|d)|'ve|'s|'d) never\b",
    re.IGNORECASE,
)
_DO_NOT = re.compile(r"\b(do|does|did)(?:n't| not) ((?:always |often |really |usually )?)(\S+\b)")
_TENSES = {"do": "VB", "does": "VBZ", "did": "VBD"}
_AUXILIARY = "is|are|was|were|has|have|had|could|would|should|must|might"
_AFFIRMED = {
    r"([Cc])an(?:not|'t)": r"\1an",
    r"([Ww])on't": r"\1ill",
    rf"({_AUXILIARY})n't": r"\1",
    rf"({_AUXILIARY}|am|can|will|may|\w+'(?:m|s|re)) not": r"\1",
    r"not to": "to",
    r"no longer": "still",
}


class Twin(NamedTuple):
    """A sentence without its negation, or None and the reason why none is suggested."""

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


def is_verb(word: str) -> bool:
    """Whether the word is in lower case, and is some form of an English verb."""
    return word in _verb_forms()


@cache
def _verb_forms() -> frozenset[str]:
    """From lemminflect's table. Its own loader would hold the first page up for a second."""
    table = (files("lemminflect") / "resources" / "lemma_lu.csv.gz").read_bytes()
    forms = re.findall(r"^([^,\n]+),verb,", gzip.decompress(table).decode(), re.MULTILINE)
    return frozenset(filter(str.islower, forms))


def is_infinitive(word: str) -> bool:
    """Whether the word is the form of an English verb that follows "to": "cook", not "cooking"."""
    lemmas = _lemmas(word, "VERB")
    # The dictionary lists some "-ing" forms as verbs of their own, beside the real verb.
    return word in lemmas and not (word.endswith("ing") and len(lemmas) > 1)


@lru_cache(maxsize=10_000)
def base_forms(word: str) -> tuple[str, ...]:
    """The verbs that the word may be a form of, such as ("saw", "see") for "saw".

    The word itself comes first if it is one of them. An unknown word gives just itself.
    """
    verbs = _lemmas(word, "VERB") or (word,)
    return tuple(sorted(verbs, key=lambda verb: verb != word))


def _lemmas(word: str, part_of_speech: str) -> tuple[str, ...]:
    from lemminflect import getAllLemmas

    return tuple(getAllLemmas(word, upos=part_of_speech).get(part_of_speech, ()))


def has_negation(cloze: Cloze) -> bool:
    """Whether the text has an English negation word, such as "not", "never" or "nobody"."""
    return bool(_NEGATION.search(str(cloze)))


def suggest_twin(cloze: Cloze, word_for_word: bool = False) -> Twin:
    """Take the negation out of a text that has just one, in a plain statement.

    Any other text gets no twin, so that the user is asked for one. `word_for_word` puts "always"
    in place of "never", which keeps the two texts aligned.
    """
    if not has_negation(cloze):
        return Twin(None, "Found no negation to remove.")
    text = str(cloze)
    negated = [one for one in re.split(r"(?<=[.!?]) ", text) if _NEGATION.search(one)]
    if len(_NEGATION.findall(text)) == 1 and not _NEEDS_REWORDING.search(negated[0]):
        text = _DO_NOT.sub(_without_do, text)
        text = re.sub(r"(?<=\w) never\b", " always" if word_for_word else "", text)
        for negative, affirmative in _AFFIRMED.items():
            text = re.sub(rf"\b(?:{negative})\b", affirmative, text)
    if _NEGATION.search(text):
        return Twin(None, "This sentence needs rewording to lose its negation.")
    return Twin(Cloze(*text.split(MASK)))


def _without_do(match: re.Match[str]) -> str:
    """Turn "doesn't eat" into "eats". Leave it as it is unless the verb's form is certain."""
    from lemminflect import getInflection

    auxiliary, adverb, verb = match.groups()
    if not is_verb(verb) or _lemmas(verb, "ADV"):
        return match[0]
    forms = getInflection(verb, _TENSES[auxiliary])
    return f"{adverb}{forms[0]}" if len(forms) == 1 else match[0]
