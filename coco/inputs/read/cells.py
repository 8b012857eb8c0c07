"""Finding the table among the cells of a text file or worksheet."""

import re
from collections.abc import Sequence
from statistics import multimode
from typing import NamedTuple

import numpy as np
import pandas as pd

from coco.errors import InputError
from coco.inputs.names import key, label
from coco.inputs.read.layout import Layout

ROWS_SEARCHED = 100
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|sd|std|min|max):?", re.IGNORECASE)


class SourceTable(NamedTuple):
    """The cells of one file, worksheet or DataFrame, with a note on each guess that reading them took."""

    cells: pd.DataFrame  # the chosen columns; the index numbers the rows as their source does
    header: Sequence[str]  # the names of all columns
    notes: tuple[str, ...] = ()


def find_header(top: Sequence[Sequence[object]], expected: Sequence[str], layout: Layout) -> int:
    """Return the position of the row of column names: the first well-filled row with the expected names.

    Failing that, it is the first row that is about as full as any, since titles fill few cells.
    """
    rows = [[key(name) for name in map(label, row) if name] for row in top]
    if not any(rows):
        raise InputError("It is empty; even a table with no rows needs its row of column names.")
    if layout.header_row is not None:
        if not 0 < layout.header_row <= len(rows):
            raise InputError(f"The header row must lie between 1 and {len(rows)}, not {layout.header_row}.")
        return layout.header_row - 1
    usual = max(multimode(len(row) for row in rows if row))
    filled = [position for position, row in enumerate(rows) if len(row) > usual / 2]
    named = [position for position in filled if expected and set(map(key, expected)) <= set(rows[position])]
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


def named_cells(
    body: pd.DataFrame, header_row: int, header: Sequence[str], chosen: list[int]
) -> pd.DataFrame:
    """Return the chosen columns of the rows below the header, under their names and without empty rows."""
    body = body.set_axis(range(header_row + 2, header_row + 2 + len(body)))
    empty = np.ones(len(body), dtype=bool)
    for _, cells in body.items():
        empty[empty] = is_blank(cells[empty])
    body = body[~empty] if empty.any() else body
    return body[chosen].set_axis([header[position] for position in chosen], axis=1)


def without_totals(table: SourceTable) -> SourceTable:
    """Drop the rows at the foot that begin with a word such as Total, which their column holds only once."""
    totals = []
    for row, cells in table.cells.tail(6).iterrows():
        for position in np.flatnonzero(~is_blank(cells))[:1]:
            word = cells.iloc[position]
            if _SUMMARY.fullmatch(label(word)) and table.cells.iloc[:, position].eq(word).sum() == 1:
                totals.append(row)
    if not totals:
        return table
    notes = [f"Row {row} is a summary such as a total, and was left out." for row in totals]
    return SourceTable(table.cells.drop(index=totals), table.header, (*table.notes, *notes))


def is_blank(cells: pd.Series) -> pd.Series:
    """Return which cells hold nothing but spaces."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.isna()
    if cells.dtype == object:
        return cells.isna() | cells.map(lambda cell: isinstance(cell, str) and not cell.strip()).astype(bool)
    return cells.isna() | cells.astype("str").str.strip().eq("")
