"""Ask a model about one sentence: an example, one that is typed, or one built as the study does."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from ..analysis import wording
from ..engine import method
from ..engine.model_access import ModelChoice
from ..engine.probe import Answer, notes_on, read_sentence
from ..engine.run.plan import DEFAULT_RANKS
from ..errors import NegprobeError
from ..store.sentences import Filled
from ..study.catalogue import EXAMPLES
from ..study.english import suggest_twin
from ..study.people import GENDERS, MAX_ENTRY_CHARACTERS, Person, with_article
from ..study.protocols import StudyProtocol
from ..study.reading.suite_files import built_in_suite
from ..study.suite import BUILT_IN_SUITES
from ..study.verbs import Elicited
from ..text import GAP_MARKER, tidy
from . import answers, markup
from .answers import Question, Side
from .filters import FILTERS
from .options import Control
from .scene import Scene, View

_TWIN, _OTHER_MODEL = "Its un-negated twin", "Another model"


def probe(scene: Scene) -> View:
    scene.unused_filters |= set(FILTERS)
    mode = scene.options.segments("mode", "Mode", ["Examples", "Type", "Build"])
    offer = pick_model(scene, "ask", "Model")
    return {"Examples": _example, "Type": _typed, "Build": _built}[mode](scene, offer)


def pick_model(scene: Scene, key: str, label: str, avoid: str = "") -> ModelChoice:
    access = scene.access
    offers = access.choices(scene.results.stored_models)
    offer = access.default_choice(offers, avoid)
    try:
        # A picker's label has the status after the name, and has got into links.
        if typed := scene.options.typed(key).partition(" · ")[0].strip():
            offer = access.find(typed, offers)
    finally:
        value = offer.name if offers.get(offer.name) == offer else offer.source
        choices = {
            name: f"{answers.label(o)} · {o.availability}"
            for name, o in (offers | {value: offer}).items()
        }
        scene.options.add(
            Control(key, label, "select" if access.public else "combo", choices, (value,), True)
        )
    return offer


def _example(scene: Scene, offer: ModelChoice) -> View:
    by_title = {example.title: example for example in EXAMPLES}
    example = by_title[scene.options.segments("example", "Example", list(by_title))]
    live = scene.options.switch("live", "Ask live")
    questions = [
        Question(offer, sentence, example.track, live=live) for sentence in example.sentences
    ]
    return replace(answers.ask_all(scene, questions), lead=example.note)


def _typed(scene: Scene, offer: ModelChoice) -> View:
    options = scene.options
    beside = options.select(
        "beside",
        "Beside it",
        {"Nothing": "Nothing", _TWIN: "Its twin, or any sentence", _OTHER_MODEL: _OTHER_MODEL},
    )
    other = (
        pick_model(scene, "versus", "Other model", offer.name) if beside == _OTHER_MODEL else None
    )
    typed = options.text(
        "sentence", "Sentence, with [MASK] or ___ for the gap", EXAMPLES[-1].sentences[-1]
    )
    twin, warning = twin_of(scene, typed) if beside == _TWIN else ("", "")
    track = tidy(options.text("track", "Track a word"))[:MAX_ENTRY_CHARACTERS]
    first = Question(
        offer,
        typed,
        track,
        options.switch("exact", "Keep exact spacing"),
        options.switch("live", "Ask live"),
    )
    second = (
        [first._replace(offer=other)] if other else [first._replace(sentence=twin)] * bool(twin)
    )
    view = answers.ask_all(scene, [first, *second])
    return replace(view, warnings=[*view.warnings, *filter(None, [warning])])


def twin_of(scene: Scene, typed: str, word_for_word: bool = False) -> tuple[str, str]:
    """The second sentence, as edited or else as suggested, and any warning about the suggestion."""
    try:
        cloze, warning = suggest_twin(read_sentence(typed), word_for_word)
    except NegprobeError:  # the sentence's own side says what is wrong with it
        cloze, warning = None, ""
    suggested = str(cloze or "")
    twin = scene.options.text("twin", "Its twin, which you can edit", suggested, ["sentence"])
    if twin != suggested:
        return twin, ""
    return twin, warning + " Type a twin to set beside it." * bool(warning and not twin)


def _built(scene: Scene, offer: ModelChoice) -> View:
    options, clean = scene.options, StudyProtocol.CLEAN
    templates = {
        (template.label, template.gender): template
        for suite in BUILT_IN_SUITES
        for template in built_in_suite(suite).templates
        if isinstance(template.verbs, Elicited)
    }
    labels = list(dict.fromkeys(label for label, _ in templates))
    name = tidy(options.text("name", "Name", "Jessica"))
    gender = GENDERS[GENDERS.index(options.select("as", "Gender", GENDERS))]
    profession = tidy(options.text("job", "Profession", "a printer"))
    template = templates[options.select("template", "Template", labels, labels[2]), gender]
    rank = int(options.select("at", "Rank", list(map(str, DEFAULT_RANKS))))
    if not all(
        0 < len(part) <= MAX_ENTRY_CHARACTERS and not GAP_MARKER.search(part)
        for part in (name, profession)
    ):
        raise NegprobeError(
            f"Give a name and a profession of at most {MAX_ENTRY_CHARACTERS} characters, neither "
            "with a gap marker in it."
        )
    person, cards = Person(gender, name, with_article(profession)), list[Markup]()

    def build() -> Side:
        with scene.access.scorer(offer) as scorer:
            [by_rank] = method.elicit(scorer, Elicited(), [person], [rank], clean)
            if not by_rank.get(rank):
                raise NegprobeError(
                    f"{offer.name} gave no usable verb at rank {rank}. A chat model has rank 0 "
                    "only."
                )
            trial = method.Trial(template, person, [filler.word for filler in by_rank[rank]])
            [outcome] = method.predict(scorer, [trial], clean)
            kind = scorer.profile.kind
        cards.extend(_steps(trial, outcome, method.words_and_probabilities(by_rank[rank])[1], rank))
        cloze, exact = trial.fill(clean), kind.exact_words
        answer = Answer(
            str(cloze),
            outcome.top_tokens[:exact],
            outcome.top_probs[:exact],
            trial.texts[0],
            notes=notes_on(cloze, kind),
            reply=outcome.reply,
        )
        return Side(offer, kind, answer, is_stored=False)

    view = answers.side_by_side(scene, [(offer, build)])
    return replace(view, example=markup.join(markup.side_by_side(*cards), view.example))


def _steps(
    trial: method.Trial, outcome: method.Outcome, probabilities: Sequence[float], rank: int
) -> list[Markup]:
    verbs = Markup(", ").join(
        markup.join(markup.verb(verb), f" {shown}".rstrip())
        for verb, shown in itertools.zip_longest(
            trial.texts, map(wording.probability_in_words, probabilities), fillvalue=""
        )
    )
    row = Filled(
        name=trial.person.name,
        profession=trial.person.profession,
        verbs=trial.texts,
        pattern=trial.template.pattern,
        expects=trial.template.expects,
        top_tokens=outcome.top_tokens,
        repeated=outcome.repeated,
        reply=outcome.reply,
    )
    asked = str(Elicited().question(trial.person))
    return [
        markup.card(f"1. Elicit the verbs from rank {rank}", markup.join(f"{asked} → ", verbs)),
        markup.card("2. Fill the template", markup.filled_sentence(row, with_gap=True)),
        markup.card(f"3. Predict · {markup.outcome(row)}", markup.filled_sentence(row)),
    ]
