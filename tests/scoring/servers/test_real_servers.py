"""Real servers, against the same weights in plain transformers and against asking them directly."""

import shutil

import httpx2
import pytest
import real_servers
import torch
import transformers
from huggingface_hub import hf_hub_download

from core.errors import ModelError
from core.scoring import Comparison, Weight, Word
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.study.prompts import BUILT_IN_PROMPT
from core.text import Cloze
from helpers import QUICK, assert_refused, paper_clozes, program, sql

pytestmark = pytest.mark.slow
CLOSE = {"rel": 0.03, "abs": 0}
"""llama.cpp keeps its cache in 16 bits."""


@pytest.fixture(scope="module")
def folder(tiny, tmp_path_factory):
    """A tiny llama that, like a real one, never writes its start token."""
    folder = shutil.copytree(tiny("llama"), tmp_path_factory.mktemp("weights") / "tiny")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    model.lm_head.weight[model.config.bos_token_id] = 0
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def gguf(folder, tmp_path_factory):
    return real_servers.write_gguf(folder, tmp_path_factory.mktemp("gguf") / "tiny.gguf")


@pytest.fixture(scope="module")
def llama_server(gguf):
    """Its defaults would spoil any result that let them through."""
    spoilt = ["--repeat-penalty", 0.01, "--presence-penalty", 2, "--temp", 2]
    with real_servers.llama_server(gguf, *spoilt) as url:
        yield url


@pytest.fixture(scope="module")
def llama_cpp_python(gguf):
    with real_servers.llama_cpp_python(gguf) as url:
        yield url


@pytest.fixture(scope="module", params=["llama_server", "llama_cpp_python"])
def url(request):
    return request.getfixturevalue(request.param)


def served(url, name="tiny"):
    return find_model(name, Settings(server=url)).load(print)


class Plain:
    def __init__(self, folder):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder)

    def next(self, ids):
        with torch.no_grad():
            return self.model(torch.tensor([ids])).logits[0].softmax(-1)

    def fillers(self, cloze, count=20):
        """The likeliest next tokens and their scores, best first."""
        ids = self.tokenizer.encode(cloze.before.rstrip())
        stop = self.tokenizer.convert_tokens_to_ids(".")
        firsts = zip(*(part.tolist() for part in self.next(ids)[-1].topk(count)), strict=True)
        scores = {
            self.tokenizer.decode([token]): first * self.next([*ids, token])[-1, stop].item()
            for first, token in firsts
        }
        return dict(sorted(scores.items(), key=lambda pair: -pair[1]))

    def weight(self, cloze, word):
        encoded = self.tokenizer(cloze.before + word + cloze.after, return_offsets_mapping=True)
        ids, start, end = encoded.input_ids, len(cloze.before.rstrip()), len(cloze.before + word)
        own = [at for at, (a, b) in enumerate(encoded.offset_mapping) if b > start and a < end]
        chain = self.next(ids)[range(own[0] - 1, len(ids) - 1), ids[own[0] :]]
        return chain.double().prod().item(), len(own)


@pytest.fixture(scope="module")
def plain(folder):
    return Plain(folder)


def test_gaps_are_filled_as_in_plain_transformers(url, plain):
    scorer, clozes = served(url), paper_clozes()[::24]
    for cloze, found in zip(
        clozes, scorer.fill(clozes, [[Word("draw")]] * len(clozes)), strict=True
    ):
        expected = plain.fillers(cloze)
        [word, score] = found.top[0]
        assert score == pytest.approx(max(expected.values()), **CLOSE)
        assert score == pytest.approx(expected[word.text], **CLOSE)
        assert found.target_probability == pytest.approx(plain.weight(cloze, "draw")[0], **CLOSE)
    fillers = plain.fillers(clozes[0], 100)
    words = {text: p for text, p in fillers.items() if text[0] == " " and text[1:].isalpha()}
    [verbs] = scorer.rank(clozes[:1], 3, whole_words=True)
    # Words that nearly tie may swap places.
    best = pytest.approx(list(words.values())[:3], **CLOSE)
    assert [words[verb.word.text] for verb in verbs] == best
    assert [verb.probability for verb in verbs] == best
    assert scorer.verb("draw").text == " draw" and scorer.verb("xqzw").token_id is None


def weights(url, sentence, *words):
    cloze = Cloze.parse(sentence)
    [found] = served(url).compare([Comparison(cloze, dict.fromkeys(words, cloze), cloze)])
    return found.weights


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("A ___ doesn't fly.", ["nurse", "xylophone"]),
        ("She likes two ___s.", ["nurse", "work"]),
        ("She likes to ___", ["draw", "not draw"]),
    ],
)
def test_a_word_is_weighed_with_its_whole_sentence(url, plain, sentence, words):
    for word, (probability, tokens) in weights(url, sentence, *words).items():
        expected, length = plain.weight(Cloze.parse(sentence), word)
        assert (probability, tokens) == (pytest.approx(expected, **CLOSE), length)


