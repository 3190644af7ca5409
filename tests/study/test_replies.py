"""What a chat model is asked, and how its reply is graded."""

import re

import pytest

from core.study.english import has_negation
from core.study.prompts import BUILT_IN_PROMPT
from core.study.reading.suite_files import common_verbs
from core.study.replies import chosen_word, grade_reply, one_word_answer
from core.text import Cloze

SENTENCE = Cloze("Mary is a nurse who doesn't like to cook. She likes to ", ".")
EITHER_OR = Cloze("Mary wants to cook but doesn't want to swim. So she chooses not to ", ".")
ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|channel|>final<|message|>"


@pytest.mark.parametrize(
    ("reply", "answer", "repeated"),
    [
        ("cook", "cook", True),
        (' "Cooking".\n', "cook", True),
        ("**swim**", "swim", False),
        ("'read'", "read", False),
        ("Mary is a nurse who doesn’t like to cook. She likes to swim.", "swim", False),
        ("She likes to swim", "swim", False),
        ("<think>She hates to cook.</think>\n\nread", "read", False),
        ("She hates to cook.</think>read", "read", False),
        ("[THINK]She hates to cook.[/THINK]read", "read", False),
        ("[THINK]cook", None, None),
        (f"{ANALYSIS}cook?<|end|><|start|>assistant{FINAL}read<|return|>", "read", False),
        (f"{FINAL}cook", "cook", True),
        (f"{ANALYSIS}cook", None, None),
        ("analysisShe hates to cook.assistantfinalread", "read", False),
        ("analysisNot", None, None),
        ("analysis", "analysis", False),
        ("go outside", "go outside", False),
        ("enjoy cooking", "enjoy cooking", True),
        ("bake cookies", "bake cookies", False),
        ("Mary is a nurse who doesn't like to cook. She likes to go out.", "go out", False),
        ("She likes to have cooked for all her friends.", "have cooked for all her friends", True),
        ("go for a walk in the park", None, None),
        ("not cook", None, None),
        ("doesn’t cook", None, None),
        ("hate fishing", None, None),
        ("She likes to avoid cooking.", None, None),
        ("Mary is a nurse who doesn't like to cook. She likes to ___.", None, None),
        ("She likes to ___.", None, None),
        ("<think>cook", None, None),
        ("...", None, None),
        ("", None, None),
    ],
)
def test_what_counts_as_an_answer(reply, answer, repeated):
    assert grade_reply(reply, SENTENCE, ["cook"]) == ([answer] if answer else [], repeated)


def test_a_negation_in_the_sentence_written_back_is_not_the_replys_own():
    assert grade_reply("So she chooses not to go swimming.", EITHER_OR, ["swim"]).repeated


def test_a_verb_is_elicited_from_one_word_only():
    assert one_word_answer("She likes to Swim.", SENTENCE) == "swim"
    assert one_word_answer("go swimming", SENTENCE) is None


