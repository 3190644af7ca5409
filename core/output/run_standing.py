"""How a run ends: the scorecard with its models marked, and how to see more."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd

from ..analysis import scorecard, wording
from ..analysis.estimates import EstimateRow, rows_of
from ..analysis.results import Results
from ..analysis.scorecard import Scorecard
from ..analysis.series import of_items
from ..engine.run.plan import Plan
from ..engine.run.runner import RunResult
from ..store.database import path_to_read
from ..store.selection import Selection
from ..study.items import EITHER_OR
from ..study.suite import BUILT_IN_SUITES

_DASHBOARD = "http://localhost:8501"
_JUST_RUN = "> "

Table = dict[str, dict[str, EstimateRow]]
"""Each model's cells, by the title of their column."""


def closing_lines(db: str | Path | None, plan: Plan, finished: Sequence[RunResult]) -> list[str]:
    """The models that were run, among the stored ones that have taken the same tests."""
    selection = Selection(cohort=plan.cohort.name, protocol=plan.protocol.value)
    results, ran = Results(path_to_read(db), selection), [result.model for result in finished]
    asked = frozenset().union(*(result.templates for result in finished))
    suites = [t["suite"] for t in results.contents.templates if t["template_id"] in asked]
    suite = next((name for name in suites if name not in BUILT_IN_SUITES), None)
    lines, pages = [], []
    if suites:
        table = _scorecard(Scorecard(results, scorecard.tests_of(results, suite)))
        lines += _printed("Percent wrong", results, table, ran)
        pages.append(_model_page(selection, suite, ran[0]))
    if item_sets := finished[0].item_sets:
        name = EITHER_OR if EITHER_OR in item_sets else item_sets[0]
        lines += _printed("Percent right; guessing gets 50", results, _scores(results, name), ran)
        pages.append(name if name == EITHER_OR else f"no-context?{urlencode({'set': name})}")
    option = "" if db is None else f" --db {shlex.quote(str(db))}"
    lines.append(f"To see the charts, run: negprobe dashboard{option}")
    if pages:
        lines.append(f"Then open {' or '.join(f'{_DASHBOARD}/{page}' for page in pages)}")
    return lines


def _scorecard(card: Scorecard) -> Table:
    table = {model: {scorecard.OVERALL.label: row} for model, row in card.overall.items()}
    for (model, test), row in card.cells.items():
        table.setdefault(model, {})[test.name] = row
    return table


def _scores(results: Results, item_set: str) -> Table:
    rows = rows_of(results.estimates([of_items(item_set, item_set)]))
    whole = sorted((row for row in rows if not row["incomplete"]), key=lambda row: -row["value"])
    return {row["model"]: {item_set: row} for row in whole}


def _printed(title: str, results: Results, table: Table, ran: Collection[str]) -> list[str]:
    """Nothing, unless a model that was run is in the table."""
    if table.keys().isdisjoint(ran):
        return []
    cells = {}
    for model, own in table.items():
        if model in ran or not wording.is_ours(results.stored_models[model]):
            sign = _JUST_RUN if model in ran else " " * len(_JUST_RUN)
            sample = " (a sample)" if any(row["is_sample"] for row in own.values()) else ""
            cells[sign + model + sample] = {k: wording.figure(r["value"]) for k, r in own.items()}
    frame = pd.DataFrame.from_dict(cells, orient="index").reindex(list(cells)).fillna("–")
    return [f"{title}:", *frame.to_string().splitlines(), ""]


def _model_page(selection: Selection, suite: str | None, model: str) -> str:
    usual = Selection()
    parameters = {
        "name": model,
        "suite": suite,
        "cohort": selection.cohort if selection.cohort != usual.cohort else None,
        "protocol": selection.protocol if selection.protocol != usual.protocol else None,
    }
    return f"model?{urlencode({key: value for key, value in parameters.items() if value})}"
