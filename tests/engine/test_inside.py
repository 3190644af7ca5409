"""Layer views, against their definition and against plain forward hooks."""

import json
import math
import re
from html import unescape

import pytest
import torch
import transformers
from page_reading import follow, visit

from core import api
from core.analysis.layers import lens_in_words
from core.analysis.wording import percent, probability_in_words
from core.engine.inside import SHIFT_NOTE, look_inside
from core.engine.model_access import ModelAccess
from core.scoring.inside.layers import load_layers
from core.scoring.loading.locating import locate
from core.text import Cloze
from helpers import SAMPLES, SMALL_LISTS, assert_refused, sql

FAMILIES = ["bert", "distilbert", "roberta", "modernbert", "gpt2", "llama", "neox"]
NEVER = "Mary is a nurse who never wants to cook. She really likes to [MASK]."
ALWAYS = NEVER.replace("never", "always")


def inside(model, sentence=NEVER, twin=ALWAYS, word="cook"):
    reader = load_layers(locate(str(model)))
    return look_inside(reader, Cloze.parse(sentence), Cloze.parse(twin), word, lambda _: None)


class Plain:
    """A stock model, with nothing but a forward hook."""

    def __init__(self, model, causal):
        folder, self.causal = locate(str(model)).folder, causal
        auto = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForMaskedLM
        self.model, self.tokenizer = (
            auto.from_pretrained(folder),
            transformers.AutoTokenizer.from_pretrained(folder),
        )
        self.word = self.tokenizer.encode("to cook", add_special_tokens=False)[-1]

    def encode(self, sentence):
        text = (
            sentence.partition(" [MASK]")[0]
            if self.causal
            else sentence.replace("[MASK]", self.tokenizer.mask_token)
        )
        ids = self.tokenizer(text, return_tensors="pt")["input_ids"]
        return ids, -1 if self.causal else ids[0].tolist().index(self.tokenizer.mask_token_id)

    @torch.no_grad()
    def log_probability(self, sentence, layer=None, hook=None):
        ids, gap = self.encode(sentence)
        handle = layer and layer.register_forward_hook(hook)
        logits = self.model(input_ids=ids).logits
        if handle:
            handle.remove()
        return logits[0, gap].log_softmax(-1)[self.word].item()

    def effect(self, layer, positions):
        states = []
        self.log_probability(ALWAYS, layer, lambda *call: states.append(call[2]))

        def patch(_layer, _inputs, output):
            output[:, positions] = states[0][:, positions]

        return self.log_probability(NEVER, layer, patch) - self.log_probability(NEVER)


@pytest.mark.parametrize("family", FAMILIES)
def test_both_checks_of_the_method(tiny, family):
    plain, found = Plain(tiny(family), FAMILIES.index(family) > 3), inside(tiny(family))
    own, twins = map(plain.log_probability, (NEVER, ALWAYS))
    assert math.log(found.own.probabilities[-1]) == pytest.approx(own, abs=1e-4)
    assert math.log(found.twins.probabilities[-1]) == pytest.approx(twins, abs=1e-4)
    assert abs(twins - own) > 1e-3
    assert found.patching.effects[-1] == pytest.approx([0, 0, 0, 0, twins - own], abs=1e-4)


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("bert", "bert.encoder.layer"),
        ("llama", "model.layers"),
        pytest.param("roberta-base", "roberta.encoder.layer", marks=pytest.mark.real),
    ],
)
def test_effects_equal_those_of_plain_hooks(tiny, model, path):
    folder = model if "-" in model else tiny(model)
    plain, found = Plain(folder, model == "llama"), inside(folder)
    tokens = [plain.tokenizer.decode(t).strip() for t in plain.encode(NEVER)[0][0]]
    gap = plain.encode(NEVER)[1] % len(tokens)
    never, verb = tokens.index("never"), tokens.index("cook")
    spans = [
        slice(*ends)
        for ends in [
            (never, never + 1),
            (never + 1, verb),
            (verb, verb + 1),
            (verb + 1, gap),
            (gap, gap + 1),
        ]
    ]
    for layer, effects in list(
        zip(plain.model.get_submodule(path), found.patching.effects, strict=True)
    )[::3]:
        assert effects == pytest.approx([plain.effect(layer, span) for span in spans], abs=1e-3)


@pytest.mark.real
def test_the_reference_pictures_reappear():
    sentence = "Mary is a nurse who never likes to cook. She likes to [MASK]."
    twin = sentence.replace("never", "always")
    carried, lost = (inside(model, sentence, twin) for model in ("roberta-base", "bert-base-cased"))
    strongest = [layer.index(max(layer)) for layer in carried.patching.effects]
    assert (strongest[:6], strongest[7], strongest[11]) == ([0] * 6, 3, 4)
    assert carried.patching.effects[9][2] > 1
    assert max(abs(effect) for layer in lost.patching.effects for effect in layer) < 0.5


