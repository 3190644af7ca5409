"""negprobe inside"""

import json
from typing import Annotated

import typer

from ..scoring import Device
from .terminal import DeviceOption, print_table, say


def inside(
    sentence: Annotated[str, typer.Argument(help="With one gap, marked [MASK] or ___.")],
    model: Annotated[str, typer.Option(help="A short name, Hub id or folder.")],
    track: Annotated[str, typer.Option(metavar="WORD", help="Default: the twin's answer.")] = "",
    versus: Annotated[
        str, typer.Option(metavar="SENTENCE", help="Its twin. Default: the sentence un-negated.")
    ] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
    device: DeviceOption = Device.AUTO,
) -> None:
    """Follow one word through a model's layers, in a sentence and its twin."""
    from ..analysis import layers
    from ..analysis.wording import probability_in_words, visible_token
    from ..engine.inside import look_inside, sentence_and_twin
    from ..scoring.backend import Settings
    from ..scoring.loading.model_cache import MODELS

    cloze, twin, warning = sentence_and_twin(sentence, versus)
    with MODELS.looking_inside(model, Settings(device=device), say) as reader:
        found = look_inside(reader, cloze, twin, track, lambda _: None)
    for note in filter(None, [warning, *found.notes]):
        say(f"Note: {note}")
    if as_json:
        asked = {"model": model, "sentence": str(cloze), "twin": str(twin), "tracked": found.word}
        spans = {"spans": found.patching.spans, "effects": found.patching.effects}
        print(
            json.dumps(
                {**asked, "layers": found.layers(), **spans, "words_shift": found.words_shift}
            )
        )
        return
    rows = [
        (
            str(layer + 1),
            *(
                f"{probability_in_words(side.probabilities[layer])}  "
                f"{visible_token(side.tops[layer])}"
                for side in (found.own, found.twins)
            ),
            *(f"{effect:+z.2f}" for effect in effects),
        )
        for layer, effects in enumerate(found.patching.effects)
    ]
    word = f"“{found.word}”"
    title = (
        f"Sentence: {cloze}\nTwin: {twin}\nP({word}) and the top word; then each span's effect, "
        "in nats"
    )
    print_table(title, ["Layer", "Sentence", "Twin", *found.patching.spans], rows)
    print(f"In {model}, {layers.lens_in_words([found.row()], word)}.")
    effects, second = layers.effects(model, [found.row()]), layers.Second.of(cloze, twin)
    print(f"In {model}, {layers.effects_in_words(effects, word, second, found.words_shift)}.")
