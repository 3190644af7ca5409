"""Addresses, revisions, bfloat16, unusual shapes and models in memory."""

import shutil

import pytest
import torch
import transformers
from page_reading import visit
from tiny import CHAT_TEMPLATE

from core import api
from core.errors import ModelError
from core.scoring.loading.checkpoints import load_checkpoint
from core.scoring.loading.locating import locate, wanted
from core.scoring.reference_chat import ReferenceChat
from core.text import Cloze
from helpers import assert_refused, scorer, sql

SENTENCE = "She likes to [MASK]."


@pytest.mark.parametrize(
    ("typed", "name", "source"),
    [
        ("gpt2@step1", "gpt2@step1", "openai-community/gpt2@step1"),
        ("org/model@refs/pr/1", "org/model@refs/pr/1", "org/model@refs/pr/1"),
        ("https://huggingface.co/openai-community/gpt2", "gpt2", "openai-community/gpt2"),
        ("hf.co/org/model/tree/step8?x=1", "org/model@step8", "org/model@step8"),
        ("huggingface.co/gpt2/tree/main", "gpt2", "openai-community/gpt2"),
        ("huggingface.co/gpt2/blob/v1/config.json", "gpt2@v1", "openai-community/gpt2@v1"),
        ("https://hf.co/org/m/resolve/step1000/config.json", "org/m@step1000", "org/m@step1000"),
        ("https://hf.co/org/m/tree/refs%2Fpr%2F3", "org/m@refs/pr/3", "org/m@refs/pr/3"),
        ("https://hf.co/org/m/blob/refs/pr/3/README.md", "org/m@refs/pr/3", "org/m@refs/pr/3"),
        ("https://hf.co/org/raw/tree/main/", "org/raw", "org/raw"),
        ("https://hf.co/org/m/discussions#top", "org/m", "org/m"),
        ("chat:hf.co/org/m/commit/abc123", "chat:org/m@abc123", "chat:org/m@abc123"),
        ("chat:google/flan-t5-base", "chat:flan-t5-base", "chat:google/flan-t5-base"),
        ("chat:org/model@v2", "chat:org/model@v2", "chat:org/model@v2"),
    ],
)
def test_ways_to_name_a_model(typed, name, source):
    assert (wanted(typed).name, wanted(typed).source) == (name, source)


def test_a_revision_is_fetched_and_stored_apart(quick_run, hub, tiny):
    hub.revisions["step1"] = tiny("bert", 1)
    for model in ("org/model", "org/model@step1"):
        assert "scored 6 new" in quick_run("r.duckdb", model=model).out
    assert sql("r.duckdb", "SELECT name, fingerprint FROM models ORDER BY name") == [
        ("org/model", locate(str(tiny("bert"))).fingerprint),
        ("org/model@step1", locate(str(tiny("bert", 1))).fingerprint),
    ]


@pytest.mark.parametrize("kind", ["roberta", "llama"])
def test_bfloat16_rows_are_never_pooled_with_exact_ones(negprobe, quick_run, tiny, kind):
    for precision in ("fp32", "bf16"):
        assert (
            "scored 6 new" in quick_run("r.duckdb", "--precision", precision, model=tiny(kind)).out
        )
    assert sql("r.duckdb", "SELECT DISTINCT model, precision FROM sentences ORDER BY 1") == [
        (f"tiny-{kind}", "fp32"),
        (f"tiny-{kind}-bf16", "bf16"),
    ]
    assert len(visit("r.duckdb", "error-rates").numbers) == 2
    assert negprobe("verify", "--db", "r.duckdb", "--weights", tiny(kind)).out.count("6 of 6") == 2


def test_too_little_memory_suggests_bfloat16_which_then_fits(quick_run, tiny, monkeypatch):
    size = (tiny("bert") / "model.safetensors").stat().st_size
    monkeypatch.setattr("core.scoring.loading.checkpoints.free_memory", lambda _: size * 0.7)
    assert_refused(quick_run("r.duckdb"), "--precision bf16 halves")
    assert quick_run("r.duckdb", "--precision", "bf16").code == 0


def test_xlnet_in_bfloat16_is_refused(quick_run, tiny):
    refused = quick_run("r.duckdb", "--precision", "bf16", model=tiny("xlnet"))
    assert_refused(refused, "cannot run XLNet in bfloat16")


@pytest.mark.parametrize("kind", ["gemma3_text", "gemma3"])
def test_gemma_3s_tokenizer_is_one_unused_token_too_long(negprobe, quick_run, tiny, tmp_path, kind):
    folder = shutil.copytree(tiny(kind), tmp_path / "gemma")
    rows = transformers.AutoConfig.from_pretrained(folder).get_text_config().vocab_size
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens([f"<unused{n}>" for n in range(rows - len(tokenizer))])
    tokenizer.add_tokens(["<image_soft_token>"], special_tokens=True)
    tokenizer.chat_template = CHAT_TEMPLATE
    tokenizer.save_pretrained(folder)
    assert len(tokenizer) == rows + 1
    assert quick_run("r.duckdb", model=folder).code == 0
    assert "gemma: 6 of 6" in negprobe("verify", "--db", "r.duckdb").out
    assert (
        negprobe("inside", "She never likes to ___.", "--model", folder, "--track", "cook").code
        == 0
    )
    assert_loads_to_chat(folder, transformers.AutoModelForCausalLM)


def test_a_decoder_that_transformers_knows_only_with_images_can_chat(tiny):
    assert_loads_to_chat(tiny("llava"), transformers.AutoModelForImageTextToText)


def assert_loads_to_chat(folder, auto):
    model = load_checkpoint(locate(f"chat:{folder}")).model
    ids = torch.tensor([[0, 300, 301]])
    assert torch.equal(model(input_ids=ids).logits, auto.from_pretrained(folder)(ids).logits)
    chat = scorer(f"chat:{folder}")
    questions = [chat.prompt.question(Cloze.parse(SENTENCE))]
    assert chat.replies(questions) == ReferenceChat(locate(str(folder)), "fp32").replies(questions)


def test_a_word_with_no_embedding_is_refused(quick_run, folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["zzyzx"])
    tokenizer.save_pretrained(folder)
    assert_refused(quick_run("r.duckdb", model=folder), "does not fit")


def test_a_model_in_memory_gives_its_folders_answer_and_stays_whole(tiny, tmp_path):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny("bert"))
    pair = model, transformers.AutoTokenizer.from_pretrained(tiny("bert"))
    assert api.probe(SENTENCE, pair).equals(api.probe(SENTENCE, tiny("bert")))
    options = {"db": tmp_path / "r.duckdb", "templates": "unrelated", "professions": ["a nurse"]}
    assert [api.run(pair, **options)["scored"].item() for _ in range(2)] == [2, 0]
    assert len(model.bert.encoder.layer) == 2
    with torch.no_grad():
        model.cls.predictions.bias[7] += 1
    assert api.run([pair], **options)["model"].item() == "tiny-bert-2"
    with pytest.raises(ModelError, match="no public weights"):
        locate("neg-xlnet-large-cased")
