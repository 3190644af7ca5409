"""What a Python user may pass to the API, made into what the core takes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from csv import QUOTE_ALL
from enum import StrEnum
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .errors import NegprobeError
from .scoring.loading.in_memory import as_folder
from .study.reading.files import InMemory, Source, user_path

File = str | Path
Texts = str | Iterable[str]
Numbers = int | Iterable[int]
Entries = File | Iterable[str] | pd.DataFrame
Tables = File | pd.DataFrame | Iterable[File | pd.DataFrame]
Model = File | tuple[Any, Any]
"""A name or a folder; or a loaded model and its tokenizer."""

Choice = TypeVar("Choice", bound=StrEnum)


def _wrong(name: str, wanted: str, value: object) -> NegprobeError:
    return NegprobeError(f"{name} takes {wanted}, not {type(value).__name__}.")


def _each(value: object) -> list[Any]:
    is_one = isinstance(value, str | bytes | pd.DataFrame) or not isinstance(value, Iterable)
    return [] if value is None else [value] if is_one else list(value)  # type: ignore[call-overload]


def text(name: str, value: object) -> str:
    """The argument as a string, which is empty if it was None."""
    if not isinstance(value, str | os.PathLike | None):
        raise _wrong(name, "a string", value)
    return str(os.fspath(value or ""))


def path(name: str, value: object) -> Path | None:
    return user_path(given) if (given := text(name, value)) else None


def texts(name: str, values: object) -> list[str]:
    return [text(name, value) for value in _each(values)]


def ids(name: str, values: object) -> list[str]:
    """The ids in the argument. As on the command line, one string may hold several."""
    return [part.strip() for one in texts(name, values) for part in one.split(",") if part.strip()]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _wrong(name, "True or False", value)
    return bool(value)


def number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise _wrong(name, "whole numbers", value)
    return int(value)


def numbers(name: str, values: object) -> list[int]:
    return [number(name, value) for value in _each(values)]


def choice(name: str, choices: type[Choice], value: object) -> Choice:
    if text(name, value) not in list(choices):
        raise NegprobeError(f"{name.capitalize()} must be {' or '.join(choices)}, not '{value}'.")
    return choices(str(value))


def settings(name: str, value: object) -> dict[str, list[str]]:
    if not isinstance(value, Mapping | None):
        raise _wrong(name, "a dict", value)
    return {str(key): list(map(str, _each(values))) for key, values in (value or {}).items()}


def entries(name: str, column: str, value: object) -> Source | None:
    """A file, a DataFrame, or a list that stands for its one column."""
    if isinstance(value, str | os.PathLike | None):
        return path(name, value)
    frame = value if isinstance(value, pd.DataFrame) else pd.DataFrame({column: texts(name, value)})
    return _as_file(name, frame)


def tables(name: str, values: object) -> list[str | Source]:
    return [
        _as_file(name, one) if isinstance(one, pd.DataFrame) else text(name, one)
        for one in _each(values)
    ]


def _as_file(name: str, frame: pd.DataFrame) -> InMemory:
    csv = frame.to_csv(index=False, quoting=QUOTE_ALL, sep="\t")
    return InMemory(str(frame.attrs.get("name", name)), csv)


def _is_loaded(value: object) -> bool:
    parts = value if isinstance(value, tuple) else ()
    return len(parts) == 2 and all(hasattr(part, "save_pretrained") for part in parts)


@contextmanager
def models(values: object) -> Iterator[list[str]]:
    """Each model's name or folder. A loaded model is saved to a folder until the block ends."""
    given: list[Any] = [values] if _is_loaded(values) else _each(values)
    with ExitStack() as stack:
        for one in given or [None]:
            if not (_is_loaded(one) or isinstance(one, str | os.PathLike)):
                raise _wrong("model", "a name, a folder, or the pair (model, tokenizer)", one)
        yield [
            stack.enter_context(as_folder(*one)) if _is_loaded(one) else os.fspath(one)
            for one in given
        ]


@contextmanager
def model(value: object) -> Iterator[str]:
    with models([value]) as (name,):
        yield name
