"""Finding, identifying and refusing models."""

import json
import shutil
from hashlib import sha256
from types import SimpleNamespace

import pytest
import sentencepiece
import torch
import transformers
from page_reading import visit
from safetensors.torch import load_file, save_file
from tiny import RECIPES, WORDS

from core import api
from core.scoring import kinds
from core.scoring.loading import model_files
from core.scoring.loading.checkpoints import load_checkpoint
from core.scoring.loading.locating import find_locally, locate
from helpers import assert_refused, edit, sql

SENTENCE = "She likes to ___."


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("config.json", {"num_hidden_layers": 1}),
        ("tokenizer.json", {"normalizer": {"type": "Lowercase"}}),
        ("tokenizer_config.json", {"model_max_length": 99}),
    ],
)
def test_the_same_weights_with_other_settings_are_another_model(
    negprobe, quick_run, tiny, folder, file, settings
):
    quick_run("r.duckdb")
    change(folder / file, **settings)
    assert "scored 12 new" in quick_run("r.duckdb", "--rounds", "2", model=folder).out
    stored = "SELECT model, count(*), any_value(fingerprint) FROM sentences GROUP BY 1 ORDER BY 1"
    weights = sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    assert sql("r.duckdb", stored) == [("model", 12, weights), ("tiny-bert", 6, weights)]
    checked = negprobe("verify", "--db", "r.duckdb", "--weights", folder, "--weights", tiny("bert"))
    assert "model: 12 of 12" in checked.out
    assert "tiny-bert: 6 of 6" in checked.out


def test_files_that_change_no_answer_change_no_identity(tiny, folder):
    change(folder / "config.json", transformers_version="1.0")
    for unused in ("model.fp16.safetensors", "pytorch_model.bin", "vocab.txt", "README.md"):
        (folder / unused).write_text("unused")
    assert locate(str(folder)).identity == locate(str(tiny("bert"))).identity


@pytest.mark.parametrize(
    ("listed", "fetched"),
    [
        (["spiece.model", "notes.txt"], ["spiece.model"]),
        (["vocab.txt", "bpe.codes"], ["bpe.codes", "vocab.txt"]),
    ],
)
def test_a_tokenizer_of_an_older_kind_is_whole(listed, fetched):
    names = ["config.json", "model.safetensors", *listed]
    assert model_files.missing_part(names) is None
    assert model_files.setting_names(names) == ["config.json", *fetched]


def test_only_the_files_that_load_are_fetched_and_the_weights_last(hub, folder):
    (folder / "model.fp16.safetensors").write_text("unused")
    locate("someone/model")
    assert hub.fetched == [
        "config.json",
        "tokenizer_config.json",
        "tokenizer.json",
        "model.safetensors",
    ]


def test_a_repository_with_one_numbered_shard(hub, folder, tiny):
    shard = (folder / "model.safetensors").rename(folder / "model-00001-of-00001.safetensors")
    index = {"metadata": {}, "weight_map": dict.fromkeys(load_file(shard), shard.name)}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    assert api.probe(SENTENCE, "someone/model").equals(api.probe(SENTENCE, tiny("bert")))
    (locate("someone/model").folder / "model.safetensors.index.json").unlink()
    assert find_locally("someone/model") is None  # release 0.2 left such caches behind


def test_a_folder_whose_only_tokenizer_file_is_sentencepieces(tmp_path):
    with (tmp_path / "sentencepiece.bpe.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(WORDS), model_writer=file, vocab_size=200, minloglevel=2
        )
    RECIPES["xlm-roberta"][0](202).save_pretrained(tmp_path)  # XLM-R adds <pad> and <mask>
    own = sentencepiece.SentencePieceProcessor(str(tmp_path / "sentencepiece.bpe.model"))
    tokenizer = load_checkpoint(locate(str(tmp_path))).tokenizer
    assert tokenizer.tokenize("She likes to draw") == own.encode("She likes to draw", out_type=str)
    assert len(api.probe(SENTENCE, tmp_path)) == 10


def test_a_download_that_was_cut_off_is_fetched_again(hub):
    whole = locate("someone/model")
    identity = whole.identity
    (whole.folder / "tokenizer_config.json").unlink()
    assert find_locally("someone/model") is None
    assert locate("someone/model").identity == identity


def test_a_repository_with_no_tokenizer_config_is_as_its_authors_meant_it(hub, folder):
    (folder / "tokenizer_config.json").unlink()
    locate("someone/model")
    assert find_locally("someone/model")


def test_a_folder_that_leaves_case_to_a_guess_is_refused(negprobe, folder):
    vocabulary = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    tokens = [
        "[CLS]",
        "[PAD]",
        "[SEP]",
        "[UNK]",
        "[MASK]",
        *sorted(vocabulary, key=vocabulary.get)[5:],
    ]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).unlink()
    assert_refused(negprobe("probe", SENTENCE, "--model", folder), "no tokenizer_config.json")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert negprobe("probe", SENTENCE, "--model", folder).code == 0


@pytest.mark.parametrize("method", ["bitsandbytes", "fp8", "gptq", "awq"])
def test_a_quantised_checkpoint_is_refused_before_its_download(negprobe, hub, folder, method):
    change(folder / "config.json", quantization_config={"quant_method": method})
    for model in (folder, "someone/model"):
        assert_refused(negprobe("probe", SENTENCE, "--model", model), method, "--server")
    assert hub.fetched == ["config.json"]


def test_gguf_is_refused_with_the_way_to_run_it(negprobe, hub, folder):
    file = (folder / "model.safetensors").rename(folder / "model-Q4_K_M.gguf")
    for model in (file, folder, "someone/model", "hf.co/someone/model-GGUF:Q4_K_M"):
        assert_refused(negprobe("probe", SENTENCE, "--model", model), "GGUF format", "--server")