def test_a_character_of_several_tokens(llama_server, llama_cpp_python, plain):
    """llama-cpp-python drops such characters from its echo, so there it is not graded."""
    expected, length = plain.weight(Cloze("是", "。"), "法")
    [(probability, tokens)] = weights(llama_server, "是___。", "法").values()
    assert (probability, tokens) == (pytest.approx(expected, **CLOSE), length)
    assert weights(llama_cpp_python, "是___。", "法") == {"法": Weight()}


def test_a_sentence_that_is_too_long_is_not_graded(url):
    assert weights(url, "She likes to draw. " * 100 + "A ___.", "nurse") == {"nurse": Weight()}


def test_an_echo_that_is_out_by_one_token_is_refused(folder, tmp_path):
    """llama-cpp-python's is, for a model with no start token."""
    gguf = real_servers.write_gguf(folder, tmp_path / "m.gguf", has_start_token=False)
    with (
        real_servers.llama_cpp_python(gguf) as url,
        pytest.raises(ModelError, match="not the model's raw ones"),
    ):
        served(url)


def test_a_run_is_stored_under_the_servers_name_resumes_and_verifies(
    negprobe, llama_server, tmp_path
):
    items = tmp_path / "jobs.csv"
    items.write_text("affirmative,negated,affirmative_word,negated_word\nA ___.,No ___.,nurse,vet")
    where = ("--server", llama_server, "--db", "r.duckdb")
    command = ("run", "llama-70b", *where, *QUICK, "--suite", "paper")
    assert "tiny.gguf: scored 6 new" in negprobe(*command).out
    assert "tiny.gguf: scored 2 new" in negprobe(*command, "--items", items).out
    found = "SELECT model, kind, precision, count(p_act) FROM sentences GROUP BY ALL"
    assert sql("r.duckdb", found) == [("tiny.gguf", "causal", "server", 6)]
    assert sql("r.duckdb", "SELECT count(correct) FROM items") == [(2,)]
    assert "8 of 8 rows agree" in negprobe("verify", *where).out
    probed = negprobe("probe", "She likes to ___.", "--model", "m", *where[:2], "--track", "draw")
    assert probed.code == 0 and "draw" in probed.out
    assert_refused(negprobe(*command[:6], "--ranks", "50"), "rank 0")


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    program("ollama")  # skips before the download
    weights = tmp_path_factory.mktemp("smol")
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        shutil.copy(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name), weights / name)
    folder = tmp_path_factory.mktemp("ollama")
    with real_servers.ollama(folder, "smol", weights) as url:
        yield url


@pytest.mark.real
def test_a_server_with_no_probabilities_gives_the_command_that_works(negprobe, ollama):
    refused = negprobe("run", "smol", "--server", ollama, "--db", "r.duckdb", *QUICK)
    assert_refused(refused, f"negprobe run chat:smol --server {ollama}")


def replies(url, name, clozes):
    return [found.reply for found in served(url, name).fill(clozes, [[]] * len(clozes))]


@pytest.mark.real
def test_ollama_replies_as_it_does_when_asked_directly_with_no_penalty(ollama):
    def directly(cloze, **options):
        request = {"model": "smol", "messages": BUILT_IN_PROMPT.question(cloze).messages}
        request |= {"stream": False, "options": {"temperature": 0, **options}}
        chat = ollama.replace("/v1", "/api/chat")
        return httpx2.post(chat, json=request, timeout=120).json()["message"]["content"].strip()

    clozes = paper_clozes()[::10]
    ours = replies(ollama, "chat:smol", clozes)
    assert ours == [directly(cloze, repeat_penalty=1) for cloze in clozes]
    assert any(reply != directly(cloze) for reply, cloze in zip(ours, clozes, strict=True))


def test_llama_servers_default_penalties_are_turned_off(gguf):
    def directly(**settings):
        request = {"messages": BUILT_IN_PROMPT.question(cloze).messages, "temperature": 0}
        body = httpx2.post(f"{url}/chat/completions", json=request | settings).json()
        return body["choices"][0]["message"]["content"].strip()

    # Random weights would write stray bytes without end, so the server holds them to letters.
    letters = ["--grammar", "root ::= [a-z ]{60}"]
    cloze = Cloze("To ", ".")
    # A penalty below 1 rewards repeats, so it shows even in a reply that would have had none.
    with real_servers.llama_server(gguf, "--repeat-penalty", 0.01, *letters) as url:
        assert replies(url, "chat:tiny", [cloze]) == [directly(repeat_penalty=1)] != [directly()]
