"""Which columns hold numbers, which hold categories, and which hold no variable."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.data import MAX_DISCRETE_LEVELS
from coco.errors import InputError
from coco.inputs.clean.dates import are_dates, read_dates
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.options import Options
from coco.inputs.clean.table import Draft
from coco.inputs.names import code_labels, label
from coco.wording import counted, quoted

MAX_CATEGORIES = 30
ROWS_PER_CATEGORY = 3
COMMON_WORD = 0.1  # a share of the rows above which words among few numbers, as in 1, 2, 3+, are no slip
_EMPTY = r"\s*(|na|n/a|n\.a\.|<na>|nan|nat|null|missing|[.?]|#[a-z/0]+[!?]?)\s*"
_REMARKS = re.compile(r"notes?|comments?|remarks?", re.IGNORECASE)
_BELOW_LIMIT = r"\s*([<≤].*|below\b.*|b[dq]l|bl?lo?[dq]|l?lo[dq])\s*"
_ABOVE_LIMIT = r"\s*([>≥].*|above\b.*|aloq|uloq)\s*"


def add_variables(draft: Draft, cells: Mapping[str, pd.Series], options: Options) -> dict[str, str]:
    """Put every column that holds a variable into the draft.

    Return the columns of identifiers or free text, with a description. One of them may label clusters.
    """
    for name in options.used:
        if holds_objects(cells[name]):
            draft.leave_out(name, "it holds lists or binary data", may_be_cause=True)
    cells = {name: cells[name] for name in options.used if name not in draft.possible_causes}
    cells = {name: _without(options.missing, column) for name, column in cells.items()}
    numbers = read_numbers(
        {name: cells[name] for name in cells if name not in options.categorical}, options.decimal
    )
    identifiers: dict[str, str] = {}
    for name, column in cells.items():
        values = numbers.pop(name) if name in numbers else np.full(len(column), np.nan)
        if not np.isnan(values).any():
            draft.columns[name] = values
            continue
        words = _words(column, values, keep_all=name in options.keep and bool(np.isnan(values).all()))
        filled = ~np.isnan(values)
        filled[words.index] = True
        if _are_strays(words, values[np.isfinite(values)]):
            draft.columns[name] = _with_limits(draft, name, column, values, words)
        elif name not in options.categorical and are_dates(words):
            _add_dates(draft, name, words)
        elif name not in options.named and filled.mean() < (1 if _REMARKS.fullmatch(name) else 0.5):
            why = f"it holds remarks, such as {words.iloc[0][:30]!r}, in only some rows"
            draft.leave_out(name, why, may_be_cause=True)
        else:
            identifiers |= _add_categories(draft, name, column.where(filled), name in options.categorical)
    return identifiers


def read_times(name: str, column: pd.Series, options: Options) -> Floats:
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


def _without(codes: Collection[str], column: pd.Series) -> pd.Series:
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


def _are_strays(words: pd.Series, numbers: Floats) -> bool:
    """Return whether the column is one of numbers, in spite of these words."""
    distinct = len(pd.unique(numbers))
    if words.empty or distinct > MAX_DISCRETE_LEVELS:
        return len(numbers) >= len(words) or distinct > words.nunique()
    if words.str.fullmatch(f"{_BELOW_LIMIT}|{_ABOVE_LIMIT}", case=False).any():
        return bool(np.any(numbers % 1))  # <1, 1 and 2 are grades
    return len(words) <= max(1, COMMON_WORD * len(numbers)) and len(numbers) > len(words)


def _with_limits(draft: Draft, name: str, column: pd.Series, values: Floats, words: pd.Series) -> Floats:
    """Return the numbers, with the lowest for "<LOD" and the highest for ">100". Other words are gaps."""
    values, finite = values.copy(), values[np.isfinite(values)]
    for pattern, extreme, which in ((_BELOW_LIMIT, np.min, "lowest"), (_ABOVE_LIMIT, np.max, "highest")):
        beyond = words.str.fullmatch(pattern, case=False)
        if beyond.any():
            values[words.index[beyond]] = extreme(finite)
            draft.notes.append(
                f"Column {name!r} has {_found(words[beyond], column)}, taken as its {which} value."
            )
            words = words[~beyond]
    if len(words):
        draft.notes.append(f"Column {name!r} holds numbers, but {_found(words, column)}, taken as missing.")
    return values


def _found(words: pd.Series, column: pd.Series) -> str:
    row = column.index[words.index[0]]
    place = f"{row[-1]} of {row[0]!r}" if isinstance(row, tuple) else row
    return f"{quoted(words.str[:30].unique(), 4)} in {counted(len(words), 'cell')} (first in row {place})"


def _add_dates(draft: Draft, name: str, words: pd.Series) -> None:
    seconds = read_dates(words)
    if seconds is None:
        why = f"its dates, such as {words.iloc[0][:30]!r}, are ambiguous; write them as 2024-12-31"
        draft.leave_out(name, why, may_be_cause=True)
        return
    draft.columns[name] = np.full(len(draft.rows), np.nan)
    draft.columns[name][words.index] = seconds
    draft.dates.append(name)


def _add_categories(draft: Draft, name: str, column: pd.Series, asked: bool) -> dict[str, str]:
    """Add the column as categories, or return a description of it if it has too many."""
    count = column.nunique()
    if asked and count > MAX_CATEGORIES:
        raise InputError(f"Column {name!r} has {count:,} categories; the limit is {MAX_CATEGORIES}.")
    if count > MAX_CATEGORIES or (count * ROWS_PER_CATEGORY > column.count() and count > 2 and not asked):
        examples = quoted(column.dropna().iloc[:100].astype("str").str[:30].unique()[:2])
        return {name: f"it holds identifiers or free text ({count:,} different values, such as {examples})"}
    codes, levels = code_labels(column)
    draft.columns[name], draft.levels[name] = np.where(codes < 0, np.nan, codes), tuple(levels)
    if len(levels) > 1:
        draft.notes.append(f"Column {name!r} was read as categories: {quoted(sorted(levels), 12)}.")
    return {}