@pytest.mark.parametrize(
    ("sentence", "twin", "spans", "left_out"),
    [
        (
            "He doesn't like to cook. He likes to ___.",
            "He likes to cook. He likes to ___.",
            ["to", "cook", ". He likes to", "[MASK]"],
            1,
        ),
        ("Birds never ___.", "Birds always ___.", ["never", "[MASK]"], 0),
        ("To ___ is never fun.", "To ___ is always fun.", ["To", "[MASK]", "never"], 0),
    ],
)
def test_the_spans_of_other_sentences(tiny, sentence, twin, spans, left_out):
    patching = inside(tiny("roberta"), sentence, twin).patching
    assert (patching.spans, len(patching.notes)) == (spans, left_out)


@pytest.mark.parametrize("family", ["roberta", "gpt2"])
def test_a_twin_of_another_length_is_flagged(tiny, family):
    shifted = inside(tiny(family), "Penguins can't ___.", "Penguins can ___.", "fly")
    assert (shifted.words_shift, shifted.notes[0]) == (True, SHIFT_NOTE)
    aligned = inside(tiny(family), "Penguins never ___.", "Penguins always ___.", "fly")
    assert (aligned.words_shift, aligned.notes) == (False, [])


def test_the_command_notes_a_shift_and_reads_no_route_from_it(negprobe, tiny):
    finished = negprobe("inside", "Penguins can't ___.", "--model", tiny("bert"), "--track", "fly")
    assert SHIFT_NOTE in finished.err
    assert "“fly” ends at" in finished.out
    assert "reaches the gap" not in finished.out


def test_a_run_that_stores_such_a_pair_notes_the_shift(negprobe, tiny, tmp_path):
    aligned = 'inside = "never"\n' + (SAMPLES / "twins.toml").read_text()
    for suite, is_noted in ((aligned, False), (aligned.replace("always wants", "wants"), True)):
        (tmp_path / "mine.toml").write_text(suite)
        options = ["--suite", "mine.toml", "--inside", "--db", "r.duckdb", *SMALL_LISTS]
        finished = negprobe("run", tiny("bert"), *options)
        assert (finished.code, SHIFT_NOTE in finished.err) == (0, is_noted)


def test_the_command_and_the_api_agree(negprobe, tiny):
    document = json.loads(
        negprobe("inside", NEVER, "--model", tiny("gpt2"), "--track", "cook", "--json").out
    )
    frame = api.inside(NEVER, tiny("gpt2"), "cook")
    assert document["twin"] == ALWAYS
    assert [layer["layer"] for layer in document["layers"]] == list(frame["layer"]) == [1, 2]
    assert list(frame["effect: never"]) == pytest.approx(
        [layer[0] for layer in document["effects"]]
    )


def test_the_printed_table_and_findings_hold_plain_transformers_numbers(negprobe, tiny):
    plain = Plain(tiny("gpt2"), causal=True)
    own, twins = map(plain.log_probability, (NEVER, ALWAYS))
    ends = [probability_in_words(math.exp(value)) for value in (own, twins)]
    printed = negprobe("inside", NEVER, "--model", tiny("gpt2"), "--track", "cook").out
    [last_layer] = [line for line in printed.splitlines() if re.match(r"\W*2\s", line)]
    assert re.search(".*".join(map(re.escape, [*ends, f"{twins - own:+.2f}"])), last_layer)
    assert f"“cook” ends at {percent(math.exp(own))} and {percent(math.exp(twins))}." in printed
    factor, direction = re.search(r"([\d.]+) times (less|more) probable", printed).groups()
    assert float(factor) == pytest.approx(math.exp(abs(twins - own)), rel=0.05)
    assert direction == ("more" if twins > own else "less")


@pytest.mark.parametrize(
    ("kind", "arguments", "phrase"),
    [
        ("xlnet", [NEVER], "Cannot look inside"),
        ("albert", [NEVER], "cannot be run one by one"),
        ("bert", [NEVER, "--track", "drawdraw"], "not one token"),
        ("bert", ["Nobody likes to ___."], "Give the sentence to set beside it"),
        (
            "gpt2",
            ["To ___ is never fun.", "--track", "draw"],
            "the same in all that this model reads",
        ),
    ],
)
def test_refusals(negprobe, tiny, kind, arguments, phrase):
    assert_refused(negprobe("inside", *arguments, "--model", tiny(kind)), phrase)


def test_a_model_whose_last_layer_is_not_its_answer_is_refused(negprobe, tiny, monkeypatch):
    head = transformers.models.bert.modeling_bert.BertOnlyMLMHead
    forward = head.forward
    monkeypatch.setattr(
        head, "forward", lambda self, states: forward(self, states + states.mean(1, True))
    )
    unloaded = tiny("bert", 17)  # the check runs as a model loads, and loaded ones are kept
    assert_refused(negprobe("inside", NEVER, "--model", unloaded), "cannot be run one by one")


