"""The pages of item sets, on users' own files."""

import shutil

import pytest
from page_queries import accuracies
from page_reading import follow, visit
from page_views import DEFAULT_VIEWS

from core.analysis.wording import points
from core.store.database import SHIPPED
from core.views.site import own_item_sets
from helpers import SAMPLES, edit


def test_a_database_or_a_model_with_item_sets_alone(negprobe, tiny, db):
    for target in ("items.duckdb", db):
        negprobe("run", tiny("albert"), "--items", SAMPLES / "items.csv", "--db", target)
        page = visit(target, "no-context", set="items")
        assert page.models == ["tiny-albert"]
        assert own_item_sets(page.request.results) == ["items"]
        assert visit(target, "model", name="tiny-albert").labels == ["items"]
        assert "np-answer" in visit(target, "sentences", set="items").body
    for address in set(DEFAULT_VIEWS) - {"model", "sentences"}:
        assert "Only item sets are stored" in follow("items.duckdb", address).refusal, address
    assert "--items either-or" in visit("items.duckdb", "either-or").refusal
    assert "tiny-albert" not in visit(db, "overview").models


def run_categories(negprobe, tmp_path, categories, *models):
    """Each category has two items, which use one pair of words both ways round."""
    lines = ["affirmative,negated,affirmative_word,negated_word,category"]
    for number, category in enumerate(categories):
        for name, words in (("Mary", "cook,read"), ("John", "read,cook")):
            opening = f"{name} is {number}. {name}"
            lines.append(
                f"{opening} likes to ___.,{opening} never likes to ___.,{words},{category}"
            )
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    assert negprobe("run", *models, "--items", "mine.csv", "--db", "mine.duckdb").code == 0
    return tmp_path / "mine.duckdb"


def test_a_users_set_is_broken_down_by_its_categories(negprobe, tiny, tmp_path):
    categories = ["a", "<b>", "c", "d", "e", "f"]
    db = run_categories(negprobe, tmp_path, categories, tiny("bert"), tiny("gpt2"))
    for chosen in ([], ["e", "a"]):
        query = {"view": "By category", "category": chosen, "for": "tiny-gpt2"}
        page = visit(db, "no-context", set="mine", **query)
        drawn = {
            label: row.cells[0].value for label, row in zip(page.labels, page.rows, strict=True)
        }
        assert drawn == pytest.approx(
            {
                one: accuracies(db, f"category = '{one}'")["tiny-gpt2"]
                for one in chosen or categories
            }
        )
        assert f"across {len(chosen or categories)} categories" in page.headline


def test_two_models_on_one_set_get_their_paired_difference():
    scores = accuracies(SHIPPED, "item_set = 'either-or'")
    page = visit(SHIPPED, "either-or", versus="gpt2", **{"for": "roberta-base"})
    gap = points(scores["roberta-base"] - scores["gpt2"], 1)
    assert page.notes[0].startswith(f"roberta-base minus gpt2: {gap} points (")


def test_a_set_with_one_category_offers_no_breakdown(negprobe, tiny, tmp_path):
    db = run_categories(negprobe, tmp_path, ["only"], tiny("bert"))
    assert "By category" not in visit(db, "no-context", set="mine").controls["view"].choices


def test_a_stopped_run_is_marked_and_is_never_the_best(tmp_path):
    db = shutil.copy(SHIPPED, tmp_path / "stopped.duckdb")
    best, *_ = visit(db, "either-or").models
    edit(
        db,
        "DELETE FROM item_scores "
        f"WHERE model_id = (SELECT model_id FROM models WHERE name = '{best}') "
        "AND item_id IN (SELECT item_id FROM item_sentences WHERE category <> 'Plain')",
    )
    page = visit(db, "either-or")
    assert f"{best}†" in page.labels
    assert best not in page.headline


def test_part_of_a_set_without_words_is_marked_whoever_else_answered(negprobe, tiny, tmp_path):
    lines = [f"{name} likes to ___.,{name} never likes to ___." for name in ("Mary", "John")]
    for kind, count in (("bert", 1), ("gpt2", 2)):
        (tmp_path / "bare.csv").write_text("\n".join(["affirmative,negated", *lines[:count]]))
        negprobe("run", tiny(kind), "--items", "bare.csv", "--db", "r.duckdb")
    assert visit("r.duckdb", "no-context", model="tiny-bert").labels == ["tiny-bert†"]
