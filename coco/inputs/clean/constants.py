"""Columns that do not vary."""

from collections.abc import Collection

import numpy as np

from coco.arrays import Floats
from coco.inputs.clean.table import Draft


def drop_constants(draft: Draft, named: Collection[str]) -> None:
    """Leave out the columns that are constant, or that only restate the context."""
    for name in list(draft.columns):
        low, high = _ranges(draft, name)
        if np.isnan(low).all():
            draft.leave_out(name, "it has no values")
        elif np.nanmin(low) == np.nanmax(high):
            draft.leave_out(name, "it is constant")
        elif not (low < high).any() and name not in named:
            draft.leave_out(name, "it is constant within each context", may_be_cause=True)


def note_constant_contexts(draft: Draft) -> None:
    """Name the contexts in which a column is constant, as it is under a hard intervention."""
    for name in draft.columns:
        constant = np.equal(*_ranges(draft, name))
        if constant.any():
            draft.notes.append(f"Column {name!r} is constant in {draft.named(constant)}; it was kept.")


def _ranges(draft: Draft, name: str) -> Floats:
    """Return the least and the greatest value in each context."""
    low, high = ranges = np.full((2, len(draft.contexts)), np.nan)
    np.fmin.at(low, draft.context_of, draft.columns[name])
    np.fmax.at(high, draft.context_of, draft.columns[name])
    return ranges
