"""Adapters, revisions, bfloat16 and models in memory."""

import json
import shutil

import peft
import pytest
import torch
import transformers
from page_reading import visit

from core import api
from core.errors import ModelError
from core.scoring.loading.checkpoints import Checkpoint
from core.scoring.loading.locating import locate, wanted
from core.study.catalogue import KNOWN_MODELS
from helpers import assert_refused, edit, format_1, sql

SENTENCE = "She likes to [MASK]."


@pytest.fixture
def adapter(tiny, tmp_path):
    torch.manual_seed(0)
    base = transformers.AutoModelForMaskedLM.from_pretrained(tiny("bert"))
    model = peft.get_peft_model(
        base, peft.LoraConfig(init_lora_weights=False, lora_alpha=64)
    ).eval()
    model.save_pretrained(tmp_path / "lora")
    return tmp_path / "lora", model


def test_an_adapter_gives_pefts_own_answer_and_rows_of_its_own(negprobe, quick_run, tiny, adapter):
    folder, model = adapter
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("bert"))
    ids = tokenizer(SENTENCE.replace("[MASK]", "<mask>"), return_tensors="pt")["input_ids"]
    expected = model(input_ids=ids).logits[0, 4].softmax(-1).topk(10).values.tolist()
    assert list(api.probe(SENTENCE, folder)["probability"]) == pytest.approx(expected, abs=1e-5)
    assert list(api.probe(SENTENCE, tiny("bert"))["probability"]) != pytest.approx(
        expected, abs=1e-3
    )
    for one in (tiny("bert"), folder):
        assert "scored 6 new" in quick_run("r.duckdb", model=one).out
    assert "lora: 6 of 6 rows agree" in negprobe("verify", "--db", "r.duckdb").out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"base_model_name_or_path": "/no/such/base"}, "is not at /no/such/base"),
        ({"target_modules": ["query"]}, "does not fit its base"),
        ({"task_type": "SEQ_CLS"}, "can be merged"),
    ],
)
def test_an_adapter_that_cannot_work(quick_run, adapter, change, message):
    config = adapter[0] / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    assert_refused(quick_run("r.duckdb", model=adapter[0]), message)


def test_the_stand_ins_are_small_and_share_one_recipe():
    recipes = []
    for known in (known for known in KNOWN_MODELS.values() if known.adapter):
        assert sum(path.stat().st_size for path in known.adapter.iterdir()) < 5e6
        recipe = json.loads((known.adapter / "negprobe-recipe.json").read_text())
        base = KNOWN_MODELS[known.name.removeprefix("neg-")]
        assert (wanted(known.name).base, recipe["base_fingerprint"]) == (base.hub, base.fingerprint)
        recipes.append({k: v for k, v in recipe.items() if not k.startswith(("base_", "loss_"))})
    first, second = recipes
    assert first == second
    assert first["training_sentences"] >= 4000


def test_an_older_model_of_the_stand_ins_name_survives_beside_it(
    negprobe, quick_run, adapter, tmp_path, monkeypatch
):
    shutil.copytree(adapter[0], tmp_path / "adapters" / "neg-roberta-large")
    monkeypatch.setattr("core.study.catalogue.DATA", tmp_path)
    old = format_1(tmp_path)
    edit(old, "UPDATE models SET name = 'neg-roberta-large', stand_in = true WHERE rowid = 0")
    merged = shutil.copy(old, tmp_path / "merged.duckdb")
    count = "SELECT count(*) FROM sentences WHERE model = 'neg-roberta-large'"
    before = sql(old, count)
    for db in (old, "new.duckdb"):
        assert "(stand-in" in quick_run(db, model="neg-roberta-large").out
    assert negprobe("merge", "new.duckdb", "--db", merged).code == 0
    for db in (old, merged):
        assert sql(db, count) == before
        assert sql(db, count.replace("large", "large-2")) == [(6,)]


@pytest.mark.parametrize(
    ("typed", "name", "source"),
    [
        ("gpt2@step1", "gpt2@step1", "openai-community/gpt2@step1"),
        ("org/model@refs/pr/1", "org/model@refs/pr/1", "org/model@refs/pr/1"),
        ("https://huggingface.co/openai-community/gpt2", "gpt2", "openai-community/gpt2"),
        ("hf.co/org/model/tree/step8?x=1", "org/model@step8", "org/model@step8"),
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


def test_a_gpu_gets_many_sentences_a_step_even_for_a_large_model():
    class Large:
        def num_parameters(self):
            return 7e9

    assert Checkpoint(Large(), None, None, "cuda").sentences_per_step(5e9) > 64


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
