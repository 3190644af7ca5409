"""What a Python user may pass to the API. Pydantic checks it against a function's annotations."""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from csv import QUOTE_ALL
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, get_type_hints

import pandas as pd
from pydantic import (
    ConfigDict,
    PlainValidator,
    SkipValidation,
    TypeAdapter,
    ValidationError,
    validate_call,
)

from .errors import NegprobeError
from .scoring.loading.in_memory import as_folder
from .study.reading.files import InMemory, Source, user_path

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
_TEXT = TypeAdapter(str)


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Refuse a call whose arguments do not fit the annotations, in one sentence."""
    validating = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            return validating(*arguments, **keywords)
        except ValidationError as error:
            fault = error.errors()[0]
            place = fault["loc"][0]
            name = names[place] if isinstance(place, int) and place < len(names) else place
            _, should, wanted = fault["msg"].partition(" should ")
            if not should:
                problem = "lacks an" if fault["type"].startswith("missing") else "takes no such"
                raise NegprobeError(f"{function.__name__}() {problem} argument: {name}.") from None
            given = reprlib.repr(fault["input"])
            raise NegprobeError(
                f"{name} should {wanted.split(', unable')[0]}, not {given}."
            ) from None

    # `help` shows the plain types, without their validators.
    plain = get_type_hints(function)
    signature = inspect.signature(function)
    call.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[p.replace(annotation=plain[name]) for name, p in signature.parameters.items()]
    )
    return call


def each(value: object) -> list[Any]:
    """One value or many, as a list."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | pd.DataFrame):
        return list(value)
    return [] if value is None else [value]


def _texts(values: object) -> list[str]:
    return [_text(value) for value in each(values)]


def one_of(choices: type[StrEnum]) -> PlainValidator:
    return PlainValidator(TypeAdapter(choices).validate_python)


def _text(value: object) -> str:
    return _TEXT.validate_python(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _numbers(values: object) -> list[int]:
    return TypeAdapter(list[int]).validate_python(each(values))


def _texts_or_tables(values: object) -> list[str | pd.DataFrame]:
    return [one if isinstance(one, pd.DataFrame) else _text(one) for one in each(values)]


def _file_list_or_table(value: object) -> object:
    return value if isinstance(value, str | Path | pd.DataFrame) else _texts(value)


File = Annotated[str | Path, PlainValidator(_text)]
Texts = Annotated[str | Iterable[str], PlainValidator(_texts)]
Numbers = Annotated[int | Iterable[int], PlainValidator(_numbers)]
Tables = Annotated[
    File | pd.DataFrame | Iterable[File | pd.DataFrame],
    PlainValidator(_texts_or_tables),
]
Entries = Annotated[File | Iterable[str] | pd.DataFrame, PlainValidator(_file_list_or_table)]
Model = SkipValidation[File | tuple[Any, Any]]
"""A name or a folder; or a loaded model and its tokenizer."""


def path(value: File | None) -> Path | None:
    return user_path(value) if value else None


def ids(values: object) -> list[str]:
    """As on the command line, one string may hold several."""
    return [part.strip() for one in each(values) for part in one.split(",") if part.strip()]


def settings(value: Mapping[str, object] | None) -> dict[str, list[str]]:
    return {key: list(map(str, each(values))) for key, values in (value or {}).items()}


def entries(name: str, column: str, value: Entries | None) -> Source | None:
    """A file, a DataFrame, or a list that stands for its one column."""
    if isinstance(value, str | Path | None):
        return path(value)
    frame = value if isinstance(value, pd.DataFrame) else pd.DataFrame({column: each(value)})
    return _as_file(name, frame)


def tables(name: str, values: Tables) -> list[str | Source]:
    return [_as_file(name, one) if isinstance(one, pd.DataFrame) else one for one in each(values)]


def _as_file(name: str, frame: pd.DataFrame) -> InMemory:
    csv = frame.to_csv(index=False, quoting=QUOTE_ALL, sep="\t")
    return InMemory(str(frame.attrs.get("name", name)), csv)


def _is_loaded(value: object) -> bool:
    parts = value if isinstance(value, tuple) else ()
    return len(parts) == 2 and all(hasattr(part, "save_pretrained") for part in parts)


@contextmanager
def models(values: object) -> Iterator[list[str]]:
    """Each model's name or folder. A loaded model is saved to a folder until the block ends."""
    given: list[Any] = [values] if _is_loaded(values) else each(values)
    for one in given or [None]:
        if not (_is_loaded(one) or isinstance(one, str | os.PathLike)):
            raise NegprobeError(
                "A model is a name, a folder, or the pair (model, tokenizer), not "
                f"{type(one).__name__}."
            )
    with ExitStack() as stack:
        yield [
            stack.enter_context(as_folder(*one)) if _is_loaded(one) else os.fspath(one)
            for one in given
        ]


@contextmanager
def model(value: object) -> Iterator[str]:
    with models([value]) as (name,):
        yield name
