"""Columns that number or date the rows. Variables may drift along them, but nothing causes them."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.inputs.clean.columns import holds_objects
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.table import WorkingTable
from coco.stats.groups import differing_variables

MIN_ROWS = 20
FIRST_ROWS = 10_000  # a tie among these saves searching the others
EXPECTED_TIES = 9  # where chance predicts as many and there is none, p is below 1e-3
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|barcode|subject|patient|participant)([\W_]?(no|nr|number))?)$"
    r"|^(?i:id)[ _]|[a-z](ID|Id)$"
)


def find_counters(table: WorkingTable) -> list[str]:
    """Return the columns of dates, and those in which no value repeats although chance would have it.

    Where most columns look like that, the table holds ranks, and none of them is a counter.
    """
    counters = [name for name in table.numeric if name not in table.dates and _is_counter(table, name)]
    dates = [name for name in table.dates if name in table.columns]
    return dates if len(counters) > len(table.columns) / 2 else counters + dates


def keep_drifting_counters(
    table: WorkingTable, counters: Collection[str], named: Collection[str]
) -> list[str]:
    """Leave out the counters along which nothing drifts. Return those that stay without being named."""
    counters = [name for name in table.columns if name in counters]
    others = [name for name in table.columns if name not in counters]
    causes: list[str] = []
    for name in counters:
        what = "it holds dates or times" if name in table.dates else "it numbers the rows, as an ID does"
        if name in named:
            if name in table.dates or _is_sorted(table, table.columns[name], np.arange(len(table.rows))):
                table.exogenous.append(name)
            continue
        order = np.argsort(table.columns[name], kind="stable")
        # A table that was sorted by a variable and then numbered shows a drift that is none.
        if any(_is_sorted(table, table.columns[other], order) for other in [*others, *causes]):
            table.leave_out(name, f"{what}, in the order of another column")
            continue
        ranks = table.sampled_ranks([name, *others])
        drifting = differing_variables(ranks, np.floor(8 * ranks.pop(name)))  # eighths of the counter
        if drifting:
            causes.append(name)
            table.exogenous.append(name)
            table.notes.append(
                f"Column {name!r} numbers or dates the rows, and {drifting[0]!r} changes along it. "
                "It was kept as a possible cause that has no hidden cause itself. "
                "If it is an effect, leave it out with --exclude."
            )
        else:
            table.leave_out(name, f"{what}, and no variable changes along it")
    return causes


def only_numbers_rows(table: WorkingTable, name: str, cells: pd.Series) -> bool:
    """Return whether a column that is not in the table is a counter along which nothing drifts."""
    if holds_objects(cells):
        return False
    column = read_numbers({name: cells}, ".")[name][table.rows]
    trial = replace(table, columns={**table.columns, name: column}, notes=[], exogenous=[])
    return _is_counter(trial, name) and not keep_drifting_counters(trial, [name], named=())


def _is_counter(table: WorkingTable, name: str) -> bool:
    """Return whether the column numbers the rows, throughout or within each context."""
    known = np.isfinite(table.columns[name])
    column = table.columns[name][known]
    if len(column) < MIN_ROWS:
        return False
    if ID_NAME.search(name) and not np.any(column % 1):  # random numbers as IDs look like any count
        return len(pd.unique(column)) > len(column) / 2
    values = np.unique(column)
    if len(values) < 10:
        return False
    # Numbers may begin anew in each context. Measurements on so coarse a grid would have ties.
    sizes = table.sizes(known) if len(values) < len(column) else np.array([len(column)])
    steps = np.diff(values)
    neighbours = np.count_nonzero(steps <= 1.001 * steps.min())  # by chance, twice as common as ties
    expected_ties = neighbours / 2 * (sizes**2).sum() / len(values) ** 2
    if expected_ties <= EXPECTED_TIES:
        return False
    pairs = table.context_of[known] + 1j * column
    return pd.Index(pairs[:FIRST_ROWS]).is_unique and pd.Index(pairs).is_unique


def _is_sorted(table: WorkingTable, column: Floats, order: np.ndarray) -> bool:
    """Return whether, taken in this order, the column only rises or only falls within contexts."""
    steps = pd.Series(column[order]).groupby(table.context_of[order]).diff()
    return (steps > 0).any() != (steps < 0).any()
