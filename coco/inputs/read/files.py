"""From a path, or a table in memory, to tables of raw cells."""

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
from coco.inputs.read.layout import Layout, Pick, Table
from coco.inputs.read.workbook import read_workbook
from coco.limits import check_size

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


def read_tables(source: PathLike, wanted: Sequence[str], pick: Pick, layout: Layout) -> dict[str, Table]:
    """Return the tables of a file by name: one, unless it is a workbook and no column is wanted."""
    with reading(source) as path:
        if path.suffix.lower() in WORKBOOKS:
            return read_workbook(path, wanted, pick, layout)
        if path.suffix.lower() in PARQUET:
            return {path.stem: _read_parquet(path, wanted, pick)}
        from coco.inputs.read.delimited import read_delimited  # its libraries take a moment to import

        return {Path(path.name.removesuffix(".gz")).stem: read_delimited(path, wanted, pick, layout)}


def read_small_table(source: Any, wanted: Sequence[str]) -> pd.DataFrame:
    """Return a table of edges or targets, with every cell as a label."""
    if is_frame(source):
        table = frame_table(source, wanted, _every_column)
    else:
        (table,) = read_tables(source, wanted, _every_column, Layout()).values()
    return table.cells.astype(object).map(label)


def is_frame(source: object) -> bool:
    """Return whether this is a table of pandas, Polars, Arrow or another library that exports to Arrow."""
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns")


def frame_table(frame: Any, wanted: Sequence[str], pick: Pick) -> Table:
    """Return the picked columns of a table in memory. A level of the index that has a name is a column."""
    if not isinstance(frame, pd.DataFrame):
        frame = _from_arrow(pa.table(frame))
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    header = [label(name) for name in frame.columns.tolist()]
    picked = pick(header)
    check_size(rows=len(frame), variables=len(picked) - len(wanted))
    cells = frame if len(picked) == len(header) else frame.iloc[:, picked]
    names = [header[position] for position in picked]
    return Table(cells if names == cells.columns.tolist() else cells.set_axis(names, axis=1), header)


def _every_column(header: Sequence[str]) -> list[int]:
    return list(range(len(header)))


def _read_parquet(path: Path, wanted: Sequence[str], pick: Pick) -> Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        stored = sorted(file.schema_arrow.names, key=lambda name: name not in index)
        header = ["" if name.startswith("__index_level_") else label(name) for name in stored]
        picked = pick(header)
        check_size(rows=file.metadata.num_rows, variables=len(picked) - len(wanted))
        cells = _from_arrow(file.read([stored[position] for position in picked]))
    cells = cells.set_axis([header[position] for position in picked], axis=1)
    return Table(cells.set_axis(range(1, len(cells) + 1)), header)


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(ignore_metadata=True, types_mapper=_EXACT_INTEGERS.get)
