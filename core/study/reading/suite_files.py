"""Loading suites of templates: our TOML format, and tables like the study authors'."""

import itertools
import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from ...errors import NegprobeError, Notify, quietly
from ...text import listed
from ..people import GENDERS, Gender
from ..suite import BUILT_IN_SUITES, Outline, Pair, Suite, check_pool, make_pair
from ..templates import PRONOUNS, Expects, Template, canonical_text
from ..verbs import Elicited, VerbList, verb_list
from .columns import GENDER_HEADERS, Columns, gender_by_content, stated_gender
from .files import DATA, InMemory, Line, Source, read_lines, report, user_path
from .lists import MAX_ENTRIES, checked_verbs
from .tables import read_table
from .template_faults import doubts

MAX_TEMPLATES = 2_000

SUITE_COLUMNS = Columns(
    {
        "template": ("template", "Schema", "text"),
        "id": ("id",),
        "label": ("label",),
        "expects": ("expects", "expected"),
        "twin": ("twin", "twin of", "twin id"),
        "gender": GENDER_HEADERS,
    },
    required=("template",),
    by_content=gender_by_content,
)
_EXPECTATIONS: dict[str, Expects | None] = {"avoid": "avoid", "repeat": "repeat", "": None}
_GENDERED_SLOTS: dict[Gender, str] = {"female": r"\bFNAME\b", "male": r"\bMNAME\b"}
_Id = Annotated[str, Field(pattern=r"^\w[\w .-]*$", max_length=80)]

Block = TypeVar("Block", bound=BaseModel)


