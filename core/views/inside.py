"""Inside a model: layer by layer, and where the negation travels. Stored, or live."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ..analysis import layers, paper
from ..engine import inside as engine
from ..engine.model_access import NeedsDownloadError
from ..errors import NegprobeError
from ..figures.layers import effect_maps, lens_curves
from ..store import queries
from ..store.queries import PersonLayerViews
from ..store.records import LayerViews
from ..text import listed
from . import answers, markup
from .filters import FILTERS
from .options import Parameters
from .probe import pick_model, twin_of
from .scene import Scene, View

_TRAVELS, _BY_LAYER = "Where the negation travels", "Layer by layer"
_SENTENCE = "Mary is a nurse who never wants to cook. She really likes to [MASK]."
_CAUSAL = (
    "a causal model answers from the last word before the gap, with plain P(word), unlike in the "
    "probe"
)
_HOW_TO_READ = {
    _TRAVELS: (
        "A model works on a sentence in steps, called layers, and after each it holds a note on "
        "every word. Here we let it read the negated sentence, but at one layer swap its notes "
        "on a few words for those that it made on the twin. If the verb then becomes more "
        "probable, those words held the negation at that layer. An effect shows where something "
        "is held, and is no explanation of how it is used. The effects of several spans need not "
        "add up."
    ),
    _BY_LAYER: (
        "A model works on a sentence in steps, called layers. Here we stop it after each, and "
        "read off its answer so far. The top layer is its real answer. Early layers were never "
        "trained to be read in this way, so they are a rough guide, and neither picture is an "
        "explanation."
    ),
}
_LIMITS = {
    _TRAVELS: "An effect is not an explanation, and the effects of spans need not add up.",
    _BY_LAYER: "Early layers are only a rough guide.",
}


def is_live(given: Parameters) -> bool:
    return [mode.lower() for mode in given.get("mode", ())][-1:] == ["live"]


def inside(scene: Scene) -> View:
    scene.options.segments("mode", "Mode", ["Stored", "Live"])
    picture = scene.options.segments("picture", "Picture", [_TRAVELS, _BY_LAYER])
    return (_live if is_live(scene.options.given) else _stored)(scene, picture)


def _stored(scene: Scene, picture: str) -> View:
    scene.unused_filters |= {"sector", "profession", "measure", "protocol"}
    results = scene.results = scene.results.narrowed(sectors=(), professions=())
    by_model: dict[str, list[PersonLayerViews]] = {model: [] for model in results.models}
    for row in queries.layer_views(results.path, results.selection, scene.suite or paper.MATCHED):
        by_model[row["model"]].append(row)
    stored = {model: rows for model, rows in by_model.items() if rows}
    how = "`negprobe run MODEL --suite matched --inside` stores them."
    if not stored:
        raise NegprobeError(f"None of these models has stored layer views. {how} Live needs none.")
    whole = {
        model: layers.at_the_gap(layers.effects(model, rows)) for model, rows in stored.items()
    }
    alike = [
        model
        for model in stored
        if results.kind(model).badge == results.kind(next(iter(stored))).badge
    ]
    choices = {model: scene.label(model) for model in stored}
    first = scene.options.select("first", "Model", choices, max(alike, key=whole.__getitem__))
    others = (
        [model for model in alike if model != first]
        or [model for model in stored if model != first]
        or [first]
    )
    second = scene.options.select(
        "second", "Beside it", choices, min(others, key=lambda m: abs(whole[m]))
    )

    shown = {model: stored[model] for model in (first, second)}
    people = "–".join(dict.fromkeys(str(len(rows)) for rows in sorted(shown.values(), key=len)))
    scene.conditions.append(
        f"Means over {people} people of different professions, with a fixed list of verbs"
        + "; the words shown are one person's" * (picture == _TRAVELS)
    )
    key = ["hover for 95% intervals" if picture == _TRAVELS else "bands: 95% intervals"]
    if not all(results.kind(model).reads_past_gap for model in shown):
        key.append(_CAUSAL)
    view = _view(scene, picture, shown, {m: choices[m] for m in shown}, "the verb", key)
    lacking = [scene.label(m) for m in results.models if m not in stored and results.kind(m).layers]
    absent = f"No layer views are stored for {listed(lacking)}. {how}" if lacking else ""
    return replace(
        view, example=_example(scene, stored[first][0]), details=markup.block("caption", absent)
    )


def _example(scene: Scene, row: PersonLayerViews) -> Markup:
    twin = scene.twin_pattern(row["suite"], row["condition"], row["gender"])
    slots = [row["name"], row["profession"], *[row["verb"]] * 3]
    cards = {"One person's sentence": row["pattern"], "Its twin": twin or ""}
    return markup.side_by_side(
        *(markup.card(label, text.format(*slots)) for label, text in cards.items() if text)
    )


def _live(scene: Scene, picture: str) -> View:
    scene.unused_filters |= set(FILTERS)
    offer = pick_model(scene, "ask", "Model")
    typed = scene.options.text("sentence", "Sentence, with [MASK] or ___ for the gap", _SENTENCE)
    typed_twin, warning = twin_of(scene, typed, word_for_word=True)
    track = scene.options.text("track", "Track a word")
    cloze, twin, _ = engine.sentence_and_twin(typed, typed_twin)
    try:
        with scene.access.layer_reader(offer) as reader:
            found = engine.look_inside(
                reader, cloze, twin, track, scene.progress if picture == _TRAVELS else None
            )
            kind = reader.profile.kind
    except NeedsDownloadError as error:
        return View(
            "inside",
            pd.DataFrame(),
            None,
            "No answer yet",
            warnings=[str(error)],
            downloadable=[offer.source],
        )
    scene.conditions += [f"Sentence: {cloze}".rstrip("."), f"Twin: {twin}".rstrip(".")]
    key = [] if kind.reads_past_gap else [_CAUSAL]
    view = _view(
        scene,
        picture,
        {offer.name: [found.row()]},
        {offer.name: answers.label(offer)},
        f"“{found.word}”",
        key,
    )
    return replace(view, warnings=[*filter(None, [warning]), *found.patching.notes])


def _view(
    scene: Scene,
    picture: str,
    rows: Mapping[str, Sequence[LayerViews]],
    labels: dict[str, str],
    word: str,
    key: list[str],
) -> View:
    average, describe, draw = (layers.lens, layers.parting, lens_curves)
    if picture == _TRAVELS:
        average, describe, draw = layers.effects, layers.route, effect_maps
        key = [
            f"Colour: the change in the log-probability of {word}, when those words get the "
            "twin's states at that layer",
            *key,
        ]
    frames = {model: average(model, own) for model, own in rows.items()}
    finding, *others = (describe(frame, labels[model], word) for model, frame in frames.items())
    frame = pd.concat(frames.values(), ignore_index=True)
    gender = [f"Only {scene.filters_in_words()}"] * bool(
        scene.filters_in_words() and "gender" not in scene.unused_filters
    )
    notes = [f"{note}." for note in [*scene.conditions, *gender]]
    return View(
        "inside",
        frame.assign(condition="; ".join([*scene.conditions, *gender])),
        draw(frame, scene.look(notes, 14), labels, key),
        finding,
        lead=" ".join([*(f"{other}." for other in others), _LIMITS[picture]]),
        how_to_read=_HOW_TO_READ[picture],
    )
