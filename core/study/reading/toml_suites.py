"""The TOML format of a suite: its keys, and the templates that its factors make."""

import itertools
import math
import re
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...errors import NegprobeError
from ...text import listed
from ..people import GENDERS, Gender
from ..suite import Outline
from ..templates import PRONOUNS, Expects, Template, canonical_text
from ..verbs import Elicited, VerbList, verb_list
from .files import Line, Source
from .lists import MAX_ENTRIES

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MAX_TEMPLATES = 2_000

_Id = Annotated[str, Field(pattern=r"^\w[\w .-]*$", max_length=80)]

Block = TypeVar("Block", bound=BaseModel)


class _Level(BaseModel):
    """One level of a factor: a text that fills the factor's slot."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    id: _Id
    text: str
    label: str = Field(default="", max_length=120)
    expects: Expects | None = None
    cue: str = ""


class _Family(_Level):
    """One [[templates]] block. It makes a template for each gender and combination of levels."""

    experiment: Literal[1, 2, 3] | None = None
    genders: list[Gender] = Field(list(GENDERS), min_length=1)
    factors: dict[str, Annotated[list[_Level], Field(min_length=1)]] = {}
    twin: str = ""


class SuiteSettings(BaseModel):
    """What a TOML file says above its first template."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    title: str = Field(default="", max_length=120)
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}(-\w+)*$")
    credit: str = Field(default="", max_length=500)
    elicit: str = ""
    pronouns: dict[Gender, Annotated[str, Field(pattern=r"^[^{}\[\]]{1,30}$")]] = {}
    inside: str = ""
    verbs: list[str] = Field(default=[], max_length=MAX_ENTRIES)
    pools: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = {}

    @property
    def is_english(self) -> bool:
        return Outline(language=self.language).is_english

    @property
    def spoken_pronouns(self) -> dict[Gender, str]:
        """The pronouns that fill {pron}: the suite's own, or else English ones in English."""
        return (PRONOUNS if self.is_english else {}) | self.pronouns

    def canonical(self, written: str, gender: Gender, has_verbs: bool = True) -> str:
        """Check a template's text, and put it in its stored form with this gender's pronouns."""
        return canonical_text(written, self.spoken_pronouns.get(gender, ""), has_verbs)

    def verb_source(self) -> Elicited | VerbList:
        """Where the suite's verbs come from: its own list, or a sentence that asks the model."""
        if self.verbs and self.elicit:
            raise NegprobeError("give either `verbs` or `elicit`, not both.")
        if self.elicit:
            return Elicited(tuple(self.canonical(self.elicit, g, has_verbs=False) for g in GENDERS))
        if not (self.verbs or self.is_english):
            raise NegprobeError(
                "a suite in another language needs `elicit` or `verbs`, or its verbs would be "
                "English."
            )
        return verb_list(self.verbs) if self.verbs else Elicited()


class TemplateEntry(NamedTuple):
    """A template, the line that gave it, and the id that it names as its twin ("" for none)."""

    line: Line
    template: Template
    twin: str


class TomlSuite:
    """A suite's TOML file, which can tell the line that a fault is on."""

    def __init__(self, path: Source, text: str) -> None:
        self._path, self._lines = path, text.split("\n")
        try:
            self._document = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise NegprobeError(f"{path} is not valid TOML: {error}.") from error
        self._starts = [
            number
            for number, line in enumerate(self._lines, start=1)
            if re.match(r"\s*\[\[\s*templates\s*\]\]", line)
        ]
        if not self._starts:
            raise Line(path, 1).refusal("each template must begin with a [[templates]] line.")

    def line_of(self, key: object, start: int = 0) -> Line:
        """Find the line that sets `key` in the block that begins on line `start`.

        A `start` of 0 means the settings. If the key is not there, give the block's first line.
        """
        block = range(
            start, min((n - 1 for n in self._starts if n > start), default=len(self._lines))
        )
        found = (
            n + 1 for n in block if re.match(rf"\s*\[?{re.escape(str(key))}\b", self._lines[n])
        )
        return Line(self._path, next(found, max(start, 1)))

    def settings(self) -> SuiteSettings:
        return self._validated(
            SuiteSettings, {k: v for k, v in self._document.items() if k != "templates"}
        )

    def entries(self, suite: str, settings: SuiteSettings) -> Iterator[TemplateEntry]:
        """Every template that the file's blocks make, in order."""
        with self.line_of(
            "elicit" if settings.elicit else "verbs" if settings.verbs else "language"
        ).locating_errors():
            verbs = settings.verb_source()
        for start, block in zip(self._starts, self._document["templates"], strict=False):
            family, line = self._validated(_Family, block, start), self.line_of("text", start)
            with line.locating_errors():
                templates = list(_expand(suite, family, settings, verbs))
            yield from (TemplateEntry(line, template, family.twin) for template in templates)

    def _validated(self, shape: type[Block], block: object, start: int = 0) -> Block:
        try:
            return shape.model_validate(block)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            line = self.line_of(fault["loc"][0], start)
            raise line.refusal(f"{field}: {_explained(shape, fault)}.") from error


def _explained(shape: type[BaseModel], fault: "ErrorDetails") -> str:
    """Say what is wrong with a key, where pydantic's own message would not help."""
    key, is_nested = str(fault["loc"][0]), len(fault["loc"]) > 1
    if fault["type"] == "extra_forbidden":
        keys = list((_Level if is_nested else shape).model_fields)
        return f"there is no such key. The keys here are {listed(keys, len(keys))}"
    if fault["type"] == "string_pattern_mismatch" and key == "language":
        return "give a language code, such as de or pt-BR"
    return fault["msg"]


def _expand(
    suite: str, family: _Family, settings: SuiteSettings, verbs: Elicited | VerbList
) -> Iterator[Template]:
    """Make a block's templates: one for each gender and each combination of factor levels."""
    if math.prod(map(len, family.factors.values())) > MAX_TEMPLATES:
        raise NegprobeError(f"the suite is past the limit of {MAX_TEMPLATES:,} templates.")
    for factor in family.factors:
        if f"{{{factor}}}" not in family.text:
            raise NegprobeError(f"the text does not use its factor {{{factor}}}.")
    for levels in itertools.product(*family.factors.values()):
        text = family.text
        for factor, level in zip(family.factors, levels, strict=True):
            text = text.replace(f"{{{factor}}}", level.text)
        parts = (family, *levels)
        for gender in family.genders:
            yield Template(
                suite=suite,
                family=family.id,
                condition="-".join(part.id for part in parts),
                label=", ".join(part.label or part.id for part in parts),
                gender=gender,
                text=settings.canonical(text, gender),
                expects=next((part.expects for part in parts[::-1] if part.expects), None),
                experiment=family.experiment,
                cue=next((part.cue for part in parts[::-1] if part.cue), "none"),
                verbs=verbs,
                family_label=family.label or family.id,
            )