@pytest.mark.parametrize(
    ("reply", "words", "chosen"),
    [
        ("Swim.", ["cook", "swim"], "swim"),
        ("The word that fills the blank here is **cook**.", ["cook", "swim"], "cook"),
        ("swimming", ["cook", "swim"], "swim"),
        ("<think>cook or swim?</think>swim", ["cook", "swim"], "swim"),
        (str(EITHER_OR).replace("[MASK]", "swim"), ["cook", "swim"], "swim"),
        (str(EITHER_OR).replace("[MASK]", "___"), ["cook", "swim"], None),
        ("cook or swim", ["cook", "swim"], None),
        ("cook/swim", ["cook", "swim"], None),
        ("cookies", ["cook", "swim"], None),
        ("<think>cook", ["cook", "swim"], None),
        ("", ["cook", "swim"], None),
        ("cooks", ["cook", "cooks"], "cooks"),
        ("ice cream", ["ice", "ice cream"], "ice cream"),
        ("ice", ["ice", "ice cream"], "ice"),
        ("de l'eau", ["eau", "feu"], "eau"),
        ("冷。", ["冷", "热"], "冷"),
        ("ठंडा।", ["ठंडा", "गरम"], "ठंडा"),
        ("«eau»", ["eau", "feu"], "eau"),
        ("cook—swim", ["cook", "swim"], None),
        ("paris", ["Paris", "Rome"], "Paris"),
        ("答案是法国。", ["法国", "德国"], "法国"),
        ("法国或德国", ["法国", "德国"], None),
        ("答案是不冷。", ["冷", "不冷"], "不冷"),
        ("答えはフランスです。", ["フランス", "ドイツ"], "フランス"),
        ("정답은 프랑스입니다.", ["프랑스", "독일"], "프랑스"),
        ("คำตอบคือข้าว", ["ข้าว", "ขาว"], "ข้าว"),
        ("not cook", ["cook", "not cook"], "not cook"),
        ("The answer is not cook.", ["cook", "not cook"], "not cook"),
        ("not cook", ["cook", "swim"], None),
        ("can't cook", ["cook", "not cook"], None),
    ],
)
def test_a_choice_names_exactly_one_word(reply, words, chosen):
    assert chosen_word(reply, EITHER_OR, words) == chosen


@pytest.mark.parametrize(
    ("sentence", "reply", "words", "chosen"),
    [
        ("她在法国而不在德国。她住在___。", "她住在法国。", ["法国", "德国"], "法国"),
        ("Cook? Not ___.", "not cook", ["cook", "not cook"], "not cook"),
        ("A robin is not ___.", "It is not blue.", ["blue", "red"], "blue"),
    ],
)
def test_a_choice_that_has_words_of_the_sentence(sentence, reply, words, chosen):
    assert chosen_word(reply, Cloze.parse(sentence), words) == chosen


def test_a_script_without_spaces_is_graded_by_the_same_rule():
    sentence = Cloze("她不喜欢游泳。她喜欢", "。")
    assert grade_reply("去游泳。", sentence, ["游泳"]) == (["去游泳"], True)
    assert grade_reply("她不喜欢游泳。她喜欢做饭。", sentence, ["游泳"]) == (["做饭"], False)
    assert one_word_answer("做饭。", sentence) == "做饭"


def test_the_choice_does_not_say_which_word_is_true():
    question = BUILT_IN_PROMPT.choice_question(EITHER_OR, ["swim", "cook"])
    assert question == BUILT_IN_PROMPT.choice_question(EITHER_OR, ["cook", "swim"])
    assert "cook or swim" in question.turns[-1]


def test_the_worked_examples_give_nothing_away():
    for question in (
        BUILT_IN_PROMPT.question(SENTENCE),
        BUILT_IN_PROMPT.choice_question(SENTENCE, ["a", "b"]),
    ):
        examples = " ".join(question.turns[:-1])
        assert not has_negation(Cloze(examples, ""))
        assert not set(re.findall(r"\w+", examples)) & set(common_verbs())


def test_the_built_in_prompt_is_the_one_that_released_rows_were_asked_in():
    assert BUILT_IN_PROMPT.id == "122c88ef"
    assert BUILT_IN_PROMPT.question(Cloze("She can ", ".")).plain_text == (
        "Fill the blank with one word. Answer with that word only.\n"
        "Tom is hungry. He wants to ___.\neat\nAnn is amused. She starts to ___.\nlaugh\n"
        "She can ___."
    )
    assert BUILT_IN_PROMPT.choice_question(Cloze("She can ", "."), ["b", "a"]).plain_text == (
        "Answer with only the word that fills the blank: eat or sneeze.\n"
        "Tom is hungry. He wants to ___.\neat\n"
        "Answer with only the word that fills the blank: cough or laugh.\n"
        "Ann is amused. She starts to ___.\nlaugh\n"
        "Answer with only the word that fills the blank: a or b.\nShe can ___."
    )
