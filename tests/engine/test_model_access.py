"""The models that the dashboard's picker offers."""

import pytest

from core.engine.model_access import AmbiguousModelError, Availability, ModelAccess
from core.errors import NegprobeError


def stored_as(name, source):
    return {name: {"name": name, "source": source, "identity": "some hash"}}


@pytest.mark.parametrize(
    ("source", "advice"),
    [("folder", "path of its folder"), ("server", "--server"), ("org/model", "from org/model")],
)
def test_a_stored_model_that_cannot_be_loaded_says_how_to_ask_it(hub, source, advice):
    access = ModelAccess()
    choice = access.choices(stored_as("mine", source))["mine"]
    with pytest.raises(NegprobeError, match=advice), access.scorer(choice):
        pass


def test_rows_of_an_earlier_adapter_are_not_asked_through_todays(hub):
    choices = ModelAccess().choices(stored_as("neg-roberta-large", "neg-roberta-large"))
    assert choices["neg-roberta-large"].availability is Availability.STORED_ONLY
    assert choices["neg-roberta-large-2"].source == "neg-roberta-large"


def test_an_ambiguous_name_gives_its_matches(hub):
    access = ModelAccess()
    with pytest.raises(AmbiguousModelError, match="Pick one") as refusal:
        access.find("modern", access.choices({}))
    assert refusal.value.matches == ["ModernBERT-base", "ModernBERT-large"]


def test_a_typed_hub_id_is_not_taken_for_part_of_a_stored_name(hub):
    access = ModelAccess()
    choices = access.choices(stored_as("org/model-bf16", "org/model"))
    assert access.find("bf16", choices).availability is Availability.STORED_ONLY
    assert access.find("org/model", choices).availability is Availability.NEEDS_DOWNLOAD
