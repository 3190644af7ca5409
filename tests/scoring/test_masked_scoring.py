import random

import pytest
import torch
import transformers

from core.errors import ModelError, NegprobeError
from core.scoring import Device, Precision, devices
from core.scoring.kinds.xlnet import PREAMBLE, xlnet_logits
from core.scoring.loading.locating import locate
from core.scoring.reference import ReferenceModel
from core.scoring.tuned import linear
from core.scoring.tuned.encoder import TunedEncoder
from core.text import Cloze
from helpers import paper_clozes, scorer, words

MASKED = ["bert", "bert-relu", "distilbert", "roberta", "xlm-roberta", "modernbert", "albert"]
CLOZES = paper_clozes()
NO_TARGETS = [[]] * len(CLOZES)


def tops(predictions):
    return [prediction.top[0].word.token_id for prediction in predictions]


@pytest.mark.parametrize("prepacked", [True, False])
@pytest.mark.parametrize("kind", MASKED)
def test_equal_to_the_fill_mask_pipeline(tiny, monkeypatch, kind, prepacked):
    if not prepacked:
        monkeypatch.setattr(linear, "can_prepack", lambda dtype: False)
    clozes = [*CLOZES, Cloze("", " is fun."), Cloze("She likes to ", "")]
    pipeline = transformers.pipeline("fill-mask", str(tiny(kind)), device="cpu")
    if kind in ("albert", "xlm-roberta"):  # the pipeline puts a stray token before a full stop
        clozes = [Cloze(cloze.before, " today.") for cloze in clozes if cloze.before]
    expected = pipeline([f"{cloze.before}<mask>{cloze.after}" for cloze in clozes])
    targets = [words(stock[1]["token"], stock[3]["token"]) for stock in expected]
    predictions = scorer(tiny(kind)).fill(clozes, targets)
    for cloze, ours, stock in zip(clozes, predictions, expected, strict=True):
        assert [f.word.token_id for f in ours.top] == [entry["token"] for entry in stock]
        assert [f.probability for f in ours.top] == pytest.approx(
            [e["score"] for e in stock], abs=1e-4
        )
        if cloze.before:  # a verb that opens the sentence is spelt afresh
            wanted = stock[1]["score"] + stock[3]["score"]
            assert ours.target_probability == pytest.approx(wanted, abs=1e-4)


def test_only_recognised_models_are_tuned(tiny):
    tuned = {kind for kind in MASKED if isinstance(scorer(tiny(kind))._forward, TunedEncoder)}
    assert tuned == {"bert", "distilbert", "roberta", "xlm-roberta"}


def test_a_mask_token_that_does_not_absorb_its_space(tiny):
    home, stock = (
        scorer(tiny(kind)).fill(CLOZES, NO_TARGETS) for kind in ("home-roberta", "roberta")
    )
    assert home == stock


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert", "albert", "xlnet", "llama"])
def test_batch_size_order_and_neighbours_never_change_a_verdict(tiny, kind):
    model, chance = scorer(tiny(kind)), random.Random(7)
    clozes = chance.sample(CLOZES, 12)
    alone = {cloze: model.fill([cloze], [[]])[0].top[0] for cloze in clozes}
    for _ in range(4):
        model.batcher.size = chance.randint(2, 12)
        batch = chance.sample(clozes, chance.randint(2, len(clozes)))
        for cloze, prediction in zip(batch, model.fill(batch, [[]] * len(batch)), strict=True):
            assert prediction.top[0].word.token_id == alone[cloze].word.token_id
            assert prediction.top[0].probability == pytest.approx(
                alone[cloze].probability, rel=1e-3
            )


@pytest.mark.parametrize("kind", ["roberta", "gpt2"])
def test_auto_is_float32_even_with_bf16_hardware(tiny, monkeypatch, kind):
    features = {"avx2": True, "avx512_bf16": True}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features, raising=False)
    auto, exact = scorer(tiny(kind), Precision.AUTO), scorer(tiny(kind), Precision.FP32)
    assert auto.profile.precision == "fp32"
    assert auto.fill(CLOZES[:4], NO_TARGETS[:4]) == exact.fill(CLOZES[:4], NO_TARGETS[:4])


