"""Columns that measure nothing: constants, identifiers and row counters."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.data import MAX_DISCRETE_LEVELS
from coco.inputs.clean.draft import Draft

MIN_COUNTER_ROWS = 20
NOTABLE_SHARE = 0.05  # of a variable's variance, for a counter to count as a cause such as a dose
NOTABLE_CHI_SQUARE = 25  # on two degrees of freedom: p = 4e-6
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|index|barcode))$|^(?i:id)[ _]|[a-z](ID|Id)$")
_DATE = re.compile(r"(^|[\W_])(date|datetime|day|time|timestamp)($|[\W_])", re.IGNORECASE)
# From 1982 to 2064 or so: a spreadsheet's days, YYYYMMDD, and Unix seconds and milliseconds.
_DATE_SPANS = ((30_000, 60_000), (19_820_101, 20_641_231), (4e8, 3e9), (4e11, 3e12))


def drop_constants(draft: Draft, kept: Collection[str]) -> None:
    for name in list(draft.columns):
        low, high = _ranges(draft, name)
        if np.isnan(low).all():
            draft.leave_out(name, "it has no values")
        elif np.nanmin(low) == np.nanmax(high):
            draft.leave_out(name, "it is constant")
        elif not (low < high).any() and name not in kept:
            draft.leave_out(name, "it is constant within each context", may_be_cause=True)


def note_constant_contexts(draft: Draft) -> None:
    for name in draft.columns:
        if (constant := np.equal(*_ranges(draft, name))).any():
            draft.notes.append(f"Column {name!r} is constant in {draft.named(constant)}; it was kept.")


def _ranges(draft: Draft, name: str) -> Floats:
    """The least and the greatest value in each context."""
    low, high = ranges = np.full((2, len(draft.contexts)), np.nan)
    np.fmin.at(low, draft.context_of, draft.columns[name])
    np.fmax.at(high, draft.context_of, draft.columns[name])
    return ranges


def drop_counters(draft: Draft, kept: Collection[str]) -> None:
    """A counter and a designed series of doses look alike, but only the doses act on other variables."""
    for name in draft.numeric:
        if name not in kept and _is_identifier(name, draft.columns[name]):
            draft.leave_out(name, "its name and its whole numbers are those of an ID")
        elif name not in kept and _is_date(name, draft.columns[name]):
            draft.leave_out(name, "it holds dates or times, written as numbers", may_be_cause=True)
    counters = [name for name in draft.numeric if _is_counter(draft, draft.columns[name])]
    others = [name for name in draft.numeric if name not in counters]
    for name in counters:
        if name not in kept and others and not _acts_on_any(draft, name, others):
            draft.leave_out(name, "it numbers the rows, as an ID or index does")


def _is_identifier(name: str, column: Floats) -> bool:
    """Random identifiers look like counts, so here the name must speak too."""
    if not _IDENTIFIER.search(name):
        return False
    values = pd.unique(column[~np.isnan(column)])
    return len(values) > len(column) / 20 and len(values) > MAX_DISCRETE_LEVELS and not np.any(values % 1)


def _is_date(name: str, column: Floats) -> bool:
    spans = _DATE_SPANS if _DATE.search(name) else ()
    return any(first <= np.nanmin(column) and np.nanmax(column) <= last for first, last in spans)


def _is_counter(draft: Draft, column: Floats) -> bool:
    """No value repeats within a context, and at least half of the steps between values are the smallest."""
    if _repeats(draft, column, slice(2000)):  # settles most columns without sorting them
        return False
    present = ~np.isnan(column)
    steps = np.diff(np.unique(column[present]))
    if present.sum() < MIN_COUNTER_ROWS or len(steps) < 9 or np.median(steps) > steps.min() * 1.001:
        return False
    return not _repeats(draft, column, slice(None))


def _repeats(draft: Draft, column: Floats, rows: slice) -> bool:
    cells = draft.context_of[rows] + 1j * column[rows]
    cells = cells[~np.isnan(cells)]
    return len(pd.unique(cells)) < len(cells)


def _acts_on_any(draft: Draft, counter: str, others: Collection[str]) -> bool:
    acts = False
    for other in others:
        rows = draft.complete([counter, other])
        pair = pd.DataFrame({name: draft.columns[name][rows] for name in (counter, other)})
        ranks = pair.groupby(draft.context_of[rows]).rank(pct=True)
        x, y = (ranks - ranks.groupby(draft.context_of[rows]).transform("mean")).to_numpy().T
        if not (x.any() and y.any()):
            continue
        terms = (x, x**2 - np.mean(x**2))
        share = sum((term @ y) ** 2 / (term @ term or 1) for term in terms) / (y @ y)
        if share > 0.9999:
            return False  # the table was sorted by this variable, and then numbered
        acts |= share > max(NOTABLE_SHARE, NOTABLE_CHI_SQUARE / len(y))
    return acts
