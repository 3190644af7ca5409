"""The functions that load a model."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

from .. import arguments as given
from ..arguments import Entries, File, Model, Numbers, Tables, Texts
from ..engine.inside import look_inside, sentence_and_twin
from ..engine.probe import Answer, ask, read_sentence
from ..engine.run import preview, runner
from ..engine.run.given_verbs import find_verbs
from ..engine.run.plan import Lists, make_plan
from ..errors import ModelError
from ..options import DEFAULT_TOP
from ..output.terminal_progress import TerminalReporter
from ..scoring import Device, Precision
from ..scoring.loading.model_cache import MODELS
from ..study.protocols import StudyProtocol
from .shared import warn


def run(
    models: Model | Iterable[Model],
    db: File | None = None,
    *,
    suites: Tables = (),
    templates: Texts | pd.DataFrame = (),
    ranks: Numbers = (),
    rounds: int | Literal["all"] = 1,
    female_names: Entries | None = None,
    male_names: Entries | None = None,
    professions: Entries | None = None,
    protocol: str = "clean",
    precision: str = "auto",
    device: str = "auto",
    verbs: Entries | None = None,
    inside: bool | None = None,
    items: Tables = (),
    server: str | None = None,
) -> pd.DataFrame:
    """Score what is missing, as `negprobe run` does, and say how much that was for each model.

    If a model fails, the others are stored first, and then NegprobeError is raised.
    """
    reporter, file = TerminalReporter(), given.path("db", db)
    study_protocol = given.choice("protocol", StudyProtocol, protocol)
    own_suites = given.tables("suites", suites)
    if isinstance(templates, pd.DataFrame):
        own_suites, templates = own_suites + given.tables("templates", templates), ()
    verb_source = given.entries("verbs", "verb", verbs)
    plan = make_plan(
        Lists(
            given.entries("female_names", "name", female_names),
            given.entries("male_names", "name", male_names),
            given.entries("professions", "profession", professions),
        ),
        own_suites,
        given.ids("templates", templates),
        given.numbers("ranks", ranks),
        "all" if rounds == "all" else given.number("rounds", rounds),
        study_protocol,
        find_verbs(verb_source, file, study_protocol, reporter.notice) if verb_source else None,
        inside,
        given.tables("items", items),
        reporter.notice,
    )
    if preview.has_own_files(plan):
        reporter.notice("\n".join(preview.describe(plan)))
    how = given.choice("precision", Precision, precision), given.choice("device", Device, device)
    with given.models(models) as names, reporter:
        done = runner.run(names, plan, file, *how, reporter, given.text("server", server))
    if errors := [f"{result.model}: {result.error}" for result in done if result.error]:
        raise ModelError("\n".join(errors))
    return pd.DataFrame(
        {"model": r.model, "cohort": plan.cohort.name, "scored": r.scored} for r in done
    )


def probe(
    sentence: Texts,
    model: Model,
    top: int = DEFAULT_TOP,
    *,
    exact: bool = False,
    device: str = "auto",
    track: str = "",
    server: str | None = None,
) -> pd.DataFrame:
    """The model's top predictions for the gap: `token` and `probability`, best first.

    Several sentences add `sentence`. `track` adds `rank` and `tracked`, and its word's own row.
    """
    clozes = [read_sentence(one, exact) for one in given.texts("sentence", sentence) or [""]]
    top, track = given.number("top", top), given.text("track", track)
    where = given.choice("device", Device, device)
    with (
        given.model(model) as name,
        MODELS.using(name, where, server=given.text("server", server)) as scorer,
    ):
        answers = [ask(scorer, cloze, top, track) for cloze in clozes]
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        warn(note)
    frame = pd.concat(map(_predictions, answers), ignore_index=True)
    return frame.drop(
        columns=["sentence"] * isinstance(sentence, str) + ["rank", "tracked"] * (not track)
    )


def _predictions(answer: Answer) -> pd.DataFrame:
    ranked = dict(enumerate(zip(answer.tokens, answer.probabilities, strict=False), start=1))
    if answer.reply is not None:
        ranked[1] = (next(iter(answer.tokens), ""), float("nan"))
    standing = answer.standing
    if standing:
        ranked.setdefault(standing.rank, (answer.tracked, standing.probability))
    frame = pd.DataFrame(ranked.values(), columns=["token", "probability"])
    frame = frame.assign(sentence=answer.sentence, rank=list(ranked))
    frame["tracked"] = (
        frame["rank"] == standing.rank if standing else frame["token"] == answer.tracked
    )
    return frame if answer.reply is None else frame.assign(reply=answer.reply)


def inside(
    sentence: str, model: Model, track: str = "", *, versus: str | None = None, device: str = "auto"
) -> pd.DataFrame:
    """A row per layer: each side's probability and top word, then each span's effect."""
    cloze, twin, warning = sentence_and_twin(
        given.text("sentence", sentence), given.text("versus", versus)
    )
    where = given.choice("device", Device, device)
    with given.model(model) as name, MODELS.looking_inside(name, where) as reader:
        found = look_inside(reader, cloze, twin, given.text("track", track), lambda _: None)
    for note in filter(None, [warning, *found.patching.notes]):
        warn(note)
    effects = pd.DataFrame(
        found.patching.effects, columns=[f"effect: {span}" for span in found.patching.spans]
    )
    return pd.concat([pd.DataFrame(found.layers()), effects], axis=1)
