"""The pages of item sets, on users' own files."""

from page_reading import follow, visit
from page_views import DEFAULT_VIEWS

from helpers import SAMPLES


def test_a_database_or_a_model_with_item_sets_alone(negprobe, tiny, db):
    for target in ("items.duckdb", db):
        negprobe("run", tiny("albert"), "--items", SAMPLES / "items.csv", "--db", target)
        page = visit(target, "no-context", set="items")
        assert page.headline.startswith("Accuracy after a negation is")
        assert "tiny-albert" in page.models
    assert "Only item sets are stored" in visit("items.duckdb", "overview").refusal
    assert "--items either-or" in visit("items.duckdb", "either-or").refusal
    for address in DEFAULT_VIEWS:
        assert "tiny-albert" not in follow(db, address).models
