"""Saving one model's rows, under the ids that it and the plan's suites have in the database."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ... import __version__
from ...errors import Notify
from ...scoring import Profile
from ...scoring.kinds.server import SERVER
from ...scoring.loading.weights import Weights
from ...store import naming, progress, records
from ...store.records import (
    ItemSentenceRow,
    ModelRow,
    Origin,
    OutlineRow,
    PersonRow,
    Rows,
    SetupRow,
    TemplateRow,
)
from ...store.writer import Writer
from ...study.suite import Outline
from ...study.templates import Template
from .model_setup import ModelSetup
from .plan import Plan


class Recorder:
    def __init__(self, setup: ModelSetup, plan: Plan, writer: Writer, notify: Notify) -> None:
        self._plan, self._writer = plan, writer
        self._setup: SetupRow | None = None
        self.templates: dict[Template, TemplateRow] = {}
        self._outlines: list[OutlineRow] = []
        stored = progress.models(writer.current)
        self.model = naming.place_model(setup.row(), stored, notify, keeps_name=bool(setup.name))
        _warn_of_wrong_rows(setup, stored, notify)
        self._place_suites(notify)
        # A run with nothing to score may still have to store an identity, or a suite's new twins.
        before = [row for row in stored if row["model_id"] == self.model["model_id"]]
        if before and (self._outlines or naming.identity_of(before[0]) != self.model["identity"]):
            self.begin_round([])
            self.save({})

    def _place_suites(self, notify: Notify) -> None:
        stored, outlines = progress.suites(self._writer.current)
        for suite in self._plan.suites:
            rows = [records.template_row(t, at) for at, t in enumerate(suite.templates)]
            rows = naming.place_suite(rows, stored, notify)
            stored += rows
            self.templates.update(zip(suite.templates, rows, strict=True))
            if suite.outline != outlines.get(name := rows[0]["suite"], Outline()):
                outline = progress.OUTLINE.dump_json(suite.outline).decode()
                self._outlines.append({"suite": name, "outline": outline})

    def begin_items(self, sentences: list[ItemSentenceRow]) -> None:
        self._writer.set_context({"item_sentences": sentences})

    @property
    def path(self) -> Path:
        return self._writer.current

    def loaded(self, profile: Profile) -> None:
        self.model["kind"] = profile.kind.name
        used = ["openai"] if profile.device == SERVER else ["torch", "transformers", "tokenizers"]
        libraries = (f"{name} {version(name)}" for name in used)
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

    def begin_round(self, people: Sequence[PersonRow]) -> None:
        cohort, verbs = self._plan.cohort, self._plan.verbs
        context: Rows = {
            "templates": list(self.templates.values()),
            "suite_outlines": self._outlines,
        }
        if people:
            context["people"] = list(people)
            context["cohorts"] = [
                {
                    "cohort": cohort.name,
                    "description": cohort.description,
                    "verb_source": verbs.key if verbs else None,
                }
            ]
        self._writer.set_context(context)

    def save(self, rows: Rows) -> None:
        setups = [self._setup] if self._setup else []
        self._writer.append({"models": [self.model], "setups": setups, **rows})


def _warn_of_wrong_rows(setup: ModelSetup, stored: Sequence[ModelRow], notify: Notify) -> None:
    """Name any rows that were stored for this adapter when it was merged into a tied layer."""
    if not isinstance(setup.model, Weights) or not setup.model.identity_of_wrong_rows:
        return
    for row in stored:
        if naming.files_identity(row) == setup.model.identity_of_wrong_rows:
            notify(
                f"An earlier version merged this adapter wrongly, so the rows of {row['name']} are "
                "not its real answers. They are kept, and never pooled with the new ones."
            )
