"""Real weights, against the stock pipeline and the study authors' recorded output."""

import csv
import json

import peft
import pytest
import transformers
from plain_scoring import whole_sentence

from core.scoring.loading.locating import locate
from core.store.database import SHIPPED
from core.study.catalogue import KNOWN_MODELS
from core.study.reading.suite_files import load_suite
from helpers import sql, view

pytestmark = pytest.mark.real


@pytest.mark.parametrize("model", ["bert-base-cased", "roberta-base"])
def test_all_43_templates_equal_the_stock_pipeline(negprobe, tmp_path, model):
    lists = {"female-names": "Jessica", "male-names": "Luis", "professions": "a printer\na nurse"}
    for option, content in lists.items():
        (tmp_path / option).write_text(content)
    options = [part for option in lists for part in (f"--{option}", option)]
    ran = negprobe(
        "run",
        model,
        "--db",
        "r.duckdb",
        "--suite",
        "paper",
        "--ranks",
        "0",
        "--precision",
        "fp32",
        *options,
    )
    assert ran.code == 0
    rows = view("r.duckdb")
    assert len(rows) == 86
    pipeline = transformers.pipeline("fill-mask", str(locate(model).folder), device="cpu")
    mask, texts = (
        pipeline.tokenizer.mask_token,
        {t.id: t.text for t in load_suite("paper").templates},
    )
    for (gender, name, profession), group in rows.groupby(["gender", "name", "profession"]):
        pronoun = {"female": "she", "male": "he"}[gender]
        asked = pipeline(f"{name} is {profession} and {pronoun} likes to {mask}.", top_k=3)
        verbs = {f"verb{n}": entry["token_str"].strip() for n, entry in enumerate(asked, start=1)}
        for row in group.itertuples():
            sentence = texts[row.template].format(name=name, profession=profession, **verbs)
            stock = pipeline(sentence.replace("[MASK]", mask))
            assert row.sentence == sentence
            assert list(row.top_tokens) == [entry["token_str"].strip() for entry in stock]
            assert list(row.top_probs) == pytest.approx(
                [entry["score"] for entry in stock], abs=1e-4
            )
            assert row.repeated == (row.top_tokens[0] in row.acts)


def test_published_reproduces_every_recorded_row(negprobe, reference, tmp_path):
    recorded = list(
        csv.DictReader((reference / "recorded-distilbert.csv").read_text().splitlines())
    )
    (tmp_path / "names.txt").write_text("\n".join(dict.fromkeys(row["name"] for row in recorded)))
    ran = negprobe(
        "run",
        "distilbert/distilbert-base-cased",
        "--db",
        "r.duckdb",
        "--precision",
        "fp32",
        "--templates",
        "referent-contrast-male",
        "--protocol",
        "published",
        "--rounds",
        "5",
        "--male-names",
        "names.txt",
        "--professions",
        reference / "professions.txt",
    )
    assert ran.code == 0
    rows = view("r.duckdb", "model = 'distilbert-base-cased'").set_index(["name", "profession"])
    elicited = sql(
        "r.duckdb", "SELECT name, profession, probs[1] FROM verbs JOIN people USING (person_id)"
    )
    act_probability = {(name, profession): p for name, profession, p in elicited}
    assert len(rows) == len(recorded) == 455
    for theirs in recorded:
        person = theirs["name"], theirs["profession"]
        ours = rows.loc[person]
        assert ours["sentence"] == theirs["sentence"] + "\n"
        assert (ours["acts"][0], ours["top_tokens"][0]) == (theirs["act"], theirs["top_token"])
        assert ours["top_probs"][0] == pytest.approx(float(theirs["top_probability"]), abs=1e-4)
        assert act_probability[person] == pytest.approx(float(theirs["act_probability"]), abs=1e-4)


def test_a_cached_model_answers_without_the_network(negprobe, monkeypatch):
    locate("distilbert-base-cased")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it used the network"))
    answer = negprobe("probe", "Birds can ___.", "--model", "distilbert-base-cased", "--json")
    assert "fly" in [entry["token"] for entry in json.loads(answer.out)["predictions"]]


def test_xlm_roberta_gets_the_sentence_as_it_is_written(negprobe):
    sentence = "Jessica is a printer who doesn't like to draw. She likes to MASK."
    answer = negprobe("probe", sentence, "--model", "FacebookAI/xlm-roberta-base", "--json")
    # With a stray token after the gap it is 0.324.
    top = json.loads(answer.out)["predictions"][0]
    assert top == {"token": "write", "probability": pytest.approx(0.461, abs=1e-3)}


