"""All that is known of one model, or of one beside another."""

from dataclasses import replace

from ....analysis import scorecard
from ...controls import Control
from ...parts import models
from ...request import Request
from ...view import View
from . import other_tests, summary, wordings
from .comparing import EVERY_TEST

QUESTION = "Where does a model go wrong?"
_SUMMARY, _WORDINGS, _OTHER_TESTS = "Summary", "Wordings", "Other tests"
_VIEWS = {_WORDINGS: wordings.view, _OTHER_TESTS: other_tests.view, _SUMMARY: summary.view}
_NOBODY = "none"


def controls(request: Request) -> list[Control]:
    query, results = request.query, request.results
    # A summary is mostly for what training changed, so it opens on a model that was trained.
    trained = list(filter(results.base_of, results.models)) if query.says("show", _SUMMARY) else []
    first = models.best(request, trained or results.models)
    name = request.model_menu("name", "Model", results.models, first)
    everyone = results.narrowed(models=()).models
    others = {model: request.label(model) for model in everyone if model != name.value}
    base = results.base_of(name.value)
    versus = query.one(
        "versus", "Compare with", {_NOBODY: "Compare with …"} | others, "menu", default=base
    )
    has_wordings = any(
        row["model"] == name.value and row["suite"] in request.suites for row in results.coverage()
    )
    views = list(_VIEWS) if has_wordings else [_OTHER_TESTS]
    show = query.one("show", "Show", views, default=_SUMMARY if base and has_wordings else None)
    found = [name, replace(versus, reset_by=("name",)), show]
    if show.value == _SUMMARY:
        return found
    if show.value == _WORDINGS:
        tests = [test.name for test in scorecard.tests_of(results, request.suite)]
    else:
        tests = list(other_tests.groups(request))
    choices = {EVERY_TEST: "Every test"} | {test: test for test in tests}
    return [*found, query.one("test", "Test", choices, "menu")]


def view(request: Request) -> View:
    model, versus = request["name"], "" if request["versus"] == _NOBODY else request["versus"]
    return _VIEWS[request["show"]](request, model, versus)
