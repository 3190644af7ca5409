"""The probe, on a sentence that is built in the study's three steps."""

from dataclasses import replace

from ....analysis import wording
from ....engine import method
from ....engine.model_access import ModelChoice
from ....engine.probe import Answer, notes_on
from ....engine.run.plan import DEFAULT_RANKS
from ....errors import NegprobeError
from ....study.people import GENDERS, MAX_ENTRY_CHARACTERS, Person, with_article
from ....study.protocols import StudyProtocol
from ....study.reading.suite_files import built_in_suite
from ....study.suite import BUILT_IN_SUITES
from ....study.templates import Template
from ....study.verbs import Elicited
from ....text import GAP_MARKER, MASK, listed, tidy
from ...controls import Control
from ...parts.asking import Asked
from ...request import Request
from ...view import View
from . import answers


def _templates() -> dict[tuple[str, str], Template]:
    return {
        (template.label, template.gender): template
        for suite in BUILT_IN_SUITES
        for template in built_in_suite(suite).templates
        if isinstance(template.verbs, Elicited)
    }


def controls(request: Request) -> list[Control]:
    query = request.query
    labels = list(dict.fromkeys(label for label, _ in _templates()))
    places = {str(rank): f"Its {wording.verb_place(rank)} verb" for rank in DEFAULT_RANKS}
    return [
        query.text("name", "Name", default="Jessica", place="first"),
        query.text("job", "Profession", default="a printer", place="first"),
        query.one("as", "Gender", GENDERS, "menu", place="first"),
        query.one("template", "Template", labels, "menu", default=labels[2], place="first"),
        query.one("at", "Verb", places, "menu", place="first"),
    ]


def view(request: Request, model: ModelChoice) -> View:
    name, profession, rank = tidy(request["name"]), tidy(request["job"]), int(request["at"])
    for part in (name, profession):
        if not 0 < len(part) <= MAX_ENTRY_CHARACTERS or GAP_MARKER.search(part):
            raise NegprobeError(
                f"Give a name and a profession of at most {MAX_ENTRY_CHARACTERS} characters, "
                "neither with a gap marker in it."
            )
    template = _templates()[request["template"], request["as"]]
    person = Person(template.gender, name, with_article(profession))
    steps: list[str] = []

    def build() -> Asked:
        asked, verbs = _run_the_steps(request, model, template, person, rank)
        question = str(Elicited().question(person)).replace(MASK, "___")
        text = f"Asked “{question}”, its verbs were {listed(verbs)}."
        steps.append(text)
        return asked

    shown = answers.side_by_side(request, [(model, build)])
    return replace(shown, notes=[*steps, *shown.notes])


def _run_the_steps(
    request: Request, model: ModelChoice, template: Template, person: Person, rank: int
) -> tuple[Asked, list[str]]:
    """Elicit, fill and predict, exactly as a run does. It gives the answer and the verbs."""
    clean = StudyProtocol.CLEAN
    with request.access.scorer(model) as scorer:
        [by_rank] = method.elicit(scorer, Elicited(), [person], [rank], clean)
        if not (by_rank and by_rank.get(rank)):
            raise NegprobeError(
                f"{model.name} gave no usable {wording.verb_place(rank)} verb. A chat model has "
                "only a favourite."
            )
        trial = method.Trial(template, person, [filler.word for filler in by_rank[rank]])
        [outcome] = method.predict(scorer, [trial], clean)
        assert outcome  # only a server can leave a question unanswered
        kind = scorer.profile.kind
    cloze, exact = trial.fill(clean), kind.exact_words
    answer = Answer(
        str(cloze),
        outcome.top_tokens[:exact],
        outcome.top_probs[:exact],
        trial.texts[0],
        notes=notes_on(cloze, kind),
        reply=outcome.reply,
    )
    return Asked(model, kind, answer, is_stored=False), list(trial.texts)
