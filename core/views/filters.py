"""The filters that every results page shares."""

from pathlib import Path

from ..analysis import lookup, wording
from ..analysis.results import Results
from ..errors import NegprobeError
from ..store.queries import Measure
from ..store.selection import Selection
from ..study.catalogue import KNOWN_MODELS
from ..study.people import DEFAULT_COHORT, GENDERS, without_article
from ..study.protocols import StudyProtocol
from ..study.suite import BUILT_IN_SUITES
from .options import Options

FILTERS = (
    "model",
    "paper",
    "gender",
    "sector",
    "profession",
    "measure",
    "cohort",
    "suite",
    "protocol",
)
_THE_STUDY = "The study"
_MEASURES: dict[str, Measure] = {"repetition": "repeated", "probability": "p_act"}


def filtered(path: Path, options: Options) -> tuple[Results, str | None]:
    """The results under the chosen filters, and the user's suite if one is chosen."""
    everything = Results(path)
    if not everything.contents.coverage:
        if everything.contents.item_sets:
            return everything.narrowed(models=_models(everything, options)), None
        raise NegprobeError(
            f"{path} has no results yet. Add a model with `negprobe run roberta-base`, giving it "
            "the same --db if you chose one. The live probe works without results."
        )

    def usually(key: str, label: str, choices: dict[str, str], usual: str) -> str:
        ordered = dict(sorted(choices.items(), key=lambda item: (item[0] != usual, item[0])))
        return options.select(key, label, ordered, None if usual in choices else min(choices))

    cohorts = {
        name: f"{name}: {everything.contents.cohorts[name]['description']}"
        for name in lookup.cohorts(everything)
    }
    cohort = usually("cohort", "Cohort (set of lists)", cohorts, DEFAULT_COHORT)
    run = [
        (_THE_STUDY if row["suite"] in BUILT_IN_SUITES else row["suite"], row["protocol"])
        for row in everything.contents.coverage
        if row["cohort"] == cohort
    ]
    suite = usually("suite", "Suite", {name: name for name, _ in run}, _THE_STUDY)
    protocols = {protocol: protocol for name, protocol in run if name == suite}
    protocol = usually("protocol", "Protocol", protocols, StudyProtocol.CLEAN)

    sectors, models = everything.narrowed(cohort=cohort).sectors, _models(everything, options)
    gender = options.segments("gender", "Gender", ["all", *GENDERS])
    chosen_sectors = options.many("sector", "Sectors", sorted(filter(None, set(sectors.values()))))
    professions = options.many("profession", "Professions", sorted(sectors, key=without_article))
    measure = options.segments("measure", "Measure", list(_MEASURES))
    selection = Selection(
        models, None if gender == "all" else gender, chosen_sectors, professions, cohort, protocol
    )
    return Results(path, selection, _MEASURES[measure]), None if suite == _THE_STUDY else suite


def _models(results: Results, options: Options) -> tuple[str, ...]:
    stored = results.stored_models
    labels = {name: wording.model_label(row) for name, row in stored.items()}
    models = options.many("model", "Models", labels)
    if options.switch("paper", "Only the paper's models"):
        models = tuple(model for model in models or stored if _is_in_paper(results, model))
        if not models:
            raise NegprobeError(
                "None of these models is one of the paper's. Switch that filter off, or add one "
                "with `negprobe run roberta-large`."
            )
    return models


def _is_in_paper(results: Results, model: str) -> bool:
    known = KNOWN_MODELS.get(model)
    return bool(known and known.in_paper and not results.stored_models[model]["stand_in"])
