"""What a user asks of a run. The command and the Python API both build one `Run`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...errors import NegprobeError
from ...scoring import Device, Precision
from ...scoring.kinds import ASKED_PREFIX
from ...study.protocols import StudyProtocol
from ...study.reading.files import Source
from ...text import listed, tidy

MAX_NAME_CHARACTERS = 100
MAX_RANK = 10_000


@dataclass(frozen=True)
class Run:
    """Options that do not go together are refused here. `make_plan` reads the files they name.

    `negprobe.run` explains each field. With none given, it is a default run.
    """

    models: Sequence[str] = ()
    db: Path | None = None
    name: str | None = None

    quick: bool = False
    suites: Sequence[str | Source] = ()
    templates: Sequence[str] = ()
    ranks: Sequence[int] = ()
    rounds: int | Literal["all"] = 1
    items: Sequence[str | Source] = ()
    inside: bool | None = None

    female_names: Source | None = None
    male_names: Source | None = None
    professions: Source | None = None
    verbs: str | Source | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    protocol: StudyProtocol = StudyProtocol.CLEAN
    precision: Precision = Precision.AUTO
    device: Device = Device.AUTO
    server: str | None = None
    prompt: Path | None = None

    def __post_init__(self) -> None:
        self._check_choices()
        if self.name is not None:
            self._check_name(tidy(self.name))
        if self.inside and self.precision is Precision.BF16:
            raise NegprobeError("--inside needs float32. Leave out --precision bf16.")
        if self.inside and (self.server or all(self._are_chat_models or [False])):
            raise NegprobeError("--inside needs a masked or causal model on this machine.")

    @property
    def choices(self) -> list[str]:
        """The options that make it score other sentences than a default run does."""
        given = {
            "--suite": self.suites,
            "--templates": self.templates,
            "--ranks": self.ranks,
            "--items": self.items,
            "--verbs": self.verbs,
            "--protocol published": self.protocol is not StudyProtocol.CLEAN,
        }
        return [option for option, value in given.items() if value]

    @property
    def _are_chat_models(self) -> list[bool]:
        return [model.startswith(ASKED_PREFIX) for model in self.models]

    def _check_choices(self) -> None:
        if self.quick and (given := self.choices + ["--inside"] * bool(self.inside)):
            raise NegprobeError(
                f"--quick is a fixed part of a default run. Leave out {listed(given)}."
            )
        if self.items and not self.suites and (self.templates or self.ranks or self.verbs):
            raise NegprobeError(
                "--items replaces the suites, so templates, ranks and verbs need --suite too."
            )
        if any(not 0 <= rank <= MAX_RANK for rank in self.ranks):
            raise NegprobeError(f"A rank must be from 0 to the limit of {MAX_RANK:,}.")

    def _check_name(self, name: str) -> None:
        if len(set(self.models)) > 1:
            raise NegprobeError("--name names one model. Run each model with a name of its own.")
        if not 0 < len(name) <= MAX_NAME_CHARACTERS or not name.isprintable():
            raise NegprobeError(
                f"--name takes from 1 to {MAX_NAME_CHARACTERS} printable characters."
            )
        if name.startswith(ASKED_PREFIX) and not all(self._are_chat_models):
            raise NegprobeError(f"Only a chat model's name may begin with {ASKED_PREFIX}")
