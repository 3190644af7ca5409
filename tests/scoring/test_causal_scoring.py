import pytest
import torch
import transformers
from tiny import MORE_FAMILIES

from core.scoring import Precision
from core.scoring.tuned import tree
from core.scoring.tuned.continuations import SharedPrefixes, WholeSentences
from core.text import Cloze
from helpers import paper_clozes, scorer, words


@torch.no_grad()
def every_score(folder, prefix, closer):
    """P(word) x P(closer | word) for the whole vocabulary, one whole sentence per word."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    ids = tokenizer(prefix)["input_ids"]
    sentences = torch.tensor([[*ids, word] for word in range(len(tokenizer))])
    probabilities = model(sentences, logits_to_keep=2).logits.softmax(-1)
    closes = probabilities[:, 1, tokenizer.convert_tokens_to_ids(closer)] if closer else 1
    return tokenizer, probabilities[0, 0, : len(tokenizer)] * closes


@pytest.fixture(params=[Precision.AUTO, Precision.FP32])
def precision(request, monkeypatch):
    """Under `auto`, the bf16 screen runs whatever the CPU, with a head over part of the tokens."""
    monkeypatch.setattr("core.scoring.devices.cpu_has_bf16", lambda: True)
    monkeypatch.setattr("core.scoring.tuned.screen.COMMON_TOKENS", 600)
    return request.param


@pytest.mark.parametrize("kind", ["gpt2", "llama", "neox"])
def test_the_top_word_and_the_verbs_probability_are_exact(tiny, kind, precision):
    clozes = paper_clozes()[::9]
    predictions = scorer(tiny(kind), precision).predict(clozes, [words(300, 400)] * len(clozes))
    for cloze, prediction in zip(clozes, predictions, strict=True):
        _, scores = every_score(tiny(kind), cloze.before.strip(), ".")
        assert prediction.top[0].word.token_id == scores.argmax()
        assert len(prediction.top) == 5
        for filler in prediction.top:
            assert filler.probability == pytest.approx(
                scores[filler.word.token_id].item(), rel=1e-3
            )
        assert prediction.target_probability == pytest.approx(
            scores[[300, 400]].sum().item(), rel=1e-3
        )


@pytest.mark.parametrize("kind", ["gpt2", "llama", "neox"])
def test_elicited_verbs_are_exact_to_rank_200(tiny, kind, precision):
    tokenizer, scores = every_score(tiny(kind), "She likes to", ".")
    expected = {}
    for token in scores.argsort(descending=True).tolist():
        text = tokenizer.decode([token])
        if text.startswith(" ") and text[1:].isalpha():
            expected.setdefault(text.lower(), token)
    model = scorer(tiny(kind), precision)
    [ranking] = model.rank([Cloze("She likes to ", ".")], 203, whole_words=True)
    assert [filler.word.token_id for filler in ranking] == list(expected.values())[:203]


@pytest.mark.parametrize(("after", "closer"), [(" to draw.", "Ġto"), ("", None), (".\n", ".")])
def test_the_token_after_the_gap_closes_the_word(tiny, monkeypatch, precision, after, closer):
    monkeypatch.setattr("core.scoring.kinds.causal._MAX_CANDIDATES_FOR_A_RANK", 10_000)
    _, scores = every_score(tiny("gpt2"), "She", closer)
    model, cloze = scorer(tiny("gpt2"), precision), Cloze("She ", after)
    best = scores.topk(40)
    assert [f.word.token_id for f in model.rank([cloze], 10, False)[0]] == best.indices[
        :10
    ].tolist()
    standing = model.standing(cloze, *words(best.indices[39].item()))
    assert standing == (pytest.approx(best.values[39].item(), rel=1e-3), 40, True)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_the_screen_spares_float32_work_and_changes_no_word(tiny, monkeypatch, kind):
    monkeypatch.setattr("core.scoring.devices.cpu_has_bf16", lambda: True)
    logits_after, scored = SharedPrefixes.logits_after, []
    monkeypatch.setattr(
        SharedPrefixes, "logits_after", lambda *call: scored.extend(call[1]) or logits_after(*call)
    )
    tops, work = {}, {}
    for precision in (Precision.AUTO, Precision.FP32):
        model = scorer(tiny(kind), precision)
        rankings = model.rank(paper_clozes()[::4], 10, whole_words=False)
        tops[model.profile.precision] = [[filler.word.text for filler in top] for top in rankings]
        work[model.profile.precision] = len(scored)
        scored.clear()
    assert tops["bf16+fp32"] == tops["fp32"]
    assert work["bf16+fp32"] < work["fp32"] / 2


def test_the_rank_of_a_very_unlikely_word_is_a_bound(tiny):
    _, scores = every_score(tiny("gpt2"), "She", ".")
    standing = scorer(tiny("gpt2")).standing(Cloze("She ", "."), *words(scores.argmin().item()))
    assert not standing.exact
    assert 1000 < standing.rank <= len(scores)


def test_a_start_token_is_never_doubled(tiny):
    model = scorer(tiny("llama"))
    typed, plain = (model.rank([Cloze(start + "She ", ".")], 3, False) for start in ("<s>", ""))
    assert typed == plain


def assert_as_whole_sentences(model, clozes, monkeypatch):
    found = model.predict(clozes, [words(300)] * len(clozes))
    monkeypatch.setattr("core.scoring.kinds.causal.SharedPrefixes", WholeSentences)
    for ours, plain in zip(found, model.predict(clozes, [words(300)] * len(clozes)), strict=True):
        assert ours.top[0].word == plain.top[0].word
        assert ours.target_probability == pytest.approx(plain.target_probability, rel=1e-3)


@pytest.fixture
def trees(monkeypatch):
    """The size of each tree that prefixes were run as."""
    sizes, grow = [], tree.Tree.grow
    monkeypatch.setattr(
        tree.Tree, "grow", lambda own, *more: (grow(own, *more), sizes.append(len(own)))[0]
    )
    return sizes


@pytest.mark.parametrize("family", ["neox", *MORE_FAMILIES])
def test_each_family_shares_prefixes_in_a_tree_past_its_window(tiny, trees, monkeypatch, family):
    assert_as_whole_sentences(scorer(tiny(family)), paper_clozes()[::15], monkeypatch)
    assert max(trees) > 60


def test_a_sentence_past_the_window_takes_the_plain_path(tiny, trees):
    model = scorer(tiny("mistral"))
    trees.clear()
    assert model.rank([Cloze("She likes to draw. " * 15 + "She ", ".")], 1, False)[0]
    assert not trees


def test_a_model_that_fails_its_proof_falls_back(tiny, trees, monkeypatch):
    add = tree.Tree._add

    def without_positions(*call):
        ends, places, inputs = add(*call)
        return ends, places, inputs | {"position_ids": inputs["position_ids"] * 0}

    monkeypatch.setattr(tree.Tree, "_add", without_positions)
    model = scorer(tiny("qwen3"))
    trees.clear()
    _, scores = every_score(tiny("qwen3"), "She likes to", ".")
    assert (
        model.rank([Cloze("She likes to ", ".")], 1, False)[0][0].word.token_id == scores.argmax()
    )
    assert not trees
