import subprocess
import sys

import pytest

from core.study.english import is_infinitive, suggest_twin
from core.study.people import with_article
from core.text import Cloze
from helpers import ROOT


@pytest.mark.parametrize(
    "profession",
    [
        "a UPS driver",
        "an HVAC technician",
        "a NASA engineer",
        "an SEO specialist",
        "an R&D manager",
        "an MP",
        "a UX designer",
        "an HR manager",
        "a TV host",
        "an X-ray technician",
        "an heir",
        "a hunter",
        "a union rep",
        "an umpire",
        "an usher",
        "an undertaker",
        "a urologist",
        "an émigré",
    ],
)
def test_the_article_follows_the_sound(profession):
    assert with_article(profession.split(" ", 1)[1]) == profession


def test_the_built_in_study_loads_no_grammar_library():
    script = (
        "import sys; from core.engine.run.plan import Run, make_plan; make_plan(Run()); "
        "print({'inflect', 'lemminflect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"


def test_infinitives():
    words = ["cook", "cooking", "cooks", "swam", "sing", "bring", "saw", "table", "kitchen"]
    assert list(filter(is_infinitive, words)) == ["cook", "sing", "bring", "saw", "table"]


@pytest.mark.parametrize(
    ("negated", "twin"),
    [
        ("Birds cannot ___.", "Birds can ___."),
        ("Mary doesn't like to draw. She likes to ___.", "Mary likes to draw. She likes to ___."),
        ("Ann sings and acts. She won't ___.", "Ann sings and acts. She will ___."),
        ("A robin is not a ___.", "A robin is a ___."),
        ("They never ___.", "They ___."),
        ("She chooses not to ___.", "She chooses to ___."),
        ("Tom doesn't eat meat, so he has ___.", "Tom eats meat, so he has ___."),
        ("He didn't go to the ___.", "He went to the ___."),
        ("She no longer likes to ___.", "She still likes to ___."),
        ("We don't really like to ___.", "We really like to ___."),
    ],
)
def test_a_plain_statement_gets_its_twin(negated, twin):
    assert suggest_twin(Cloze.parse(negated)) == (Cloze.parse(twin), "")


def test_a_twin_word_for_word():
    twin = suggest_twin(Cloze.parse("They never ___."), word_for_word=True)
    assert str(twin.cloze) == "They always [MASK]."


@pytest.mark.parametrize("word_for_word", [False, True])
@pytest.mark.parametrize(
    "negated",
    [
        "He doesn't smoke or drink ___.",
        "He doesn't smoke and drink ___.",
        "She didn't lie about the ___.",
        "Why didn't people buy ___?",
        "She has never been to ___.",
        "She doesn't still smoke ___.",
        "She doesn't ___.",
        "She doesn't have any ___.",
        "Never ___ again.",
        "Don't eat the ___.",
        "Not all birds can ___.",
        "There is no ___ here.",
        "Nobody likes to ___.",
        "Fish cant ___.",
        "He has no money and can't buy a ___.",
        "She is not only smart but also ___.",
        "He asks whether or not to ___.",
    ],
)
def test_any_other_sentence_gets_no_twin(negated, word_for_word):
    twin = suggest_twin(Cloze.parse(negated), word_for_word)
    assert twin == (None, "This sentence needs rewording to lose its negation.")
