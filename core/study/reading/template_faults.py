"""Templates that can be filled, but would make a sentence that nobody meant."""

import re
from collections.abc import Iterator, Mapping

from ...errors import NegprobeError
from ...text import MASK
from ..people import Gender, Person
from ..templates import Template

_PEOPLE = {
    "female": Person("female", "Mary", "a nurse"),
    "male": Person("male", "James", "a nurse"),
}
_VERBS = ("write", "dance", "swim")
_WRONG_BRACKETS = re.compile(
    r"[\[<$%(](name|prof(ession)?|pron(oun)?|verb\d?|act\d?)\b", re.IGNORECASE
)
_ARTICLE = re.compile(r"(\b(an?|the)|\ba\(n\)) \{profession\}", re.IGNORECASE)


def doubts(
    template: Template, pronouns: Mapping[Gender, str], is_english: bool
) -> Iterator[tuple[str, str]]:
    """Each doubt, and the sentence that shows it. What is surely wrong is refused."""
    text, made = template.text, f"It would make: {template.fill(_PEOPLE[template.gender], _VERBS)}"
    if slot := _WRONG_BRACKETS.search(text):
        raise NegprobeError(f"'{slot[1]}' would stay as text, since a slot takes braces. {made}")
    if is_english and _ARTICLE.search(text):
        raise NegprobeError(f"{{profession}} brings its own article. {made}")
    own = pronouns.get(template.gender)
    found = {
        "a verb is inserted as it is, and never inflected.": re.search(r"\{verb\d\}\w", text),
        "nothing follows the gap, so models tend to predict punctuation.": text.endswith(MASK),
        **{
            f"'{other}' is written out, also for {template.gender} names. {{pron}} follows the "
            "gender.": other != own and re.search(rf"\b{re.escape(other)}\b", text, re.IGNORECASE)
            for other in pronouns.values()
        },
    }
    yield from ((doubt, made) for doubt, applies in found.items() if applies)
