"""All that is known of one model, or of one beside another: every wording, and the other tests."""

from dataclasses import replace

from ....analysis import scorecard
from ...controls import Control
from ...parts import models
from ...request import Request
from ...view import View
from . import other_tests, wordings
from .comparing import EVERY_TEST

QUESTION = "Where does a model go wrong?"
_WORDINGS, _OTHER_TESTS = "Wordings", "Other tests"
_NOBODY = "none"


def controls(request: Request) -> list[Control]:
    query, results = request.query, request.results
    name = request.model_menu("name", "Model", results.models, models.best(request, results.models))
    everyone = results.narrowed(models=()).models
    others = {model: request.label(model) for model in everyone if model != name.value}
    base = results.base_of(name.value)
    versus = query.one(
        "versus", "Compare with", {_NOBODY: "Compare with …"} | others, "menu", default=base
    )
    has_wordings = any(
        row["model"] == name.value and row["suite"] in request.suites for row in results.coverage()
    )
    show = query.one("show", "Show", [_WORDINGS, _OTHER_TESTS] if has_wordings else [_OTHER_TESTS])
    if show.value == _WORDINGS:
        tests = [test.name for test in scorecard.tests_of(results, request.suite)]
    else:
        tests = list(other_tests.groups(request))
    choices = {EVERY_TEST: "Every test"} | {test: test for test in tests}
    found = [name, replace(versus, reset_by=("name",)), show]
    return [*found, query.one("test", "Test", choices, "menu")]


def view(request: Request) -> View:
    model, versus = request["name"], "" if request["versus"] == _NOBODY else request["versus"]
    shown = other_tests.view if request["show"] == _OTHER_TESTS else wordings.view
    return shown(request, model, versus)
