"""Missing values. None is filled in: a guessed value of a cause would itself look like a hidden cause."""

from collections.abc import Collection

import numpy as np

from coco.inputs.clean.table import MIN_CONTEXT_ROWS, WorkingTable
from coco.stats.groups import differing_variables
from coco.wording import listed, quoted

COLUMNS_TESTED = 10
WORTHWHILE_GAIN = 1.25


def drop_empty_rows(table: WorkingTable) -> None:
    """Leave out the rows that have no value at all."""
    empty = np.ones(len(table.rows), dtype=bool)
    for column in table.columns.values():
        empty &= np.isnan(column)
    if not empty.all():
        table.drop_rows(empty, "with missing values only")


def note_gaps(table: WorkingTable) -> None:
    """Count the gaps, and say where they depend on other columns, since leaving them out then selects."""
    gaps = _gaps(table)
    if not gaps:
        return
    complete = int(table.has_values(gaps).sum())
    table.notes.append(
        f"Values are missing ({listed(f'{count:,} in {name!r}' for name, count in gaps.items())}), "
        f"and {complete:,} of {len(table.rows):,} rows are complete. No value was filled in."
    )
    ranks, dependences = table.sampled_ranks(table.columns), []
    for name in list(gaps)[:COLUMNS_TESTED]:
        others = differing_variables(ranks.drop(columns=name), ranks[name].isna())
        if others:
            dependences.append(f"in {name!r} on {quoted(others, 4)}")
    if dependences:
        table.notes.append(
            f"Gaps depend on other columns: {'; '.join(dependences)}. Using only the rows that have a value "
            "is a selection, which can link variables that share no hidden cause. "
            "If the values lie below a detection limit, write <LOD in their cells."
        )


def keep_complete_rows(table: WorkingTable, protected: Collection[str]) -> None:
    """Keep the complete rows, after leaving out the columns whose gaps would cost most of the table."""
    if table.has_values(table.columns).all():
        return
    gaps = {name: count for name, count in _gaps(table).items() if name not in protected}
    for name in _too_costly(table, gaps):
        filled = f"{int(table.has_values([name]).sum()):,} of {len(table.rows):,} rows"
        table.leave_out(name, f"it has a value in only {filled}", may_be_cause=True)
    complete = table.has_values(table.columns)
    if table.sizes(complete).max() < MIN_CONTEXT_ROWS:
        raise table.error(
            "Too few rows are complete, and this method uses no others. Leave out the columns with most gaps "
            "(--exclude), or give coco_plus a graph or tiers, with which it tests each pair on its own rows."
        )
    table.drop_rows(~complete, "with missing values")


def _gaps(table: WorkingTable) -> dict[str, int]:
    """Return the number of gaps in each column that has any, the largest first."""
    counts = {name: int(np.count_nonzero(np.isnan(column))) for name, column in table.columns.items()}
    return {name: counts[name] for name in sorted(counts, key=lambda name: -counts[name]) if counts[name]}


def _too_costly(table: WorkingTable, gaps: dict[str, int]) -> list[str]:
    """Return the columns with most gaps, as many as leave the most rows × pairs of variables.

    None goes while half of the rows are complete, since a column that is left out may become a hidden cause.
    """
    if not gaps or table.has_values(table.columns).mean() >= 0.5:
        return []
    complete, worth = table.has_values(table.columns.keys() - gaps.keys()), {}
    for most in [0, *sorted(set(gaps.values()))]:  # columns with equally many gaps go together
        complete &= table.has_values(name for name, count in gaps.items() if count == most)
        left = len(table.columns) - sum(count > most for count in gaps.values())
        several = np.count_nonzero(table.sizes(complete)) >= min(2, len(table.contexts))
        worth[most] = int(complete.sum()) * left * (left - 1) if several else 0
    most = max(most for most in worth if worth[most] * WORTHWHILE_GAIN >= max(worth.values()))
    return [name for name, count in gaps.items() if count > most]
