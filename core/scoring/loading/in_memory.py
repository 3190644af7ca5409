"""A model that a notebook already holds."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import ModelError


@contextmanager
def as_folder(model: Any, tokenizer: Any) -> Iterator[str]:
    """Save a loaded model and its tokenizer to a temporary folder, and yield that folder's path.

    The copy is identified and scored like any other folder, so the original is never changed.
    """
    with tempfile.TemporaryDirectory(prefix="negprobe-") as temporary:
        folder = Path(temporary, Path(model.name_or_path).name or type(model).__name__)
        try:
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        except Exception as error:  # safetensors has errors of its own
            raise ModelError(f"Cannot copy the model to {temporary}: {error}") from error
        yield str(folder)
