"""Deciding which columns hold numbers, dates or categories, and which hold no variable."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.data import MAX_CATEGORIES, MAX_DISCRETE_LEVELS
from coco.errors import InputError
from coco.inputs.clean.dates import are_dates, read_dates
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.options import ColumnOptions
from coco.inputs.clean.table import WorkingTable
from coco.inputs.names import code_labels, label
from coco.wording import counted, quoted

ROWS_PER_CATEGORY = 3
COMMON_WORD = 0.1  # a share of the rows above which words among few numbers, as in 1, 2, 3+, are no slip
_EMPTY = r"\s*(|na|n/a|n\.a\.|<na>|nan|nat|null|missing|[.?]|#[a-z/0]+[!?]?)\s*"
_REMARKS = re.compile(r"notes?|comments?|remarks?", re.IGNORECASE)
_BELOW_LIMIT = r"\s*([<≤].*|below\b.*|b[dq]l|bl?lo?[dq]|l?lo[dq])\s*"
_ABOVE_LIMIT = r"\s*([>≥].*|above\b.*|aloq|uloq)\s*"


def add_variables(table: WorkingTable, cells: pd.DataFrame, options: ColumnOptions) -> dict[str, str]:
    """Put every column that holds a variable into the table.

    Return the columns of identifiers or free text, with a description. One of them may label clusters.
    """
    columns = {}
    for name in options.used:
        column = cells[name]
        if holds_objects(column):
            table.leave_out(name, "it holds lists or binary data", may_be_cause=True)
        else:
            columns[name] = _blank(options.missing, column)
    maybe_numeric = {name: column for name, column in columns.items() if name not in options.categorical}
    numbers = read_numbers(maybe_numeric, options.decimal)
    identifiers: dict[str, str] = {}
    for name, column in columns.items():
        values = numbers.pop(name) if name in numbers else np.full(len(column), np.nan)
        if not np.isnan(values).any():
            table.columns[name] = values
            continue
        words = _words(column, values, keep_all=name in options.keep and bool(np.isnan(values).all()))
        filled = ~np.isnan(values)
        filled[words.index] = True
        if _holds_numbers(words, values[np.isfinite(values)]):
            table.columns[name] = _with_limits(table, name, column, values, words)
        elif name not in options.categorical and are_dates(words):
            _add_dates(table, name, words)
        elif name not in options.named and filled.mean() < (1 if _REMARKS.fullmatch(name) else 0.5):
            why = f"it holds remarks, such as {words.iloc[0][:30]!r}, in only some rows"
            table.leave_out(name, why, may_be_cause=True)
        else:
            identifiers |= _add_categories(table, name, column.where(filled), name in options.categorical)
    return identifiers


def read_times(name: str, column: pd.Series, options: ColumnOptions) -> Floats:
    """Return the numbers or dates of the time column."""
    values = read_numbers({name: column}, options.decimal)[name].copy()
    words = _words(column, values, keep_all=False)
    if len(words):
        seconds = read_dates(words) if np.isnan(values).all() else None
        if seconds is None:
            raise InputError(
                f"The time column {name!r} holds {words.iloc[0][:30]!r}. "
                "Give numbers, or dates written as 2024-12-31."
            )
        values[words.index] = seconds
    return values


def holds_objects(column: pd.Series) -> bool:
    """Return whether the cells are lists or binary data, as Parquet allows."""
    first = column.dropna().iloc[:100] if column.dtype == object else []
    return any(isinstance(cell, bytes) or pd.api.types.is_list_like(cell) for cell in first)


def _blank(codes: Collection[str], column: pd.Series) -> pd.Series:
    """Return the column with gaps in place of the codes. The code -99 also matches -99.0 and "-99,00"."""
    if not codes:
        return column
    distinct = pd.Series(column.dropna().unique(), dtype=object)
    typed = pd.Series([*codes, *map(label, distinct)], dtype="str")
    numbers = pd.to_numeric(typed.str.replace(",", ".").str.replace("−", "-"), errors="coerce")
    coded = typed.isin(codes) | numbers.isin(numbers[: len(codes)].dropna())
    return column.mask(column.isin(distinct[coded[len(codes) :].to_numpy()]))


def _words(column: pd.Series, values: Floats, *, keep_all: bool) -> pd.Series:
    """Return the cells that hold neither a number nor a mark for "missing", indexed by their position."""
    text = column.reset_index(drop=True)[np.isnan(values)].dropna().astype("str")
    return text[~text.str.fullmatch(r"\s*" if keep_all else _EMPTY, case=False)]


def _holds_numbers(words: pd.Series, numbers: Floats) -> bool:
    """Return whether a column of these words and numbers is numeric, so that the words are stray."""
    distinct = len(pd.unique(numbers))
    if words.empty or distinct > MAX_DISCRETE_LEVELS:
        return len(numbers) >= len(words) or distinct > words.nunique()
    if words.str.fullmatch(f"{_BELOW_LIMIT}|{_ABOVE_LIMIT}", case=False).any():
        return bool(np.any(numbers % 1))  # <1, 1 and 2 are grades
    return len(words) <= max(1, COMMON_WORD * len(numbers)) and len(numbers) > len(words)


def _with_limits(
    table: WorkingTable, name: str, column: pd.Series, values: Floats, words: pd.Series
) -> Floats:
    """Return the numbers, with the lowest for "<LOD" and the highest for ">100". Other words are gaps."""
    values, finite = values.copy(), values[np.isfinite(values)]
    for pattern, extreme, which in ((_BELOW_LIMIT, np.min, "lowest"), (_ABOVE_LIMIT, np.max, "highest")):
        beyond = words.str.fullmatch(pattern, case=False)
        if beyond.any():
            values[words.index[beyond]] = extreme(finite)
            table.notes.append(
                f"Column {name!r} has {_describe(words[beyond], column)}, taken as its {which} value."
            )
            words = words[~beyond]
    if len(words):
        table.notes.append(
            f"Column {name!r} holds numbers, but {_describe(words, column)}, taken as missing."
        )
    return values


def _describe(words: pd.Series, column: pd.Series) -> str:
    """Return, for a note, which words a column holds and where the first of them is."""
    row = column.index[words.index[0]]
    place = f"{row[-1]} of {row[0]!r}" if isinstance(row, tuple) else row
    return f"{quoted(words.str[:30].unique(), 4)} in {counted(len(words), 'cell')} (first in row {place})"


def _add_dates(table: WorkingTable, name: str, words: pd.Series) -> None:
    """Add the column as seconds, or leave it out if its dates can be read in two ways."""
    seconds = read_dates(words)
    if seconds is None:
        why = f"its dates, such as {words.iloc[0][:30]!r}, are ambiguous; write them as 2024-12-31"
        table.leave_out(name, why, may_be_cause=True)
        return
    table.columns[name] = np.full(len(table.rows), np.nan)
    table.columns[name][words.index] = seconds
    table.dates.append(name)


def _add_categories(table: WorkingTable, name: str, column: pd.Series, asked: bool) -> dict[str, str]:
    """Add the column as categories, or return a description of it if it has too many."""
    count = column.nunique()
    if asked and count > MAX_CATEGORIES:
        raise InputError(f"Column {name!r} has {count:,} categories; the limit is {MAX_CATEGORIES}.")
    if count > MAX_CATEGORIES or (count * ROWS_PER_CATEGORY > column.count() and count > 2 and not asked):
        examples = quoted(column.dropna().iloc[:100].astype("str").str[:30].unique()[:2])
        return {name: f"it holds identifiers or free text ({count:,} different values, such as {examples})"}
    codes, levels = code_labels(column)
    table.columns[name], table.levels[name] = np.where(codes < 0, np.nan, codes), tuple(levels)
    if len(levels) > 1:
        table.notes.append(f"Column {name!r} was read as categories: {quoted(sorted(levels), 12)}.")
    return {}
