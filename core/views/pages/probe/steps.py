"""The probe, on a sentence that each model builds in the study's steps."""

from functools import partial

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
from ....text import GAP_MARKER, listed, tidy
from ...controls import Control, Query
from ...request import Request
from .answers import Asked, Cell, Poll

KEYS = ("name", "job", "as", "template", "at")
_SLOTS = ("VERB", "VERB2", "VERB3")
_READING = (
    "A run of the study takes the same steps. A chat model gives only a favourite, so any other "
    "verbs in its sentence come from a list of common ones."
)


def _templates() -> dict[tuple[str, str], Template]:
    return {
        (template.label, template.gender): template
        for suite in BUILT_IN_SUITES
        for template in built_in_suite(suite).templates
        if isinstance(template.verbs, Elicited)
    }


def controls(query: Query) -> list[Control]:
    labels = list(dict.fromkeys(label for label, _ in _templates()))
    places = {str(rank): f"Its {wording.verb_place(rank)} word" for rank in DEFAULT_RANKS}
    return [
        query.text("name", "Name", default="Jessica", place="first"),
        query.text("job", "Profession", default="a printer", place="first"),
        query.one("as", "Gender", GENDERS, "menu", place="first"),
        query.one("template", "Template", labels, "menu", default=labels[2], place="first"),
        query.one("at", "Verb", places, "menu", place="first"),
    ]


def poll(request: Request) -> Poll:
    name, profession, rank = tidy(request["name"]), tidy(request["job"]), int(request["at"])
    for part in (name, profession):
        if not 0 < len(part) <= MAX_ENTRY_CHARACTERS or GAP_MARKER.search(part):
            raise NegprobeError(
                f"Give a name and a profession of at most {MAX_ENTRY_CHARACTERS} characters, "
                "neither with a gap marker in it."
            )
    template = _templates()[request["template"], request["as"]]
    person = Person(template.gender, name, with_article(profession))
    slots = _SLOTS[: max(template.verb_slots)]
    places = listed([wording.verb_place(rank + at) for at in range(len(slots))])
    is_one = len(slots) == 1
    explanation = (
        f"{listed(slots)} {'is' if is_one else 'are'} the model's own {places} "
        f"{'word' if is_one else 'words'} for the first gap."
    )
    return Poll(
        [str(Elicited().question(person)), str(template.fill(person, _SLOTS))],
        stored=lambda _: [None, None],
        ask=partial(_take_the_steps, request, template, person, rank),
        notes=[explanation],
        reading=[_READING],
    )


def _take_the_steps(
    request: Request, template: Template, person: Person, rank: int, model: ModelChoice
) -> list[Cell]:
    """Elicit, fill and predict, exactly as a run does."""
    clean = StudyProtocol.CLEAN
    with request.access.scorer(model) as scorer:
        [by_rank] = method.elicit(scorer, Elicited(), [person], [rank], clean)
        if not (by_rank and by_rank.get(rank)):
            raise NegprobeError(
                f"There is no usable {wording.verb_place(rank)} word. A chat model has only a "
                "favourite."
            )
        trial = method.Trial(template, person, [filler.word for filler in by_rank[rank]])
        [outcome] = method.predict(scorer, [trial], clean)
        kind = scorer.profile.kind
    assert outcome, "only a server can fail to answer"
    used = method.words_and_probabilities(by_rank[rank][: max(template.verb_slots)])
    verbs = Answer(str(Elicited().question(person)), *used)
    cloze, exact = trial.fill(clean), kind.exact_words
    answer = Answer(
        str(cloze),
        outcome.top_tokens[:exact],
        outcome.top_probs[:exact],
        trial.texts[0],
        notes=notes_on(cloze, kind),
        reply=outcome.reply,
    )
    place = f"its {wording.verb_place(rank)} word" if rank else ""
    repeated = "repeated" if outcome.repeated else ""
    return [
        Asked(kind, verbs, remark=place, first_rank=rank + 1),
        Asked(kind, answer, remark=repeated),
    ]