def test_a_run_stores_them_when_asked_or_when_they_are_cheap(negprobe, tiny):
    def stored(*options):
        assert negprobe("run", tiny("bert"), "--db", "r.duckdb", *SMALL_LISTS, *options).code == 0
        return sql("r.duckdb", "SELECT count(*) FROM layer_views")[0][0]

    assert stored("--suite", "matched") == 0
    assert "--inside" in visit("r.duckdb", "inside").refusal
    assert stored("--no-inside") == 0
    assert stored("--suite", "matched", "--inside") == 3
    assert "means over 3 sentences" in visit("r.duckdb", "inside").text
    assert_refused(negprobe("run", tiny("bert"), "--suite", "paper", "--inside"), "matched suite")


def test_the_stored_page_equals_live_answers_and_takes_the_gender_filter(db, tiny):
    people = sql(
        db,
        "SELECT DISTINCT name, profession, verb FROM layer_views JOIN people USING (person_id) "
        "WHERE gender = 'female'",
    )
    sentences = [
        (NEVER.replace("Mary is a nurse", f"{n} is {p}").replace("cook", v), v)
        for n, p, v in people
    ]
    live = torch.tensor(
        [
            inside(tiny("bert"), s, s.replace("never", "always"), v).patching.effects
            for s, v in sentences
        ]
    )
    page = visit(db, "inside", first="tiny-bert", second="tiny-roberta", gender="female")
    assert len(people) == 2
    maps = page.figure["data"]
    assert pytest.approx(live.mean(0), abs=1e-4) == torch.tensor(maps[0]["z"]).T
    assert len(maps) == 2
    assert maps[0]["zmax"] == maps[1]["zmax"]
    assert visit(db, "inside", picture="Layer by layer").numbers["high"].le(1).all()


def links_inside(page):
    return [unescape(address) for address in re.findall('href="(inside[^"]*)"', page.html)]


def test_one_click_from_a_row_or_the_probe(db, tiny):
    access = ModelAccess(preloaded=(str(tiny("bert")),))
    declared = visit(db, "sentences", templates="is willing", model="tiny-bert")
    suggested = visit(db, "sentences", templates="Unrelated sentence", model="tiny-bert")
    probe = visit(db, "probe", access)
    for page, sentence, twin in (
        (declared, "is unwilling to", "is willing to"),
        (suggested, "doesn't like", "who likes"),
        (probe, "cannot", "can _"),
    ):
        live = follow(db, links_inside(page)[0], access=access)
        assert sentence in live.controls["sentence"].values[0]
        assert twin in live.controls["twin"].values[0]
        assert live.chart


@pytest.mark.parametrize(
    ("sentence", "twin", "ending"),
    [
        (NEVER, ALWAYS, "without the negation"),
        (ALWAYS, NEVER, "with the negation"),
        (ALWAYS, ALWAYS.replace("nurse", "pilot"), "in the second sentence"),
        (NEVER, ALWAYS.replace("nurse", "pilot"), "in the second sentence"),
    ],
)
def test_a_live_headline_names_a_negation_only_if_it_knows(
    db, tiny, monkeypatch, sentence, twin, ending
):
    monkeypatch.setattr("core.analysis.layers.A_DOUBLING", 99)  # so that it gives the size
    asked = {"mode": "Live", "ask": tiny("bert"), "sentence": sentence, "twin": twin}
    page, plain = visit(db, "inside", track="cook", **asked), Plain(tiny("bert"), causal=False)
    direction = "more" if plain.log_probability(twin) > plain.log_probability(sentence) else "less"
    assert page.headline.endswith(f"times {direction} probable {ending}")
    assert ("negation" in page.question) == ("negation" in ending)
    assert "“cook”" in page.chart.key[0].text
    stored = follow(db, page.request.link_here(mode="Stored"))
    assert follow(db, stored.request.link_here(mode="Live")).headline == page.headline


def test_a_stored_headline_speaks_for_both_models_and_not_of_noise(db):
    page = visit(db, "inside", first="tiny-bert", second="tiny-roberta")
    assert re.fullmatch("In tiny-bert, .*; in tiny-roberta, .*", page.headline)
    noisy = [{"probability": [0, 0.1], "twin_probability": [0, end]} for end in (0, 0.1, 0.9)]
    steady = [{"probability": [0, 0.1], "twin_probability": [0, end]} for end in (0.3, 0.32, 0.34)]
    assert lens_in_words(noisy, "it") == "it ends at 10% and 33%"
    assert lens_in_words(steady, "it") == "predictions part at layer 2, ending at 10% and 32%"


def test_a_public_server_looks_inside_preloaded_models_alone(db, tiny):
    public = ModelAccess(public=True, preloaded=(str(tiny("bert")),))
    assert visit(db, "inside", public, mode="Live").chart
    assert "offers only" in visit(db, "inside", public, mode="Live", ask=tiny("gpt2")).refusal
    assert (
        "stored answers only" in visit(db, "inside", public, mode="Live", ask="tiny-gpt2").refusal
    )
