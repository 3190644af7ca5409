"""Building a test sentence on the probe page, through the runner's own three steps."""

import streamlit as st

from ..analysis import wording
from ..engine import method
from ..engine.plan import DEFAULT_RANKS
from ..engine.probe import Answer, notes_on
from ..errors import NegprobeError
from ..study.people import GENDERS, MAX_ENTRY_CHARACTERS, Person, with_article
from ..study.protocols import Protocol
from ..study.suite import BUILT_IN_SUITES, load_suite
from ..study.templates import elicitation
from ..text import GAP_MARKER, MASK, tidy
from . import answers, controls, markup
from .model_picker import Offer, scorer_of
from .view import View

_TEMPLATES = {(t.label, t.gender): t for suite in BUILT_IN_SUITES for t in load_suite(suite)}


def build(view: View, offer: Offer) -> None:
    columns = st.columns([3, 3, 3, 6, 2], gap="xsmall")
    name, profession = (
        tidy(column.text_input(label, default, MAX_ENTRY_CHARACTERS, key=key, bind="query-params"))
        for column, label, default, key in (
            (columns[0], "Name", "Jessica", "name"),
            (columns[2], "Profession", "a printer", "job"),
        )
    )
    with columns[1]:
        gender = GENDERS[GENDERS.index(controls.pick_one("Gender", "as", GENDERS))]
    with columns[3]:
        labels = list(dict.fromkeys(label for label, _ in _TEMPLATES))
        template = _TEMPLATES[controls.pick_one("Template", "template", labels, index=2), gender]
    with columns[4]:
        rank = int(controls.pick_one("Rank", "at", [str(rank) for rank in DEFAULT_RANKS]))
    if not (name and profession) or GAP_MARKER.search(f"{name} {profession}"):
        raise NegprobeError("Give a name and a profession, neither with a gap marker in it.")

    person = Person(gender, name, with_article(profession))
    with scorer_of(offer) as scorer:
        [by_rank] = method.elicit(scorer, [person], [rank], Protocol.CLEAN)
        trial = method.Trial(template, person, by_rank[rank])
        [outcome] = method.predict(scorer, [trial], Protocol.CLEAN)
        kind = scorer.profile.kind

    verbs = ", ".join(
        f"{markup.verb(view, verb)} {wording.probability_in_words(probability)}"
        for verb, probability in zip(trial.verbs.verbs, trial.verbs.probs, strict=True)
    )
    asked = markup.sentence(str(elicitation(person)))
    markup.card(f"1. Elicit the verbs from rank {rank}", markup.Html(f"{asked} → {verbs}"))
    row = {**vars(person), **vars(outcome), "verbs": trial.verbs.verbs}
    row |= {"pattern": template.pattern, "expects": template.expects}
    markup.card("2. Fill the template", markup.filled_sentence(view, row, gap=markup.Html(MASK)))
    markup.card(f"3. Predict · {markup.outcome(row)}", markup.filled_sentence(view, row))
    cloze = trial.fill(Protocol.CLEAN)
    exact = 1 if kind == "causal" else None
    predicted = Answer(
        str(cloze),
        outcome.top_tokens[:exact],
        outcome.top_probs[:exact],
        trial.verbs.verbs[0],
        notes=notes_on(cloze, kind),
    )
    answers.show(view, [answers.Side(offer, predicted, is_stored=False)], with_sentences=False)
