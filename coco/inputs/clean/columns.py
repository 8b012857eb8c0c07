"""Which columns hold numbers, which hold categories, and which hold no variable."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Bools, Floats
from coco.data import MAX_DISCRETE_LEVELS
from coco.errors import InputError
from coco.inputs.clean.draft import Draft
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.names import code_labels
from coco.wording import counted, quoted

MAX_CATEGORIES = 30
ROWS_PER_CATEGORY = 3
COMMON_WORD = 0.1  # a share of the rows above which words among few numbers, as in 1, 2, 3+, are no slip
LABELLED = 0.8  # the share of rows that a column of words must fill to be a variable
MISSING_CODES = (-999, -9999, -99999)
_REMARKS = r"(?i)(notes?|comments?|remarks?)"
_MISSING = r"(?i)\s*(|na|n/a|n\.a\.|<na>|nan|nat|null|missing|[-–—.?]+|#[a-z/0]+[!?]?)\s*"
_DATE = (
    r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d|\d{1,2}[- ]\w{3,9}[- ]\d{2,4}|\w{3,9} \d\d?, \d{4}).*"
)


def add_variables(
    draft: Draft,
    cells: pd.DataFrame,
    categorical: Collection[str],
    named: Collection[str],
    decimal: str | None,
) -> None:
    """Put every column that holds a variable into the draft. The user has `named` some as variables."""
    numbers = read_numbers(cells.drop(columns=list(categorical)), decimal)
    for name, column in cells.items():
        values = numbers.pop(name, np.full(len(column), np.nan))
        words = np.isnan(values)
        if not words.any():
            _add_numbers(draft, name, values)
            continue
        text = column[words].astype("str")
        words[words] = spoken = ~(text.isna() | text.str.fullmatch(_MISSING)).to_numpy(bool)
        text = text[spoken]
        if not words.any() or _are_strays(text, values[~np.isnan(values)]):
            _note_strays(draft, name, text)
            _add_numbers(draft, name, values)
        elif name not in categorical and text.str.fullmatch(_DATE).mean() > 0.5:
            draft.leave_out(name, "it holds dates or times", may_be_cause=True)
        elif name not in {*categorical, *named} and _are_remarks(name, text, len(column)):
            draft.leave_out(name, f"it holds remarks, such as {text.iloc[0][:30]!r}")
        else:
            _add_categories(draft, name, column, words, words | ~np.isnan(values), name in categorical)


def _are_strays(words: pd.Series, numbers: Floats) -> bool:
    distinct = len(pd.unique(numbers))
    if distinct > MAX_DISCRETE_LEVELS:
        return len(numbers) > len(words) or distinct > words.nunique()
    return len(words) <= max(1, COMMON_WORD * len(numbers)) and len(numbers) > len(words)


def _are_remarks(name: str, words: pd.Series, rows: int) -> bool:
    """Sentences, or words in some rows only: those would cost all the other rows."""
    sentences = words[:1000].str.count(r"\S\s+\S").mean() >= 3
    return sentences or len(words) < LABELLED * rows or bool(re.fullmatch(_REMARKS, name))


def _note_strays(draft: Draft, name: str, strays: pd.Series) -> None:
    if len(strays):
        row = strays.index[0]
        place = f"{row[-1]} of {row[0]!r}" if isinstance(row, tuple) else row
        draft.notes.append(
            f"Column {name!r} holds numbers, but text in {counted(len(strays), 'cell')}, taken as missing: "
            f"{quoted(strays.str[:30].unique(), 4)} (first in row {place})."
        )


def _add_numbers(draft: Draft, name: str, values: Floats) -> None:
    if infinite := int(np.isinf(values).sum()):
        draft.notes.append(f"Column {name!r} has {counted(infinite, 'infinite value')}, taken as missing.")
        values = np.where(np.isinf(values), np.nan, values)
    for code in MISSING_CODES:
        coded = values == code
        if coded.any() and _stands_apart(code, values[~coded & ~np.isnan(values)]):
            cells = counted(int(coded.sum()), "cell")
            draft.notes.append(f"Column {name!r} has {code} in {cells}, taken as a code for missing.")
            values = np.where(coded, np.nan, values)
    draft.columns[name] = values


def _stands_apart(code: float, others: Floats) -> bool:
    """Far from all other values, as a multiple of their range."""
    return len(others) > 1 and bool(np.abs(others - code).min() > 3 * np.ptp(others) > 0)


def _add_categories(
    draft: Draft, name: str, column: pd.Series, words: Bools, filled: Bools, asked: bool
) -> None:
    text = (
        column.astype("str")
        if column.dtype == object and not pd.api.types.is_hashable(column.iloc[0])
        else column
    )
    count = text[filled].nunique()
    if count > MAX_CATEGORIES or (count * ROWS_PER_CATEGORY > filled.sum() and count > 2 and not asked):
        if asked:
            raise InputError(f"Column {name!r} has {count:,} categories; the limit is {MAX_CATEGORIES}.")
        examples = quoted(text[words].astype("str").str[:30].unique()[:2])
        why = f"it holds identifiers or free text ({count:,} different values, such as {examples})"
        draft.leave_out(name, why, may_be_cause=count * ROWS_PER_CATEGORY <= filled.sum())
        return
    codes, levels = code_labels(text.where(filled))
    draft.columns[name], draft.levels[name] = np.where(codes < 0, np.nan, codes), tuple(levels)
    if len(levels) > 1:
        mixed = " mixes numbers and words, and" if (filled & ~words).any() else ""
        draft.notes.append(f"Column {name!r}{mixed} was read as categories: {quoted(sorted(levels), 12)}.")
