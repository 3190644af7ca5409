"""Ask a model about a sentence that is typed, or about one of the examples."""

from dataclasses import replace
from functools import partial

from ....study.catalogue import EXAMPLES
from ....study.people import MAX_ENTRY_CHARACTERS
from ....text import tidy
from ...controls import Control
from ...parts import asking
from ...request import Request
from ...view import View
from . import answers, steps

QUESTION = "What does a model say to my sentence?"
SENTENCE_LABEL = "Type a sentence with ___ for the gap, and press Enter"
_MINE = "My sentence"
_TWIN, _OTHER_MODEL = "Its un-negated twin", "Another model"
_BESIDE = {"Nothing": "Nothing", _TWIN: "Its twin, or any sentence", _OTHER_MODEL: _OTHER_MODEL}
_MODES = {"Any": "Any sentence", "Build": "The study's three steps"}
_EXAMPLES = {example.title: example for example in EXAMPLES}


def controls(request: Request) -> list[Control]:
    query = request.query
    mode = query.one("mode", "Ask", _MODES, place="folded")
    model = asking.model_menu(request, "ask", "Model", "first")
    if mode.value == "Build":
        return [model, mode, *steps.controls(request)]

    box = query.text("sentence", SENTENCE_LABEL, "sentence", place="first")
    titles = [_MINE, *_EXAMPLES] if box.value else list(_EXAMPLES)
    example = query.one("example", "Examples", titles, place="first")
    example = replace(example, reset_by=("sentence",))

    beside = query.one("beside", "Beside my sentence", _BESIDE, "menu", place="folded")
    second = []
    if beside.value == _TWIN:
        second = [asking.twin_box(request, box.value)]
    elif beside.value == _OTHER_MODEL:
        second = [asking.model_menu(request, "versus", "Other model", "first", model.value)]
    return [
        box,
        example,
        model,
        *second,
        beside,
        query.text("track", "Track a word", place="folded"),
        query.switch("exact", "Keep exact spacing", "folded"),
        query.switch("live", "Ask live, even if the answer is stored", "folded"),
        mode,
    ]


def view(request: Request) -> View:
    model = asking.chosen_model(request, "ask")
    if request["mode"] == "Build":
        return steps.view(request, model)
    warnings = []
    if example := _EXAMPLES.get(request["example"]):
        asked = [(model, sentence) for sentence in example.sentences]
        track, notes = example.track, [example.note]
    else:
        typed = request["sentence"]
        asked = [(model, typed)]
        track, notes = tidy(request["track"])[:MAX_ENTRY_CHARACTERS], []
        if request["beside"] == _OTHER_MODEL:
            asked.append((asking.chosen_model(request, "versus", model.name), typed))
        elif request["twin"]:
            asked.append((model, request["twin"]))
        elif request["beside"] == _TWIN:
            warnings = [asking.suggested_twin(typed)[1]]
    questions = [(one, partial(asking.answer, request, one, text, track)) for one, text in asked]
    shown = answers.side_by_side(request, questions)
    return replace(shown, reading=[*shown.reading, *notes], warnings=[*shown.warnings, *warnings])
