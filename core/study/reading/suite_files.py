"""Loading suites of templates: our TOML format, and tables like the study authors'."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ...errors import NegprobeError, Notify, quietly
from ..people import GENDERS, Gender
from ..suite import BUILT_IN_SUITES, Outline, Pair, Suite, check_pool, make_pair
from ..templates import PRONOUNS, Expects, Template, canonical_text
from ..verbs import VerbList
from .columns import GENDER_HEADERS, Columns, gender_by_content, stated_gender
from .files import DATA, InMemory, Line, Source, read_lines, report, user_path
from .lists import checked_verbs
from .tables import read_table
from .template_faults import doubts
from .toml_suites import MAX_TEMPLATES, SuiteSettings, TemplateEntry, TomlSuite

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
        toml = TomlSuite(path, text)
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
        head, entries = SuiteSettings(), _distinct(path, _from_table(name, rows))
    _check_sentences(entries, head, notify)
    outline = Outline(
        head.title, head.language, head.credit, head.pools, _pairs(entries), head.inside
    )
    if head.inside and not (head.verbs and head.inside in [pair.id for pair in outline.pairs]):
        raise toml.line_of("inside").refusal(
            "`inside` needs a list of `verbs`, and the id of a template with a twin."
        )
    return Suite(name, [entry.template for entry in entries], outline)


def _check_sentences(entries: list[TemplateEntry], head: SuiteSettings, notify: Notify) -> None:
    found: dict[str, dict[int, tuple[Line, str]]] = {}
    for line, template, _ in entries:
        with line.locating_errors():
            for doubt, made in doubts(template, head.spoken_pronouns, head.is_english):
                found.setdefault(doubt, {}).setdefault(line.number, (line, f"{doubt} {made}"))
    for lines in found.values():
        report(notify, list(lines.values()))


def _distinct(path: Source, entries: Iterable[TemplateEntry]) -> list[TemplateEntry]:
    found: dict[str, TemplateEntry] = {}
    for entry in entries:
        if entry.template.id in found:
            raise entry.line.refusal(f"the id '{entry.template.condition}' is used twice.")
        if len(found) == MAX_TEMPLATES:
            raise entry.line.refusal(f"the suite is past the limit of {MAX_TEMPLATES:,} templates.")
        found[entry.template.id] = entry
    if not found:
        raise NegprobeError(f"{path}, line 1: the file has no templates.")
    return list(found.values())


def _pairs(entries: list[TemplateEntry]) -> tuple[Pair, ...]:
    templates = [entry.template for entry in entries]
    declared = {(entry.template.family, entry.twin): entry.line for entry in entries if entry.twin}
    pairs: dict[frozenset[str], Pair] = {}
    for (family, twin), line in declared.items():
        with line.locating_errors():
            pair = pairs.setdefault(frozenset((family, twin)), make_pair(family, twin, templates))
        if sum(other.id == pair.id for other in pairs.values()) > 1:
            raise line.refusal(f"'{pair.id}' has two affirmative twins.")
    return tuple(pairs.values())


def _from_table(suite: str, rows: Iterable[Line]) -> Iterator[TemplateEntry]:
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
            yield TemplateEntry(line, template, line.cells.get("twin", ""))
