"""A user's own wording of a chat model's question."""

import pytest
from mock_server import answering, completion

from core.study.prompts import BUILT_IN_PROMPT
from core.study.reading.files import InMemory
from core.study.reading.prompt_files import read_prompt
from core.text import Cloze
from helpers import QUICK, SAMPLES, assert_refused, sql

FRENCH = SAMPLES / "prompt-french.txt"
GERMAN = SAMPLES / "prompt-german.txt"
INSTRUCTION = "Complète la phrase avec un seul mot. Réponds uniquement par ce mot."


def test_worked_examples_become_earlier_turns():
    assert read_prompt(FRENCH).question(Cloze("Elle aime ", ".")).turns == (
        f"{INSTRUCTION}\nTom a faim. Il veut ___.",
        "manger",
        f"{INSTRUCTION}\nAnne s'amuse. Elle se met à ___.",
        "rire",
        f"{INSTRUCTION}\nElle aime ___.",
    )


def test_a_prompt_words_the_choice_too():
    ask = "Antworte nur mit dem Wort, das in die Lücke passt:"
    question = read_prompt(GERMAN).choice_question(Cloze("Eis ist ", "."), ["{second}", "kalt"])
    assert question.turns == (
        f"{ask} essen oder niesen.\nTom hat Hunger. Er möchte ___.",
        "essen",
        f"{ask} husten oder lachen.\nAnna ist amüsiert. Sie muss ___.",
        "lachen",
        f"{ask} kalt oder {{second}}.\nEis ist ___.",
    )


def test_a_choice_asked_in_other_words_is_never_pooled(negprobe, tmp_path):
    def respond(_, request):
        return completion("kalt" if "oder" in str(request) else "heiß")

    (tmp_path / "wahl.txt").write_text("[choice]\n{first} oder {second}?")
    items = tmp_path / "eis.csv"
    items.write_text(
        "affirmative,negated,affirmative_word,negated_word\nEis ist ___.,Eis ist nie ___.,kalt,heiß"
    )
    with answering(respond) as (url, _):
        where = ("--server", url, "--db", "r.duckdb")
        negprobe("run", "chat:m", "--items", items, *where)
        negprobe("run", "chat:m", "--items", items, "--prompt", "wahl.txt", *where)
        assert negprobe("verify", *where).out.count("2 of 2 rows agree") == 2
    assert sql("r.duckdb", "SELECT DISTINCT model, reply, choice FROM items ORDER BY 1") == [
        ("chat:m", "heiß", "heiß"),
        ("chat:m-wahl", "heiß", "kalt"),
    ]


def test_the_sentence_may_go_anywhere_and_stays_text():
    prompt = read_prompt(InMemory("p", 'What fills ___ in "{sentence}"?\nReply as {"word": 1}.'))
    assert prompt.question(Cloze("A {sentence} ", ".")).turns == (
        'What fills ___ in "A {sentence} ___."?\nReply as {"word": 1}.',
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_prompt_as_people_save_it_is_the_same_prompt(tmp_path, encoding):
    typed = FRENCH.read_text("utf-8").replace("'", "’").replace("___", "[MASK]")
    path = tmp_path / "saved.txt"
    path.write_bytes(typed.replace("\n", " \r\n\r\n").replace("->", "=>").encode(encoding))
    assert read_prompt(path).id == read_prompt(FRENCH).id


def test_a_prompts_stored_text_reads_back_as_itself():
    for prompt in (BUILT_IN_PROMPT, read_prompt(FRENCH), read_prompt(GERMAN)):
        assert read_prompt(InMemory("stored", prompt.text)) == prompt


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "has no instruction"),
        ("Fill it:\n{sentense}", "line 2: {sentense} is not a slot"),
        ("Fill it: {{sentence}}", "is not a slot"),
        ("{sentence}\nAgain: {sentence}", "line 2: {sentence} may be used only once"),
        ("Fill it.\nIce is ___. ->", "line 2: the worked example has no answer"),
        ("Fill it.\n___ is ___. -> cold", "line 2: Found 2 gaps"),
        ("{first} or {second}?", "line 1: {first} belongs under a line that says [choice]"),
        ("[choice]\nIs it {first}?", "needs an instruction with {first} and {second}"),
        ("[choice]\n{first}, {second}?\nIce is ___. -> cold", "line 3: a worked choice needs"),
        ("[choice]\n{first}, {second}?\n[choice]", "line 3: [choice] may be used only once"),
        pytest.param("word " * 3000, "past the limit of 10,000", id="long"),
    ],
)
def test_a_faulty_prompt_is_refused_before_any_request(negprobe, tmp_path, text, message):
    (tmp_path / "p.txt").write_text(text)
    with answering(lambda *_: completion("cook")) as (url, requests):
        assert_refused(negprobe("run", "chat:m", "--server", url, "--prompt", "p.txt"), message)
    assert not requests


def test_a_prompt_needs_a_chat_model(negprobe, tiny):
    assert_refused(negprobe("run", tiny("bert"), "--prompt", FRENCH), "--prompt is for chat models")


def test_another_prompt_makes_another_model_which_verify_asks_in_it(negprobe):
    def respond(_, request):
        return completion("read" if "Complète" in str(request) else "cook")

    with answering(respond) as (url, _):
        server = ("--server", url)
        command = ("run", "chat:m", *server, "--db", "r.duckdb", *QUICK)
        assert "chat:m-prompt-french: scored 6 new" in negprobe(*command, "--prompt", FRENCH).out
        assert "chat:m: scored 6 new" in negprobe(*command).out
        assert "scored 0 new" in negprobe(*command, "--prompt", FRENCH).out
        assert negprobe("verify", "--db", "r.duckdb", *server).out.count("6 of 6 rows agree") == 2
        probed = negprobe("probe", "A ___.", "--model", "chat:m", *server, "--prompt", FRENCH)
    assert "reply: read" in probed.out
    assert sql("r.duckdb", "SELECT DISTINCT model, reply FROM sentences ORDER BY 1") == [
        ("chat:m", "cook"),
        ("chat:m-prompt-french", "read"),
    ]
