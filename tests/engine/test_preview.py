"""What a run says that it has read, before any model loads."""

from core.engine.run.description import Run
from core.engine.run.plan import make_plan
from core.engine.run.preview import describe
from helpers import SAMPLES


def preview(**options):
    return "\n".join(describe(make_plan(Run(**options))))


def test_a_template_with_a_wanted_verb_says_that_both_verbs_count(tmp_path):
    (tmp_path / "both.csv").write_text(
        "id,template\nboth,{name} doesn't like to {verb1} but likes to {verb2}. {Pron} will ___."
    )
    shown = preview(suites=[tmp_path / "both.csv"])
    assert "In both, an answer of {verb1} or {verb2} counts as a repeat." in shown
    assert "use an item set (--items)" in shown
    assert "counts as a repeat" not in preview(suites=[SAMPLES / "never.toml"])


def test_an_item_set_shows_its_groups_and_categories():
    shown = preview(items=[SAMPLES / "french-items.csv"])
    assert "Une fusée n'est jamais [MASK]. → lente" in shown
    assert "Groups: 3, which hold 6 items" in shown
    assert "Categories: ne… pas and ne… jamais" in shown
