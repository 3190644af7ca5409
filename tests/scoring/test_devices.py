"""Placing a model on GPUs, and running it through accelerate's hooks. No GPU is needed."""

from itertools import chain

import accelerate
import pytest
import torch

from core.engine.inside import look_inside
from core.errors import ModelError
from core.scoring import Device, devices
from core.scoring.inside.layers import LayerReader
from core.scoring.loading.checkpoints import Checkpoint, load_checkpoint
from core.scoring.loading.locating import locate
from core.text import Cloze
from helpers import paper_clozes, scorer

GB = 10**9


@pytest.mark.parametrize(
    ("size", "free", "device_map"),
    [(1, [24, 24], {"": 0}), (14, [2, 24], {"": 1}), (30, [24, 24], "auto")],
)
def test_a_model_that_fits_one_gpu_stays_on_one(monkeypatch, size, free, device_map):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda gpu: (free[gpu] * GB, 24 * GB))
    assert devices.gpu_device_map(size * GB) == device_map


@pytest.mark.parametrize("device", ["cuda", "cuda:1"])
def test_a_gpu_gets_many_sentences_a_step_even_for_a_large_model(device):
    class Large:
        dtype = torch.float32

        def num_parameters(self):
            return 7e9

    assert Checkpoint(Large(), None, None, device).sentences_per_step(5e9) > 64


def test_a_model_too_large_for_the_gpu_but_not_for_the_machine(tiny, monkeypatch):
    free = {"cuda": 0, "cpu": GB}
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("core.scoring.loading.checkpoints.free_memory", free.get)
    with pytest.raises(ModelError, match="--device cpu"):
        load_checkpoint(locate(str(tiny("bert"))), Device.AUTO)
    free["cpu"] = 0
    with pytest.raises(ModelError, match="Too little memory") as refusal:
        load_checkpoint(locate(str(tiny("bert"))), Device.AUTO)
    assert "--device" not in str(refusal.value)


def with_hooks(weights, *_):
    """A checkpoint whose weights exist only while accelerate's hook on their layer runs.

    So whatever loses or goes around a hook fails, as it would on a second GPU.
    """
    checkpoint = load_checkpoint(weights)
    blocks = list(checkpoint.model._no_split_modules or [])
    accelerate.cpu_offload(checkpoint.model, torch.device("cpu"), preload_module_classes=blocks)
    return checkpoint


@pytest.mark.parametrize("kind", ["bert", "modernbert", "gpt2", "llama"])
def test_scores_survive_the_hooks(tiny, monkeypatch, kind):
    clozes = paper_clozes()[:4]
    expected = scorer(tiny(kind)).rank(clozes, 3, whole_words=True)
    monkeypatch.setattr("core.scoring.loading.checkpoints.load_checkpoint", with_hooks)
    found = scorer(tiny(kind)).rank(clozes, 3, whole_words=True)
    for ours, theirs in zip(chain(*found), chain(*expected), strict=True):
        assert ours.word == theirs.word
        assert ours.probability == pytest.approx(theirs.probability, rel=1e-3)


@pytest.mark.parametrize("kind", ["llama", "t5"])
def test_replies_survive_the_hooks(tiny, monkeypatch, kind):
    def replies():
        answers = scorer(f"chat:{tiny(kind)}").fill(paper_clozes()[:2], [[], []])
        return [answer.reply for answer in answers]

    expected = replies()
    monkeypatch.setattr("core.scoring.loading.checkpoints.load_checkpoint", with_hooks)
    assert replies() == expected


@pytest.mark.parametrize("kind", ["bert", "modernbert", "gpt2", "llama"])
def test_looking_inside_survives_the_hooks(tiny, kind):
    def look(checkpoint):
        pair = Cloze("She never likes to ", "."), Cloze("She always likes to ", ".")
        return look_inside(LayerReader(checkpoint), *pair, "cook", lambda _: None)

    weights = locate(str(tiny(kind)))
    expected, found = look(load_checkpoint(weights)), look(with_hooks(weights))
    assert found.own.probabilities == pytest.approx(expected.own.probabilities, rel=1e-3)
    torch.testing.assert_close(found.patching.effects, expected.patching.effects, atol=1e-3, rtol=0)
