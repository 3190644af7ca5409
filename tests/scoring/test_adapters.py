"""PEFT adapters, against PEFT's own answers."""

import json
import shutil
import warnings
from hashlib import sha256

import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from core import api
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.scoring.loading import model_files
from core.scoring.loading.checkpoints import load_checkpoint
from core.scoring.loading.locating import download_megabytes, find_locally, locate, wanted
from core.scoring.loading.model_files import hash_weights
from core.scoring.loading.weights import Weights, digest
from core.study.catalogue import KNOWN_MODELS
from core.text import Cloze
from helpers import assert_refused, edit, released, scorer, sql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")

CAUSAL = ("gpt2", "llama")
TIED = [
    ("bert", {"target_modules": ["query", "decoder"]}),
    ("bert", {"target_modules": ["word_embeddings"]}),
    ("roberta", {"target_modules": ["word_embeddings", "decoder"]}),
    ("modernbert", {"target_modules": ["decoder"]}),
    ("deberta", {"target_modules": ["word_embeddings"]}),
    ("gpt2", {"target_modules": ["lm_head"]}),
    ("gpt2", {"target_modules": ["lm_head"], "use_dora": True}),
    ("gpt2", {"target_modules": ["wte", "c_attn"]}),
]
MERGEABLE = [
    ("bert", {}),
    ("bert", {"task_type": "FEATURE_EXTRACTION"}),
    ("bert", {"target_modules": "all-linear"}),
    ("gpt2", {"modules_to_save": ["lm_head"]}),
    ("gpt2", {"trainable_token_indices": [7, 300]}),
    ("llama", {"target_modules": ["embed_tokens", "lm_head"]}),  # its two matrices are not tied
]


def save_lora(base, folder, **settings):
    """Returns the model as PEFT holds it, with random weights in place of training."""
    torch.manual_seed(0)
    model = peft.get_peft_model(base, peft.LoraConfig(**settings)).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter += torch.randn_like(parameter) * 0.2
    model.save_pretrained(folder)
    return model.get_base_model()


def load_base(tiny, kind):
    auto = (
        transformers.AutoModelForCausalLM if kind in CAUSAL else transformers.AutoModelForMaskedLM
    )
    return auto.from_pretrained(tiny(kind)), transformers.AutoTokenizer.from_pretrained(tiny(kind))


@torch.no_grad()
def assert_pefts_answer(source, model, tokenizer, kind):
    """With nothing after the gap, a causal model's score is its next token's probability."""
    if kind in CAUSAL:
        cloze, ids, gap = Cloze("She likes to ", ""), tokenizer.encode("She likes to"), -1
    else:
        cloze, ids = Cloze("She likes to ", "."), tokenizer.encode("She likes to <mask>.")
        gap = ids.index(tokenizer.mask_token_id)
    expected = model(input_ids=torch.tensor([ids])).logits[0, gap].softmax(-1).topk(5)
    [found] = scorer(source).rank([cloze], 5, whole_words=False)
    assert [filler.word.token_id for filler in found] == expected.indices.tolist()
    assert [f.probability for f in found] == pytest.approx(expected.values.tolist(), abs=1e-4)


def identity_in_release_0_2(base, adapter):
    def digest(*parts):
        return sha256(" ".join(parts).encode()).hexdigest()

    hashes = (model_files.hash_weights, model_files.hash_settings)
    return digest(*(digest(hash_folder(base), hash_folder(adapter)) for hash_folder in hashes))


@pytest.fixture
def adapter(tiny, tmp_path):
    save_lora(load_base(tiny, "bert")[0], tmp_path / "lora")
    return tmp_path / "lora"


