"""Reading Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from coco.errors import InputError
from coco.inputs.names import Lookup, label
from coco.inputs.read.cells import ROWS_SEARCHED, SourceTable, find_header, named_cells
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.layout import Layout
from coco.limits import MAX_VARIABLES, check_size
from coco.wording import quoted

Grid = list[list[Any]]


def read_workbook(path: Path, choice: ColumnChoice, layout: Layout) -> dict[str, SourceTable]:
    """Return the table of each visible sheet, or of the one sheet that has the expected columns."""
    expected = choice.expected
    with _open(path) as book:
        sheets = {
            label(each.name): each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
        }
        names = [name for name, sheet in sheets.items() if sheet.visible == SheetVisibleEnum.Visible]
        if layout.sheet:
            names = [Lookup("sheet", sheets).find(layout.sheet)]
        merges = path.suffix.lower() != ".ods"  # Calamine reads no merged cells from these
        grids = {name: _grid(book, sheets[name].name, merges=merges) for name in names}
    grids = {name: grid for name, grid in grids.items() if grid} or {path.stem: []}
    if expected and len(grids) > 1:
        fitting = [name for name, grid in grids.items() if _has_columns(grid, expected, layout)]
        if len(fitting) != 1:
            raise InputError(
                f"{len(fitting) or 'None'} of its sheets {quoted(grids)} have the column {quoted(expected)}. "
                "Choose one with --sheet, or leave out --context to make each sheet a context."
            )
        grids = {fitting[0]: grids[fitting[0]]}
    tables = {}
    for name, grid in grids.items():
        header_row = find_header(grid[:ROWS_SEARCHED], expected, layout)
        header = [label(cell) for cell in grid[header_row]]
        body = pd.DataFrame(grid[header_row + 1 :], columns=range(len(header)))
        cells = named_cells(body, header_row, header, choice.positions(header, len(body)))
        tables[name if len(grids) > 1 else path.stem] = SourceTable(cells, header)
    return tables


def _open(path: Path) -> CalamineWorkbook:
    """Open a workbook by its content, since many a file called .xls is none."""
    try:
        with path.open("rb") as stream:
            return CalamineWorkbook.from_filelike(stream)
    except CalamineError:
        raise InputError("It is protected by a password, damaged, or no workbook. Save it anew.") from None


def _grid(book: CalamineWorkbook, name: str, *, merges: bool) -> Grid:
    """Return a sheet's cells. A cell that is merged downwards counts in each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    check_size(rows=sheet.height, variables=min(sheet.width, MAX_VARIABLES))
    grid: Grid = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _has_columns(grid: Grid, expected: Sequence[str], layout: Layout) -> bool:
    """Return whether the sheet has a header with all these names."""
    try:
        header = Lookup("column", map(label, grid[find_header(grid[:ROWS_SEARCHED], expected, layout)]))
    except InputError:
        return False
    return all(name in header for name in expected)
