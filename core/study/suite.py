"""Loading suites of templates: our TOML format, and tables like the study authors'."""

import itertools
import math
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import NegprobeError
from .files import DATA, Row, read_table, read_text, user_path
from .people import GENDERS, Gender, parse_gender
from .templates import Expects, Template, canonical_text

BUILT_IN_SUITES = ("paper", "controls")
MAX_TEMPLATES = 2_000

_TABLE_COLUMNS = {
    "template": {"schema", "template", "text"},
    "gender": {"morf", "gender"},
    "expects": {"expects", "expect", "expected"},
    "id": {"id"},
    "label": {"label"},
}
_EXPECTATIONS: dict[str, Expects | None] = {"avoid": "avoid", "repeat": "repeat", "": None}
_GENDERED_SLOTS: dict[Gender, str] = {"female": r"\bFNAME\b", "male": r"\bMNAME\b"}
_Id = Annotated[str, Field(pattern=r"^\w[\w .-]*$", max_length=80)]


class _Level(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    id: _Id
    text: str
    label: str = Field("", max_length=120)
    expects: Expects | None = None
    cue: str = ""


class _Family(_Level):
    experiment: Literal[1, 2, 3] | None = None
    genders: list[Gender] = Field(list(GENDERS), min_length=1)
    factors: dict[str, Annotated[list[_Level], Field(min_length=1)]] = {}


def load_suite(source: str | Path) -> list[Template]:
    """The templates of a built-in suite, or of a file."""
    if source in BUILT_IN_SUITES:
        name, path = str(source), DATA / f"{source}.toml"
    else:
        path = user_path(source)
        if not path.exists():
            raise NegprobeError(f"'{source}' is neither a suite (paper, controls) nor a file.")
        name = f"my-{path.stem}" if path.stem in BUILT_IN_SUITES else path.stem
    text = read_text(path)
    is_toml = path.suffix.lower() == ".toml" or "[[templates]]" in text
    templates: dict[str, Template] = {}
    for row, template in _from_toml(name, path, text) if is_toml else _from_table(name, path):
        if template.id in templates:
            raise row.refusal(f"the id '{template.condition}' is used twice.")
        if len(templates) == MAX_TEMPLATES:
            raise row.refusal(f"the suite is past the limit of {MAX_TEMPLATES:,} templates.")
        templates[template.id] = template
    if not templates:
        raise NegprobeError(f"{path}, line 1: the file has no templates.")
    return list(templates.values())


def _checked_text(row: Row, written: str, gender: Gender) -> str:
    try:
        return canonical_text(written, gender)
    except NegprobeError as error:
        raise row.refusal(str(error)) from error


def _from_toml(suite: str, path: Path, text: str) -> Iterator[tuple[Row, Template]]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise NegprobeError(f"{path} is not valid TOML: {error}.") from error
    starts = [
        text.count("\n", 0, header.start()) + 1
        for header in re.finditer(r"^[ \t]*\[\[\s*templates\s*\]\]", text, re.MULTILINE)
    ]
    if set(document) != {"templates"} or not starts:
        raise NegprobeError(f"{path}, line 1: each template must begin with a [[templates]] line.")
    lines = text.split("\n")

    def row_of(key: object, start: int) -> Row:
        """The line that sets `key` in the block at `start`, or else the block's header."""
        block = itertools.takewhile(lambda n: n + 1 not in starts, range(start, len(lines)))
        found = (n + 1 for n in block if re.match(rf"\s*{re.escape(str(key))}\b", lines[n]))
        return Row(path, next(found, start), {})

    for start, block in zip(starts, document["templates"], strict=False):
        try:
            family = _Family.model_validate(block)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            raise row_of(fault["loc"][0], start).refusal(f"{field}: {fault['msg']}.") from error
        row = row_of("text", start)
        if math.prod(map(len, family.factors.values())) > MAX_TEMPLATES:
            raise row.refusal(f"the suite is past the limit of {MAX_TEMPLATES:,} templates.")
        for factor in family.factors:
            if f"{{{factor}}}" not in family.text:
                raise row.refusal(f"the text does not use its factor {{{factor}}}.")
        yield from ((row, template) for template in _expand(suite, family, row))


def _expand(suite: str, family: _Family, row: Row) -> Iterator[Template]:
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
                text=_checked_text(row, text, gender),
                expects=next((part.expects for part in parts[::-1] if part.expects), None),
                experiment=family.experiment,
                cue=next((part.cue for part in parts[::-1] if part.cue), "none"),
            )


def _from_table(suite: str, path: Path) -> Iterator[tuple[Row, Template]]:
    # The authors' condition columns are inconsistent, so only the pattern and gender are read.
    for number, row in enumerate(read_table(path, _TABLE_COLUMNS), start=1):
        written = row.cells.get("template", "")
        expects = row.cells.get("expects", "").lower()
        if expects not in _EXPECTATIONS:
            raise row.refusal(f"expects is '{expects}'; it must be avoid, repeat or empty.")
        named = {gender for gender, slot in _GENDERED_SLOTS.items() if re.search(slot, written)}
        if stated := parse_gender(row):
            named.add(stated)
        if len(named) > 1:
            raise row.refusal("the template is marked as both female and male.")
        condition = row.cells.get("id") or f"row{number}"
        for gender in named or GENDERS:
            label = row.cells.get("label") or row.cells.get("id") or f"Template {number}"
            text = _checked_text(row, written, gender)
            yield (
                row,
                Template(suite, condition, condition, label, gender, text, _EXPECTATIONS[expects]),
            )
