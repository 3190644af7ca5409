"""The Sentences page, and the links that lead to it."""

import re

import pandas as pd
import pytest
from page_queries import NEGATED, RANK_0
from page_reading import follow, visit

from core.store.database import SHIPPED
from helpers import SAMPLES, SMALL_LISTS, sql, view

pytestmark = pytest.mark.slow

USUAL = "NOT stand_in"
BEHIND = {
    "./": f"{RANK_0} AND suite = 'paper' AND {USUAL}",
    "model?name=gpt2": (
        f"{RANK_0} AND model = 'gpt2' AND (suite = 'paper' OR family = 'no-distractor')"
    ),
    "error-rates?gender=male&all=true": f"{RANK_0} AND experiment = 1 AND gender = 'male'",
    "rank-curves?model=gpt2&view=Curves": f"{NEGATED} AND model = 'gpt2'",
    "distractors?ending=With+however": f"{RANK_0} AND {USUAL} AND sentence LIKE '%, however,%'",
    "referent-change?cue=Contrast": (
        f"{RANK_0} AND {USUAL} AND gender = 'male' AND len(acts) = 1 "
        "AND regexp_matches(sentence, 'However|Unlike')"
    ),
    "minimal-pairs?pair=never": f"{RANK_0} AND {USUAL} AND family IN ('always', 'never')",
    "slices?of=Affirmative&gender=male": f"{RANK_0} AND {USUAL} AND family = 'affirmative'",
    "slices?by=Profession&job=pilot": (
        f"{RANK_0} AND {NEGATED} AND {USUAL} AND profession = 'a pilot'"
    ),
    "slices?by=Verbs&for=gpt2": f"{RANK_0} AND {NEGATED} AND model = 'gpt2'",
    "replication?topic=Stray+whitespace": f"rank = 0 AND {NEGATED} AND model = 'roberta-large'",
}


def downloaded(page):
    results, parts, search = page.evidence
    series = [one for part in parts.values() for one in part.series]
    return pd.concat(results.sentences(series, search), ignore_index=True)


@pytest.mark.parametrize(("address", "where"), BEHIND.items(), ids=list(BEHIND))
def test_every_sentences_link_opens_exactly_the_rows_behind_its_figure(nine_models, address, where):
    key = ["model", "protocol", "rank", "suite", "template", "name", "profession"]
    figure = follow(nine_models, address)
    page = follow(nine_models, figure.request.link_to_sentences())
    expected = sql(nine_models, f"SELECT {', '.join(key)} FROM sentences WHERE {where}")
    assert f"{len(expected):,} sentences; page 1" in page.text
    assert sorted(downloaded(page)[key].itertuples(index=False, name=None)) == sorted(expected)


def test_a_mark_narrows_this_list_alone_and_the_page_says_which_rows_they_are():
    _, pilots = follow(SHIPPED, "slices?by=Profession&for=roberta-base").marks[0]
    page = follow(SHIPPED, pilots.link)
    assert page.headline == "roberta-base, pilots, sentences with a negation: 44 wrong of 54"
    assert page.request.link_to("replication") == "replication"
    errors = follow(SHIPPED, pilots.link, outcome="Wrong")
    assert (errors.headline, len(downloaded(errors))) == (page.headline, 44)
    _, hates = visit(SHIPPED, "minimal-pairs", pair="antonym", model="gpt2").marks[0]
    assert follow(SHIPPED, hates.link).headline.startswith("gpt2, “hates”: ")


def test_models_come_in_the_order_of_the_figure():
    figure = visit(SHIPPED, "distractors", paper="true")
    listed = re.findall(
        r"<tr><td>([^<]+)", follow(SHIPPED, figure.request.link_to_sentences()).body
    )
    assert listed[: len(figure.models)] == figure.models


def test_a_causal_model_shows_only_the_top_word_that_is_exact():
    for model, words in (("gpt2", 1), ("roberta-base", 5)):
        details = re.findall(
            r"</span><br><small>([^<]+)", visit(SHIPPED, "sentences", model=model).body
        )
        assert {len(re.findall(r"\d\.\d", detail)) for detail in details} == {words}


def test_an_item_sets_sentences_are_searched_downloaded_and_opened_in_the_probe():
    _, mark = visit(SHIPPED, "either-or", model="gpt2").marks[0]
    page = follow(SHIPPED, mark.link, search="refuses", outcome="Wrong")
    [(wrong, total)] = sql(
        SHIPPED,
        "SELECT count(*) FILTER (NOT correct), count(*) FROM items "
        "WHERE model = 'gpt2' AND item_set = 'either-or' AND sentence LIKE '%refuses%'",
    )
    assert page.headline.endswith(f"{wrong} wrong of {total}")
    assert len(downloaded(page)) == wrong
    assert re.search(r'href="probe\?[^"]*sentence=[^"]*refuses', page.body)


def test_sentences_are_searched_and_paged(nine_models):
    assert "No stored sentence matches" in visit(nine_models, "sentences", search="'%").refusal
    total = len(
        view(
            nine_models,
            "protocol = 'clean' AND repeated = (expects = 'avoid') AND profession = 'a nurse'",
        )
    )
    first, last = (
        visit(nine_models, "sentences", search="A  Nurse", outcome="Wrong", p=p) for p in (1, 999)
    )
    assert f"{total:,} sentences; page 1 of" in first.text
    assert len(downloaded(first)) == total
    assert first.body.count("✗ wrong") == 20
    assert last.body.count("✗ wrong") == (total - 1) % 20 + 1


def test_search_finds_what_is_on_screen(db):
    row = view(
        db, "protocol = 'published' AND sentence LIKE '%to  %' AND top_tokens[1] ~ '[a-z]+'"
    ).iloc[0]
    shown = " ".join(row["sentence"].split())
    for typed in (
        shown,
        shown.replace("[MASK]", "___"),
        shown.replace("[MASK]", row["top_tokens"][0]),
    ):
        page = visit(db, "sentences", protocol="published", search=typed)
        assert row["sentence"] in set(downloaded(page)["sentence"])


def test_families_whose_labels_begin_alike_stay_apart(negprobe, tiny, tmp_path):
    factor = 'factors.x = [{id = "a", text = ""}, {id = "b", text = " a"}]\n'
    never = (SAMPLES / "never.toml").read_text().replace(" wants", "{x} wants") + factor
    blocks = (
        never.replace('"never"', f'"{how}"').replace('"Never"', f'"Hates, {how}"')
        for how in ("strongly", "mildly")
    )
    (tmp_path / "s.toml").write_text("".join(blocks))
    negprobe("run", tiny("bert"), "--db", "r.duckdb", "--suite", "s.toml", *SMALL_LISTS)
    for how in ("strongly", "mildly"):
        assert set(
            downloaded(visit("r.duckdb", "sentences", templates=f"Hates, {how} (all)"))["family"]
        ) == {how}
