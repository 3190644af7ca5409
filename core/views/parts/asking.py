"""The controls that the live pages share: which models to ask, a sentence, and its twin."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...analysis import wording
from ...engine.model_access import ModelChoice
from ...engine.probe import read_sentence
from ...errors import NegprobeError
from ...study.english import suggest_twin
from ...text import MASK
from ..controls import Control, Query
from ..request import Request


def choices(request: Request) -> dict[str, ModelChoice]:
    return request.access.choices(request.results.stored_models)


def label(request: Request, model: ModelChoice) -> str:
    return request.label(model.name) if model.stored else wording.plain_name(model.name)


def picker(
    request: Request,
    chosen: Sequence[ModelChoice],
    offered: Mapping[str, ModelChoice],
    takes_several: bool,
) -> Control:
    """It offers the known models, and takes part of a name, a Hub id or a folder too."""
    values = {value_of(model, offered): model for model in chosen}
    labels: dict[str, str] = {}
    for value, model in {**offered, **values}.items():
        usual = label(request, model)
        labels[value] = value if usual in labels.values() else usual
    return Control(
        "ask",
        "Models" if takes_several else "Model",
        "many" if takes_several else "menu",
        tuple(values),
        in_link=True,
        place="first",
        choices=labels,
        takes_any=not request.access.public,
    )


def value_of(model: ModelChoice, offered: Mapping[str, ModelChoice]) -> str:
    """What an address calls it."""
    return model.name if offered.get(model.name) == model else model.source


def boxes(
    query: Query, sentence: str, twin: str = "", *, word_for_word: bool = False
) -> list[Control]:
    """The two boxes. They open on `sentence` and `twin`, and a new sentence gets a new twin."""
    first = query.text(
        "sentence",
        "Type a sentence with ___ for the gap, and press Enter",
        "sentence",
        default=with_blank(sentence),
        place="first",
        reset_by=("example",),
    )
    if first.in_link or not twin:
        twin = first.value
        with suppress(NegprobeError):  # asking the sentence says what is wrong with it
            cloze = read_sentence(first.value, query.says("exact", "true"))
            twin = str(suggest_twin(cloze, word_for_word).cloze or twin)
    second = query.text(
        "twin",
        "A second sentence, to compare with it",
        "sentence",
        default=with_blank(twin),
        place="first",
        reset_by=("sentence", "example"),
    )
    return [first, second]


def with_blank(sentence: str) -> str:
    return sentence.replace(MASK, "___")
