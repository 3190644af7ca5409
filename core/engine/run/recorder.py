"""Saving one model's rows, with the suites, item sets and people that they refer to."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ... import __version__
from ...errors import Notify
from ...scoring import Profile
from ...scoring.backend import Card
from ...store import naming, progress, records
from ...store.records import ModelRow, Origin, OutlineRow, PersonRow, Rows, SetupRow
from ...store.versions import ITEM_SETS, SUITES
from ...store.writer import Writer
from ...study.suite import Outline
from ...text import tidy
from .plan import Plan


class Recorder:
    def __init__(
        self, card: Card, name: str | None, plan: Plan, writer: Writer, notify: Notify
    ) -> None:
        """`name`, if given, is the one to store a new model under, in place of its card's."""
        self._plan, self._writer = plan, writer
        self._setup: SetupRow | None = None
        stored = progress.models(self.path)
        self.model = naming.place_model(_row(card, name), stored, notify, keeps_name=bool(name))
        self._suites = {suite.name: records.template_rows(suite) for suite in plan.suites}
        self.templates = {
            template: row
            for suite in plan.suites
            for template, row in zip(suite.templates, self._suites[suite.name], strict=True)
        }
        self.item_sets = {one.name: records.item_rows(one) for one in plan.item_sets}
        self._outlines = self._changed_outlines()

    @property
    def path(self) -> Path:
        return self._writer.current

    def loaded(self, profile: Profile) -> None:
        self.model["kind"] = profile.kind.name
        libraries = (f"{name} {version(name)}" for name in profile.libraries)
        versions = ", ".join([f"negprobe {__version__}", *libraries])
        precision, device = profile.precision, profile.device
        setup_id = records.content_id(precision, device, versions)
        self._setup = SetupRow(
            setup_id=setup_id, precision=precision, device=device, versions=versions
        )

    @property
    def origin(self) -> Origin:
        """The ids of the model and its setup, for a row that the loaded model has produced."""
        assert self._setup
        return {"model_id": self.model["model_id"], "setup_id": self._setup["setup_id"]}

    def begin_items(self, item_set: str) -> None:
        self._writer.set_context({"item_sentences": self.item_sets[item_set]})

    def begin_round(self, people: Sequence[PersonRow]) -> None:
        cohort, verbs = self._plan.cohort, self._plan.verbs
        source = verbs.key if verbs else None
        self._writer.set_context(
            {
                "templates": list(self.templates.values()),
                "suite_outlines": self._outlines,
                "people": list(people),
                "cohorts": [
                    {
                        "cohort": cohort.name,
                        "description": cohort.description,
                        "verb_source": source,
                    }
                ],
            }
        )

    def save(self, rows: Rows) -> None:
        setups = [self._setup] if self._setup else []
        self._writer.append({"models": [self.model], "setups": setups, **rows})

    def changes_a_suite(self) -> bool:
        return any(progress.differs(self.path, SUITES, own) for own in self._suites.values())

    def finish(self) -> None:
        """Fold, and store what changed although it gave nothing to score, such as new labels."""
        self._writer.fold()
        stored = progress.models(self.path)
        if not any(row["model_id"] == self.model["model_id"] for row in stored):
            return
        suites = [own for own in self._suites.values() if progress.differs(self.path, SUITES, own)]
        sets = [
            own for own in self.item_sets.values() if progress.differs(self.path, ITEM_SETS, own)
        ]
        outlines = self._changed_outlines()
        if suites or sets or outlines or self.model not in stored:
            self._writer.set_context({"item_sentences": [row for own in sets for row in own]})
            self.save({"templates": list(self.templates.values()), "suite_outlines": outlines})

    def _changed_outlines(self) -> list[OutlineRow]:
        stored = progress.suites(self.path)[1]
        return [
            {"suite": suite.name, "outline": progress.OUTLINE.dump_json(suite.outline).decode()}
            for suite in self._plan.suites
            if suite.outline != stored.get(suite.name, Outline())
        ]


def _row(card: Card, name: str | None) -> ModelRow:
    return ModelRow(
        model_id=0,
        name=tidy(name or "") or card.name,
        source=card.source,
        fingerprint=card.fingerprint,
        kind="",  # known once it is loaded, which is before any row of a new model is saved
        stand_in=card.stand_in,
        recipe=card.recipe,
        identity=card.identity,
        sentencepiece=card.sentencepiece,
        prompt=card.prompt,
    )
