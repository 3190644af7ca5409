import errno
import json
import random
import re

import peft
import pytest
import transformers
from page_reading import visit

from core.finetune import paper
from core.finetune.corpus import read_corpus
from core.scoring.loading.locating import locate
from core.scoring.loading.weights import RECIPE_FILE
from core.study.items import load_items
from core.study.reading.suite_files import load_suite
from core.study.suite import BUILT_IN_SUITES
from helpers import assert_refused, sql

FAST = ("--learning-rate", "3e-3", "--batch-size", "8", "--save-every", "5")


@pytest.fixture
def corpus(tmp_path):
    chance, jobs = random.Random(0), ["doctor", "nurse", "pilot", "baker", "judge", "poet", "chef"]
    lines = [f"The {' and the '.join(chance.sample(jobs, 3))} is not here." for _ in range(300)]
    (tmp_path / "corpus.txt").write_text("\n".join([*lines, "The doctor is here with the nurse."]))
    return "corpus.txt"


def test_finding_negated_sentences_in_wrapped_prose(tmp_path):
    (tmp_path / "prose.txt").write_text(
        "CHAPTER I\n\nMr. Knight did not come to\ndinner that evening. It rained all day at No. "
        "10 in town. “I can’t\nsee why he should stay away.” Not so! She does not like to draw "
        "at all.\n\nA notable knot is nothing to be afraid of",
        encoding="cp1252",
    )
    assert list(filter(paper.usable, read_corpus(tmp_path / "prose.txt"))) == [
        "Mr. Knight did not come to dinner that evening.",
        '"I can\'t see why he should stay away."',
        "A notable knot is nothing to be afraid of",
    ]


def test_no_sentence_that_resembles_a_template_or_an_item_is_read(tmp_path):
    suites = [load_suite(name) for name in BUILT_IN_SUITES]
    texts = [template.text for suite in suites for template in suite.templates]
    texts += [text for item in load_items("either-or").items for text in item.sentences]
    phrases = {phrase for text in texts for phrase in re.findall(r"\w+ (?:not )?to\b", text)}
    assert {"like to", "wants to", "agrees to"} < phrases
    lines = [*(f"She {phrase} dance" for phrase in phrases - {"and to"}), "It is kept"]
    (tmp_path / "prose.txt").write_text("\n\n".join(lines))
    assert read_corpus(tmp_path / "prose.txt") == ["It is kept"]


@pytest.mark.parametrize("kind", ["roberta", "xlnet"])
def test_the_loss_falls_and_run_takes_the_folder_as_tuned_from_its_base(
    negprobe, quick_run, tiny, corpus, tmp_path, kind
):
    trained = negprobe(
        "finetune",
        tiny(kind),
        "--corpus",
        corpus,
        "--out",
        "mine",
        "--epochs",
        "2",
        *FAST,
    )
    assert "sentences: those of 6 to 40 words with a negation" in trained.err
    recipe = json.loads((tmp_path / "mine" / RECIPE_FILE).read_text())
    assert recipe["loss_after"] < 0.8 * recipe["loss_before"]
    assert f"mine (tuned from tiny-{kind}" in quick_run("r.duckdb", model="mine").out
    assert sql("r.duckdb", "SELECT DISTINCT model, stand_in FROM sentences") == [("mine", True)]


@pytest.mark.parametrize(("has_bf16", "precision"), [(False, "fp32"), (True, "bf16+fp32")])
def test_either_kind_of_cpu_trains_and_saves_float32(
    negprobe, tiny, corpus, tmp_path, monkeypatch, has_bf16, precision
):
    monkeypatch.setattr("core.finetune.training.cpu_has_bf16", lambda: has_bf16)
    monkeypatch.setattr("core.finetune.training.choose_device", lambda _: "cpu")
    negprobe("finetune", tiny("bert"), "--corpus", corpus, "--out", "tuned", "--epochs", "2", *FAST)
    recipe = json.loads((tmp_path / "tuned" / RECIPE_FILE).read_text())
    assert recipe["precision"] == precision
    assert recipe["loss_after"] < 0.8 * recipe["loss_before"]
    assert json.loads((tmp_path / "tuned/config.json").read_text())["dtype"] == "float32"


