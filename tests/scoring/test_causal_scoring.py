import shutil

import pytest
import torch
import transformers
from tiny import MORE_FAMILIES, NO_TREE, WORDS, tokenizer

from core.scoring.tuned import tree
from core.scoring.tuned.linear import FastLinear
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


@pytest.mark.parametrize("kind", ["gpt2", "llama", "neox"])
def test_the_top_word_and_the_verbs_probability_are_exact(tiny, kind):
    clozes = paper_clozes()[::9]
    predictions = scorer(tiny(kind)).fill(clozes, [words(300, 400)] * len(clozes))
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
def test_elicited_verbs_are_exact_to_rank_200(tiny, kind):
    tokenizer, scores = every_score(tiny(kind), "She likes to", ".")
    expected = {}
    for token in scores.argsort(descending=True).tolist():
        text = tokenizer.decode([token])
        if text.startswith(" ") and text[1:].isalpha():
            expected.setdefault(text.lower(), token)
    model = scorer(tiny(kind))
    [ranking] = model.rank([Cloze("She likes to ", ".")], 203, whole_words=True)
    assert [filler.word.token_id for filler in ranking] == list(expected.values())[:203]


@pytest.mark.parametrize(("after", "closer"), [(" to draw.", "Ġto"), ("", None), (".\n", ".")])
def test_the_token_after_the_gap_closes_a_verb(tiny, after, closer):
    _, scores = every_score(tiny("gpt2"), "She", closer)
    [ranking] = scorer(tiny("gpt2")).rank([Cloze("She ", after)], 10, False)
    assert [filler.word.token_id for filler in ranking] == scores.topk(10).indices.tolist()


def test_a_tracked_words_rank_is_exact_or_else_a_bound(tiny):
    tokenizer, scores = every_score(tiny("gpt2"), "She", ".")
    ranked = scores.argsort(descending=True).tolist()
    whole = [token for token in ranked if tokenizer.decode([token])[1:] in WORDS]
    whole = [token for token in whole if tokenizer.decode([token]).startswith(" ")]
    model, exact = scorer(tiny("gpt2")), []
    for token in (whole[0], whole[5], whole[-1]):
        [found] = model.probe([Cloze("She ", ".")], 3, tokenizer.decode([token]).strip())
        probability, rank, is_exact = found.standing
        assert [filler.word.token_id for filler in found.top] == ranked[:3]
        assert probability == pytest.approx(scores[token].item(), rel=1e-3)
        assert rank == ranked.index(token) + 1 if is_exact else rank <= ranked.index(token) + 1
        exact.append(is_exact)
    assert (exact[0], exact[-1]) == (True, False)


def test_both_of_two_start_tokens_are_kept(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama"), tmp_path / "glm")
    tokenizer("bytes", "</s> <s> $A").save_pretrained(folder)
    _, scores = every_score(folder, "She likes to", ".")
    [[best]] = scorer(folder).rank([Cloze("She likes to ", ".")], 1, False)
    assert best.probability == pytest.approx(scores.max().item(), rel=1e-3)


def test_a_start_token_is_never_doubled(tiny):
    model = scorer(tiny("llama"))
    typed, plain = (model.rank([Cloze(start + "She ", ".")], 3, False) for start in ("<s>", ""))
    assert typed == plain


@pytest.fixture
def trees(monkeypatch):
    """The size of each tree that prefixes were run as."""
    sizes, grow = [], tree.Tree.grow
    monkeypatch.setattr(
        tree.Tree, "grow", lambda own, *more: (grow(own, *more), sizes.append(len(own)))[0]
    )
    return sizes


@pytest.mark.parametrize("family", ["neox", "gemma3", *MORE_FAMILIES])
def test_each_family_shares_prefixes_in_a_tree_past_its_window(tiny, trees, family):
    model, own = scorer(tiny(family)), transformers.AutoTokenizer.from_pretrained(tiny(family))
    plain = transformers.AutoModelForCausalLM.from_pretrained(tiny(family))
    trees.clear()
    clozes = paper_clozes()[::15]
    for cloze, [best] in zip(clozes, model.rank(clozes, 1, False), strict=True):
        ids = torch.tensor([[*own.encode(cloze.before.strip()), best.word.token_id]])
        first, closing = plain(input_ids=ids).logits[0, -2:].softmax(-1)
        expected = first[best.word.token_id] * closing[own.convert_tokens_to_ids(".")]
        assert best.probability == pytest.approx(expected.item(), rel=1e-3)
    assert max(trees) > 60


def test_a_sentence_past_the_window_takes_the_plain_path(tiny, trees):
    model = scorer(tiny("mistral"))
    trees.clear()
    assert model.rank([Cloze("She likes to draw. " * 15 + "She ", ".")], 1, False)[0]
    assert not trees


def assert_plain_answer(model, folder):
    _, scores = every_score(folder, "She likes to", ".")
    [[best]] = model.rank([Cloze("She likes to ", ".")], 1, False)
    assert best.word.token_id == scores.argmax()
    assert best.probability == pytest.approx(scores.max().item(), rel=1e-3)


@pytest.mark.parametrize("family", NO_TREE)
def test_a_model_that_a_tree_would_get_wrong_is_scored_plainly(tiny, trees, family):
    model = scorer(tiny(family))
    trees.clear()
    assert_plain_answer(model, tiny(family))
    assert not trees


def test_a_model_that_gives_logits_at_every_node_gets_no_tree(tiny, monkeypatch):
    stock = transformers.Qwen3ForCausalLM.forward
    with monkeypatch.context() as patch:
        patch.setattr(
            transformers.Qwen3ForCausalLM,
            "forward",
            lambda model, logits_to_keep=0, **inputs: stock(model, **inputs),
        )
        model = transformers.AutoModelForCausalLM.from_pretrained(tiny("qwen3"))
        assert tree.prepare(model, "cpu", False, range(300, 316)) == 0
    assert tree.prepare(model, "cpu", False, range(300, 316)) > 0


@pytest.mark.parametrize("family", ["gpt2", "qwen3"])
def test_layers_that_fail_the_check_are_put_back(tiny, monkeypatch, family):
    forward = FastLinear.forward
    monkeypatch.setattr(FastLinear, "forward", lambda *call: 1.5 * forward(*call))
    assert_plain_answer(scorer(tiny(family)), tiny(family))
