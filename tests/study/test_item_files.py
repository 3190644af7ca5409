"""Reading item files."""

import json
import shlex

import pytest

from core.errors import NegprobeError
from core.study.items import Item, Side, load_items
from core.study.reading.columns import parse_headings

CAN, CANNOT = "Birds can [MASK].", "Birds cannot [MASK]."
BIRDS = Item.pair("1", (CAN, CANNOT), ("fly", "read"))
SENTENCES = "sentence,true_word,false_word"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
        return load_items(tmp_path / "mine.csv", **options).items

    return read


@pytest.mark.parametrize(
    "text",
    [
        "My set\nNegated;Affirmative;Affirmative word;negated_word\n"
        "Birds cannot ___.;Birds can ___.;fly;read",
        "item\tcontext_aff\tcontext_neg\ttarget_aff\ttarget_neg\tlicensing\n"
        "1\tBirds can\tBirds cannot\tfly\tread\tY",
        f"id,polarity,{SENTENCES}\n1,Negative,{CANNOT},read,fly\n1,affirmative,{CAN},fly,read",
    ],
)
def test_a_pair_in_each_layout(read, text):
    assert read(text) == [BIRDS]


def test_negated_lama_keeps_the_numbers_of_the_facts_that_have_a_negation(read):
    fact = {"masked_sentences": [CAN, "x"], "obj_label": "fly", "evidences": [{"a": 1}]}
    facts = [fact, fact | {"masked_negations": [CANNOT]}, fact | {"masked_negations": []}]
    notices = []
    items = read("\n".join(map(json.dumps, facts)), notify=notices.append)
    assert items == [Item.pair("2", (CAN, CANNOT), ("fly", None))]
    assert "record 1: skipped a fact with no negation. Likewise on 1 more line." in notices[-1]


def test_sentences_on_their_own(read):
    text = f"{SENTENCES},polarity,group,category\n{CAN},fly,read,,,\n{CANNOT},read,fly,neg,g,c"
    assert read(text) == [
        Item("1", (Side(None, CAN, "fly", "read"),)),
        Item("2", (Side("negated", CANNOT, "read", "fly"),), "g", "c"),
    ]


def test_an_export_of_two_models_gives_each_item_once(read):
    rows = [
        f"1,affirmative,{CAN},fly,read,g",
        f"1,negated,{CANNOT},read,fly,g",
        "2,,Go___.,'-ing,ne,",
    ]
    lines = [f"{model},{row}" for model in "ab" for row in rows]
    assert read("\n".join([f"model,item,polarity,{SENTENCES},item_group", *lines])) == [
        BIRDS._replace(group="g"),
        Item("2", (Side(None, "Go[MASK].", "-ing", "ne"),)),
    ]


def test_an_id_with_a_hash_and_a_quoted_null_are_kept(read):
    text = f'id,{SENTENCES}\n#1,It is ___.,"NULL",zero\n# 2 is dropped, for now\n'
    assert read(text) == [Item("#1", (Side(None, "It is [MASK].", "NULL", "zero"),))]


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        (f"Nr;Der Satz;richtig;falsch\n1;{CAN};fly;read", (Side(None, CAN, "fly", "read"),)),
        (f"Art\tja\tnein\tWort ja\tWort nein\nTier\t{CAN}\t{CANNOT}\tfly\tread", BIRDS.sides),
        (f"sentence,good,bad\n{CAN},fly,read", (Side(None, CAN, "fly", "read"),)),
        (f"句子,对,错\n{CAN},fly,read", (Side(None, CAN, "fly", "read"),)),
    ],
)
def test_other_headings_are_listed_with_options_that_work_when_pasted(read, text, sides):
    with pytest.raises(NegprobeError, match=r"line 1: no header names .* This row has '") as error:
        read(text)
    options = shlex.split(str(error.value).partition("as in: ")[2])
    assert set(options[::2]) == {"--column"}
    assert read(text, headings=parse_headings(options[1::2]))[0].sides == sides


def test_the_users_heading_comes_before_ours(read):
    text = f"item,true_word,false_word\n{CAN},fly,read"
    assert read(text, headings={"sentence": "item"})[0].id == "1"
    with pytest.raises(NegprobeError, match="--column names 'Gruppe', but the headings are 'item'"):
        read(text, headings={"sentence": "item", "group": "Gruppe"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("affirmative,negated\nA ___.,No gap", "line 2: negated: Found 0 gaps"),
        ("affirmative,negated\nA ___.,", "line 2: the column 'negated' is empty"),
        ("affirmative,negated\nA ___.,A ___.", "line 2: the two sentences are the same"),
        ("id,affirmative,negated\n1,A ___.,B ___.\n1,C ___.,D ___.", "line 3: the id '1' is used"),
        (f"id,{SENTENCES}\n1,A ___.,a,b\n1,B ___.,a,b", "line 3: the id '1' is used twice"),
        (f"id,group,{SENTENCES}\n1,g,A ___.,a,b\n1,h,A ___.,a,b", "line 3: .* has two groups"),
        (f"{SENTENCES}\nA ___.,a,", "line 2: a sentence on its own needs"),
        (f"{SENTENCES}\nA ___.,a,a", "line 2: 'a' cannot be both"),
        (f"{SENTENCES},polarity\nA ___.,a,b,1", "polarity: '1' is neither affirmative nor negated"),
        ('{"sentence": "A ___.", "true_word": ["a", "b"], "false_word": "c"}', "several values"),
        ('{"id": 1, "question": {"stem": "A ___."}}\n{"id": 2}', "has 'id' and 'question'"),
        ('{"id": 1}\n{"id": 2,\n{"id": 3}', "not a table in JSON or JSON lines: .* line 3"),
        ("affirmative,negated", "nothing below the header"),
    ],
)
def test_bad_item_files(read, text, message):
    with pytest.raises(NegprobeError, match=f"mine.csv.*{message}"):
        read(text)
