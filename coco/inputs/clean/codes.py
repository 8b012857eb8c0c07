"""Numbers that mean "missing", such as -99. They are noticed by how far they stand from the others."""

from collections.abc import Collection
from itertools import product

import numpy as np

from coco.arrays import Bools, Floats
from coco.data import MAX_DISCRETE_LEVELS
from coco.inputs.clean.draft import Draft
from coco.inputs.names import label
from coco.wording import counted, listed

MOST_CODES = 3  # at each end of a column, as in 997, 998 and 999


def blank_codes(draft: Draft, keep: Collection[str]) -> None:
    """Turn infinities and codes into gaps. A value that may as well be real stays, with a note."""
    for name in draft.numeric:
        column = draft.columns[name]
        apart = [] if name in keep or name in draft.dates else _apart(column)
        if not apart and not np.isinf(column).any():
            continue
        others = ~np.isin(column, apart) & np.isfinite(column)
        codes = [value for value in apart if _is_code(draft, value, column, others, apart)]
        coded = np.isin(column, codes) | np.isinf(column)
        if coded.any():
            draft.columns[name] = np.where(coded, np.nan, column)
            draft.notes.append(
                f"Column {name!r} has {listed(map(label, np.unique(column[coded])))} in "
                f"{counted(int(coded.sum()), 'cell')}, far from its other values, and taken as missing. "
                "--keep uses a column as it is, and --missing names further codes."
            )
        doubtful = [label(value) for value in apart if value not in codes]
        if doubtful:
            draft.notes.append(
                f"In column {name!r}, {listed(doubtful)} stands apart from the other values, and was used. "
                f"If it means missing, give --missing={','.join(doubtful)}."
            )


def _apart(column: Floats) -> list[float]:
    """Return the repeated values at either end that lie further from the rest than the rest is wide."""
    column = column[np.isfinite(column)]
    if not len(column) or not any(_is_suspect(end, column) for end in (column.min(), column.max())):
        return []
    values = np.unique(column)
    below, above = (_suspects(ends[:MOST_CODES], column) for ends in (values, values[::-1]))
    splits = sorted(product(range(below + 1), range(above + 1)), key=sum, reverse=True)
    for low, high in splits[:-1]:
        rest = values[low : len(values) - high]
        if len(rest) < max(2, low + high):
            continue
        width = max(np.ptp(np.quantile(rest, [0.05, 0.95], method="nearest")), 2 * np.diff(rest).min())
        # A sign that no other value has sets a whole number apart too, as -1 among ages.
        low_apart = not low or rest[0] - values[low - 1] >= width or _alone_negative(values[low - 1], rest)
        if low_apart and (not high or values[-high] - rest[-1] >= width):
            return [*values[:low], *values[len(values) - high :]]
    return []


def _suspects(values: Floats, column: Floats) -> int:
    return int(np.cumprod([_is_suspect(value, column) for value in values]).sum())


def _is_suspect(value: float, column: Floats) -> bool:
    return _is_nines(value) or bool(np.count_nonzero(column == value) > 1)


def _is_nines(value: float) -> bool:
    return label(value).strip("-9.") == ""


def _alone_negative(value: float, rest: Floats) -> bool:
    return bool(value < 0 <= rest[0] and value.is_integer() and rest[0] - value > np.diff(rest).min())


def _is_code(draft: Draft, value: float, column: Floats, others: Bools, apart: list[float]) -> bool:
    """Return False where the value may be a real zero, a dose, or what an intervention has set."""
    rest = np.unique(column[others])
    if value == 0:
        return False
    if len(rest) > MAX_DISCRETE_LEVELS:
        fills_contexts = not draft.sizes(others)[draft.context_of[column == value]].any()
        return _is_nines(value) or not fills_contexts
    is_far = all(np.abs(rest - each).min() > 10 * np.ptp(rest) for each in apart if each * value > 0)
    if np.all(np.diff(rest) == 1):  # a scale, or counts
        return _is_nines(value) or value < 0 or is_far
    return _is_nines(value) and is_far
