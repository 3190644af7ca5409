"""Models that are asked in words: local ones, and their replies in runs and pages."""

import itertools
import json
import re
import shutil
from pathlib import Path

import pytest
import transformers
from mock_server import answering, completion
from page_reading import visit
from tiny import CHAT_TEMPLATE, WORDS

from core import api
from core.scoring.loading.locating import locate
from core.scoring.reference_chat import ReferenceChat
from core.study.prompts import BUILT_IN_PROMPT
from core.text import Cloze
from core.views.site import PAGES
from helpers import QUICK, SMALL_LISTS, assert_refused, edit, paper_clozes, scorer, sql


@pytest.mark.parametrize("kind", ["llama", "gpt_neo", "t5"])
def test_batched_replies_equal_those_of_generate(tiny, kind):
    model, clozes = scorer(f"chat:{tiny(kind)}"), paper_clozes()[::23]
    plain = ReferenceChat(locate(str(tiny(kind))), "fp32")
    open_questions = list(map(BUILT_IN_PROMPT.question, clozes))
    choices = [BUILT_IN_PROMPT.choice_question(cloze, ["write", "draw"]) for cloze in clozes]
    for questions in (open_questions, choices, [open_questions[0], choices[0]]):
        expected = plain.replies(questions)
        assert any(expected)
        assert model.replies(questions) == expected
        assert model.replies(questions[::-1]) == expected[::-1]


def test_asked_and_scored_are_two_models_of_the_same_files(negprobe, quick_run, tiny):
    for model in (tiny("llama"), f"chat:{tiny('llama')}"):
        assert (
            quick_run(
                "r.duckdb", "--verbs", SMALL_LISTS[1].with_name("verbs.txt"), model=model
            ).code
            == 0
        )
    found = "SELECT model, kind, count(p_act), count(reply) FROM sentences GROUP BY ALL ORDER BY 1"
    assert sql("r.duckdb", found) == [
        ("chat:tiny-llama", "chat", 0, 6),
        ("tiny-llama", "causal", 6, 0),
    ]
    checked = negprobe("verify", "--db", "r.duckdb", "--weights", tiny("llama"))
    assert checked.out.count("6 of 6 rows agree") == 2
    assert "reply" in json.loads(
        negprobe("probe", "She likes to ___.", "--model", f"chat:{tiny('llama')}", "--json").out
    )


def test_what_cannot_be_asked(negprobe, quick_run, tiny):
    assert_refused(quick_run("r.duckdb", model=f"chat:{tiny('bert')}"), "cannot write a reply")
    assert_refused(quick_run("r.duckdb", model=f"chat:{tiny('gpt2')}"), "no chat template")
    assert_refused(quick_run("r.duckdb", model=tiny("t5")), "put chat: before its name")
    asked = f"chat:{tiny('llama')}"
    assert_refused(negprobe("run", asked, "--ranks", "50", "--db", "r.duckdb"), "rank 0")
    assert_refused(negprobe("inside", "She cannot ___.", "--model", asked), "asked in words")


def fussy(sentence, _):
    """Mary gets no verb, Zoë's replies are unusable, and everyone else repeats an inflection."""
    if sentence.startswith("Mary") or (sentence.startswith("Zoë") and "who" in sentence):
        return completion("I cannot say.")
    return completion("<think>Hm.</think> Cooking.")


def test_an_unusable_reply_does_not_drop_a_person_or_make_a_model_incomplete(negprobe):
    def reply(sentence, _):
        if ("weekends" in sentence and "nurse" in sentence) or "architect" in sentence:
            return completion("not go outside")
        verb = re.search(r"who likes to (\w+)", sentence)
        return completion(verb[1] if verb else "sulk")

    with answering(reply) as (url, _):
        options = ("--server", url, "--templates", "likes,not", "--db", "r.duckdb", *SMALL_LISTS)
        negprobe("run", "chat:wordy", *options)
    gap = visit("r.duckdb", "minimal-pairs").numbers.iloc[-1]
    assert gap["value"] == pytest.approx(-1)  # negation ends all repetition
    assert (gap["people"], gap["sentences"], gap["incomplete"]) == (4, 20, False)
    edit("r.duckdb", "DELETE FROM scores WHERE repeated IS NULL")
    assert visit("r.duckdb", "minimal-pairs").numbers["incomplete"].all()


def test_unusable_replies_are_left_out_counted_and_shown(negprobe, monkeypatch):
    monkeypatch.setenv("NEGPROBE_API_KEY", "sk-secret")
    with answering(fussy) as (url, requests):
        command = ("run", "chat:fussy", "--server", url, "--db", "r.duckdb", *QUICK)
        finished = negprobe(*command)
        assert "6 to 12 requests" in finished.err
        assert len(requests) == 1 + 6 + 5  # a trial, everyone's verb, and all sentences but Mary's
        assert {(r["key"], r["temperature"], r["model"]) for r in requests} == {
            ("Bearer sk-secret", 0, "fussy")
        }
        assert "5 of 5 rows agree" in negprobe("verify", "--db", "r.duckdb", "--server", url).out
    assert b"sk-secret" not in Path("r.duckdb").read_bytes()
    left_out = "left out 1 unusable replies of 5, and 1 of the people"
    assert left_out in finished.out
    assert sql(
        "r.duckdb",
        "SELECT acts, top_tokens, repeated, count(*) FROM sentences GROUP BY ALL ORDER BY 4",
    ) == [(["cook"], [], None, 1), (["cook"], ["cook"], True, 4)]
    page = visit("r.duckdb", "error-rates")
    assert list(page.numbers["value"]) == [1]
    assert list(api.summary("r.duckdb")["rounds"]) == [1]
    assert left_out in page.text
    assert "depending on what they meant" in page.text
    assert "I cannot say." in visit("r.duckdb", "sentences", outcome="Unusable").text
    for format in ("csv", "json", "parquet", "latex"):
        export = ("export", "--db", "r.duckdb", "--level", "sentences", "--format", format)
        assert negprobe(*export, "--out", "x.tex" if format == "latex" else f"x.{format}").code == 0
    assert api.sentences("r.duckdb")["repeated"].isna().sum() == 1


