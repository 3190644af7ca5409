"""The pages of item sets, on users' own files."""

import shutil

import pytest
from page_reading import follow, visit
from page_views import DEFAULT_VIEWS

from core.store.database import SHIPPED
from core.views.pages.findings import three_findings
from helpers import SAMPLES, edit, sql


def test_a_database_or_a_model_with_item_sets_alone(negprobe, tiny, db):
    for target in ("items.duckdb", db):
        negprobe("run", tiny("albert"), "--items", SAMPLES / "items.csv", "--db", target)
        page = visit(target, "no-context", set="items")
        assert page.headline.startswith("Accuracy after a negation is")
        assert "tiny-albert" in page.models
    for address in DEFAULT_VIEWS:
        assert "Only item sets are stored" in follow("items.duckdb", address).refusal, address
    assert "--items either-or" in visit("items.duckdb", "either-or").refusal
    for address in DEFAULT_VIEWS:
        assert "tiny-albert" not in follow(db, address).models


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
    categories = ["a", "<b>", "c", "d", "e"]
    db = run_categories(negprobe, tmp_path, categories, tiny("bert"), tiny("gpt2"))
    for chosen, drawn in (([], categories[:4]), (["e", "a"], ["e", "a"])):
        page = visit(db, "no-context", set="mine", view="By category", category=chosen)
        assert [panel.title for panel in page.chart.panels] == drawn
        for category, plotted in zip(drawn, page.plotted, strict=True):
            query = "SELECT model, avg(correct::INT) FROM items WHERE category = ? GROUP BY ALL"
            assert plotted == pytest.approx(dict(sql(db, query, [category])))
    assert "is 4." in visit(db, "no-context", view="By category", category="e").text


def test_a_set_with_one_category_offers_no_breakdown(negprobe, tiny, tmp_path):
    db = run_categories(negprobe, tmp_path, ["only"], tiny("bert"))
    assert "view" not in visit(db, "no-context", set="mine").controls


def test_a_stopped_run_is_never_the_top_score_without_its_mark(tmp_path):
    db = shutil.copy(SHIPPED, tmp_path / "stopped.duckdb")
    best, second, *_ = visit(db, "either-or").models
    edit(
        db,
        "DELETE FROM item_scores "
        f"WHERE model_id = (SELECT model_id FROM models WHERE name = '{best}') "
        "AND item_id IN (SELECT item_id FROM item_sentences WHERE category <> 'Plain')",
    )
    for view in ("Overall", "By category"):
        assert f"{best} (incomplete)" in visit(db, "either-or", view=view).headline
    assert second in three_findings(visit(db, "overview").request)[-1].sentence


def test_part_of_a_set_without_words_is_marked_whoever_else_answered(negprobe, tiny, tmp_path):
    lines = [f"{name} likes to ___.,{name} never likes to ___." for name in ("Mary", "John")]
    for kind, count in (("bert", 1), ("gpt2", 2)):
        (tmp_path / "bare.csv").write_text("\n".join(["affirmative,negated", *lines[:count]]))
        negprobe("run", tiny(kind), "--items", "bare.csv", "--db", "r.duckdb")
    [row] = visit("r.duckdb", "no-context", model="tiny-bert").rows
    assert row.label == "tiny-bert (incomplete)"


def test_the_either_or_slide_gives_no_row_to_a_stand_in_that_was_not_chosen():
    page, slide = (visit(SHIPPED, "either-or", presenter=on) for on in ("", "true"))
    stand_ins = {"neg-roberta-large", "neg-bert-large-cased"}
    assert stand_ins < set(page.models)
    assert len(slide.models) == 10
    assert not stand_ins & set(slide.models)
    assert (slide.models[0], slide.models[-1]) == (page.models[0], page.models[-1])
    chosen = visit(SHIPPED, "either-or", presenter="true", model=["gpt2", *stand_ins])
    assert set(chosen.models) == {"gpt2", *stand_ins}


def test_the_panels_of_the_categories_have_one_scale():
    layout = visit(SHIPPED, "either-or", view="By category").figure["layout"]
    assert layout["xaxis"]["range"] == layout["xaxis2"]["range"] == layout["xaxis3"]["range"]
