"""Ask up to six models about a sentence and its twin."""

from dataclasses import replace
from functools import partial

from ....analysis import wording
from ....engine.model_access import AmbiguousModelError, ModelChoice
from ....errors import NegprobeError
from ....figures.charts import Span, Text
from ....study.catalogue import EXAMPLES
from ...controls import Control, Query
from ...parts import asking
from ...request import Request
from ...view import View
from . import answers, board, steps

QUESTION = "Try any sentence, with ___ for the gap"
USUAL_MODELS = (
    "distilbert-base-cased",
    "bert-large-cased",
    "gpt2",
    "roberta-base",
    "roberta-large",
)
_MOST_MODELS = 6
_MODES = {"Any": "Any sentence", "Build": "The study's steps"}
_EXAMPLES = {example.title: example for example in EXAMPLES}


def controls(request: Request) -> list[Control]:
    query, offered = request.query, asking.choices(request)
    models = asking.picker(request, _models(request, offered)[0], offered, takes_several=True)
    bars = query.text("bars", reset_by=("sentence", "example", "ask", "mode"))
    mode = query.one("mode", "Ask", _MODES, place="folded")
    if mode.value == "Build":
        typed = query.kept("sentence", "twin", "example", "track", "exact")
        return [*steps.controls(query), models, mode, bars, *typed]
    track = query.text("track", "Track a word", place="folded")
    exact = query.switch("exact", "Ask it exactly as typed", "folded")
    exact = replace(exact, reset_by=("sentence", "example"))
    return [*_boxes(query), models, track, exact, mode, bars, *query.kept(*steps.KEYS)]


def _boxes(query: Query) -> list[Control]:
    """An example fills the boxes, and stays marked until a sentence is typed."""
    buttons = query.one("example", "Examples", list(_EXAMPLES), place="first")
    buttons, example = replace(buttons, reset_by=("sentence",)), _EXAMPLES[buttons.value]
    if query.typed("example"):
        query = query.without(["sentence"])
    sentence, twin = asking.boxes(query, *example.sentences)
    if sentence.in_link:
        buttons = replace(buttons, values=(), in_link=False)
    return [sentence, twin, buttons]


def _models(
    request: Request, offered: dict[str, ModelChoice]
) -> tuple[list[ModelChoice], dict[str, list[str]]]:
    """The models that were asked for, and the matches of each name that could be several."""
    given = (name.strip() for name in request.query.given.get("ask", ()))
    found, unclear = [], {}
    for name in list(dict.fromkeys(filter(None, given)))[: _MOST_MODELS + 1]:
        try:
            found.append(request.access.find(name, offered))
        except AmbiguousModelError as error:
            unclear[name] = error.matches
    unique = {model.source: model for model in found}
    return list(unique.values()) if found or unclear else _usual(request, offered), unclear


def _usual(request: Request, offered: dict[str, ModelChoice]) -> list[ModelChoice]:
    """The preloaded models, or else stored ones. What is downloaded makes no difference."""
    if preloaded := [one for one in offered.values() if one.source in request.access.preloaded]:
        return preloaded[:_MOST_MODELS]
    stored = request.results.stored_models
    names = [name for name in USUAL_MODELS if name in stored]
    names += [name for name, row in stored.items() if not (name in names or wording.is_ours(row))]
    first = names[: len(USUAL_MODELS)] or ["roberta-base"]
    return [request.access.find(name, offered) for name in first]


def view(request: Request) -> View:
    offered = asking.choices(request)
    found, unclear = _models(request, offered)
    if len(found) + len(unclear) > _MOST_MODELS:
        raise NegprobeError(f"At most {_MOST_MODELS} models can be asked at once. Remove one.")
    if unclear and not request.has_links:
        raise AmbiguousModelError(*unclear.popitem())
    models = {asking.value_of(model, offered): model for model in found}
    if request["mode"] == "Build":
        question, poll = "How does the study build a sentence?", steps.poll(request)
    else:
        question, poll = (
            QUESTION if request.has_links else "One word fills the gap",
            _typed(request),
        )
    choices = [_choice(request, name, matches) for name, matches in unclear.items()]
    return board.view(request, question, models, replace(poll, links=choices))


def _choice(request: Request, typed: str, matches: list[str]) -> Text:
    picker = request.controls["ask"]
    line = [Span(f"Which “{typed}” do you mean?", is_bold=True)]
    for name in matches:
        link = request.link_here(ask=[*picker.values, name])
        line += [Span("\u2003"), Span(picker.choices[name], link=link)]
    return tuple(line)


def _typed(request: Request) -> answers.Poll:
    read = [answers.read(request[box], bool(request["exact"])) for box in ("sentence", "twin")]
    if isinstance(read[0], NegprobeError) and isinstance(read[1], NegprobeError):
        raise read[0]
    clozes = list(dict.fromkeys(one for one in read if not isinstance(one, NegprobeError)))
    warnings = [
        f"The {which} sentence was not asked. {one}"
        for which, one in zip(("first", "second"), read, strict=True)
        if isinstance(one, NegprobeError)
    ]
    is_a_copy = read[0] == read[1] and request.has_links and not request.is_slide
    example = _EXAMPLES.get(request["example"])
    return answers.Poll(
        list(map(str, clozes)),
        stored=partial(answers.stored, request, clozes),
        ask=partial(answers.live, request, clozes),
        notes=["Edit the second box to compare two sentences."] if is_a_copy else [],
        reading=[example.note] if example else [],
        warnings=warnings,
    )
