"""Loading suites of templates: our TOML format, and tables like the study authors'."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import cast

from ...errors import NegprobeError, Notify, quietly
from ..people import GENDERS, Gender
from ..suite import BUILT_IN_SUITES, Outline, Pair, Suite, check_pool, make_pair
from ..templates import PRONOUNS, Expects, Template, canonical_text
from ..verbs import VerbList
from .columns import TEMPLATES, Headings
from .files import DATA, Line, Source, named_file, read_bytes, read_lines, report
from .lists import checked_verbs
from .tables import Row, read_table
from .template_faults import template_warnings
from .toml_suites import MAX_TEMPLATES, SuiteSettings, TemplateEntry, TomlSuite

_GENDERED_SLOTS: dict[Gender, str] = {"female": r"\bFNAME\b", "male": r"\bMNAME\b"}


@cache
def built_in_suite(name: str) -> Suite:
    """Read one of BUILT_IN_SUITES, once."""
    return _read_suite(name, DATA / f"{name}.toml", quietly)


def common_verbs() -> tuple[str, ...]:
    """The fixed verbs of the built-in `matched` suite, which every model is given."""
    sources = (built_in_suite(name).templates[0].verbs for name in BUILT_IN_SUITES)
    return next(source.verbs for source in sources if isinstance(source, VerbList))


def load_suite(
    source: str | Source, notify: Notify = quietly, headings: Headings | None = None
) -> Suite:
    """Read a built-in suite, given its name, or a TOML file or table."""
    if source in BUILT_IN_SUITES:
        return built_in_suite(str(source))
    return _read_suite(*named_file(source, "a suite", BUILT_IN_SUITES), notify, headings)


def _read_suite(name: str, path: Source, notify: Notify, headings: Headings | None = None) -> Suite:
    if path.suffix.lower() == ".toml" or b"[[templates]]" in read_bytes(path):
        toml = TomlSuite(path, "\n".join(line.text for line in read_lines(path)))
        settings = toml.settings()
        entries = _distinct(path, toml.entries(name, settings))
        if name not in BUILT_IN_SUITES:
            line = toml.line_of("verbs")
            checked_verbs([(line, verb) for verb in settings.verbs], notify)
        with toml.line_of("pools").locating_errors():
            for label, families in settings.pools.items():
                check_pool(label, families, [entry.template for entry in entries])
    else:
        rows = read_table(path, TEMPLATES, notify, headings)
        settings, entries = SuiteSettings(), _distinct(path, _from_table(name, rows))
    _check_sentences(entries, settings, notify)
    outline = Outline(
        settings.title,
        settings.language,
        settings.credit,
        settings.pools,
        _pairs(entries),
        settings.inside,
    )
    if settings.inside and not (
        settings.verbs and settings.inside in [pair.id for pair in outline.pairs]
    ):
        raise toml.line_of("inside").refusal(
            "`inside` needs a list of `verbs`, and the id of a template with a twin."
        )
    return Suite(name, [entry.template for entry in entries], outline)


def _check_sentences(entries: list[TemplateEntry], settings: SuiteSettings, notify: Notify) -> None:
    """Give one notice for each kind of likely slip, however many templates have it."""
    found: dict[str, dict[int, tuple[Line, str]]] = {}
    for line, template, _ in entries:
        with line.locating_errors():
            for warning, example in template_warnings(
                template, settings.spoken_pronouns, settings.is_english
            ):
                found.setdefault(warning, {}).setdefault(
                    line.number, (line, f"{warning} {example}")
                )
    for lines in found.values():
        report(notify, list(lines.values()))


def _distinct(path: Source, entries: Iterable[TemplateEntry]) -> list[TemplateEntry]:
    """Collect the templates, and refuse a repeated id, an empty suite or one past the limit."""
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
    """Pair each family of templates with the twin that it names."""
    templates = [entry.template for entry in entries]
    declared = {(entry.template.family, entry.twin): entry.line for entry in entries if entry.twin}
    pairs: dict[frozenset[str], Pair] = {}
    for (family, twin), line in declared.items():
        with line.locating_errors():
            pair = pairs.setdefault(frozenset((family, twin)), make_pair(family, twin, templates))
        if sum(other.id == pair.id for other in pairs.values()) > 1:
            raise line.refusal(f"'{pair.id}' has two affirmative twins.")
    return tuple(pairs.values())


def _from_table(suite: str, rows: Iterable[Row]) -> Iterator[TemplateEntry]:
    for number, row in enumerate(rows, start=1):
        line, cells, written = row.line, row.cells, row.needed("template")
        named = [
            gender
            for gender, slot in _GENDERED_SLOTS.items()
            if re.search(slot, written) or cells.get("gender") == gender
        ]
        if len(named) > 1:
            raise line.refusal("the template is marked as both female and male.")
        condition = cells.get("id") or f"row{number}"
        label = cells.get("label") or cells.get("id") or f"Template {number}"
        expects = cast(Expects | None, cells.get("expects") or None)
        for gender in named or GENDERS:
            with line.locating_errors():
                text = canonical_text(written, PRONOUNS[gender])
            template = Template(
                suite, condition, condition, label, gender, text, expects, family_label=label
            )
            yield TemplateEntry(line, template, cells.get("twin", ""))
