"""Columns that measure nothing: constants and row counters."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.inputs.draft import Draft

MIN_COUNTER_ROWS = 20
NOTABLE_SHARE = 0.05  # of a variable's variance, for a counter to count as a cause such as a dose
NOTABLE_CHI_SQUARE = 25  # on two degrees of freedom: p = 4e-6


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
    counters = [name for name in draft.numeric if _is_counter(draft, draft.columns[name])]
    others = [name for name in draft.numeric if name not in counters]
    for name in counters:
        if name not in kept and others and not _acts_on_any(draft, name, others):
            draft.leave_out(name, "it numbers the rows, as an ID or index does")


def _is_counter(draft: Draft, column: Floats) -> bool:
    """No value repeats within a context, and at least half of all steps between values are the smallest one."""
    present = ~np.isnan(column)
    steps = np.diff(np.unique(column[present]))
    if present.sum() < MIN_COUNTER_ROWS or len(steps) < 9 or np.median(steps) > steps.min() * 1.001:
        return False
    return not pd.DataFrame({"context": draft.context_of, "value": column})[present].duplicated().any()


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
