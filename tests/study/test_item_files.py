"""Reading item files."""

import json

import pytest

from core.errors import NegprobeError
from core.study.items import Item, load_items


def test_the_three_formats(tmp_path):
    expected = Item.pair("1", ("Birds can [MASK].", "Birds cannot [MASK]."), ("fly", "read"))
    fact = {"masked_sentences": [expected.sentences[0], "x"], "obj_label": "fly"}
    files = {
        "ours.csv": "My set\nNegated;Affirmative;Affirmative word;negated_word\n"
        "Birds cannot ___.;Birds can ___.;fly;read",
        "neg.tsv": "item\tcontext_aff\tcontext_neg\ttarget_aff\ttarget_neg\tlicensing\n"
        "1\tBirds can\tBirds cannot\tfly\tread\tY",
        "lama.jsonl": "\n".join(
            map(json.dumps, [fact | {"masked_negations": [expected.sentences[1]]}, fact, fact])
        ),
    }
    notices = []
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        words = ("fly", None) if name == "lama.jsonl" else expected.words
        assert load_items(tmp_path / name, notices.append).items == [expected._replace(words=words)]
    assert "line 2: skipped a fact with no negation. Likewise on 1 more line." in notices[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("affirmative,negated\nA ___.,No gap", "line 2: Found 0 gaps"),
        ("affirmative\nA ___.", "line 2: the negated sentence is missing"),
        ("affirmative,negated\nA ___.,A ___.", "line 2: the two sentences are the same"),
        (
            "id,affirmative,negated\n1,A ___.,B ___.\n1,C ___.,D ___.",
            "line 3: the id '1' is used twice",
        ),
        ('{"masked_negations": ["A [MASK]."]}', "line 1: it is not a JSON line with"),
        ("[1, 2]", "looks like JSON"),
        ("affirmative,negated", "no item"),
    ],
)
def test_bad_item_files(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(NegprobeError, match=message):
        load_items(tmp_path / "bad.csv")
