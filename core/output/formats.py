"""Batches of rows as CSV, JSON and Parquet, and files that are written whole or not at all."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..errors import NegprobeError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_JSON_ROWS = 2_000  # pandas holds several copies of their text at once


@contextmanager
def replacing(path: Path, sparing: Path) -> Iterator[BinaryIO]:
    """Open `path` to write it whole. If writing fails, an earlier file of that name is kept.

    `sparing` is the database that is being read, which `path` may not be.
    """
    if path.exists() and path.samefile(sparing):
        raise NegprobeError(f"--out {path} would overwrite the database.")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f"{target.name}.partial")
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NegprobeError(f"Cannot write to {path}: {error.strerror or error}.") from error


def write_csv(frames: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    for index, frame in enumerate(frames):
        text = frame.select_dtypes(exclude=["number", "bool"])
        safe = frame.assign(**{str(name): text[name].map(_csv_cell) for name in text})
        file.write(safe.to_csv(index=False, header=not index, lineterminator="\n").encode())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, np.ndarray | list):
        return json.dumps(np.asarray(value).tolist(), ensure_ascii=False)
    # The apostrophe stops a spreadsheet from running the cell as a formula.
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def write_json(frames: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    pieces = (
        frame.iloc[start : start + _JSON_ROWS]
        for frame in frames
        for start in range(0, len(frame), _JSON_ROWS)
    )
    for index, piece in enumerate(pieces):
        records = piece.to_json(orient="records", force_ascii=False, indent=1)
        file.write((("," if index else "[") + records[1:-1].rstrip("\n")).encode())
    file.write(b"\n]\n")


def write_parquet(frames: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    import pyarrow.parquet

    tables = (pyarrow.Table.from_pandas(frame, preserve_index=False) for frame in frames)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))
