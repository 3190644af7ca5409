"""What a user asks of `finetune`. The command and the Python API both build one `Training`."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from ..errors import NegprobeError
from ..options import Recipe
from ..scoring.kinds import ASKED_PREFIX


@dataclass(frozen=True)
class Training:
    """`negprobe.finetune` explains each field."""

    model: str
    corpus: Path
    out: Path | None = None
    recipe: Recipe = Recipe.PAPER
    adapter: bool = False
    sentences: int | None = None
    epochs: int = 1
    learning_rate: float | None = None
    batch_size: int | None = None
    seed: int = 0
    save_every: int = 50

    def __post_init__(self) -> None:
        if self.model.startswith(ASKED_PREFIX):
            raise NegprobeError(
                f"finetune takes a masked model or XLNet, and {self.model} is a chat model."
            )

    @property
    def makes_adapter(self) -> bool:
        return self.adapter or self.recipe is Recipe.PAIRS

    @property
    def folder(self) -> Path:
        return self.out or Path(f"my-{Path(self.model).name}-{self.recipe}")

    def next_commands(self) -> list[str]:
        """The commands that test the new model beside its base, and show the two."""
        # A bare name could be taken for that of a model that comes with negprobe.
        folder = str(self.folder) if self.folder.is_absolute() else f"./{self.folder}"
        return [
            shlex.join(["negprobe", "run", folder, self.model, "--quick"]),
            "negprobe dashboard",
        ]