def test_a_resumed_run_gives_the_same_weights(negprobe, tiny, corpus, monkeypatch):
    command = ("finetune", tiny("bert"), "--corpus", corpus, *FAST, "--out")
    negprobe(*command, "unbroken")
    step = transformers.Trainer.training_step

    def interrupted(self, *arguments):
        if self.state.global_step == 12:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(transformers.Trainer, "training_step", interrupted)
        assert negprobe(*command, "resumed").code != 0
    assert_refused(
        negprobe(*command, "resumed", "--seed", "1"), "holds a training run with other settings: "
    )
    assert "Resuming from checkpoint-10" in negprobe(*command, "resumed").err
    assert locate("resumed").fingerprint == locate("unbroken").fingerprint
    assert "already holds this model" in negprobe(*command, "resumed").err


def test_a_curly_apostrophe_beside_straight_quotes_is_a_negation(tmp_path):
    (tmp_path / "prose.txt").write_text('The "Tiger" doesn\u2019t stop at this station.', "utf-8")
    assert all(map(paper.usable, read_corpus(tmp_path / "prose.txt")))


def test_the_advice_after_running_out_of_memory_works(negprobe, tiny, corpus, monkeypatch):
    def too_large(*_):
        raise MemoryError

    command = ("finetune", tiny("bert"), "--corpus", corpus, "--sentences", "16")
    with monkeypatch.context() as patch:
        patch.setattr(transformers.Trainer, "training_step", too_large)
        assert_refused(negprobe(*command), "Lower --batch-size")
    assert negprobe(*command, "--batch-size", "4").code == 0


def test_refusals(negprobe, tiny, corpus, tmp_path):
    (tmp_path / "happy.txt").write_text("All is well in the best of all worlds. " * 50)
    assert_refused(
        negprobe("finetune", tiny("bert"), "--corpus", "happy.txt", "--out", "x"), "too few"
    )
    assert_refused(negprobe("finetune", tiny("gpt2"), "--corpus", corpus, "--out", "x"), "causal")
    # Neither the corpus nor the model exists, so this refusal comes before any work.
    assert_refused(negprobe("finetune", "chat:a/b", "--corpus", "none", "--out", "x"), "chat model")
    assert_refused(
        negprobe("finetune", tiny("bert"), "--corpus", corpus, "--out", tiny("bert")), "in the way"
    )
    assert not (tmp_path / "x").exists()


def test_an_adapter_can_be_trained_further_unless_it_is_on_a_tied_layer(negprobe, tiny, corpus):
    for layer in ("query", "decoder"):
        base = transformers.AutoModelForMaskedLM.from_pretrained(tiny("bert"))
        peft.get_peft_model(base, peft.LoraConfig(target_modules=[layer])).save_pretrained(layer)
    options = ("--corpus", corpus, "--sentences", "16", *FAST, "--out")
    assert negprobe("finetune", "query", *options, "tuned").code == 0
    recipe = locate("tuned").recipe()
    assert recipe["loss_after"] < recipe["loss_before"]
    assert_refused(negprobe("finetune", "decoder", *options, "x"), "tied layer")


def test_a_full_disk_leaves_no_half_of_a_model(negprobe, tiny, corpus, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    command = ("finetune", tiny("bert"), "--corpus", corpus, "--out", "tuned", "--sentences", "16")
    with monkeypatch.context() as patch:
        patch.setattr("transformers.modeling_utils.safe_save_file", full)
        assert_refused(negprobe(*command), "No space left", "resumes")
    assert not (tmp_path / "tuned/config.json").exists()
    assert negprobe(*command).code == 0


def test_an_adapter_runs_and_is_compared_with_its_base(negprobe, quick_run, tiny, corpus, tmp_path):
    command = (
        "finetune",
        tiny("bert"),
        "--adapter",
        "--corpus",
        corpus,
        *FAST,
        "--epochs",
        "3",
        "--out",
        "lora",
    )
    assert negprobe(*command).code == 0
    assert "already holds this model" in negprobe(*command).err
    files = {path.name for path in (tmp_path / "lora").iterdir()}
    assert files == {"adapter_config.json", "adapter_model.safetensors", RECIPE_FILE}
    recipe = locate("lora").recipe()
    assert recipe["loss_after"] < 0.95 * recipe["loss_before"]
    for model in (tiny("roberta"), tiny("bert"), "lora"):
        quick_run("r.duckdb", "--templates", "negated", model=model)
    assert "tiny-bert) err less than tiny-bert?" in visit("r.duckdb", "model", name="lora").question
