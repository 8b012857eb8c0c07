"""Reading the cells of one file, or of one table in memory."""

import csv
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from coco.errors import InputError
from coco.inputs.names import label
from coco.inputs.read.cells import SourceTable
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.layout import Layout
from coco.inputs.read.workbook import read_workbook

PathLike = str | os.PathLike[str]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_DAMAGED = (OSError, EOFError, zlib.error, csv.Error, pd.errors.ParserError, pa.ArrowException, CalamineError)
# With a gap among them, these would become floats, which cannot tell long identifiers apart.
_EXACT_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


@contextmanager
def reading(source: PathLike) -> Iterator[Path]:
    """Yield the path of a file, and turn each failure to read it into an InputError that names it."""
    path = Path(source).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113, since Path.is_file fails on a name that is too long
        raise InputError(f"There is no file {path!s:.200}.")
    try:
        yield path
    except MemoryError:  # Arrow's is also one of its errors of reading
        raise
    except (InputError, *_DAMAGED) as error:
        raise InputError(f"{path}: {str(error).strip()}") from None


def read_file(source: PathLike, choice: ColumnChoice, layout: Layout) -> dict[str, SourceTable]:
    """Return the tables of a file by name. Only a workbook without a context column can have several."""
    with reading(source) as path:
        if path.suffix.lower() in WORKBOOKS:
            return read_workbook(path, choice, layout)
        if path.suffix.lower() in PARQUET:
            return {file_name(path): _read_parquet(path, choice)}
        from coco.inputs.read.delimited import read_delimited  # its libraries take a moment to import

        return {file_name(path): read_delimited(path, choice, layout)}


def file_name(path: PathLike) -> str:
    """Return "oslo" for "labs/oslo.csv.gz"."""
    return label(Path(os.fspath(path).removesuffix(".gz")).stem)


def is_frame(source: object) -> bool:
    """Return whether this is a table of pandas, Polars, Arrow or another library that exports to Arrow."""
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns")


def read_frame(frame: Any, choice: ColumnChoice) -> SourceTable:
    """Return the chosen columns of a table in memory. A level of the index that has a name is a column."""
    if not isinstance(frame, pd.DataFrame):
        frame = _from_arrow(pa.table(frame))
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    given = frame.columns.tolist()
    header = [label(name) for name in given]
    chosen = choice.positions(header, len(frame))
    names = [header[position] for position in chosen]
    return SourceTable(frame if names == given else frame.iloc[:, chosen].set_axis(names, axis=1), header)


def read_labels(source: Any, usual_names: Sequence[str]) -> pd.DataFrame:
    """Return a small table, such as one of edges or targets, with every cell as a label."""
    choice = ColumnChoice(usual_names=usual_names)
    (table,) = (
        [read_frame(source, choice)] if is_frame(source) else read_file(source, choice, Layout()).values()
    )
    return table.cells.astype(object).map(label)


def _read_parquet(path: Path, choice: ColumnChoice) -> SourceTable:
    """Return the chosen columns of a Parquet file. An index that pandas has stored comes first."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        stored = sorted(file.schema_arrow.names, key=lambda name: name not in index)
        header = ["" if name.startswith("__index_level_") else label(name) for name in stored]
        chosen = choice.positions(header, file.metadata.num_rows)
        cells = _from_arrow(file.read([stored[position] for position in chosen]))
    cells = cells.set_axis([header[position] for position in chosen], axis=1)
    return SourceTable(cells.set_axis(range(1, len(cells) + 1)), header)


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(ignore_metadata=True, types_mapper=_EXACT_INTEGERS.get)