@pytest.mark.parametrize(("kind", "settings"), [*TIED, *MERGEABLE], ids=str)
def test_pefts_own_answer_and_a_new_identity_only_on_a_tied_layer(tiny, tmp_path, kind, settings):
    base, tokenizer = load_base(tiny, kind)
    assert_pefts_answer(tmp_path, save_lora(base, tmp_path, **settings), tokenizer, kind)
    weights, is_mergeable = locate(str(tmp_path)), (kind, settings) in MERGEABLE
    card = find_model(str(tmp_path), Settings()).card
    merged = identity_in_release_0_2(tiny(kind), tmp_path)
    unmerged = sha256(f"{merged} unmerged".encode()).hexdigest()
    assert card.identity == (merged if is_mergeable else unmerged)
    with warnings.catch_warnings(record=True, action="always") as shown:
        assert load_checkpoint(weights).is_tunable == is_mergeable
    assert not [warning for warning in shown if "tie_word" in str(warning.message)]


def test_wrongly_merged_rows_are_never_pooled(negprobe, quick_run, tiny, tmp_path, monkeypatch):
    save_lora(load_base(tiny, "bert")[0], tmp_path / "lora", target_modules=["decoder"])
    with monkeypatch.context() as release_0_2:
        release_0_2.setattr("core.scoring.loading.adapters.changes_tied_layer", lambda *_: False)
        for db in ("r.duckdb", "old.duckdb"):
            quick_run(db, model="lora")
    rerun = quick_run("r.duckdb", model="lora")
    assert "scored 6 new" in rerun.out
    assert "merged into a tied layer" in rerun.err
    quick_run("new.duckdb", model="lora")
    assert negprobe("merge", "new.duckdb", "--db", "old.duckdb").code == 0
    for db in ("r.duckdb", "old.duckdb"):
        counts = sql(db, "SELECT model, count(*) FROM sentences GROUP BY 1 ORDER BY 1")
        assert [count for _, count in counts] == [6]
    checked = negprobe("verify", "--db", "r.duckdb", "--weights", "lora")
    assert "lora: 6 of 6 rows agree" in checked.out


def test_looking_inside_an_unmerged_adapter_ends_at_its_answer(tiny, tmp_path):
    save_lora(load_base(tiny, "bert")[0], tmp_path, target_modules=["query", "decoder"])
    sentence = "She never likes to [MASK]."
    answer = api.probe(sentence, tmp_path).iloc[0]
    layers = api.inside(sentence, tmp_path, answer["token"])
    assert layers["probability"].iloc[-1] == pytest.approx(answer["probability"], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "padding", "settings"),
    [
        ("bert", None, {}),
        ("gpt2", 64, {"target_modules": ["wte", "c_attn"]}),
        ("gpt2", None, {"modules_to_save": ["wte", "lm_head"]}),
        ("llama", None, {"modules_to_save": ["embed_tokens", "lm_head"]}),
        ("llama", None, {"trainable_token_indices": [7]}),
    ],
    ids=str,
)
def test_an_added_token(negprobe, quick_run, tiny, tmp_path, kind, padding, settings):
    base, tokenizer = load_base(tiny, kind)
    assert tokenizer.add_tokens(["zzyzx"]) == 1
    torch.manual_seed(0)
    base.resize_token_embeddings(len(tokenizer), padding, mean_resizing=False)
    tokenizer.save_pretrained("lora")
    assert_pefts_answer("lora", save_lora(base, "lora", **settings), tokenizer, kind)
    quick_run("r.duckdb", model="lora")
    assert "lora: 6 of 6 rows agree" in negprobe("verify", "--db", "r.duckdb").out


def test_an_adapter_has_rows_of_its_own_that_verify(negprobe, quick_run, tiny, adapter):
    for model in (tiny("bert"), adapter):
        assert "scored 6 new" in quick_run("r.duckdb", model=model).out
    assert "lora: 6 of 6 rows agree" in negprobe("verify", "--db", "r.duckdb").out


def test_an_adapter_beside_a_copy_of_its_bases_config(tiny, tmp_path):
    base, tokenizer = load_base(tiny, "bert")
    base.config.save_pretrained(tmp_path)
    assert_pefts_answer(tmp_path, save_lora(base, tmp_path), tokenizer, "bert")


