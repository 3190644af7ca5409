"""The Sentences page, and the links that lead to it."""

import pandas as pd
import pytest
from page_queries import NEGATED, RANK_0
from page_reading import follow, visit

from core.analysis.series import series_of
from core.output import tables
from helpers import SAMPLES, SMALL_LISTS, sql, view

BEHIND = {
    "overview": f"{RANK_0} AND (experiment < 3 OR family IN ('no-distractor', 'likes', 'not'))",
    "error-rates?split=By+cue&gender=male": f"{RANK_0} AND experiment = 1 AND gender = 'male'",
    "rank-curves?model=gpt2": "experiment = 1 AND model = 'gpt2'",
    "distractors?ending=With+however": f"{RANK_0} AND sentence LIKE '%, however,%'",
    "referent-change?cue=Contrast": (
        f"{RANK_0} AND len(acts) = 1 AND regexp_matches(sentence, 'However|Unlike')"
    ),
    "minimal-pairs?pair=never": f"{RANK_0} AND family IN ('always', 'never')",
    "minimal-pairs?topic=Kinds+of+negation&gender=male": "suite = 'matched' AND gender = 'male'",
    "minimal-pairs?pairs=Rates": f"{RANK_0} AND family = 'pair'",
    "slices?gender=female": f"{RANK_0} AND (experiment < 3 OR family ~ 'referent|likes|not')",
    "slices?of=Affirmative&gender=male": f"{RANK_0} AND family IN ('affirmative', 'likes')",
    "slices?by=Sector": f"{RANK_0} AND {NEGATED} AND model = 'roberta-large'",
    "slices?by=Profession": f"{RANK_0} AND {NEGATED} AND model = 'roberta-large'",
    "slices?by=Verbs&for=gpt2": f"{RANK_0} AND {NEGATED} AND model = 'gpt2'",
    "slices?by=Said+instead&for=gpt2": (
        f"{RANK_0} AND {NEGATED} AND model = 'gpt2' AND NOT repeated"
    ),
    "replication?topic=Stray+whitespace": f"rank = 0 AND {NEGATED} AND model = 'roberta-large'",
    "replication?model=ModernBERT-base": (
        "model = 'ModernBERT-base' AND (rank = 0 AND (experiment < 3 OR family IN ('likes', "
        "'not')) OR rank IN (50, 200) AND family = 'negated')"
    ),
}


def downloaded(page):
    frames = tables.sentences(page.scene.results, series_of(page.behind), page.search)
    return pd.concat(frames, ignore_index=True)


@pytest.mark.parametrize(("address", "where"), BEHIND.items(), ids=list(BEHIND))
def test_every_sentences_link_opens_exactly_the_rows_behind_its_figure(nine_models, address, where):
    key = ["model", "protocol", "rank", "suite", "template", "name", "profession"]
    page = follow(nine_models, follow(nine_models, address).scene.sentences_address())
    expected = sql(nine_models, f"SELECT {', '.join(key)} FROM sentences WHERE {where}")
    assert page.finding.startswith(f"{len(expected):,} sentences")
    assert sorted(downloaded(page)[key].itertuples(index=False, name=None)) == sorted(expected)


def test_a_bar_and_a_verdict_lead_to_their_own_sentences(nine_models):
    bar = visit(nine_models, "distractors").marks[3]
    rows = downloaded(follow(nine_models, bar["meta"]["links"][2]))
    assert set(zip(rows["model"], rows["family"], strict=True)) == {
        (bar["customdata"][2], "unrelated")
    }
    cells = visit(nine_models, "replication", model="roberta-large").traces[0]
    rows = downloaded(follow(nine_models, cells["meta"]["links"][9]))
    assert set(rows["experiment"]) == {3}
    assert "published" in set(rows["protocol"])


def test_sentences_are_searched_and_paged(nine_models):
    assert "No stored sentence matches" in visit(nine_models, "sentences", search="'%").refusal
    total = len(
        view(
            nine_models,
            "protocol = 'clean' AND expects = 'avoid' AND repeated AND profession = 'a nurse'",
        )
    )
    first, last = (
        visit(nine_models, "sentences", search="A  Nurse", outcome="Errors", p=p) for p in (1, 999)
    )
    assert first.finding.startswith(f"{total:,} sentences; page 1 of")
    assert len(downloaded(first)) == total
    assert first.example.count("np-error") == 20
    assert last.example.count("np-error") == (total - 1) % 20 + 1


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
