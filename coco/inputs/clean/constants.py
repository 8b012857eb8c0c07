"""Columns that do not vary."""

from collections.abc import Collection

import numpy as np

from coco.arrays import Floats
from coco.inputs.clean.table import WorkingTable


def drop_constants(table: WorkingTable, named: Collection[str]) -> None:
    """Leave out the columns that are constant, or that only restate the context."""
    for name in list(table.columns):
        low, high = _ranges(table, name)
        if np.isnan(low).all():
            table.leave_out(name, "it has no values")
        elif np.nanmin(low) == np.nanmax(high):
            table.leave_out(name, "it is constant")
        elif not (low < high).any() and name not in named:
            table.leave_out(name, "it is constant within each context", may_be_cause=True)


def note_constant_contexts(table: WorkingTable) -> None:
    """Name the contexts in which a column is constant, as it is under a hard intervention."""
    for name in table.columns:
        constant = np.equal(*_ranges(table, name))
        if constant.any():
            table.notes.append(
                f"Column {name!r} is constant in {table.name_contexts(constant)}; it was kept."
            )


def _ranges(table: WorkingTable, name: str) -> Floats:
    """Return the least and the greatest value in each context."""
    low, high = ranges = np.full((2, len(table.contexts)), np.nan)
    np.fmin.at(low, table.context_of, table.columns[name])
    np.fmax.at(high, table.context_of, table.columns[name])
    return ranges