def test_an_adapters_hub_id_brings_its_base(hub, tiny, tmp_path):
    base, tokenizer = load_base(tiny, "bert")
    base.name_or_path = "org/base"
    model = save_lora(base, tmp_path / "lora")
    hub.revisions["lora"] = tmp_path / "lora"
    assert download_megabytes("org/lora") == 2  # each of the two is rounded up
    assert find_locally("org/lora") is None
    assert_pefts_answer("org/lora", model, tokenizer, "bert")
    hub.status = 500
    cached = locate("org/lora")
    assert (cached.name, cached.source) == ("org/lora", "org/lora")
    assert cached.identity == Weights("", "", tiny("bert"), tmp_path / "lora").identity


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"base_model_name_or_path": "/no/such/base"}, "is not at /no/such/base"),
        ({"base_model_name_or_path": None}, "does not name its base"),
        ({"base_model_name_or_path": "lora"}, "is an adapter too"),
        ({"target_modules": ["query"]}, "does not fit its base"),
        ({"r": 3}, "size mismatch"),
        ({"task_type": "SEQ_CLS"}, "trained for the task SEQ_CLS"),
    ],
)
def test_an_adapter_that_cannot_work(quick_run, adapter, change, message):
    config = adapter / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    assert_refused(quick_run("r.duckdb", model=adapter), message)


def test_an_adapter_of_the_bare_encoder_is_refused(quick_run, tiny, tmp_path):
    encoder = transformers.AutoModel.from_pretrained(tiny("bert"))
    save_lora(encoder, tmp_path / "lora", task_type="FEATURE_EXTRACTION")
    assert_refused(quick_run("r.duckdb", model="lora"), "trained on BertModel")


def test_an_adapter_saved_from_a_compiled_model_is_refused(quick_run, adapter):
    path = adapter / "adapter_model.safetensors"
    save_file({f"_orig_mod.{key}": value for key, value in load_file(path).items()}, path)
    assert_refused(quick_run("r.duckdb", model=adapter), "torch.compile")


def test_a_folder_with_a_model_and_an_adapter_is_refused(quick_run, tiny, adapter):
    shutil.copytree(tiny("bert"), adapter, dirs_exist_ok=True)
    assert_refused(quick_run("r.duckdb", model=adapter), "both a whole model and")


def test_our_adapters_are_small_known_by_their_weights_and_made_alike():
    records, sizes, texts = {}, {}, {}
    for known in (known for known in KNOWN_MODELS.values() if known.adapter):
        assert sum(path.stat().st_size for path in known.adapter.iterdir()) < 8e6
        record = json.loads((known.adapter / "negprobe-recipe.json").read_text())
        base = KNOWN_MODELS[record["base_model"]]
        assert (wanted(known.name).base, record["base_fingerprint"]) == (base.hub, base.fingerprint)
        assert known.fingerprint == digest(base.fingerprint, hash_weights(known.adapter))
        assert known.label.startswith(f"{base.name} (")
        sizes[known.name] = record.pop("training_sentences")
        texts[known.name] = record.pop("corpus_sha256")
        settings = {k: v for k, v in record.items() if not k.startswith(("base_", "loss_"))}
        records.setdefault(record["recipe"], []).append(settings)
    assert sorted(records) == ["pairs", "paper"]
    assert all(first == second for first, second in records.values())
    assert texts["neg-roberta-large"] == texts["neg-bert-large-cased"]
    assert sizes == {
        "neg-roberta-large": 1269,
        "neg-bert-large-cased": 1269,
        "roberta-base-pairs": 3184,
        "roberta-large-pairs": 2400,
    }


def test_an_older_model_of_the_stand_ins_name_survives_beside_it(
    negprobe, quick_run, adapter, tmp_path, monkeypatch
):
    shutil.copytree(adapter, tmp_path / "adapters" / "neg-roberta-large")
    monkeypatch.setattr("core.study.catalogue.DATA", tmp_path)
    old = released(tmp_path, 1)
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
