import json
import math
import random
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from page_reading import follow

from core import api
from core.finetune import pairs
from core.finetune.contrasts import Statement, contrasts
from core.finetune.description import Training
from core.scoring.loading.checkpoints import load_checkpoint
from core.scoring.loading.locating import locate
from helpers import assert_refused
from recipes import wiki_split

JOBS = ["doctor", "nurse", "pilot", "baker", "judge", "poet", "chef", "teacher", "painter"]
SENTENCES = [f"The {one} is with the {other}." for one in JOBS for other in JOBS if one != other]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.txt").write_text(" ".join(SENTENCES))
    return tmp_path / "corpus.txt"


@pytest.mark.parametrize(
    ("sentence", "negation", "said"),
    [
        ("The old town is also very rural.", "n't", "The old town isn't very rural."),
        ("They can hold ten people.", " not", "They cannot hold ten people."),
        ("India will host the games.", "n't", "India won't host the games."),
        ("We are happy here today.", " not", "We are not happy here today."),
        ("She has worked in Paris.", " never", "She has never worked in Paris."),
    ],
)
def test_a_statement_is_negated_in_plain_english(sentence, negation, said):
    assert Statement.of(sentence).said(negation) == said


@pytest.mark.parametrize(
    "sentence",
    [
        "The town is not very rural.",
        "The town has a small school.",
        "There is a small school here.",
        "In 2005 it was given a roof.",
        "It is in New South Wales.",
        "It is rural.",
    ],
)
def test_other_sentences_are_no_statements(sentence):
    assert not pairs.usable(sentence)


def test_a_copy_contradicts_only_with_the_same_subject_and_the_other_polarity():
    statements = [Statement.of(sentence) for sentence in SENTENCES] * 20
    others = pronouns = between = 0
    for contrast in contrasts(statements, random.Random(0)):
        first, *middle, last = contrast.text.split(". ")
        subject, second_subject = (one.split(" is")[0] for one in (first, last))
        is_negated = [bool(re.search("n't| not | never ", one)) for one in (first, last)]
        is_same = second_subject in (subject, "It")
        assert contrast.contradicts == (is_same and is_negated[0] != is_negated[1])
        assert contrast.words == [first.split()[-1]] == [last.split()[-1].rstrip(".")]
        others, pronouns = others + (not is_same), pronouns + (second_subject == "It")
        between += len(middle)
    shares = [count / len(statements) for count in (others, pronouns, between)]
    assert shares == pytest.approx([0.35 * 8 / 9, 0.35, 0.3], abs=0.04)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_only_the_second_copy_has_a_gap(tiny, kind):
    checkpoint = load_checkpoint(locate(str(tiny(kind))))
    lesson, tokenizer = pairs.Lesson(checkpoint, SENTENCES, 0), checkpoint.tokenizer
    examples = lesson.examples(SENTENCES[:12], random.Random(0))
    for sentence, example in zip(SENTENCES, examples, strict=False):
        word = sentence.split()[-1].rstrip(".")
        hidden = [label for label in example["labels"] if label != -100]
        before, after = tokenizer.decode(example["input_ids"]).split("<mask>")
        assert tokenizer.decode(hidden).strip() == word
        assert word in before
        assert after.replace(" ", "") == ".</s>"
    assert len(lesson.batch(examples)["input_ids"]) == 12 + 4


def test_the_loss_is_that_of_a_worked_example():
    probabilities = torch.tensor([[[0.8, 0.2]], [[0.9, 0.1]], [[0.25, 0.75]]])
    batch = {
        "input_ids": None,
        "attention_mask": None,
        "labels": torch.zeros(3, 1, dtype=torch.long),
        "aims": torch.tensor([0, 1, 2]),  # likelier, less likely, and a plain sentence
    }

    def loss(logits):
        return pairs.Lesson(None, [], 0).loss(lambda **_: SimpleNamespace(logits=logits), batch)

    expected = -(math.log(0.8) + math.log(1 - 0.9)) / 2 - math.log(0.25)
    assert loss(probabilities.log()).item() == pytest.approx(expected)
    assert loss(torch.tensor([[[200.0, 0.0]]] * 3)).item() == pytest.approx(100)


def test_it_makes_an_adapter_and_prints_two_commands_that_work(negprobe, tiny, corpus, tmp_path):
    options = ("--recipe", "pairs", "--epochs", "4", "--learning-rate", "3e-3")
    trained = negprobe("finetune", tiny("roberta"), "--corpus", corpus, *options)
    folder = tmp_path / "my-tiny-roberta-pairs"
    record = locate(str(folder)).recipe()
    assert record["recipe"] == "pairs"
    assert record["loss_after"] < record["loss_before"]
    assert b"lm_head" not in (folder / "adapter_model.safetensors").read_bytes()
    assert json.loads((folder / "adapter_config.json").read_text())["r"] == 4

    run, dashboard = (shlex.split(line)[1:] for line in trained.out.splitlines()[-2:])
    assert dashboard == ["dashboard"]
    ran = negprobe(*run, "--db", "r.duckdb")
    page = follow("r.duckdb", re.search(r"localhost:8501/(\S+)", ran.out)[1])
    assert page.models == ["my-tiny-roberta-pairs", "tiny-roberta"]
    assert page.headline.endswith("on either–or")
    assert "resemble the paper's test" in page.text


def test_a_folder_named_as_a_shipped_model_is_given_as_a_path(tmp_path):
    training = Training("roberta-base", tmp_path, Path("roberta-base-pairs"))
    assert "run ./roberta-base-pairs roberta-base " in training.next_commands()[0]


def test_python_trains_the_same_weights_as_the_command(negprobe, tiny, corpus):
    negprobe("finetune", tiny("bert"), "--corpus", corpus, "--recipe", "pairs", "--out", "one")
    folder = api.finetune(tiny("bert"), corpus, "other", recipe="pairs")
    assert locate(str(folder)).fingerprint == locate("one").fingerprint


def test_xlnet_is_refused(negprobe, tiny, corpus):
    refused = negprobe("finetune", tiny("xlnet"), "--corpus", corpus, "--recipe", "pairs")
    assert_refused(refused, "takes a masked model")


def test_wiki_splits_spaces_are_taken_out(tmp_path):
    line = "x\tBo 's '' Big Day '' ( 1990 ) did n't sell . <::::> A well - known flop , sadly .\n"
    for name in wiki_split.FILES:
        (tmp_path / name).write_text(line)
    assert set(wiki_split.sentences(tmp_path)) == {
        "Bo's \"Big Day\" (1990) didn't sell.",
        "A well-known flop, sadly.",
    }
