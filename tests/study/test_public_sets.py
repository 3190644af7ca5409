"""The manual's way from a public test set to an accuracy, against answers from elsewhere."""

import json
import re
import shutil
import sys

import pytest

from core import api
from helpers import ROOT


@pytest.fixture
def run_snippet(tmp_path, monkeypatch, capsys):
    def run(mentioning, model=None):
        page = (ROOT / "docs/files.md").read_text(encoding="utf-8")
        blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
        [snippet] = [block for block in blocks if mentioning in block]
        exec(snippet.replace('"gpt2"', repr(str(model))), {})
        return float(capsys.readouterr().out.split()[-1])

    monkeypatch.setitem(sys.modules, "negprobe", api)
    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.real
def test_roberta_large_gets_its_published_score_on_olmpics(run_snippet, reference, tmp_path):
    shutil.copy(reference.with_name("olmpics") / "antonym_negation_dev.jsonl", tmp_path)
    assert run_snippet("olmpics") == pytest.approx(0.744)


def test_blimps_pairs_are_graded_by_the_likelier_sentence(run_snippet, tiny, tmp_path):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(tiny("gpt2"))
    tokenizer = AutoTokenizer.from_pretrained(tiny("gpt2"))

    def likelihood(sentence):
        ids = tokenizer.encode(sentence)
        with torch.no_grad():
            loss = model(torch.tensor([ids]), labels=torch.tensor([ids])).loss
        return -loss.item() * (len(ids) - 1)

    pairs = [
        (f"{name} does not ever {verb}.", f"{name} does really ever {verb}.")
        for name in ("Mary", "James", "Petra", "Jessica")
        for verb in ("cook", "read", "swim", "dance", "write")
    ]
    lines = [json.dumps({"sentence_good": good, "sentence_bad": bad}) for good, bad in pairs]
    (tmp_path / "sentential_negation_npi_licensor_present.jsonl").write_text("\n".join(lines))
    expected = [likelihood(good) > likelihood(bad) for good, bad in pairs]
    assert run_snippet("blimp", tiny("gpt2")) == pytest.approx(sum(expected) / len(pairs))
    assert api.items("blimp.duckdb")["correct"].tolist() == expected
    assert 0 < sum(expected) < len(pairs)
