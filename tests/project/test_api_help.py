"""`help()` of each public function explains every parameter and the result."""

import inspect
import re

import pytest

from core import api
from core.api.shared import Filters

FUNCTIONS = [name for name in [*api.__all__, "list"] if inspect.isfunction(getattr(api, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_explains_each_parameter_and_the_result(name):
    function = getattr(api, name)
    arguments, result = inspect.getdoc(function).split("\nArgs:\n")[1].split("\nReturns:\n")
    explained = re.findall(r"^    (?:\*\*)?(\w+): \S", arguments, re.M)
    assert explained == list(inspect.signature(function).parameters)
    assert result.strip()
    if "filters" in explained and "item_set" not in explained:
        assert all(f"`{key}`" in arguments for key in Filters.__annotations__)
