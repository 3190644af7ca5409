"""Continuing a model's own pre-training objective with transformers' Trainer."""

import hashlib
import json
import random
import shutil
import zlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.trainer_utils import get_last_checkpoint

from ..errors import NegprobeError, Notify, quietly
from ..scoring import Device
from ..scoring.backend import FOLDER
from ..scoring.devices import choose_device, cpu_has_bf16, is_out_of_memory
from ..scoring.kinds import ASKED_PREFIX, MASKED, XLNET
from ..scoring.loading.checkpoints import Checkpoint, load_checkpoint
from ..scoring.loading.locating import locate
from ..scoring.loading.model_files import ADAPTER_CONFIG, CONFIG
from ..scoring.loading.weights import RECIPE_FILE, Weights
from .corpus import MAX_WORDS, MIN_WORDS, read_corpus

MIN_SENTENCES = 20
_MAX_HELD_OUT = 400
_MAX_TOKENS = 96
_IGNORED_LABEL = -100
_LEARNING_RATE, _ADAPTER_LEARNING_RATE = 2e-5, 2e-4
# Every linear layer, so that it suits any architecture. At this rank a large model's is 3.6 MB.
_LORA: dict[str, Any] = {"r": 2, "lora_alpha": 16, "target_modules": "all-linear"}

Batch = dict[str, torch.Tensor]


def finetune(
    model: str,
    corpus: Path,
    out: Path,
    *,
    sentences: int | None = None,
    epochs: int = 1,
    learning_rate: float | None = None,
    batch_size: int = 16,
    seed: int = 0,
    save_every: int = 50,
    adapter: bool = False,
    notify: Notify = quietly,
) -> dict[str, Any]:
    """Train, write the model and its recipe to `out`, and return the recipe."""
    if model.startswith(ASKED_PREFIX):
        raise NegprobeError(f"finetune takes a masked model or XLNet, and {model} is a chat model.")
    held_out, training = _split(corpus, sentences, seed, notify)
    weights = locate(model, notify)
    if adapter and weights.adapter:
        raise NegprobeError(f"{weights.name} is an adapter already. Train over its base.")
    if learning_rate is None:
        learning_rate = _ADAPTER_LEARNING_RATE if adapter else _LEARNING_RATE
    recipe: dict[str, Any] = {
        "base_model": weights.name,
        "base_fingerprint": weights.fingerprint,
        "corpus": corpus.name,
        "sentences_sha256": hashlib.sha256("\n".join(held_out + training).encode()).hexdigest(),
        "training_sentences": len(training),
        "held_out_sentences": len(held_out),
        "epochs": epochs,
        "learning_rate": learning_rate,
        "batch_size": batch_size,
        "seed": seed,
        "adapter": _LORA if adapter else None,
    }
    if finished := _finished_recipe(out, recipe):
        notify(f"{out} already holds this model.")
        return finished
    checkpoint = load_checkpoint(weights)
    _check_it_can_be_trained(weights.name, checkpoint)
    collate = _collator(checkpoint, seed)
    checkpoints = _start_checkpoints(out, recipe)
    trained = checkpoint.model.requires_grad_()  # merging an adapter leaves the weights frozen
    if adapter:
        trained = _with_new_adapter(trained, weights, seed)

    encoded = sorted(_encode(checkpoint, held_out), key=lambda row: len(row["input_ids"]))
    fixed = [collate(encoded[at : at + batch_size]) for at in range(0, len(encoded), batch_size)]
    before = _loss(checkpoint.model, fixed)
    notify(f"Held-out loss before: {before:.3f}")
    # Weights and updates stay float32.
    mixed = checkpoint.kind is MASKED and choose_device(Device.AUTO) == "cpu" and cpu_has_bf16()
    arguments = transformers.TrainingArguments(
        output_dir=str(checkpoints),
        num_train_epochs=epochs,
        learning_rate=learning_rate,
        per_device_train_batch_size=batch_size,
        train_sampling_strategy="group_by_length",
        seed=seed,
        bf16=mixed,
        use_cpu=mixed,
        save_steps=save_every,
        save_total_limit=1,
        logging_strategy="no",
        disable_tqdm=False,
        dataloader_pin_memory=torch.cuda.is_available(),
        report_to=[],
    )
    trainer = transformers.Trainer(
        trained,
        arguments,
        data_collator=collate,
        train_dataset=_encode(checkpoint, training),
    )
    try:
        trainer.train(resume_from_checkpoint=_last_whole_checkpoint(checkpoints, notify))
        trainer.accelerator.unwrap_model(trained, keep_fp32_wrapper=False)
        recipe |= {
            "precision": "bf16+fp32" if mixed else "fp32",
            "objective": "permutation" if checkpoint.kind is XLNET else "masked",
            "loss_before": before,
            "loss_after": _loss(trained, fixed),
            "versions": {name: version(name) for name in ("torch", "transformers", "peft")},
        }
        # The recipe goes first, so that no crash can leave weights that are not marked a stand-in.
        (out / RECIPE_FILE).write_text(json.dumps(recipe, indent=2) + "\n", encoding="utf-8")
        # Saved aside first, so that a full disk leaves no half of a model.
        trained.save_pretrained(checkpoints / "finished")
        if not adapter:
            checkpoint.tokenizer.save_pretrained(checkpoints / "finished")
        (checkpoints / "finished" / "README.md").unlink(missing_ok=True)  # PEFT's blank form
        files = (checkpoints / "finished").iterdir()
        for path in sorted(files, key=lambda p: p.name in (CONFIG, ADAPTER_CONFIG)):
            path.replace(out / path.name)
    except (OSError, RuntimeError, MemoryError, SafetensorError) as error:
        if is_out_of_memory(error):
            raise NegprobeError("Too little memory to train. Lower --batch-size.") from error
        raise NegprobeError(f"Training stopped: {error}. The same command resumes it.") from error
    shutil.rmtree(checkpoints)
    notify(f"Held-out loss after: {recipe['loss_after']:.3f}")
    return recipe


