"""Training a model further."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from .. import arguments as given
from ..arguments import File
from ..finetune.description import Training
from ..options import Recipe
from ..output.terminal_progress import TerminalReporter
from ..study.reading.files import user_path


@given.checked
def finetune(
    model: File,
    corpus: File,
    out: File | None = None,
    *,
    recipe: Annotated[str, given.one_of(Recipe)] = "paper",
    adapter: bool = False,
    sentences: PositiveInt | None = None,
    epochs: PositiveInt = 1,
    learning_rate: Annotated[float, Field(ge=0)] | None = None,
    batch_size: PositiveInt | None = None,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    save_every: PositiveInt = 50,
) -> Path:
    """Train a model further on negation. The same call resumes after a stop.

    Args:
        model: A masked model or XLNet, as a short name, a Hugging Face id or a folder.
        corpus: A file of plain English text.
        out: The folder for the new model. By default it is my-MODEL-RECIPE.
        recipe: "paper" goes on with the model's own objective, on the negated sentences. "pairs"
            teaches a masked model the contrast between a statement and its negation.
        adapter: Train a LoRA adapter of a few MB, and not every weight. "pairs" always does.
        sentences: Train on at most this many.
        epochs: How often to go through them.
        learning_rate: By default 2e-5, or 5e-4 for an adapter.
        batch_size: By default 16, or 12 for an adapter.
        seed: Decides the held-out sentences, the order and the hidden words.
        save_every: The steps between checkpoints.

    Returns:
        The new model's folder, which `run` and `probe` take.
    """
    from ..finetune import training

    asked = Training(
        str(model),
        user_path(corpus),
        given.path(out),
        recipe=Recipe(recipe),
        adapter=adapter,
        sentences=sentences,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        seed=seed,
        save_every=save_every,
    )
    with TerminalReporter() as reporter:
        training.finetune(asked, reporter.notice)
    return asked.folder.resolve()
