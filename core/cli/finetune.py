"""negprobe finetune"""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Recipe
from .terminal import say


def finetune(
    model: Annotated[str, typer.Argument(help="A masked model or XLNet.")],
    corpus: Annotated[Path, typer.Option(metavar="FILE", help="Plain English text.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the new model goes. Default: my-MODEL-RECIPE."),
    ] = None,
    recipe: Annotated[
        Recipe, typer.Option(help="Train on negated sentences, or on contrasting pairs.")
    ] = Recipe.PAPER,
    adapter: Annotated[
        bool, typer.Option("--adapter", help="Train a LoRA adapter of a few MB, as pairs does.")
    ] = False,
    sentences: Annotated[
        int | None, typer.Option(min=1, help="Train on at most this many.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="Default: 2e-5, or 5e-4 for an adapter.")
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="Default: 16, or 12 for an adapter.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    save_every: Annotated[int, typer.Option(min=1, help="Steps between checkpoints.")] = 50,
) -> None:
    """Train a model further on negation."""
    from ..finetune.description import Training

    asked = Training(
        model,
        corpus,
        out,
        recipe=recipe,
        adapter=adapter,
        sentences=sentences,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        seed=seed,
        save_every=save_every,
    )
    from ..finetune import training

    record = training.finetune(asked, say)
    print(
        f"Trained on {record['training_sentences']:,} sentences. Held-out loss went from "
        f"{record['loss_before']:.3f} to {record['loss_after']:.3f}.\n"
        "To test it beside its base, and see the two on the page that the run names:"
    )
    for command in asked.next_commands():
        print(f"  {command}")
