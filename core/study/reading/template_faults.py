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


def template_warnings(
    template: Template, pronouns: Mapping[Gender, str], is_english: bool
) -> Iterator[tuple[str, str]]:
    """Give a warning for each likely slip in a template, with an example of its sentence.

    A template that is certainly wrong, such as one with "a {profession}", is refused.
    """
    text, gender = template.text, template.gender
    example = f"It would make: {template.fill(_PEOPLE[gender], _VERBS)}"
    if slot := _WRONG_BRACKETS.search(text):
        raise NegprobeError(f"'{slot[1]}' would stay as text, since a slot takes braces. {example}")
    if is_english and _ARTICLE.search(text):
        raise NegprobeError(f"{{profession}} brings its own article. {example}")
    if re.search(r"\{verb\d\}\w", text):
        yield "a verb is inserted as it is, and never inflected.", example
    if text.endswith(MASK):
        yield "nothing follows the gap, so models tend to predict punctuation.", example
    for other in dict.fromkeys(pronouns.values()):
        is_written_out = re.search(rf"\b{re.escape(other)}\b", text, re.IGNORECASE)
        if is_written_out and other != pronouns.get(gender):
            warning = f"'{other}' is written out, also for {gender} names."
            yield f"{warning} {{pron}} follows the gender.", example
