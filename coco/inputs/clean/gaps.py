"""Missing values. None is filled in: a guessed value of a cause would itself look like a hidden cause."""

from collections.abc import Collection

import numpy as np

from coco.inputs.clean.association import centred_ranks, differing
from coco.inputs.clean.table import MIN_CONTEXT_ROWS, Draft
from coco.wording import listed, quoted

COLUMNS_TESTED = 10
WORTHWHILE_GAIN = 1.25


def drop_empty_rows(draft: Draft) -> None:
    """Leave out the rows that have no value at all."""
    empty = np.ones(len(draft.rows), dtype=bool)
    for column in draft.columns.values():
        empty &= np.isnan(column)
    if not empty.all():
        draft.drop_rows(empty, "with missing values only")


def note_gaps(draft: Draft) -> None:
    """Count the gaps, and say where they depend on other columns, since leaving them out then selects."""
    gaps = _gaps(draft)
    if not gaps:
        return
    complete = int(draft.complete(gaps).sum())
    draft.notes.append(
        f"Values are missing ({listed(f'{count:,} in {name!r}' for name, count in gaps.items())}), "
        f"and {complete:,} of {len(draft.rows):,} rows are complete. No value was filled in."
    )
    ranks = centred_ranks(draft, draft.columns)
    related = {
        name: differing(ranks.drop(columns=name), np.isnan(draft.columns[name][ranks.index]))
        for name in list(gaps)[:COLUMNS_TESTED]
    }
    dependences = [f"in {name!r} on {quoted(others, 4)}" for name, others in related.items() if others]
    if dependences:
        draft.notes.append(
            f"Gaps depend on other columns: {'; '.join(dependences)}. Using only the rows that have a value "
            "is a selection, which can link variables that share no hidden cause. "
            "If the values lie below a detection limit, write <LOD in their cells."
        )


def keep_complete_rows(draft: Draft, protected: Collection[str]) -> None:
    """Keep the complete rows, after leaving out the columns whose gaps would cost most of the table."""
    for name in _too_costly(draft, {n: count for n, count in _gaps(draft).items() if n not in protected}):
        filled = f"{int(draft.complete([name]).sum()):,} of {len(draft.rows):,} rows"
        draft.leave_out(name, f"it has a value in only {filled}", may_be_cause=True)
    complete = draft.complete(draft.columns)
    if draft.sizes(complete).max() < MIN_CONTEXT_ROWS:
        raise draft.failure(
            "Too few rows are complete, and this method uses no others. Leave out the columns with most gaps "
            "(--exclude), or give coco_plus a graph or tiers, with which it tests each pair on its own rows."
        )
    draft.drop_rows(~complete, "with missing values")


def _gaps(draft: Draft) -> dict[str, int]:
    """Return the number of gaps in each column that has any, the largest first."""
    counts = {name: int(np.isnan(column).sum()) for name, column in draft.columns.items()}
    return {name: counts[name] for name in sorted(counts, key=lambda name: -counts[name]) if counts[name]}


def _too_costly(draft: Draft, gaps: dict[str, int]) -> list[str]:
    """Return the columns with most gaps, as many as leave the most rows × pairs of variables.

    None goes while half of the rows are complete, since a column that is left out may become a hidden cause.
    """
    if not gaps or draft.complete(draft.columns).mean() >= 0.5:
        return []
    complete, worth = draft.complete(draft.columns.keys() - gaps.keys()), {}
    for most in [0, *sorted(set(gaps.values()))]:  # columns with equally many gaps go together
        complete &= draft.complete(name for name, count in gaps.items() if count == most)
        left = len(draft.columns) - sum(count > most for count in gaps.values())
        several = np.count_nonzero(draft.sizes(complete)) >= min(2, len(draft.contexts))
        worth[most] = int(complete.sum()) * left * (left - 1) if several else 0
    most = max(most for most in worth if worth[most] * WORTHWHILE_GAIN >= max(worth.values()))
    return [name for name, count in gaps.items() if count > most]
