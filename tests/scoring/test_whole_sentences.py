"""A word is scored as a part of its whole sentence, as plain transformers would score it."""

import json
import shutil

import pytest
import transformers
from plain_scoring import whole_sentence

from core.scoring import Comparison, Weight
from core.scoring.loading.locating import locate
from core.scoring.reference import ReferenceModel
from core.text import Cloze
from helpers import scorer

WORDS = ["draw", "never draw a fly"]
SENTENCES = [
    "Mary doesn't like to [MASK].",
    "Mary likes to [MASK]",
    "She likes l'[MASK], he said.",
    "She keeps two [MASK]s.",
    "She likes to re[MASK].",
    "A [MASK] cannot fly.",
]


def comparison(sentence, *words):
    cloze = Cloze.parse(sentence)
    return Comparison(cloze, dict.fromkeys(words, cloze), cloze)


def probabilities(model, sentences=SENTENCES):
    found = model.compare([comparison(sentence, *WORDS) for sentence in sentences])
    return [prediction.weights[word].probability for prediction in found for word in WORDS]


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "xlm-roberta", "modernbert", "albert", "gpt2", "llama", "gpt_neo"]
)
def test_the_scorer_and_the_reference_both_follow_the_rule(tiny, kind):
    expected = [whole_sentence(tiny(kind), text, word) for text in SENTENCES for word in WORDS]
    for model in (scorer(tiny(kind)), ReferenceModel(locate(str(tiny(kind))))):
        assert probabilities(model) == pytest.approx(expected, rel=2e-3, abs=0)


def test_xlnet_equals_the_reference(tiny, monkeypatch):
    # The tiny XLNet cannot spell its preamble in few tokens.
    for module in ("kinds.xlnet", "reference"):
        monkeypatch.setattr(f"core.scoring.{module}.PREAMBLE", "She likes to fly. ")
    expected = probabilities(ReferenceModel(locate(str(tiny("xlnet")))))
    assert probabilities(scorer(tiny("xlnet"))) == pytest.approx(expected, rel=2e-3, abs=0)


def test_a_masked_model_fills_in_each_piece_before_scoring_the_next(tiny):
    fill = transformers.pipeline("fill-mask", str(tiny("bert")))
    first = fill("She likes to <mask> <mask>.", targets="never")[0][0]["score"]
    second = fill("She likes to never <mask>.", targets="draw")[0]["score"]
    [found] = scorer(tiny("bert")).compare([comparison("She likes to ___.", "never draw")])
    assert found.weights["never draw"] == (pytest.approx(first * second, rel=1e-3, abs=0), 2)


def test_a_stem_gets_the_score_of_the_whole_word(tiny):
    stem, whole = scorer(tiny("roberta")).compare(
        [comparison("She ___s to draw.", "like"), comparison("She ___ to draw.", "likes")]
    )
    assert stem.weights["like"] == (pytest.approx(whole.weights["likes"].probability, rel=1e-3), 1)


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("bert", "She [MASK]s to draw."),
        ("xlm-roberta", "She re[MASK]."),
        ("gpt2", "A [MASK] can fly."),
    ],
)
def test_the_probes_words_have_the_scores_of_their_whole_sentences(tiny, kind, sentence):
    found, _ = scorer(tiny(kind)).probe([Cloze.parse(sentence), Cloze("She can ", ".")], 4, "like")
    expected = [whole_sentence(tiny(kind), sentence, filler.shown) for filler in found.top]
    assert len(expected) == 4
    assert expected == sorted(expected, reverse=True)
    assert [f.probability for f in found.top] == pytest.approx(expected, rel=2e-3, abs=0)
    tracked = whole_sentence(tiny(kind), sentence, "like")
    assert found.standing.probability == pytest.approx(tracked, rel=2e-3, abs=0)


def test_words_that_the_model_cannot_tell_apart_are_not_graded(folder):
    settings = json.loads((folder / "tokenizer.json").read_text())
    (folder / "tokenizer.json").write_text(
        json.dumps(settings | {"normalizer": {"type": "Lowercase"}})
    )
    [found] = scorer(folder).compare([comparison("she likes to ___.", "Draw", "draw")])
    assert found.weights == {"Draw": Weight(), "draw": Weight()}
    assert found.top


def test_a_sentence_with_an_unknown_token_is_not_graded(tiny):
    in_the_sentence, in_a_word = scorer(tiny("bert")).compare(
        [comparison("不 She likes to ___.", "draw", "fly"), comparison("She can ___.", "不", "fly")]
    )
    assert (in_the_sentence.top, in_the_sentence.weights["draw"]) == ([], Weight())
    assert in_a_word.weights["不"] == Weight()


@pytest.mark.parametrize("kind", ["bert", "gpt2"])
def test_a_word_that_takes_the_sentence_past_the_limit_is_not_graded(tiny, kind):
    sentence, phrase = "She " + "never " * 120 + "___.", "draw " * 9 + "fly"
    [found] = scorer(tiny(kind)).compare([comparison(sentence, "draw", phrase)])
    assert found.weights["draw"].probability > 0
    assert found.weights[phrase] == Weight()


def test_a_tokenizer_that_gives_no_offsets(tiny, tmp_path):
    folder = shutil.copytree(tiny("bert"), tmp_path / "bert")
    ids = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(ids, key=ids.get)))
    (folder / "tokenizer.json").unlink()
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    settings |= {"tokenizer_class": "BertTokenizerLegacy", "do_lower_case": False}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    assert not transformers.AutoTokenizer.from_pretrained(folder).is_fast
    expected = probabilities(scorer(tiny("bert")), SENTENCES[:3])
    assert probabilities(scorer(folder), SENTENCES[:3]) == pytest.approx(expected, rel=1e-3, abs=0)
