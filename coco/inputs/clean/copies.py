"""Values that several contexts share: a design, or copies that would make the contexts look alike.

Agreement by chance is told from sharing without a model of the values. If a value occurs 2k times in two
independent samples together, the chance that each holds it k times is at most one half, whatever their
distributions. Shared values split evenly every time, and a sign test sees that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from coco.arrays import Bools, Floats
from coco.inputs.clean.repeats import MIN_DISTINCT_ROWS, row_keys
from coco.inputs.clean.table import WorkingTable
from coco.wording import counted, quoted

FALSE_ALARM = 1e-4  # for one table
MOST_VALUES = 20_000  # repeated values that are compared in one column
NEARLY_ALL = 0.99
Pair = tuple[int, int]


def drop_copied_contexts(table: WorkingTable) -> None:
    """Use a context once if another has exactly its rows."""
    keys, sums = row_keys(table.columns.values()), np.zeros(len(table.contexts), dtype=np.uint64)
    np.add.at(sums, table.context_of, pd.util.hash_array(keys))
    copies = np.zeros(len(sums), dtype=bool)
    for copy in np.flatnonzero(pd.Series(sums).duplicated()):
        if len(pd.unique(keys[table.context_of == copy])) >= MIN_DISTINCT_ROWS:
            copies[copy], original = True, table.contexts[np.argmax(sums == sums[copy])]
            table.notes.append(
                f"Every row of context {table.contexts[copy]!r} is a copy of one in {original!r}."
            )
    table.drop_rows(copies[table.context_of], "that are copied between contexts")


def handle_shared_values(table: WorkingTable, keep: Collection[str]) -> None:
    """Take columns that most contexts share as designed, and values that only a few share as missing."""
    designed = [name for name in table.columns if _same_in_every_context(table, table.columns[name])]
    for names, contexts, keys in list(shared_values(table, table.numeric)):
        rows = pd.DataFrame({"key": keys, "context": table.context_of})[contexts[table.context_of]]
        rows = rows[rows.groupby("key")["context"].transform("nunique") > 1]
        whole_rows = row_keys(table.columns.values())[rows.index]
        nothing_differs = NEARLY_ALL * len(pd.unique(whole_rows)) <= rows["key"].nunique()
        if set(names) <= set(keep) or (contexts.mean() > 0.5 and not nothing_differs):
            designed += names
            continue
        copies = _copied_rows(table, rows)
        for name in table.columns if nothing_differs else names:
            table.columns[name] = np.where(copies, np.nan, table.columns[name])
        table.notes.append(
            f"Values of {quoted(names)} are copied between {table.name_contexts(contexts)}. "
            f"They count as missing in {counted(int(copies.sum()), 'row')} "
            f"of {table.name_contexts(table.sizes(copies) > 0)}. If they are a design, use --keep."
        )
    designed = [name for name in dict.fromkeys(designed) if name not in table.exogenous]
    if designed:
        table.exogenous += designed
        table.notes.append(
            f"The contexts share the values of {quoted(designed)}, which were taken as designed: "
            "they have no hidden cause."
        )


def shared_values(table: WorkingTable, names: Sequence[str]) -> Iterator[tuple[list[str], Bools, np.ndarray]]:
    """Yield columns that some contexts share row for row, those contexts, and a hash of the shared cells.

    Contexts that were ranked or normalised one by one have the same values too, but combine them
    differently. So the cells of a row must agree together, or a lone column's cells in their order.
    """
    columns_of: dict[Pair, list[str]] = defaultdict(list)
    for name in names:
        for pair in _sharing_pairs(table, table.columns[name]):
            columns_of[pair].append(name)
    for shared in dict.fromkeys(map(tuple, columns_of.values())):
        import networkx as nx

        columns = [table.columns[name] for name in shared]
        if len(shared) == 1:
            columns.append(pd.Series(columns[0]).groupby(table.context_of).shift().to_numpy())
        keys = row_keys(columns)
        pairs = [pair for pair in _sharing_pairs(table, keys) if tuple(columns_of.get(pair, ())) == shared]
        for contexts in nx.connected_components(nx.Graph(pairs)):
            yield list(shared), np.isin(np.arange(len(table.contexts)), list(contexts)), keys


def _sharing_pairs(table: WorkingTable, values: np.ndarray) -> list[Pair]:
    """Return the pairs of contexts that split their repeated values evenly more often than chance allows."""
    n_contexts = len(table.contexts)
    ordered = np.sort(values)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if n_contexts < 2 or 0.5 ** (len(repeated) - 1) > FALSE_ALARM:
        return []  # too few values repeat for the test to reject
    repeated = repeated[:: 1 + len(repeated) // MOST_VALUES]  # this ignores their splits, so the test holds
    position = pd.Index(repeated).get_indexer(values)
    cells = (position * n_contexts + table.context_of)[position >= 0]
    counts = np.bincount(cells, minlength=len(repeated) * n_contexts).reshape(-1, n_contexts)
    counts = counts.astype(np.min_scalar_type(counts.max()))
    threshold = FALSE_ALARM / (len(table.columns) * n_contexts * (n_contexts - 1) / 2)
    # For each pair, `trials` counts the values that could be split evenly, and `even` those that are.
    even, trials = np.zeros((2, n_contexts, n_contexts), dtype=np.int64)
    for context, own in enumerate(counts.T):
        mine, theirs = own[own > 0, None], counts[own > 0]
        even[context] = (theirs == mine).sum(axis=0)
        same_parity = ((theirs ^ mine) & 1) == 0
        trials[context] = same_parity.sum(axis=0) + (same_parity & (theirs == 0)).sum(axis=0)
    trials = (trials + trials.T) // 2  # the sum holds each value twice
    suspects = np.triu(2 * even > trials, 1)
    pvalues = bdtrc(even[suspects] - 1, trials[suspects], 0.5)
    return [(int(a), int(b)) for a, b in np.argwhere(suspects)[pvalues < threshold]]


def _same_in_every_context(table: WorkingTable, column: Floats) -> bool:
    """Return whether all contexts have one unsorted sequence. This sees designs with few values too."""
    sizes = table.sizes()
    if len(sizes) < 2 or np.ptp(sizes) or sizes[0] < MIN_DISTINCT_ROWS:
        return False
    first = column[table.context_of == 0]
    same = all(np.array_equal(first, column[table.context_of == other]) for other in range(1, len(sizes)))
    return same and min((np.diff(first) > 0).sum(), (np.diff(first) < 0).sum()) > 1


def _copied_rows(table: WorkingTable, shared: pd.DataFrame) -> Bools:
    """Return which rows hold a copy of a shared value, and not its original.

    If one context has rows of its own and the others have none, it is the original. Otherwise any may be.
    """
    has_own = np.bincount(shared["context"], minlength=len(table.contexts)) < NEARLY_ALL * table.sizes() - 1
    owners = shared["context"].where(has_own[shared["context"]])
    original = owners.notna() & (owners.groupby(shared["key"]).transform("nunique") == 1)
    return np.isin(np.arange(len(table.rows)), shared.index[~original])