def test_a_cache_under_a_short_name_is_used_offline(hub, tmp_path):
    cached = locate("someone/model").folder
    cached.parents[1].rename(tmp_path / "cache/models--roberta-base")
    hub.status = 500
    assert locate("roberta-base").source == "FacebookAI/roberta-base"


@pytest.mark.parametrize(
    ("status", "phrases"),
    [
        (401, ["private", "hf auth login"]),
        (403, ["forbidden", "hf auth login"]),
        (404, ["Unknown model"]),
        (429, ["rate limit"]),
        (503, ["HTTP 503"]),
    ],
)
def test_each_refusal_of_the_hub_is_named(negprobe, hub, status, phrases):
    hub.status = status
    assert_refused(negprobe("probe", SENTENCE, "--model", "someone/model"), *phrases)


def test_a_network_that_hangs_or_is_not_there(negprobe, hub, monkeypatch):
    hub.hangs = True
    monkeypatch.setattr("core.scoring.loading.hub.TIMEOUT_SECONDS", 0.2)
    assert_refused(negprobe("probe", SENTENCE, "--model", "someone/model"), "did not answer")
    monkeypatch.undo()
    monkeypatch.setattr(
        "huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{hub.server.server_port}"
    )
    hub.release.set()
    hub.server.shutdown()
    hub.server.server_close()
    assert_refused(negprobe("probe", SENTENCE, "--model", "someone/model"), "no network")


def test_names_that_are_no_model(negprobe):
    assert_refused(negprobe("probe", SENTENCE, "--model", "./no/such/folder"), "not a folder")
    assert_refused(
        negprobe("probe", SENTENCE, "--model", "neg-xlnet-large-cased"), "no public weights"
    )


def test_memory_is_reckoned_in_float32_and_inside_the_container(
    negprobe, folder, tmp_path, monkeypatch
):
    transformers.BertForMaskedLM.from_pretrained(folder, dtype=torch.bfloat16).save_pretrained(
        folder
    )
    room = int((folder / "model.safetensors").stat().st_size * 1.5)
    with monkeypatch.context() as patch:
        patch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=room))
        assert_refused(negprobe("probe", SENTENCE, "--model", folder), "Too little memory")
    monkeypatch.setattr("core.scoring.devices.CONTAINER_LIMITS", [tmp_path / "limit"])
    for limit, code in (("max", 0), ("1000000", 1)):
        (tmp_path / "limit").write_text(limit)
        assert negprobe("probe", SENTENCE, "--model", folder).code == code


def with_an_adapters_weights(folder, tiny):
    path = folder / "model.safetensors"
    extra = {"bert.encoder.layer.0.attention.self.query.lora_A.weight": torch.ones(2, 32)}
    save_file(load_file(path) | extra, path, {"format": "pt"})


def as_if_compiled(folder, tiny):
    path = folder / "model.safetensors"
    save_file({f"_orig_mod.{key}": value for key, value in load_file(path).items()}, path)


@pytest.mark.parametrize(
    ("damage", "phrase"),
    [
        (lambda folder, _: (folder / "model.safetensors").write_bytes(b"junk"), "Cannot load"),
        (lambda folder, _: (folder / "model.safetensors").unlink(), "no complete weights"),
        (lambda folder, _: (folder / "tokenizer.json").unlink(), "no tokenizer"),
        (lambda folder, _: (folder / "config.json").write_text("{"), "Cannot load"),
        (
            lambda folder, tiny: shutil.copy(tiny("roberta") / "tokenizer.json", folder),
            "does not fit",
        ),
        (with_an_adapters_weights, "would drop 1 of"),
        (as_if_compiled, "torch.compile"),
        (lambda folder, _: change(folder / "config.json", num_hidden_layers=3), "lack 16 weights"),
    ],
)
def test_a_damaged_folder(negprobe, quick_run, tiny, folder, damage, phrase):
    damage(folder, tiny)
    assert_refused(negprobe("probe", SENTENCE, "--model", folder), phrase)
    assert_refused(quick_run("r.duckdb", model=folder), phrase)


def test_a_new_kind_needs_no_page_query_or_table(negprobe, db, monkeypatch):
    before = api.rates(db=db, models="tiny-bert").query("rank == 0")
    # Its mark is not its name, which is what an undeclared kind would be marked with.
    polled = kinds.Kind("poll", "polled", "is a show of hands", probabilities=False)
    monkeypatch.setitem(kinds.KINDS, "poll", polled)
    its_rows = "model_id IN (SELECT model_id FROM models WHERE kind = 'poll')"
    edit(db, "UPDATE models SET kind = 'poll' WHERE name = 'tiny-bert'")
    edit(db, f"DELETE FROM scores WHERE {its_rows} AND rank > 0")
    edit(db, f"UPDATE scores SET p_act = NULL, top_probs = [] WHERE {its_rows}")

    after = api.rates(db=db, models="tiny-bert")
    assert list(after["rate"]) == list(before["rate"])
    assert before["p_act"].notna().all()
    assert after["p_act"].isna().all()
    assert list(api.summary(db=db)["model"]) == ["tiny-roberta", "tiny-gpt2", "tiny-bert"]
    assert "tiny-bert: is a show of hands" in visit(db, "overview").text
    for level in ("summary", "rates", "twins"):
        latex = negprobe("export", "--db", db, "--level", level, "--format", "latex").out
        assert "tiny-bert (polled)" in latex
        assert "Polled: is a show of hands." in latex