@pytest.mark.parametrize("kind", ["roberta", "modernbert", "llama"])
def test_bfloat16_takes_the_tuned_path_and_is_as_close_as_plain_bfloat16(tiny, monkeypatch, kind):
    def errors(model):
        found = model.fill(clozes, verbs)
        pairs = zip(found, exact, strict=True)
        return sum(abs(ours.target_probability - true.top[0].probability) for ours, true in pairs)

    clozes = CLOZES[::8]
    exact = scorer(tiny(kind)).fill(clozes, NO_TARGETS[::8])
    verbs = [[prediction.top[0].word] for prediction in exact]
    plain = ReferenceModel(locate(str(tiny(kind))), "bf16")
    tuned, plains = scorer(tiny(kind), Precision.BF16), errors(plain)
    monkeypatch.setattr(torch.nn.Linear, "forward", lambda *_: pytest.fail("a stock layer ran"))
    assert tuned.profile.precision == "bf16"
    assert 0 < errors(tuned) < 4 * plains


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_the_device_that_is_present(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.choose_device(Device.AUTO) == chosen
    if not cuda:
        with pytest.raises(NegprobeError, match="no cuda device"):
            devices.choose_device(Device.CUDA)


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")]
)
def test_batches_shrink_after_running_out_of_memory(tiny, error):
    model = scorer(tiny("bert"))
    expected, forward, room = tops(model.fill(CLOZES, NO_TARGETS)), model._forward, 5

    def cramped(batch):
        if len(batch) > room:
            raise error
        return forward(batch)

    model._forward = cramped
    assert tops(model.fill(CLOZES, NO_TARGETS)) == expected
    assert model.batcher.size <= 5
    room = 0
    with pytest.raises(ModelError, match="Too little memory"):
        model.fill(CLOZES, NO_TARGETS)


@pytest.mark.parametrize(("kind", "start"), [("bert", ""), ("roberta", "Ġ"), ("albert", "▁")])
def test_clean_verbs_are_whole_words_each_once(tiny, kind, start):
    pipeline = transformers.pipeline("fill-mask", str(tiny(kind)), device="cpu")
    expected = {}
    for entry in pipeline("She likes to <mask> today.", top_k=len(pipeline.tokenizer)):
        piece = pipeline.tokenizer.convert_ids_to_tokens(entry["token"])
        if piece.startswith(start) and piece.removeprefix(start).isalpha():
            expected.setdefault(entry["token_str"].strip().lower(), entry["token"])
    [ranking] = scorer(tiny(kind)).rank([Cloze("She likes to ", " today.")], 203, whole_words=True)
    assert [filler.word.token_id for filler in ranking] == list(expected.values())[:203]


def with_the_word_hidden(tokenizer, sentence):
    ids = tokenizer(sentence, return_tensors="pt")["input_ids"]
    gap = ids[0].tolist().index(tokenizer.convert_tokens_to_ids("▁draw"))
    ids[0, gap] = tokenizer.mask_token_id
    return ids, gap


def test_a_sentencepiece_model_gets_no_stray_token(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("albert"))
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny("albert"))
    ids, gap = with_the_word_hidden(tokenizer, "She likes to draw.")
    assert len(tokenizer("She likes to <mask>.")["input_ids"]) > ids.shape[1], "no fault to find"
    expected = model(ids).logits[0, gap].softmax(-1).topk(5).values.tolist()
    [prediction] = scorer(tiny("albert")).fill([Cloze("She likes to ", ".")], [[]])
    assert [filler.probability for filler in prediction.top] == pytest.approx(expected, abs=1e-5)


def test_xlnet_equals_a_direct_call(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("xlnet"))
    model = transformers.XLNetLMHeadModel.from_pretrained(tiny("xlnet")).eval()
    ids, gap = with_the_word_hidden(tokenizer, PREAMBLE + "She likes to draw.")
    length = ids.shape[1]
    perm_mask, target_mapping = torch.zeros(1, length, length), torch.zeros(1, 1, length)
    perm_mask[:, :, gap] = target_mapping[0, 0, gap] = 1
    logits = model(ids, perm_mask=perm_mask, target_mapping=target_mapping).logits[0, 0]
    expected = logits.softmax(-1).topk(5)
    [prediction] = scorer(tiny("xlnet")).fill([Cloze("She likes to ", ".")], [[]])
    assert [filler.word.token_id for filler in prediction.top] == expected.indices.tolist()
    assert [f.probability for f in prediction.top] == pytest.approx(
        expected.values.tolist(), abs=1e-5
    )


def test_xlnets_hidden_token_cannot_leak(tiny):
    model = transformers.XLNetLMHeadModel.from_pretrained(tiny("xlnet")).eval()
    ids = torch.tensor([[10, 11, 12, 13], [10, 11, 99, 13], [10, 11, 12, 99]])
    same, other_hidden, other_context = xlnet_logits(model, ids, torch.tensor([2, 2, 2]))
    assert torch.allclose(same, other_hidden, atol=1e-5)
    assert not torch.allclose(same, other_context, atol=1e-2)