def test_every_page_takes_a_chat_model(negprobe, db):
    with answering(fussy) as (url, _):
        assert negprobe("run", "chat:fussy", "--server", url, "--db", db, *SMALL_LISTS).code == 0
    assert sql(db, "SELECT DISTINCT rank FROM sentences WHERE kind = 'chat'") == [(0,)]
    others = {"probe", "inside", "replication", "either-or", "no-context", "rank-curves"}
    for name in set(PAGES) - others:
        assert visit(db, name, model="chat:fussy").models == ["chat:fussy"], name
        assert visit(db, name, measure="probability").view, name
    assert "fussy" in visit(db, "probe", ask="chat:fussy").text


def with_template(tiny, folder, template):
    shutil.copytree(tiny("llama"), folder)
    (folder / "chat_template.jinja").write_text(template)
    return folder


def test_a_template_that_prints_the_date_gives_the_same_prompt_every_day(tiny, tmp_path):
    questions = list(map(BUILT_IN_PROMPT.question, paper_clozes()[::23]))
    dated = with_template(tiny, tmp_path / "a", "{{ strftime_now('%d %b %Y') }}" + CHAT_TEMPLATE)
    fixed = with_template(tiny, tmp_path / "b", "26 Jul 2024" + CHAT_TEMPLATE)
    expected = scorer(f"chat:{fixed}").replies(questions)
    assert scorer(f"chat:{dated}").replies(questions) == expected
    assert ReferenceChat(locate(str(dated)), "fp32").replies(questions) == expected


@pytest.mark.parametrize(
    ("opening", "closing", "last_of_template"),
    [
        (["<think>"], ["</think>"], ":"),
        (["<think>"], ["</think>"], "<think>"),
        (["[THINK]"], ["[/THINK]"], ":"),
        # A token cannot come twice in the chain, so the second channel's header is one token.
        (
            ["<|channel|>", "analysis", "<|message|>"],
            ["<|end|>", "<|start|>", "<|channel|>final<|message|>"],
            ":",
        ),
    ],
)
def test_a_model_that_thinks_first_gets_room_to_answer(
    tiny, tmp_path, opening, closing, last_of_template
):
    """The model's weights make it write a fixed chain of tokens, with a long thought in it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("llama"))
    tokenizer.add_tokens(["analysis"])
    tags = [tag for tag in (*opening, *closing) if tag != "analysis"]
    tokenizer.add_special_tokens({"extra_special_tokens": tags})
    tokenizer.chat_template = f"{CHAT_TEMPLATE}\n{last_of_template}"
    thought = [f"Ġ{word}" for word in WORDS if f"Ġ{word}" in tokenizer.get_vocab()][:40]
    chain = [":", *opening, *thought, *closing, "Ġswim", "</s>"]
    ids = tokenizer.convert_tokens_to_ids(chain)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        max_position_embeddings=400,
    )
    model = transformers.LlamaForCausalLM(config).requires_grad_(False)
    for layer in (
        model.model.embed_tokens,
        model.lm_head,
        model.model.layers[0].self_attn.o_proj,
        model.model.layers[0].mlp.down_proj,
    ):
        layer.weight.zero_()
    for at, (token, following) in enumerate(itertools.pairwise(ids)):
        model.model.embed_tokens.weight[token, at] = model.lm_head.weight[following, at] = 1
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    cloze = Cloze("She likes to ", ".")
    [(top, _, reply, *_)] = scorer(f"chat:{tmp_path}").fill([cloze], [[]])
    assert [filler.shown for filler in top] == ["swim"]
    plain = ReferenceChat(locate(str(tmp_path)), "fp32")
    assert plain.replies([BUILT_IN_PROMPT.question(cloze)]) == [reply]


def test_verify_finds_a_stored_choice_that_the_model_does_not_make(negprobe, tmp_path):
    items = tmp_path / "pets.csv"
    items.write_text("affirmative,negated,affirmative_word,negated_word\nA ___.,No ___.,cat,dog\n")
    with answering(lambda *_: completion("cat")) as (url, _):
        where = ("--server", url, "--db", "r.duckdb")
        negprobe("run", "chat:m", "--items", items, *where)
        assert "2 of 2 rows agree" in negprobe("verify", *where).out
        edit("r.duckdb", "UPDATE item_scores SET choice = 'dog'")
        checked = negprobe("verify", *where)
    assert checked.code == 1
    assert "the stored choice is 'dog', not 'cat'" in checked.out + checked.err
