"""Words of several tokens are scored whole, as plain transformers would score them."""

import pytest
import torch
import transformers

from core.errors import NegprobeError
from core.scoring.loading.locating import locate
from core.scoring.reference import ReferenceModel
from core.text import Cloze
from helpers import scorer

WORDS = ["draw", "redraw", "never draw a fly"]
SENTENCES = ["Mary doesn't like to [MASK].", "Mary likes to [MASK]", "She likes l'[MASK], he said."]


def weigh(model, sentences, words):
    clozes = list(map(Cloze.parse, sentences))
    spellings = [[[p.token_id for p in model.spell(w, cloze)] for w in words] for cloze in clozes]
    return model.weigh(clozes, spellings)


@pytest.mark.parametrize(
    "kind",
    ["bert", "roberta", "xlm-roberta", "modernbert", "albert", "xlnet", "gpt2", "llama", "gpt_neo"],
)
def test_every_path_equals_the_reference(tiny, kind, monkeypatch):
    # The tiny XLNet cannot spell its preamble in few tokens.
    for module in ("kinds.xlnet", "reference"):
        monkeypatch.setattr(f"core.scoring.{module}.PREAMBLE", "She likes to fly. ")
    model = scorer(tiny(kind))
    plain = ReferenceModel(locate(str(tiny(kind))), model.profile.kind.name)
    lengths = [len(model.spell(word, Cloze.parse(SENTENCES[0]))) for word in WORDS]
    assert lengths[0] == 1 < min(lengths[1:])
    for sentence, weighing in zip(SENTENCES, weigh(model, SENTENCES, WORDS), strict=True):
        expected = [plain.word_probability(sentence, word) for word in WORDS]
        assert weighing.probabilities == pytest.approx(expected, rel=2e-3, abs=0)


def test_a_masked_model_fills_in_each_piece_before_scoring_the_next(tiny):
    fill = transformers.pipeline("fill-mask", str(tiny("bert")))
    first = fill("She likes to <mask> <mask>.", targets="never")[0][0]["score"]
    second = fill("She likes to never <mask>.", targets="draw")[0]["score"]
    [weighing] = weigh(scorer(tiny("bert")), ["She likes to [MASK]."], ["never draw"])
    assert weighing.probabilities == pytest.approx([first * second], rel=1e-3, abs=0)


def test_a_causal_model_scores_the_pieces_and_then_the_next_token(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("gpt2"))
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("gpt2"))
    ids = tokenizer("She likes to never draw.", return_tensors="pt")["input_ids"]
    labels = ids.clone()
    labels[:, :-3] = -100
    expected = torch.exp(-3 * model(input_ids=ids, labels=labels).loss).item()
    [weighing] = weigh(scorer(tiny("gpt2")), ["She likes to [MASK]."], ["never draw"])
    assert weighing.probabilities == pytest.approx([expected], rel=1e-3, abs=0)


def test_a_word_after_an_apostrophe_has_the_pieces_that_it_has_in_the_sentence(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("xlm-roberta"))
    pieces = scorer(tiny("xlm-roberta")).spell("architect", Cloze("l'", "."))
    ids = tokenizer(["l'", "l'architect"], add_special_tokens=False)["input_ids"]
    assert ids[0] + [piece.token_id for piece in pieces] == ids[1]


@pytest.mark.parametrize("kind", ["bert", "gpt2"])
def test_a_word_that_takes_the_sentence_past_the_limit_is_refused(tiny, kind):
    model, sentence = scorer(tiny(kind)), "She " + "never " * 120 + "[MASK]."
    assert weigh(model, [sentence], ["draw"])[0].probabilities[0] > 0
    with pytest.raises(NegprobeError, match="limit is 130"):
        weigh(model, [sentence], ["draw " * 9 + "fly"])
