"""Training a model by one of the recipes, with transformers' Trainer and PEFT's LoRA."""

import hashlib
import random
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors import SafetensorError

from ..errors import NegprobeError, Notify
from ..options import Recipe
from ..scoring import Device
from ..scoring.backend import FOLDER
from ..scoring.devices import choose_device, cpu_has_bf16, is_out_of_memory
from ..scoring.kinds import MASKED
from ..scoring.loading.checkpoints import Checkpoint, load_checkpoint
from ..scoring.loading.locating import locate
from ..scoring.loading.weights import Weights
from . import pairs, paper
from .corpus import read_corpus
from .description import Training
from .folder import Folder
from .paper import NO_LABEL, Batch, Lesson

MIN_SENTENCES = 20
_MAX_HELD_OUT = 200
_WARM_UP_SHARE = 0.06
_LORA: dict[str, Any] = {"r": 4, "lora_alpha": 16, "target_modules": "all-linear"}
_RECIPES = {Recipe.PAPER: paper, Recipe.PAIRS: pairs}


def finetune(training: Training, notify: Notify) -> dict[str, Any]:
    """Train, write the model to its folder, and return the record that is saved with it."""
    corpus = read_corpus(training.corpus)
    held_out, taught = _split(training, corpus, notify)
    weights = locate(training.model, notify)
    folder = Folder(training.folder, _settings(training, weights, held_out, taught))
    if record := folder.finished():
        notify(f"{folder.path} already holds this model.")
        return record

    checkpoint = load_checkpoint(weights)
    _check_it_can_be_trained(training, weights, checkpoint)
    lesson = _RECIPES[training.recipe].Lesson(checkpoint, corpus, training.seed)
    if resumed := folder.start():
        notify(f"Resuming from {Path(resumed).name}.")
    model = checkpoint.model.requires_grad_()  # merging an adapter leaves the weights frozen
    savers = [checkpoint.tokenizer.save_pretrained]
    if training.makes_adapter:
        model, savers = _with_new_adapter(model, weights, training.seed), []

    chance = random.Random(training.seed)
    test = _batches(lesson, lesson.examples(held_out, chance), folder.settings["batch_size"])
    try:
        trainer = _trainer(model, lesson, lesson.examples(taught, chance), training, folder)
        before = _mean_loss(model, lesson, test)
        notify(f"Held-out loss before: {before:.3f}")
        trainer.train(resume_from_checkpoint=resumed)
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        record = folder.settings | {
            "precision": "bf16+fp32" if trainer.args.bf16 else "fp32",
            "loss_before": before,
            "loss_after": _mean_loss(model, lesson, test),
            "versions": {name: version(name) for name in ("torch", "transformers", "peft")},
        }
        folder.finish(record, model.save_pretrained, *savers)
    except (OSError, RuntimeError, MemoryError, SafetensorError) as error:
        if is_out_of_memory(error):
            raise NegprobeError("Too little memory to train. Lower --batch-size.") from error
        raise NegprobeError(f"Training stopped: {error}. The same command resumes it.") from error
    return record


