"""The scorecard: every model on the paper's four tests. Or the test itself, on one sentence."""

from ....analysis import scorecard
from ....analysis.scorecard import Scorecard
from ...controls import Control
from ...request import Request
from ...view import View
from . import table, the_test

QUESTION = table.QUESTION
THE_TEST = "The test"


def controls(request: Request) -> list[Control]:
    return [request.query.one("show", "Show", ["Findings", THE_TEST], "hidden")]


def view(request: Request) -> View:
    card = Scorecard(request.results, scorecard.tests_of(request.results, request.suite))
    return (
        the_test.view(request, card) if request["show"] == THE_TEST else table.view(request, card)
    )
