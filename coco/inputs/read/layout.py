"""Finding the table in a sheet of cells."""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from coco.errors import InputError
from coco.inputs.names import key, label

ROWS_SEARCHED = 100
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|sd|std|min|max):?", re.IGNORECASE)

Pick = Callable[[Sequence[str]], list[int]]  # from a header to the positions of the columns to read


@dataclass(frozen=True)
class Layout:
    """What a file leaves ambiguous. A field that is None is found out from the file.

    Parameters
    ----------
    sheet : str, optional
        The sheet of a workbook.
    header_row : int, optional
        The row of column names, counted from 1.
    separator : str, optional
        The character between the cells of a text file.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding of a text file that has no byte-order mark.

    Examples
    --------
    >>> Layout(separator=";", decimal=",").decimal
    ','
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not (len(self.separator) == 1 and self.separator.isascii()):
            raise InputError(f"The separator must be one ASCII character, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Give one such as utf-8 or cp1251."
            ) from None


@dataclass(frozen=True)
class Table:
    """Cells under their column names, with a note on each guess that reading them took."""

    cells: pd.DataFrame  # the picked columns; the index numbers the rows as their source does
    header: Sequence[str]  # the names of all columns
    notes: tuple[str, ...] = ()


def find_header(top: Sequence[Sequence[object]], wanted: Sequence[str], layout: Layout) -> int:
    """Return the position of the row of column names: the first well-filled row with the wanted names.

    Failing that, it is the first row that is about as full as any, since titles fill few cells.
    """
    rows = [[key(name) for name in map(label, row) if name] for row in top]
    if not any(rows):
        raise InputError("It is empty; even a table with no rows needs its row of column names.")
    if layout.header_row is not None:
        if not 0 < layout.header_row <= len(rows):
            raise InputError(f"The header row must lie between 1 and {len(rows)}, not {layout.header_row}.")
        return layout.header_row - 1
    usual = pd.Series([len(row) for row in rows if row]).mode().max()
    filled = [position for position, row in enumerate(rows) if len(row) > usual / 2]
    named = [position for position in filled if wanted and set(map(key, wanted)) <= set(rows[position])]
    if named:
        return max(named[:3], key=lambda position: len(rows[position]))
    spare = 1 if usual > 3 else 0  # an index column has no name
    header = next(p for p in filled if len(rows[p]) >= usual - spare or label(top[p][0]) == "")
    if sum(bool(_NUMBER.fullmatch(name)) for name in rows[header]) > len(rows[header]) / 2:
        raise InputError(
            f"Row {header + 1} holds numbers, not column names. Add a row of names, "
            "or say which row has them with --header-row."
        )
    return header


def table_below(body: pd.DataFrame, header_row: int, header: Sequence[str], picked: Sequence[int]) -> Table:
    """Return the picked columns under their names, without the empty rows."""
    body = body.set_axis(range(header_row + 2, header_row + 2 + len(body)))
    empty = np.ones(len(body), dtype=bool)
    for _, cells in body.items():
        empty[empty] = is_blank(cells[empty])
    cells = (body[~empty] if empty.any() else body)[list(picked)]
    return Table(cells.set_axis([header[position] for position in picked], axis=1), header)


def without_totals(table: Table) -> Table:
    """Drop the rows at the foot that begin with a word such as Total, which their column holds only once."""
    totals = []
    for row, cells in table.cells.tail(6).iterrows():
        for position in np.flatnonzero(~is_blank(cells))[:1]:
            word = cells.iloc[position]
            if _SUMMARY.fullmatch(label(word)) and table.cells.iloc[:, position].eq(word).sum() == 1:
                totals.append(row)
    notes = (f"Row {row} is a summary such as a total, and was left out." for row in totals)
    return Table(table.cells.drop(index=totals), table.header, (*table.notes, *notes)) if totals else table


def is_blank(cells: pd.Series) -> pd.Series:
    """Return which cells hold nothing but spaces."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.isna()
    if cells.dtype == object:
        return cells.isna() | cells.map(lambda cell: isinstance(cell, str) and not cell.strip()).astype(bool)
    return cells.isna() | cells.astype("str").str.strip().eq("")