def _split(training: Training, corpus: list[str], notify: Notify) -> tuple[list[str], list[str]]:
    """The sentences that the recipe can use: those held out, and those to train on."""
    recipe = _RECIPES[training.recipe]
    usable = list(filter(recipe.usable, corpus))
    notify(f"Kept {len(usable):,} of {len(corpus):,} sentences: {recipe.KEEPS}.")
    if len(usable) < MIN_SENTENCES:
        raise NegprobeError(
            f"{training.corpus} has too few sentences for this recipe, which needs {MIN_SENTENCES}."
        )
    random.Random(training.seed).shuffle(usable)
    held_out = min(_MAX_HELD_OUT, max(MIN_SENTENCES // 2, len(usable) // 10))
    return usable[:held_out], usable[held_out:][: training.sentences]


def _settings(
    training: Training, base: Weights, held_out: list[str], taught: list[str]
) -> dict[str, Any]:
    learning_rate, batch_size = (5e-4, 12) if training.makes_adapter else (2e-5, 16)
    return {
        "base_model": base.name,
        "base_fingerprint": base.fingerprint,
        "recipe": training.recipe.value,
        "corpus": training.corpus.name,
        "corpus_sha256": hashlib.sha256("\n".join(held_out + taught).encode()).hexdigest(),
        "training_sentences": len(taught),
        "held_out_sentences": len(held_out),
        "epochs": training.epochs,
        "learning_rate": learning_rate
        if training.learning_rate is None
        else training.learning_rate,
        "batch_size": training.batch_size or batch_size,
        "seed": training.seed,
        "adapter": _LORA if training.makes_adapter else None,
    }


def _check_it_can_be_trained(training: Training, base: Weights, checkpoint: Checkpoint) -> None:
    if not checkpoint.kind.reads_past_gap:
        raise NegprobeError("finetune takes a masked model or XLNet, and this is a causal model.")
    if training.recipe is Recipe.PAIRS and checkpoint.kind is not MASKED:
        raise NegprobeError(f"--recipe pairs takes a masked model, and {base.name} is not one.")
    if training.makes_adapter and base.adapter:
        raise NegprobeError(f"{base.name} is an adapter already. Train over its base.")
    if checkpoint.has_unmerged_adapter:
        raise NegprobeError(
            f"{base.name} is an adapter on a tied layer, so it cannot be merged into a model to "
            "train. Train over its base."
        )
    # Training puts random tokens into the text, and these may be any of the tokenizer's.
    if len(checkpoint.tokenizer) > len(checkpoint.model.get_input_embeddings().weight):
        raise NegprobeError(f"{base.name} cannot be trained: some of its tokens have no embedding.")


def _with_new_adapter(model: Any, base: Weights, seed: int) -> Any:
    """A LoRA on every linear layer but those of the head."""
    torch.manual_seed(seed)
    hub_id, _, revision = base.source.partition("@")
    config = peft.LoraConfig(**_LORA, exclude_modules=rf"(?!{model.base_model_prefix}\.).*")
    tuned = peft.get_peft_model(model, config, revision=revision or None)
    where = str(base.folder.resolve()) if base.source == FOLDER else hub_id
    tuned.active_peft_config.base_model_name_or_path = where
    return tuned


def _trainer(model: Any, lesson: Lesson, examples: Any, training: Training, folder: Folder) -> Any:
    class Trainer(transformers.Trainer):
        def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
            return lesson.loss(model, inputs)

    # Weights and updates stay float32.
    on_cpu = choose_device(Device.AUTO) == "cpu"
    is_mixed = lesson.checkpoint.kind is MASKED and on_cpu and cpu_has_bf16()
    arguments = transformers.TrainingArguments(
        output_dir=str(folder.checkpoints),
        num_train_epochs=training.epochs,
        learning_rate=folder.settings["learning_rate"],
        warmup_steps=_WARM_UP_SHARE,
        per_device_train_batch_size=folder.settings["batch_size"],
        train_sampling_strategy="group_by_length",
        remove_unused_columns=False,
        seed=training.seed,
        bf16=is_mixed,
        use_cpu=on_cpu,
        save_steps=training.save_every,
        save_total_limit=1,
        logging_strategy="no",
        disable_tqdm=False,
        dataloader_pin_memory=torch.cuda.is_available(),
        report_to=[],
    )
    return Trainer(model, arguments, data_collator=lesson.batch, train_dataset=examples)


def _batches(lesson: Lesson, examples: list[paper.Example], size: int) -> list[Batch]:
    examples = sorted(examples, key=lambda example: len(example["input_ids"]))
    return [lesson.batch(examples[at : at + size]) for at in range(0, len(examples), size)]


@torch.no_grad()
def _mean_loss(model: Any, lesson: Lesson, batches: Sequence[Batch]) -> float:
    """Each batch counts by its number of hidden tokens."""
    model.eval()
    total, hidden = 0.0, 0
    for batch in batches:
        count = int((batch["labels"] != NO_LABEL).sum())
        on_device = {name: values.to(model.device) for name, values in batch.items()}
        total += count * lesson.loss(model, on_device).item()
        hidden += count
    return total / hidden
