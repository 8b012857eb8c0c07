"""From a path or a DataFrame to tables of raw cells."""

import csv
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from coco.errors import InputError
from coco.inputs.names import Lookup, label
from coco.inputs.read.sheet import ROWS_SEARCHED, Layout, Pick, Table, find_header, table_below
from coco.limits import MAX_VARIABLES, check_size
from coco.wording import quoted

PathLike = str | os.PathLike[str]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNREADABLE = (OSError, EOFError, csv.Error, pd.errors.ParserError, pa.ArrowException, CalamineError)


def every_column(header: Sequence[str]) -> list[int]:
    return list(range(len(header)))


def read_tables(source: PathLike, wanted: Sequence[str], pick: Pick, layout: Layout) -> dict[str, Table]:
    """The tables of a file by name: one, unless it is a workbook and no column is wanted."""
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    try:
        if path.suffix.lower() in WORKBOOKS:
            return _read_workbook(path, wanted, pick, layout)
        if path.suffix.lower() in (".parquet", ".pq"):
            return {path.stem: _read_parquet(path, wanted, pick)}
        from coco.inputs.read.delimited import read_delimited  # its detectors take a moment to import

        return {Path(path.name.removesuffix(".gz")).stem: read_delimited(path, wanted, pick, layout)}
    except MemoryError:  # Arrow's is also one of its errors of reading
        raise
    except UnicodeError as error:
        raise InputError(
            f"{path}: {error}. Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except (InputError, *_UNREADABLE) as error:
        raise InputError(f"{path}: {str(error).strip()}") from None


def read_small_table(source: PathLike | pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """A graph or targets table, with every cell as a label."""
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, wanted, every_column)
    else:
        (table,) = read_tables(source, wanted, every_column, Layout()).values()
    return table.cells.astype(object).map(label)


def frame_table(frame: pd.DataFrame, wanted: Sequence[str], pick: Pick) -> Table:
    """A wanted name may also be a level of the index."""
    columns, names = Lookup("column", map(label, frame.columns)), Lookup("column", wanted)
    if levels := [name for name in frame.index.names if name in names and name not in columns]:
        frame = frame.reset_index(levels)
    header = [label(name) for name in frame.columns]
    picked = pick(header)
    check_size(rows=len(frame), variables=len(picked) - len(wanted))
    return Table(frame.iloc[:, picked].set_axis([header[position] for position in picked], axis=1), header)


def _read_parquet(path: Path, wanted: Sequence[str], pick: Pick) -> Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        schema = file.schema_arrow
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        stored = [name for name in schema.names if name not in index or name in Lookup("column", wanted)]
        header = [label(name) for name in stored]
        picked = pick(header)
        check_size(rows=file.metadata.num_rows, variables=len(picked) - len(wanted))
        cells = file.read([stored[position] for position in picked]).to_pandas(ignore_metadata=True)
    return Table(cells.rename(columns=label).set_axis(range(1, len(cells) + 1)), header)


def _read_workbook(path: Path, wanted: Sequence[str], pick: Pick, layout: Layout) -> dict[str, Table]:
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheets = {label(name): name for name in book.sheet_names}
        names = [Lookup("sheet", sheets).find(layout.sheet)] if layout.sheet else list(sheets)
        merges = path.suffix.lower() != ".ods"  # Calamine reads no merged cells from these
        grids = {name: _grid(book, sheets[name], merges=merges) for name in names}
    grids = {name: grid for name, grid in grids.items() if grid} or {names[0]: []}
    if wanted and len(grids) > 1:
        fitting = [name for name, grid in grids.items() if _has_columns(grid, wanted, layout)]
        if len(fitting) != 1:
            raise InputError(
                f"{len(fitting) or 'None'} of its sheets {quoted(grids)} have the column {quoted(wanted)}. "
                "Choose one with --sheet, or leave out --context to make each sheet a context."
            )
        grids = {fitting[0]: grids[fitting[0]]}
    tables = {}
    for name, grid in grids.items():
        header_row = find_header(grid[:ROWS_SEARCHED], wanted, layout)
        header = [label(cell) for cell in grid[header_row]]
        body = pd.DataFrame(grid[header_row + 1 :], columns=range(len(header)))
        tables[name if len(grids) > 1 else path.stem] = table_below(body, header_row, header, pick(header))
    return tables


def _grid(book: CalamineWorkbook, name: str, *, merges: bool) -> list[list[Any]]:
    """A cell merged downwards, as a context's label often is, counts in each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    check_size(rows=sheet.height, variables=min(sheet.width, MAX_VARIABLES))
    grid = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _has_columns(grid: Sequence[Sequence[object]], wanted: Sequence[str], layout: Layout) -> bool:
    with suppress(InputError):
        header = Lookup("column", map(label, grid[find_header(grid[:ROWS_SEARCHED], wanted, layout)]))
        return all(name in header for name in wanted)
    return False
