"""Inside a model: its answer layer by layer, and where the negation is held. Stored, or live."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from ....analysis import layers, paper
from ....engine import inside as engine
from ....engine.model_access import ModelChoice, NeedsDownloadError
from ....errors import NegprobeError
from ....figures.charts import Chart, Key, Tone
from ....store import queries
from ....store.queries import PersonLayerViews
from ....store.records import LayerViews
from ....text import counted
from ...controls import Control, Query
from ...filters import OF_MODELS
from ...parts import asking, examples
from ...parts.examples import Example
from ...parts.sentence_table import twin_pattern
from ...request import Request
from ...view import View
from . import charts

QUESTION = "Where does the negation act?"
_TRAVELS, BY_LAYER = "Where the negation travels", "Layer by layer"
_SENTENCE = "Mary is a nurse who never wants to cook. She really likes to [MASK]."
_WITHOUT_A_NEGATION = "Where in the model do the two sentences part?"
_NEGATED, _AFFIRMED = Key("with the negation", Tone.NEGATED), Key("without it", Tone.AFFIRMED)
_KEYS = {
    layers.Second.AFFIRMED: (_NEGATED, _AFFIRMED),
    layers.Second.NEGATED: (_AFFIRMED, _NEGATED),
    layers.Second.UNKNOWN: (Key("first sentence", Tone.NEUTRAL), Key("second", Tone.BASELINE)),
}
_NO_SECOND = "No second model"
_READING = {
    BY_LAYER: [
        "A model works on a sentence in steps, called layers. Each line shows how probable the "
        "word would be if the model stopped after that layer. The last layer is its real answer.",
        "Early layers were never trained to be read in this way, so they are only a rough guide. "
        "The method is called the logit lens.",
    ],
    _TRAVELS: [
        "A model works on a sentence in steps, called layers, and after each it holds a state for "
        "every word. For each cell, the model reads the first sentence, but at that layer those "
        "words get the states that they had in the second. Orange means that this makes the bold "
        "word more probable, and grey less. The stronger the colour, the more of the difference "
        "between the sentences those words held.",
        "This shows where something is held, and does not explain how it is used. The effects of "
        "several words need not add up. The method is called activation patching, and an effect "
        "is a change in log-probability.",
    ],
}
_CAUSAL = (
    "A causal model answers from the last word before the gap. Its probability here leaves out "
    "the full stop, unlike on the other pages."
)


def is_live(query: Query) -> bool:
    return query.says("mode", "Live")


def filters(query: Query) -> Collection[str]:
    return () if is_live(query) else (*OF_MODELS[1:], "gender", "suite", "cohort")


def controls(request: Request) -> list[Control]:
    query = request.query
    picture = query.one("picture", "Picture", [_TRAVELS, BY_LAYER])
    mode = query.one("mode", "Sentence", {"Stored": "Stored", "Live": "My sentence"})
    if is_live(query):
        offered = asking.choices(request)
        model = request.access.default_choice(offered)
        with suppress(NegprobeError):  # the view says what is wrong with the name
            model = _live_model(request)
        return [
            *asking.boxes(query, _SENTENCE, word_for_word=True),
            asking.picker(request, [model], offered, takes_several=False),
            query.text("track", "Track a word", place="first"),
            picture,
            mode,
            *query.kept("first", "second"),
        ]
    models, typed = list(_stored_views(request)), query.kept("sentence", "twin", "ask", "track")
    if not models:
        return [picture, mode, *typed]
    first = request.model_menu("first", "Model", models, "roberta-base")
    others = {_NO_SECOND: _NO_SECOND} | {model: request.label(model) for model in models}
    second = query.one("second", "Beside it", others, "menu", place="folded")
    return [picture, first, mode, second, *typed]


def _live_model(request: Request) -> ModelChoice:
    offered, typed = asking.choices(request), request.query.typed("ask").strip()
    return request.access.find(typed, offered) if typed else request.access.default_choice(offered)


def view(request: Request) -> View:
    return _live(request) if is_live(request.query) else _stored(request)


def _stored_views(request: Request) -> dict[str, list[PersonLayerViews]]:
    results = request.results
    rows = queries.layer_views(results.path, results.selection, request.suite or paper.MATCHED)
    by_model = {model: [row for row in rows if row["model"] == model] for model in results.models}
    return {model: own for model, own in by_model.items() if own}


def _stored(request: Request) -> View:
    stored = _stored_views(request)
    if not stored:
        raise NegprobeError(
            "None of these models has stored layer views. `negprobe run MODEL --suite matched "
            "--inside` stores them, and My sentence needs none."
        )
    shown = {m: stored[m] for m in (request["first"], request["second"]) if m in stored}
    row = shown[request["first"]][0]
    twin = twin_pattern(request.results, row["suite"], row["condition"], row["gender"])
    slots = [row["name"], row["profession"], *[row["verb"]] * 3]
    texts = [row["pattern"].format(*slots), twin.format(*slots)]
    people = counted(min(map(len, shown.values())), "sentence")
    is_causal = not all(request.results.kind(model).reads_past_gap for model in shown)
    labels = {model: request.label(model) for model in shown}
    view = _picture(request, shown, labels, texts, layers.Second.AFFIRMED, is_causal)
    caption = (
        f"{view.reading[0]} Values are means over {people}, each with another profession. The "
        "words shown are the first sentence's, and bands are 95% intervals."
    )
    return replace(view, reading=[caption, *view.reading[1:]])


def _live(request: Request) -> View:
    model = _live_model(request)
    label = asking.label(request, model)
    cloze, twin, *_ = engine.sentence_and_twin(request["sentence"], request["twin"])
    if cloze == twin:
        raise NegprobeError("Edit the second box, so that there are two sentences to compare.")
    progress = request.progress if request["picture"] == _TRAVELS else None
    try:
        with request.access.layer_reader(model) as reader:
            found = engine.look_inside(reader, cloze, twin, request["track"], progress)
            is_causal = not reader.profile.kind.reads_past_gap
    except NeedsDownloadError:
        return View("inside", QUESTION, "No answer yet", downloadable={model.source: label})
    rows, texts = {model.name: [found.row()]}, [str(cloze), str(twin)]
    second = layers.Second.of(cloze, twin)
    shown = _picture(
        request, rows, {model.name: label}, texts, second, is_causal, found.words_shift
    )
    return replace(shown, warnings=found.notes if progress else [])


def _picture(
    request: Request,
    rows: Mapping[str, Sequence[LayerViews]],
    labels: Mapping[str, str],
    texts: Sequence[str],
    second: layers.Second,
    is_causal: bool,
    words_shift: bool = False,
) -> View:
    by_layer, keys = request["picture"] == BY_LAYER, _KEYS[second]
    average = layers.lens if by_layer else layers.effects
    frames = {labels[model]: average(model, own) for model, own in rows.items()}
    numbers = pd.concat(frames.values(), ignore_index=True)
    verb = next(iter(rows.values()))[0]["verb"]
    word = f"“{verb}”" if is_live(request.query) else layers.THE_VERB
    chart: Chart
    if by_layer:
        found = {labels[model]: layers.lens_in_words(own, word) for model, own in rows.items()}
        chart = charts.curves(frames, word, keys)
    else:
        found = {
            label: layers.effects_in_words(frame, word, second, words_shift)
            for label, frame in frames.items()
        }
        named = word if is_live(request.query) else f"{word} (here “{verb}”)"
        chart = charts.heat_map(frames, named)
    lines = (Example(text, [verb], key) for text, key in zip(texts, keys, strict=True) if text)
    return View(
        "inside",
        _WITHOUT_A_NEGATION if second is layers.Second.UNKNOWN else QUESTION,
        "In " + "; in ".join(f"{label}, {finding}" for label, finding in found.items()),
        examples.show(*lines),
        chart,
        reading=[*_READING[request["picture"]], *([_CAUSAL] if is_causal else [])],
        folds={"The numbers": charts.numbers_table(numbers)},
        numbers=numbers,
    )
