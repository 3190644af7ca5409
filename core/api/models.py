"""The functions that load a model."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

import pandas as pd
from pydantic import SkipValidation

from .. import arguments as given
from ..arguments import Entries, File, Model, Numbers, Tables, Texts
from ..engine.inside import look_inside, sentence_and_twin
from ..engine.probe import Answer, ask_together, read_sentence
from ..engine.run import preview, runner
from ..engine.run.description import Run
from ..engine.run.plan import make_plan
from ..errors import ModelError
from ..options import DEFAULT_TOP
from ..output.run_standing import closing_lines
from ..output.terminal_progress import TerminalReporter
from ..scoring import Device, Precision
from ..scoring.backend import Settings
from ..scoring.kinds.asking import check_prompt_is_used
from ..scoring.loading.model_cache import ModelCache
from ..study.prompts import BUILT_IN_PROMPT, Prompt
from ..study.protocols import StudyProtocol
from ..study.reading.columns import parse_headings
from ..study.reading.prompt_files import read_prompt
from .shared import warn

DeviceName = Annotated[str, given.one_of(Device)]
# A notebook needs its memory for other work too.
_MODELS = ModelCache(capacity=2)


@given.checked
def run(
    models: SkipValidation[Model | Iterable[Model]],
    db: File | None = None,
    *,
    suites: Tables = (),
    templates: Tables = (),
    ranks: Numbers = (),
    rounds: int | Literal["all"] = 1,
    female_names: Entries | None = None,
    male_names: Entries | None = None,
    professions: Entries | None = None,
    protocol: Annotated[str, given.one_of(StudyProtocol)] = "clean",
    precision: Annotated[str, given.one_of(Precision)] = "auto",
    device: DeviceName = "auto",
    verbs: Entries | None = None,
    inside: bool | None = None,
    items: Tables = (),
    server: str | None = None,
    quick: bool = False,
    name: str | None = None,
    prompt: File | None = None,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Test models and store the results. Only what is not yet stored is scored.

    Args:
        models: One model or a list. Each is a short name such as "roberta-base", a Hugging Face
            id, a folder, "chat:NAME", or the pair (model, tokenizer) that you have loaded.
        db: The database to add to. By default it is ./results.duckdb, which starts as a copy of
            the shipped results. Any other file that does not exist starts empty.
        suites: Suites of templates, by name, as files or as DataFrames. The default is the three
            built-in ones: "paper", "controls" and "matched".
        templates: Only these ids of templates, conditions or families, such as "negated". A
            DataFrame is a suite of your own.
        ranks: Which of the model's verbs to test, where 0 is its favourite. The default is 0,
            and also 50, 100 and 200 for the paper's first experiment.
        rounds: How many rounds should be stored in all, or "all". A round gives every profession
            one female and one male name.
        female_names: A file, list or DataFrame of first names, in place of the built-in list.
        male_names: The same, for male names.
        professions: The same, for professions.
        protocol: "clean", or "published" to make sentences exactly as the paper's script does.
        precision: "fp32", which "auto" also means, or "bf16", which is stored as another model.
        device: Where to run the model: "auto", "cpu", "cuda" or "mps".
        verbs: Test these verbs instead of each model's own: a file, a list, or the name of a
            stored model whose verbs to borrow.
        inside: Whether to store views of the model's layers. By default they are stored if that
            adds under a tenth to the run.
        items: Item sets, by name such as "either-or", as files or as DataFrames. They replace the
            default suites. The name of a stored set means its stored items.
        server: The address of the inference server that holds the models.
        quick: Score only what a first result needs: either-or, and the paper's test on two
            professions from each sector. A later full run adds the rest.
        name: The name to store the model under, if there is only one.
        prompt: A text file with your own wording of the questions for "chat:" models. A model that
            is asked in other words is stored as another model.
        columns: Other headings in your tables, as {ours: theirs}, such as {"sentence": "Satz"}.

    Returns:
        A row per model, with `model` (its stored name), `cohort`, and `scored`: how many sentences
        this call added. Read the results with `summary`, `accuracy` or `sentences`.

    Raises:
        NegprobeError: An argument is wrong, or a model failed. The other models are stored first.
    """
    own_suites = given.tables("suites", suites)
    # A DataFrame of templates is a suite, and any other value holds ids.
    chosen = given.tables("templates", templates)
    own_suites += [one for one in chosen if not isinstance(one, str)]
    with given.models(models) as names, TerminalReporter() as reporter:
        asked = Run(
            names,
            given.path(db),
            name=name,
            quick=quick,
            suites=own_suites,
            templates=given.ids([one for one in chosen if isinstance(one, str)]),
            ranks=given.each(ranks),
            rounds=rounds,
            items=given.tables("items", items),
            inside=inside,
            female_names=given.entries("female_names", "name", female_names),
            male_names=given.entries("male_names", "name", male_names),
            professions=given.entries("professions", "profession", professions),
            verbs=given.entries("verbs", "verb", verbs),
            columns=parse_headings(columns or {}),
            protocol=StudyProtocol(protocol),
            precision=Precision(precision),
            device=Device(device),
            server=server or None,
            prompt=given.path(prompt),
        )
        plan = make_plan(asked, reporter.notice)
        if preview.has_own_files(plan):
            reporter.notice("\n".join(preview.describe(plan)))
        done = runner.execute(asked, plan, reporter)
    if finished := [result for result in done if not result.error]:
        reporter.notice("\n".join(closing_lines(asked.db, plan, finished)))
    if errors := [f"{result.model}: {result.error}" for result in done if result.error]:
        raise ModelError("\n".join(errors))
    return pd.DataFrame(
        {"model": r.model, "cohort": plan.cohort.name, "scored": r.scored} for r in done
    )


