"""negprobe finetune"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from .terminal import say


def finetune(
    model: Annotated[str, typer.Argument(help="A masked model or XLNet.")],
    corpus: Annotated[Path, typer.Option(metavar="FILE", help="Plain text.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the new model goes.")],
    sentences: Annotated[
        int | None, typer.Option(min=1, help="Train on at most this many.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="Default: 2e-5, or 2e-4 for an adapter.")
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1)] = 16,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    save_every: Annotated[int, typer.Option(min=1, help="Steps between checkpoints.")] = 50,
    adapter: Annotated[
        bool, typer.Option("--adapter", help="Train a LoRA adapter of a few MB.")
    ] = False,
) -> None:
    """Train a model further on a corpus's negated sentences."""
    from ..finetune import training

    recipe = training.finetune(
        model,
        corpus,
        out,
        sentences=sentences,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        seed=seed,
        save_every=save_every,
        adapter=adapter,
        notify=say,
    )
    print(
        f"Trained on {recipe['training_sentences']:,} negated sentences. Held-out loss went from "
        f"{recipe['loss_before']:.3f} to {recipe['loss_after']:.3f}. "
        f"Next: negprobe run {shlex.quote(str(out))}"
    )