def _check_it_can_be_trained(name: str, checkpoint: Checkpoint) -> None:
    if not checkpoint.kind.reads_past_gap:
        raise NegprobeError("finetune takes a masked model or XLNet, and this is a causal model.")
    if checkpoint.has_unmerged_adapter:
        raise NegprobeError(
            f"{name} is an adapter on a tied layer, so it cannot be merged into a model to train. "
            "Train over its base."
        )
    # Training puts random tokens into the text, and these may be any of the tokenizer's.
    if len(checkpoint.tokenizer) > len(checkpoint.model.get_input_embeddings().weight):
        raise NegprobeError(f"{name} cannot be trained: some of its tokens have no embedding.")


def _with_new_adapter(model: Any, base: Weights, seed: int) -> Any:
    import peft

    torch.manual_seed(seed)
    hub_id, _, revision = base.source.partition("@")
    tuned = peft.get_peft_model(model, peft.LoraConfig(**_LORA), revision=revision or None)
    where = str(base.folder.resolve()) if base.source == FOLDER else hub_id
    tuned.active_peft_config.base_model_name_or_path = where
    return tuned


def _split(path: Path, limit: int | None, seed: int, notify: Notify) -> tuple[list[str], list[str]]:
    """The corpus's negated sentences: those held out, and at most `limit` to train on."""
    corpus = read_corpus(path)
    notify(
        f"Kept {len(corpus.negated):,} of {corpus.sentences_read:,} sentences: those with a "
        f"negation and {MIN_WORDS} to {MAX_WORDS} words, less {corpus.like_the_templates:,} that "
        "resemble the templates."
    )
    if len(corpus.negated) < MIN_SENTENCES:
        raise NegprobeError(f"{path} has too few negated sentences; {MIN_SENTENCES} is the least.")
    shuffled = random.Random(seed).sample(corpus.negated, len(corpus.negated))
    held_out = min(_MAX_HELD_OUT, max(MIN_SENTENCES // 2, len(shuffled) // 10))
    return shuffled[:held_out], shuffled[held_out:][:limit]


def _finished_recipe(out: Path, recipe: dict[str, Any]) -> dict[str, Any] | None:
    """The recipe of a finished `out`. Refuses a folder that holds anything else."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return None
    for path in (out / "checkpoints" / RECIPE_FILE, out / RECIPE_FILE):
        if path.exists():
            earlier: dict[str, Any] = json.loads(path.read_bytes())
            if changed := [key for key in recipe if earlier.get(key) != recipe[key]]:
                raise NegprobeError(
                    f"{out} holds a training run with another {changed[0].replace('_', ' ')}. "
                    "Choose another --out."
                )
            return earlier if path.parent == out else None
    raise NegprobeError(f"{out} is in the way: it is not an empty folder. Choose another --out.")


def _start_checkpoints(out: Path, recipe: dict[str, Any]) -> Path:
    """Make the folder for checkpoints, and note the recipe there so that a rerun can resume."""
    checkpoints = out / "checkpoints"
    try:
        checkpoints.mkdir(parents=True, exist_ok=True)
        (checkpoints / RECIPE_FILE).write_text(json.dumps(recipe), encoding="utf-8")
    except OSError as error:
        raise NegprobeError(f"Cannot write to {out}: {error.strerror}.") from error
    return checkpoints


def _last_whole_checkpoint(folder: Path, notify: Notify) -> str | None:
    while last := get_last_checkpoint(str(folder)):  # type: ignore[no-untyped-call]
        if Path(last, "trainer_state.json").exists():  # the Trainer writes this file last
            notify(f"Resuming from {Path(last).name}.")
            return str(last)
        shutil.rmtree(last)
    return None


def _encode(checkpoint: Checkpoint, sentences: Sequence[str]) -> Any:
    tokenizer = checkpoint.tokenizer
    limit = min(_MAX_TOKENS, tokenizer.model_max_length)
    encoded = tokenizer(list(sentences), truncation=True, max_length=limit)["input_ids"]
    if checkpoint.kind is XLNET:  # its collator needs an even length
        encoded = [[tokenizer.pad_token_id] * (len(ids) % 2) + ids for ids in encoded]
    return [{"input_ids": ids} for ids in encoded]


def _collator(checkpoint: Checkpoint, seed: int) -> Callable[[Any], Batch]:
    """A function that makes a batch, with the tokens hidden that the model is to predict."""
    stock: Any = (
        transformers.DataCollatorForPermutationLanguageModeling(checkpoint.tokenizer)
        if checkpoint.kind is XLNET
        else transformers.DataCollatorForLanguageModeling(checkpoint.tokenizer)
    )

    def collate(examples: Any) -> Batch:
        # Masks depend on the batch alone, so that a resumed run draws the same ones.
        batch_seed = zlib.crc32(repr((seed, examples)).encode())
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(batch_seed)
            # A small batch may draw no mask at all, and its loss would be NaN.
            while True:
                batch = dict(stock(examples))
                if (batch["labels"] != _IGNORED_LABEL).any():
                    return batch

    return collate


@torch.no_grad()
def _loss(model: Any, batches: Sequence[Batch]) -> float:
    """The mean loss per hidden token."""
    model.eval()
    counts = [int((batch["labels"] != _IGNORED_LABEL).sum()) for batch in batches]
    losses = [model(**{k: v.to(model.device) for k, v in b.items()}).loss.item() for b in batches]
    return float(
        sum(loss * count for loss, count in zip(losses, counts, strict=True)) / sum(counts)
    )
