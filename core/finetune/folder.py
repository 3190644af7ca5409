"""The folder that training writes to: checkpoints while it runs, and then a whole model."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers.trainer_utils import get_last_checkpoint

from ..errors import NegprobeError
from ..scoring.loading.model_files import ADAPTER_CONFIG, CONFIG
from ..scoring.loading.weights import RECIPE_FILE
from ..text import listed


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: dict[str, Any]
    """All that decides the weights. A folder is resumed only with the same."""

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    def finished(self) -> dict[str, Any] | None:
        """The record of this training, if it is over. Refuses a folder that holds anything else."""
        if not self.path.exists() or (self.path.is_dir() and not self._holds_work()):
            return None
        for path in (self.checkpoints / RECIPE_FILE, self.path / RECIPE_FILE):
            if not path.exists():
                continue
            record: dict[str, Any] = json.loads(path.read_bytes())
            if changed := [key for key, value in self.settings.items() if record.get(key) != value]:
                raise NegprobeError(
                    f"{self.path} holds a training run with other settings: "
                    f"{listed(changed).replace('_', ' ')}. Choose another --out."
                )
            return record if path.parent == self.path else None
        raise NegprobeError(
            f"{self.path} is in the way: it is not an empty folder. Choose another --out."
        )

    def _holds_work(self) -> bool:
        """A run that failed before any checkpoint left only its settings, which may change."""
        return not {self.checkpoints, self.checkpoints / RECIPE_FILE}.issuperset(
            self.path.rglob("*")
        )

    def start(self) -> str | None:
        """Get ready to train, and return the checkpoint to resume from, if there is one."""
        try:
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            _write(self.checkpoints, self.settings)
        except OSError as error:
            raise NegprobeError(f"Cannot write to {self.path}: {error.strerror}.") from error
        while last := get_last_checkpoint(str(self.checkpoints)):  # type: ignore[no-untyped-call]
            if Path(last, "trainer_state.json").exists():  # the Trainer writes this file last
                return str(last)
            shutil.rmtree(last)
        return None

    def finish(self, record: dict[str, Any], *savers: Callable[[Path], object]) -> None:
        # The record goes first, so that no crash can leave weights that are not marked as tuned.
        _write(self.path, record)
        # Saved aside first, so that a full disk leaves no half of a model.
        aside = self.checkpoints / "finished"
        for save in savers:
            save(aside)
        (aside / "README.md").unlink(missing_ok=True)  # PEFT's blank form
        for path in sorted(aside.iterdir(), key=lambda p: p.name in (CONFIG, ADAPTER_CONFIG)):
            path.replace(self.path / path.name)
        shutil.rmtree(self.checkpoints)


def _write(folder: Path, record: dict[str, Any]) -> None:
    (folder / RECIPE_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