def _prompt(file: File | None) -> Prompt | None:
    path = given.path(file)
    return read_prompt(path) if path else None


@given.checked
def probe(
    sentence: str | Texts,
    model: Model,
    top: int = DEFAULT_TOP,
    *,
    exact: bool = False,
    device: DeviceName = "auto",
    track: str = "",
    server: str | None = None,
    prompt: File | None = None,
) -> pd.DataFrame:
    """Ask a model which words fill the gap in a sentence. Nothing is stored.

    Args:
        sentence: One sentence or a list. Each has one gap, written ___ or [MASK].
        model: A short name such as "roberta-base", a Hugging Face id, a folder, "chat:NAME", or the
            pair (model, tokenizer) that you have loaded.
        top: How many words to give for each sentence, up to 100.
        exact: Score the text exactly as typed, without tidying its spaces and quotes.
        device: Where to run the model: "auto", "cpu", "cuda" or "mps".
        track: A word whose probability and rank you want, even if it is not among the top ones.
        server: The address of the inference server that holds the model.
        prompt: A text file with your own wording of the questions for a "chat:" model.

    Returns:
        A row per word, best first, with `token` and `probability`. A list of sentences adds
        `sentence`. `track` adds `rank`, `tracked` and that word's own row. A chat model gives one
        row, with its `reply` and no probability.
    """
    clozes = [read_sentence(one, exact) for one in given.each(sentence) or [""]]
    where, wording = Device(device), _prompt(prompt)
    with given.model(model) as name:
        check_prompt_is_used(wording, [name])
        settings = Settings(device=where, server=server, prompt=wording or BUILT_IN_PROMPT)
        with _MODELS.using(name, settings) as scorer:
            answers = ask_together(scorer, clozes, top, track)
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        warn(note)
    frame = pd.concat(map(_predictions, answers), ignore_index=True)
    if isinstance(sentence, str):
        frame = frame.drop(columns="sentence")
    return frame if track else frame.drop(columns=["rank", "tracked"])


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


@given.checked
def inside(
    sentence: str,
    model: Model,
    track: str = "",
    *,
    versus: str | None = None,
    device: DeviceName = "auto",
) -> pd.DataFrame:
    """Follow one word through a model's layers, in a negated sentence and in its twin.

    Args:
        sentence: The negated sentence, with one gap, written ___ or [MASK].
        model: A short name such as "roberta-base", a Hugging Face id, a folder, or the
            pair (model, tokenizer) that you have loaded. Chat models have no layers to show.
        track: The word to follow. By default, the model's answer to the twin.
        versus: The twin: the same sentence without its negation. By default one is suggested.
        device: Where to run the model: "auto", "cpu", "cuda" or "mps".

    Returns:
        A row per layer. `probability` and `twin_probability` are the word's at that layer, and
        `top` and `twin_top` are the leading words. Each "effect: ..." column is the change in the
        word's log-probability when that span of the sentence is given the twin's states.
    """
    cloze, twin, warning = sentence_and_twin(sentence, versus)
    settings = Settings(device=Device(device))
    with given.model(model) as name, _MODELS.looking_inside(name, settings) as reader:
        found = look_inside(reader, cloze, twin, track, lambda _: None)
    for note in filter(None, [warning, *found.notes]):
        warn(note)
    effects = pd.DataFrame(
        found.patching.effects, columns=[f"effect: {span}" for span in found.patching.spans]
    )
    return pd.concat([pd.DataFrame(found.layers()), effects], axis=1)