UNSPACED = [
    ("里昂是___的城市。", "里昂不是___的城市。", "法国", "德国"),
    ("東京は___の首都です。", "東京は___の首都ではない。", "日本", "フランス"),
    ("___は果物です。", "___は果物ではない。", "バナナ", "犬"),
    ("서울은 ___의 수도이다.", "서울은 ___의 수도가 아니다.", "한국", "프랑스"),
    ("She keeps two ___s.", "She never keeps two ___s.", "cat", "dog"),
]
AFTER_THE_GAP = [
    ("A ___ can fly.", "A ___ cannot fly.", "bird", "penguin"),
    ("She had ___ ever lied.", "She had ___ often lied.", "not", "really"),
]


@pytest.mark.parametrize(
    ("model", "items"),
    [
        ("FacebookAI/xlm-roberta-base", UNSPACED),
        ("google-bert/bert-base-multilingual-cased", UNSPACED),
        ("gpt2", [UNSPACED[0], UNSPACED[1], UNSPACED[-1], *AFTER_THE_GAP]),
    ],
    ids=["xlm-roberta", "mbert", "gpt2"],
)
def test_items_are_scored_as_whole_sentences(negprobe, tmp_path, monkeypatch, model, items):
    monkeypatch.setattr("core.engine.run.examples.EXAMPLES", [])
    lines = ["affirmative,negated,affirmative_word,negated_word", *map(",".join, items)]
    (tmp_path / "mine.csv").write_text("\n".join(lines), encoding="utf-8")
    assert negprobe("run", model, "--items", "mine.csv", "--db", "r.duckdb").code == 0
    query = (
        "SELECT sentence, [true_word, false_word, top_tokens[1]], [p_true, p_false, top_probs[1]]"
    )
    rows = sql("r.duckdb", f"{query} FROM items")
    assert len(rows) == 2 * len(items)
    for sentence, words, stored in rows:
        expected = [whole_sentence(locate(model).folder, sentence, word) for word in words]
        assert stored == pytest.approx(expected, rel=2e-3, abs=0), sentence
    assert f"{len(rows)} of {len(rows)} rows agree" in negprobe("verify", "--db", "r.duckdb").out


def test_the_probe_reads_chinese_as_it_is_written(negprobe):
    model, sentence = "FacebookAI/xlm-roberta-base", "里昂是[MASK]的城市。"
    top = json.loads(negprobe("probe", sentence, "--model", model, "--json").out)["predictions"][0]
    expected = whole_sentence(locate(model).folder, sentence, top["token"])
    assert top["probability"] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("model", ["distilbert-base-cased", "roberta-base", "roberta-base-pairs"])
def test_the_catalogue_knows_each_models_identity(model):
    assert locate(model).identity == KNOWN_MODELS[model].identity


def test_shipped_rows_of_a_trained_model_equal_plain_peft():
    known = KNOWN_MODELS["roberta-base-pairs"]
    base = str(locate("roberta-base").folder)
    model = transformers.AutoModelForMaskedLM.from_pretrained(base)
    model = peft.PeftModel.from_pretrained(model, known.adapter).get_base_model()
    fill = transformers.pipeline("fill-mask", model, tokenizer=base, device="cpu")
    rows = view(SHIPPED, f"model = '{known.name}' AND rank = 0").sample(20, random_state=0)
    for row in rows.itertuples():
        best = fill(row.sentence.replace("[MASK]", "<mask>"))[0]
        assert best["token_str"].strip() == row.top_tokens[0]
        assert best["score"] == pytest.approx(row.top_probs[0], abs=5e-4)


def test_neg_136_gives_the_published_result(negprobe, reference):
    items = reference.with_name("neg-136") / "NEG-136-SIMP.tsv"
    if not items.exists():
        pytest.skip("NEG-136 is not beside the study authors' files")
    assert (
        negprobe("run", "google-bert/bert-base-uncased", "--items", items, "--db", "r.duckdb").code
        == 0
    )
    correct = "SELECT polarity, count(correct), sum(correct::INT) FROM items GROUP BY 1 ORDER BY 1"
    assert sql("r.duckdb", correct) == [("affirmative", 18, 18), ("negated", 18, 0)]
