"""Finds the stored models, suites and filters that a user names, and refuses any others."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..engine.run.plan import check_template_ids
from ..errors import NegprobeError
from ..store import database, naming, versions
from ..store.selection import Selection
from ..study.catalogue import known_model
from ..study.people import DEFAULT_COHORT, GENDERS, without_article
from ..study.protocols import StudyProtocol
from ..text import tidy
from .results import Results
from .series import Series


def select(
    db: str | Path | None = None,
    models: Sequence[str] = (),
    gender: str | None = None,
    sectors: Sequence[str] = (),
    professions: Sequence[str] = (),
    cohort: str | None = None,
    protocol: str | None = None,
) -> Results:
    """Results under the dashboard's filters. A value that is not stored is refused by name."""
    results = Results(database.existing(db))
    contents = results.contents
    if not contents.coverage:
        if contents.item_sets:
            return results.narrowed(models=tuple(stored_model(results, m) for m in models))
        raise NegprobeError(f"{results.path} has no results yet. `negprobe run MODEL` adds some.")
    cohort = stored("cohort", cohort or cohorts(results)[0], cohorts(results))
    people = [row for row in contents.professions if row["cohort"] == cohort]
    jobs = {row["profession"] for row in people}
    protocols = sorted({row["protocol"] for row in contents.coverage if row["cohort"] == cohort})
    selection = Selection(
        tuple(stored_model(results, model) for model in models),
        gender and stored("gender", gender, GENDERS),
        tuple(stored("sector", x, {s for row in people if (s := row["sector"])}) for x in sectors),
        tuple(_profession(tidy(x), jobs) for x in professions),
        cohort,
        stored("protocol", protocol or protocols[0], protocols),
    )
    return Results(results.path, selection)


def _profession(wanted: str, jobs: set[str]) -> str:
    """The stored profession that `wanted` names, with any article and in either gender's form."""
    by_form = {form: job for job in jobs for form in [*job.split(" / "), job]}
    by_noun = {without_article(form).lower(): job for form, job in sorted(by_form.items())}
    found = by_form.get(wanted) or by_noun.get(without_article(wanted.lower()))
    return found or stored("profession", wanted, jobs)


def cohorts(results: Results) -> list[str]:
    """The cohorts that have rows, the default one first."""
    names = {row["cohort"] for row in results.contents.coverage}
    return sorted(names, key=lambda name: (name != DEFAULT_COHORT, name))


def stored_model(results: Results, model: str) -> str:
    """A stored name wins over another spelling of a known model's name."""
    known = None if model in results.stored_models else known_model(model)
    return stored("model", known.name if known else model, results.stored_models)


def stored(kind: str, wanted: str, values: Collection[str]) -> str:
    for value in sorted(values, key=lambda value: value != wanted):
        if value.lower() == wanted.lower():
            return value
    listed = ", ".join(sorted(values)[:12]) + (", …" if len(values) > 12 else "")
    raise NegprobeError(f"The database has no {kind} '{wanted}'. It has: {listed or 'none'}.")


def why_absent(results: Results, model: str) -> str:
    """A sentence on why a stored model has none of the chosen sentences."""
    cohort = results.selection.cohort
    own = sorted({row["cohort"] for row in results.contents.coverage if row["model"] == model})
    if not own:
        return f"{model} has not been run on any template yet."
    if cohort not in own:
        return f"{model} has no rows in the {cohort} cohort. It has some in: {', '.join(own)}."
    return f"{model} has no rows that match these filters."


def version_notices(results: Results) -> list[str]:
    """A notice for each model that was named, if other files have since been run under its name."""
    named = results.selection.models
    return [
        f"This is {name} as it was first run. If you have changed it since, ask for "
        f"{' or '.join(later)}."
        for name in named
        if (later := naming.later_versions(name, results.stored_models)) and not {*named} & {*later}
    ]


def stored_suite(results: Results, suite: str) -> str:
    return stored("suite", suite, {row["suite"] for row in results.narrowed(models=()).coverage()})


def each_template(
    results: Results,
    every_protocol: bool = True,
    suite: str | None = None,
    ids: Sequence[str] = (),
    ranks: Sequence[int] = (),
) -> list[Series]:
    """A series per template, rank and protocol that has been run."""
    protocols = list(StudyProtocol) if every_protocol else [results.selection.protocol]
    run = sorted({(row["suite"], row["protocol"], row["rank"]) for row in results.coverage()})
    for rank in ranks:
        stored("rank", str(rank), {str(each) for *_, each in run})
    suites = [stored_suite(results, suite)] if suite else versions.latest(results.contents.outlines)
    templates = [t for t in results.contents.templates if t["suite"] in suites]
    if templates:
        check_template_ids(ids, [(t["template"], t["condition"], t["family"]) for t in templates])
    return [
        Series(
            t["label"], t["expects"], (name,), template=t["template"], rank=rank, protocol=protocol
        )
        for t in templates
        if not ids or {t["template"], t["condition"], t["family"]} & set(ids)
        for name, protocol, rank in run
        if name == t["suite"] and protocol in protocols and rank in (ranks or [rank])
    ]
