"""Numbers that mean "missing", such as -99. They are noticed by how far they stand from the others."""

import re
from collections.abc import Collection
from itertools import product

import numpy as np

from coco.arrays import Floats
from coco.data import MAX_DISCRETE_LEVELS
from coco.inputs.clean.table import WorkingTable
from coco.inputs.names import label
from coco.wording import counted, listed

MOST_CODES = 3  # at each end of a column, as in 997, 998 and 999
FAR = 10  # times the range of the other values; real ceilings and top categories lie nearer
_LIKE_A_CODE = re.compile(r"-?(9+(\.9+)?|66|77|88|(\d)\3\3+)")  # as in 9, 99.9 and 777


def blank_codes(table: WorkingTable, keep: Collection[str]) -> None:
    """Turn infinities and codes into gaps. A value that may as well be real stays, with a note."""
    for name in table.numeric:
        column = table.columns[name]
        ends = [] if name in keep else _outlying_values(column[np.isfinite(column)])
        coded = np.isinf(column)
        for end in ends:
            if _are_codes(table, column, end, np.concatenate(ends)):
                coded |= np.isin(column, end)
            elif len(end) == 1:
                table.notes.append(
                    f"In column {name!r}, {label(end[0])} stands apart from the other values, and was used. "
                    f"If it means missing, give --missing={label(end[0])}."
                )
        if coded.any():
            table.columns[name] = np.where(coded, np.nan, column)
            table.notes.append(
                f"Column {name!r} has {listed(map(label, np.unique(column[coded])))} in "
                f"{counted(int(coded.sum()), 'cell')}, far from its other values, and taken as missing. "
                "--keep uses a column as it is, and --missing names further codes."
            )


def _outlying_values(column: Floats) -> list[Floats]:
    """Return, for each end that has any, the repeated values further from the rest than the rest is wide."""
    if not len(column) or not any(_count_suspects([end], column) for end in (column.min(), column.max())):
        return []
    values = np.unique(column)
    below, above = (_count_suspects(end[:MOST_CODES], column) for end in (values, values[::-1]))
    # Try to split off as many values as possible from the two ends, and then ever fewer.
    for low, high in sorted(product(range(below + 1), range(above + 1)), key=sum, reverse=True)[:-1]:
        lowest, rest, highest = np.split(values, [low, len(values) - high])
        if len(rest) < max(2, low + high):
            continue
        step = np.diff(rest).min()
        width = max(np.ptp(np.quantile(rest, [0.05, 0.95], method="nearest")), 2 * step)
        # A sign that no other value has sets a whole number apart too, as -1 among ages.
        signed = (lowest < min(0, rest[0] - step)) & (lowest % 1 == 0) & (rest[0] >= 0)
        if np.all(signed | (rest[0] - lowest >= width)) and np.all(highest - rest[-1] >= width):
            return [end for end in (lowest, highest) if len(end)]
    return []


def _count_suspects(values: Collection[float], column: Floats) -> int:
    """Return how many of the first values are repeated, or are written like a code."""
    for count, value in enumerate(values):
        if np.count_nonzero(column == value) == 1 and not _LIKE_A_CODE.fullmatch(label(value)):
            return count
    return len(values)


def _are_codes(table: WorkingTable, column: Floats, end: Floats, apart: Floats) -> bool:
    """Return whether the values at one end cannot be a real zero, a ceiling, doses or an intervention."""
    others = np.isfinite(column) & ~np.isin(column, apart)
    rest = np.unique(column[others])
    written = any(_LIKE_A_CODE.fullmatch(label(value)) for value in end)
    far = np.abs(end[:, None] - rest[[0, -1]]).min() > FAR * np.ptp(rest)
    if 0 in end or not (written or end[-1] < 0 <= rest[0] or (far and len(rest) > 2)):
        return False
    if len(rest) > MAX_DISCRETE_LEVELS:
        return written or bool(table.sizes(others)[table.context_of[np.isin(column, end)]].any())
    return bool((written and far) or np.all(np.diff(rest) == 1))  # doses are uneven, and answers are not