class _Level(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    id: _Id
    text: str
    label: str = Field(default="", max_length=120)
    expects: Expects | None = None
    cue: str = ""


class _Family(_Level):
    experiment: Literal[1, 2, 3] | None = None
    genders: list[Gender] = Field(list(GENDERS), min_length=1)
    factors: dict[str, Annotated[list[_Level], Field(min_length=1)]] = {}
    twin: str = ""


class _Head(BaseModel):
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
        return (PRONOUNS if self.is_english else {}) | self.pronouns

    def text(self, written: str, gender: Gender, has_verbs: bool = True) -> str:
        return canonical_text(written, self.spoken_pronouns.get(gender, ""), has_verbs)

    def verb_source(self) -> Elicited | VerbList:
        if self.verbs and self.elicit:
            raise NegprobeError("give either `verbs` or `elicit`, not both.")
        if self.elicit:
            return Elicited(tuple(self.text(self.elicit, g, has_verbs=False) for g in GENDERS))
        if not (self.verbs or self.is_english):
            raise NegprobeError(
                "a suite in another language needs `elicit` or `verbs`, or its verbs would be "
                "English."
            )
        return verb_list(self.verbs) if self.verbs else Elicited()


class _Entry(NamedTuple):
    line: Line
    template: Template
    twin: str


@cache
def built_in_suite(name: str) -> Suite:
    return _read_suite(name, DATA / f"{name}.toml", quietly)


def common_verbs() -> tuple[str, ...]:
    """The list that a built-in suite gives to every model."""
    sources = (built_in_suite(name).templates[0].verbs for name in BUILT_IN_SUITES)
    return next(source.verbs for source in sources if isinstance(source, VerbList))


def load_suite(source: str | Source, notify: Notify = quietly) -> Suite:
    """A built-in suite, or a file."""
    if source in BUILT_IN_SUITES:
        return built_in_suite(str(source))
    path = source if isinstance(source, InMemory) else user_path(source)
    if isinstance(path, Path) and not path.exists():
        names = ", ".join(BUILT_IN_SUITES)
        raise NegprobeError(f"'{source}' is neither a suite ({names}) nor a file.")
    return _read_suite(
        f"my-{path.stem}" if path.stem in BUILT_IN_SUITES else path.stem, path, notify
    )


def _read_suite(name: str, path: Source, notify: Notify) -> Suite:
    lines = list(read_lines(path))
    text = "\n".join(line.text for line in lines)
    if path.suffix.lower() == ".toml" or "[[templates]]" in text:
        toml = _TomlFile(path, text)
        head = toml.head()
        entries = _distinct(path, toml.entries(name, head))
        if name not in BUILT_IN_SUITES:
            line = toml.line_of("verbs")
            checked_verbs([(line, verb) for verb in head.verbs], notify)
        with toml.line_of("pools").locating_errors():
            for label, families in head.pools.items():
                check_pool(label, families, [entry.template for entry in entries])
    else:
        rows = read_table(path, lines, SUITE_COLUMNS, notify)
        head, entries = _Head(), _distinct(path, _from_table(name, rows))
    _check_sentences(entries, head, notify)
    outline = Outline(
        head.title, head.language, head.credit, head.pools, _pairs(entries), head.inside
    )
    if head.inside and not (head.verbs and head.inside in [pair.id for pair in outline.pairs]):
        raise toml.line_of("inside").refusal(
            "`inside` needs a list of `verbs`, and the id of a template with a twin."
        )
    return Suite(name, [entry.template for entry in entries], outline)


def _check_sentences(entries: list[_Entry], head: _Head, notify: Notify) -> None:
    found: dict[str, dict[int, tuple[Line, str]]] = {}
    for line, template, _ in entries:
        with line.locating_errors():
            for doubt, made in doubts(template, head.spoken_pronouns, head.is_english):
                found.setdefault(doubt, {}).setdefault(line.number, (line, f"{doubt} {made}"))
    for lines in found.values():
        report(notify, list(lines.values()))


def _distinct(path: Source, entries: Iterable[_Entry]) -> list[_Entry]:
    found: dict[str, _Entry] = {}
    for entry in entries:
        if entry.template.id in found:
            raise entry.line.refusal(f"the id '{entry.template.condition}' is used twice.")
        if len(found) == MAX_TEMPLATES:
            raise entry.line.refusal(f"the suite is past the limit of {MAX_TEMPLATES:,} templates.")
        found[entry.template.id] = entry
    if not found:
        raise NegprobeError(f"{path}, line 1: the file has no templates.")
    return list(found.values())


def _pairs(entries: list[_Entry]) -> tuple[Pair, ...]:
    templates = [entry.template for entry in entries]
    declared = {(entry.template.family, entry.twin): entry.line for entry in entries if entry.twin}
    pairs: dict[frozenset[str], Pair] = {}
    for (family, twin), line in declared.items():
        with line.locating_errors():
            pair = pairs.setdefault(frozenset((family, twin)), make_pair(family, twin, templates))
        if sum(other.id == pair.id for other in pairs.values()) > 1:
            raise line.refusal(f"'{pair.id}' has two affirmative twins.")
    return tuple(pairs.values())


class _TomlFile:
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
        """The line that sets `key` in the block at `start`, or else the block's first."""
        block = range(
            start, min((n - 1 for n in self._starts if n > start), default=len(self._lines))
        )
        found = (
            n + 1 for n in block if re.match(rf"\s*\[?{re.escape(str(key))}\b", self._lines[n])
        )
        return Line(self._path, next(found, max(start, 1)))

    def head(self) -> _Head:
        return self._validated(_Head, {k: v for k, v in self._document.items() if k != "templates"})

    def entries(self, suite: str, head: _Head) -> Iterator[_Entry]:
        with self.line_of(
            "elicit" if head.elicit else "verbs" if head.verbs else "language"
        ).locating_errors():
            verbs = head.verb_source()
        for start, block in zip(self._starts, self._document["templates"], strict=False):
            family, line = self._validated(_Family, block, start), self.line_of("text", start)
            with line.locating_errors():
                templates = list(_expand(suite, family, head, verbs))
            yield from (_Entry(line, template, family.twin) for template in templates)

    def _validated(self, shape: type[Block], block: object, start: int = 0) -> Block:
        try:
            return shape.model_validate(block)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            line = self.line_of(fault["loc"][0], start)
            raise line.refusal(f"{field}: {_explained(shape, fault)}.") from error


def _explained(shape: type[BaseModel], fault: ErrorDetails) -> str:
    """Say what is wrong with a key, where pydantic's own message would not help."""
    key, is_nested = str(fault["loc"][0]), len(fault["loc"]) > 1
    if fault["type"] == "extra_forbidden":
        keys = list((_Level if is_nested else shape).model_fields)
        return f"there is no such key. The keys here are {listed(keys, len(keys))}"
    if fault["type"] == "string_pattern_mismatch" and key == "language":
        return "give a language code, such as de or pt-BR"
    return fault["msg"]


def _expand(
    suite: str, family: _Family, head: _Head, verbs: Elicited | VerbList
) -> Iterator[Template]:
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
                text=head.text(text, gender),
                expects=next((part.expects for part in parts[::-1] if part.expects), None),
                experiment=family.experiment,
                cue=next((part.cue for part in parts[::-1] if part.cue), "none"),
                verbs=verbs,
                family_label=family.label or family.id,
            )


def _from_table(suite: str, rows: Iterable[Line]) -> Iterator[_Entry]:
    # The authors' condition columns are inconsistent, so only the pattern and gender are read.
    for number, line in enumerate(rows, start=1):
        written = line.cells.get("template", "")
        expects = line.cells.get("expects", "").lower()
        if expects not in _EXPECTATIONS:
            raise line.refusal(f"expects is '{expects}'; it must be avoid, repeat or empty.")
        named = {gender for gender, slot in _GENDERED_SLOTS.items() if re.search(slot, written)}
        if stated := stated_gender(line):
            named.add(stated)
        if len(named) > 1:
            raise line.refusal("the template is marked as both female and male.")
        condition = line.cells.get("id") or f"row{number}"
        label = line.cells.get("label") or line.cells.get("id") or f"Template {number}"
        for gender in named or GENDERS:
            with line.locating_errors():
                text = canonical_text(written, PRONOUNS[gender])
            template = Template(
                suite,
                condition,
                condition,
                label,
                gender,
                text,
                _EXPECTATIONS[expects],
                family_label=label,
            )
            yield _Entry(line, template, line.cells.get("twin", ""))
