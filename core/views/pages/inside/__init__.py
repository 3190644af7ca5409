"""Inside a model: its answer layer by layer, and where the negation is held. Stored, or live."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ....analysis import layers, paper
from ....engine import inside as engine
from ....engine.model_access import NeedsDownloadError
from ....errors import NegprobeError
from ....figures.charts import Chart, Key, Text, Tone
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
from ..probe import SENTENCE_LABEL
from . import charts

QUESTION = "Where in the model does the negation act?"
_TRAVELS, BY_LAYER = "Where the negation travels", "Layer by layer"
_SENTENCE = "Mary is a nurse who never wants to cook. She really likes to [MASK]."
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
        "every word. For each cell, the model reads the negated sentence, but at that layer those "
        "words get the states that they had in its twin. The stronger the orange, the more "
        "probable that makes the tracked word, so the more of the negation those words held. "
        "Grey is a change the other way.",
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
        box = query.text("sentence", SENTENCE_LABEL, "sentence", default=_SENTENCE, place="first")
        return [
            box,
            asking.twin_box(request, box.value, word_for_word=True),
            asking.model_menu(request, "ask", "Model", "first"),
            query.text("track", "Track a word", place="first"),
            picture,
            mode,
        ]
    models = list(_stored_views(request))
    if not models:
        return [picture, mode]
    others = {_NO_SECOND: _NO_SECOND} | {model: request.label(model) for model in models}
    second = query.one("second", "Beside it", others, "menu", place="folded")
    return [picture, request.model_menu("first", "Model", models, "roberta-base"), mode, second]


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
    keys = Key("ruled out", Tone.NEGATED), Key("affirmed", Tone.AFFIRMED)
    example = _example([row["pattern"].format(*slots), twin.format(*slots)], row["verb"], keys)
    people = counted(min(map(len, shown.values())), "sentence")
    is_causal = not all(request.results.kind(model).reads_past_gap for model in shown)
    view = _picture(request, shown, "the bold verb", keys, example, is_causal)
    caption = (
        f"{view.reading[0]} Values are means over {people}, each with another profession. The "
        "words shown are the first sentence's, and bands are 95% intervals."
    )
    return replace(view, reading=[caption, *view.reading[1:]])


def _live(request: Request) -> View:
    model = asking.chosen_model(request, "ask")
    cloze, twin, *_ = engine.sentence_and_twin(request["sentence"], request["twin"])
    progress = request.progress if request["picture"] == _TRAVELS else None
    try:
        with request.access.layer_reader(model) as reader:
            found = engine.look_inside(reader, cloze, twin, request["track"], progress)
            is_causal = not reader.profile.kind.reads_past_gap
    except NeedsDownloadError as error:
        return View(
            "inside", QUESTION, "No answer yet", warnings=[str(error)], downloadable=[model.source]
        )
    keys = Key("your sentence", Tone.NEGATED), Key("its twin", Tone.AFFIRMED)
    example = _example([str(cloze), str(twin)], found.word, keys)
    rows = {model.name: [found.row()]}
    shown = _picture(request, rows, f"“{found.word}”", keys, example, is_causal, found.words_shift)
    return replace(shown, warnings=found.notes if progress else [])


def _example(texts: Sequence[str], word: str, keys: Sequence[Key]) -> list[Text]:
    lines = (Example(text, [word], key) for text, key in zip(texts, keys, strict=True) if text)
    return examples.show(*lines)


def _picture(
    request: Request,
    rows: Mapping[str, Sequence[LayerViews]],
    word: str,
    keys: Sequence[Key],
    example: Sequence[Text],
    is_causal: bool,
    words_shift: bool = False,
) -> View:
    by_layer = request["picture"] == BY_LAYER
    average = layers.lens if by_layer else layers.effects
    frames = {model: average(model, own) for model, own in rows.items()}
    first = next(iter(frames))
    numbers = pd.concat(frames.values(), ignore_index=True)
    chart: Chart
    if by_layer:
        headline = layers.lens_in_words(frames[first], first, word)
        chart = charts.curves(frames, word, keys)
    else:
        headline = layers.effects_in_words(frames[first], first, word, words_shift)
        chart = charts.heat_map(frames, word)
    return View(
        "inside",
        QUESTION,
        headline,
        example,
        chart,
        reading=[*_READING[request["picture"]], *([_CAUSAL] if is_causal else [])],
        folds={"The numbers": charts.numbers_table(numbers)},
        numbers=numbers,
    )
