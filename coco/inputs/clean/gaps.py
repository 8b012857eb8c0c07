"""Missing values. None is filled in: a guessed value of a cause would itself look like a hidden cause."""

from collections.abc import Collection

import numpy as np

from coco.arrays import Bools
from coco.inputs.clean.draft import MIN_CONTEXT_ROWS, Draft
from coco.wording import listed

ENOUGH_ROWS, ENOUGH_CONTEXTS = (
    0.5,
    0.75,
)  # shares that complete rows must reach for no column to be questioned
WORTHWHILE_GAIN = 1.25


def close_gaps(draft: Draft, kept: Collection[str]) -> None:
    """Keep the complete rows, after leaving out the columns whose gaps would cost too much of the table."""
    gaps = {name: count for name, column in draft.columns.items() if (count := int(np.isnan(column).sum()))}
    if not gaps:
        return
    for name in _too_costly(draft, {name: count for name, count in gaps.items() if name not in kept}):
        absent = draft.sizes(draft.complete([name])) == 0
        where = f", and in none of {draft.named(absent)}" if absent.any() else ""
        rows = len(draft.context_of)
        why = f"it has a usable value in only {rows - gaps.pop(name):,} of {rows:,} rows{where}"
        draft.leave_out(name, why, may_be_cause=True)
    worst = sorted(gaps, key=lambda name: -gaps[name])
    where = listed(f"{gaps[name]:,} in {name!r}" for name in worst)
    draft.drop_rows(~draft.complete(gaps), f"with missing or unusable values ({where})")


def _too_costly(draft: Draft, gaps: dict[str, int]) -> list[str]:
    """The columns with the most gaps, as many as leave the most to work with. Equals go together.

    What is left is measured as rows × contexts × pairs of variables, so a column is dearer than its cells.
    """
    complete = draft.complete(gaps.keys() ^ draft.columns.keys())
    options = []  # from leaving out every column with gaps to leaving out none
    for most in [0, *sorted(set(gaps.values()))]:
        complete = complete & draft.complete(name for name, count in gaps.items() if count == most)
        options.append(([name for name, count in gaps.items() if count > most], *_shares(draft, complete)))
    _, rows, contexts = options[-1]
    if rows >= ENOUGH_ROWS and contexts >= ENOUGH_CONTEXTS:
        return []
    left = np.array([len(draft.columns) - len(names) for names, _, _ in options])
    worth = np.array([rows * contexts for _, rows, contexts in options]) * left * (left - 1)
    best = np.flatnonzero(worth * WORTHWHILE_GAIN >= worth.max())[
        -1
    ]  # the fewest columns that do nearly as well
    return options[best][0]


def _shares(draft: Draft, complete: Bools) -> tuple[float, float]:
    """Of rows and of contexts that would be used. One context out of several is worth nothing."""
    sizes = draft.sizes(complete)
    usable = sizes >= MIN_CONTEXT_ROWS
    if usable.sum() < min(2, len(sizes)):
        return 0.0, 0.0
    return sizes[usable].sum() / len(complete), usable.mean()
