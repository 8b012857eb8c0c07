"""Columns that number or date the rows. Variables may drift along them, but nothing causes them."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.inputs.clean.association import centred_ranks, differing
from coco.inputs.clean.columns import holds_objects
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.table import Draft

MIN_ROWS = 20
EXPECTED_TIES = 9  # where chance predicts as many and there is none, p is below 1e-3
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|barcode|subject|patient|participant)([\W_]?(no|nr|number))?)$"
    r"|^(?i:id)[ _]|[a-z](ID|Id)$"
)


def find_counters(draft: Draft) -> list[str]:
    """Return the columns of dates, and those in which no value repeats although chance would have it.

    Where most columns look like that, the table holds ranks, and none of them is a counter.
    """
    counters = [name for name in draft.numeric if name not in draft.dates and _is_counter(draft, name)]
    dates = [name for name in draft.dates if name in draft.columns]
    return dates if len(counters) > len(draft.columns) / 2 else counters + dates


def settle_counters(draft: Draft, counters: Collection[str], named: Collection[str]) -> list[str]:
    """Leave out the counters along which nothing drifts. Return those that stay without being named."""
    counters = [name for name in draft.columns if name in counters]
    others = [name for name in draft.columns if name not in counters]
    causes: list[str] = []
    for name in counters:
        what = "it holds dates or times" if name in draft.dates else "it numbers the rows, as an ID does"
        if name in named:
            if name in draft.dates or _is_sorted(draft, draft.columns[name], np.arange(len(draft.rows))):
                draft.exogenous.append(name)
            continue
        order = np.argsort(draft.columns[name], kind="stable")
        # A table that was sorted by a variable and then numbered shows a drift that is none.
        if any(_is_sorted(draft, draft.columns[other], order) for other in [*others, *causes]):
            draft.leave_out(name, f"{what}, in the order of another column")
            continue
        ranks = centred_ranks(draft, [name, *others])
        drifting = differing(ranks, np.floor(8 * ranks.pop(name)))
        if drifting:
            causes.append(name)
            draft.exogenous.append(name)
            draft.notes.append(
                f"Column {name!r} numbers or dates the rows, and {drifting[0]!r} changes along it. "
                "It was kept as a possible cause that has no hidden cause itself. "
                "If it is an effect, leave it out with --exclude."
            )
        else:
            draft.leave_out(name, f"{what}, and no variable changes along it")
    return causes


def is_idle_counter(draft: Draft, name: str, cells: pd.Series) -> bool:
    """Return whether a column that is not in the draft only numbers the rows, with no drift along it."""
    if holds_objects(cells):
        return False
    column = read_numbers({name: cells}, ".")[name][draft.rows]
    trial = replace(draft, columns={**draft.columns, name: column}, notes=[], exogenous=[])
    return _is_counter(trial, name) and not settle_counters(trial, [name], named=())


def _is_counter(draft: Draft, name: str) -> bool:
    known = np.isfinite(draft.columns[name])
    column = draft.columns[name][known]
    if len(column) < MIN_ROWS:
        return False
    if ID_NAME.search(name) and not np.any(column % 1):  # random numbers as IDs look like any count
        return len(pd.unique(column)) > len(column) / 2
    values = np.unique(column)
    if len(values) < 10:
        return False
    # Numbers may begin anew in each context. Measurements on so coarse a grid would have ties.
    sizes = draft.sizes(known) if len(values) < len(column) else np.array([len(column)])
    steps = np.diff(values)
    neighbours = np.count_nonzero(steps <= 1.001 * steps.min())  # by chance, twice as common as ties
    expected_ties = neighbours / 2 * (sizes**2).sum() / len(values) ** 2
    return expected_ties > EXPECTED_TIES and pd.Index(draft.context_of[known] + 1j * column).is_unique


def _is_sorted(draft: Draft, column: Floats, order: np.ndarray) -> bool:
    """Return whether, taken in this order, the column only rises or only falls within contexts."""
    steps = pd.Series(column[order]).groupby(draft.context_of[order]).diff()
    return (steps > 0).any() != (steps < 0).any()
