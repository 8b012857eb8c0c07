"""Values that several contexts share: a design, or copies that would make the contexts look alike.

Agreement by chance is told from sharing without a model of the values. If a value occurs 2k times in two
independent samples together, the chance that each holds it k times is at most one half, whatever their
distributions. Shared values split evenly every time, and a sign test sees that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from coco.arrays import Bools, Floats
from coco.inputs.clean.repeats import MIN_DISTINCT_ROWS, row_keys
from coco.inputs.clean.table import Draft
from coco.wording import counted, quoted

FALSE_ALARM = 1e-4  # for one table
MAX_COUNTS = 20_000_000  # values × contexts that are compared in one column
NEARLY_ALL = 0.99
Pair = tuple[int, int]


def drop_copied_contexts(draft: Draft) -> None:
    """Use a context once if another has exactly its rows."""
    keys, sums = row_keys(draft.columns.values()), np.zeros(len(draft.contexts), dtype=np.uint64)
    np.add.at(sums, draft.context_of, pd.util.hash_array(keys))
    copies = np.zeros(len(sums), dtype=bool)
    for copy in np.flatnonzero(pd.Series(sums).duplicated()):
        if len(pd.unique(keys[draft.context_of == copy])) >= MIN_DISTINCT_ROWS:
            copies[copy], original = True, draft.contexts[np.argmax(sums == sums[copy])]
            draft.notes.append(
                f"Every row of context {draft.contexts[copy]!r} is a copy of one in {original!r}."
            )
    draft.drop_rows(copies[draft.context_of], "that are copied between contexts")


def settle_shared_values(draft: Draft, keep: Collection[str]) -> None:
    """Take columns that most contexts share as designed, and values that only a few share as missing."""
    designed = [name for name in draft.columns if _is_tiled(draft, draft.columns[name])]
    for names, contexts, keys in list(shared_values(draft, draft.numeric)):
        rows = pd.DataFrame({"key": keys, "context": draft.context_of})[contexts[draft.context_of]]
        rows = rows[rows.groupby("key")["context"].transform("nunique") > 1]
        whole_rows = row_keys(draft.columns.values())[rows.index]
        nothing_differs = NEARLY_ALL * len(pd.unique(whole_rows)) <= rows["key"].nunique()
        if set(names) <= set(keep) or (contexts.mean() > 0.5 and not nothing_differs):
            designed += names
            continue
        copies = _copies(draft, rows)
        for name in draft.columns if nothing_differs else names:
            draft.columns[name] = np.where(copies, np.nan, draft.columns[name])
        draft.notes.append(
            f"Values of {quoted(names)} are copied between {draft.named(contexts)}. They count as missing in "
            f"{counted(int(copies.sum()), 'row')} of {draft.named(draft.sizes(copies) > 0)}. "
            "If they are a design, use --keep."
        )
    designed = [name for name in dict.fromkeys(designed) if name not in draft.exogenous]
    if designed:
        draft.exogenous += designed
        draft.notes.append(
            f"The contexts share the values of {quoted(designed)}, which were taken as designed: "
            "they have no hidden cause."
        )


def shared_values(draft: Draft, names: Sequence[str]) -> Iterator[tuple[list[str], Bools, np.ndarray]]:
    """Yield columns that some contexts share row for row, those contexts, and a hash of the shared cells.

    Contexts that were ranked or normalised one by one have the same values too, but combine them
    differently. So the cells of a row must agree together, or a lone column's cells in their order.
    """
    columns_of: dict[Pair, list[str]] = defaultdict(list)
    for name in names:
        for pair in _sharing_pairs(draft, draft.columns[name]):
            columns_of[pair].append(name)
    for shared in dict.fromkeys(map(tuple, columns_of.values())):
        import networkx as nx

        columns = [draft.columns[name] for name in shared]
        if len(shared) == 1:
            columns.append(pd.Series(columns[0]).groupby(draft.context_of).shift().to_numpy())
        keys = row_keys(columns)
        pairs = [pair for pair in _sharing_pairs(draft, keys) if tuple(columns_of.get(pair, ())) == shared]
        for contexts in nx.connected_components(nx.Graph(pairs)):
            yield list(shared), np.isin(np.arange(len(draft.contexts)), list(contexts)), keys


def _sharing_pairs(draft: Draft, values: np.ndarray) -> list[Pair]:
    """Return the pairs of contexts that split their repeated values evenly more often than chance allows."""
    n_contexts = len(draft.contexts)
    ordered = np.sort(values)
    ties = ordered[1:][ordered[1:] == ordered[:-1]]
    if n_contexts < 2 or 0.5 ** np.count_nonzero(ties[1:] != ties[:-1]) > FALSE_ALARM:
        return []  # too few values repeat for the test to reject
    from scipy.special import bdtrc

    counts = _counts(draft, values)
    threshold = FALSE_ALARM / (len(draft.columns) * n_contexts * (n_contexts - 1) / 2)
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


def _counts(draft: Draft, values: np.ndarray) -> np.ndarray:
    """Return counts of repeated values × contexts. Thinning by totals alone leaves the test valid."""
    present = values == values
    level, distinct = pd.factorize(values[present])
    totals = np.bincount(level)
    repeated, n_contexts = np.flatnonzero(totals > 1), len(draft.contexts)
    repeated = repeated[np.argsort(distinct[repeated])][:: 1 + len(repeated) * n_contexts // MAX_COUNTS]
    position = np.full(len(totals), len(repeated))
    position[repeated] = np.arange(len(repeated))
    cells = position[level] * n_contexts + draft.context_of[present]
    counts = np.bincount(cells, minlength=(len(repeated) + 1) * n_contexts).reshape(-1, n_contexts)[:-1]
    return counts.astype(np.min_scalar_type(counts.max()))


def _is_tiled(draft: Draft, column: Floats) -> bool:
    """Return whether all contexts have one unsorted sequence. This sees designs with few values too."""
    sizes = draft.sizes()
    if len(sizes) < 2 or np.ptp(sizes) or sizes[0] < MIN_DISTINCT_ROWS:
        return False
    first = column[draft.context_of == 0]
    same = all(np.array_equal(first, column[draft.context_of == other]) for other in range(1, len(sizes)))
    return same and min((np.diff(first) > 0).sum(), (np.diff(first) < 0).sum()) > 1


def _copies(draft: Draft, shared: pd.DataFrame) -> Bools:
    """Return which of the shared rows to distrust.

    If one context has rows of its own and the others have none, it is the original. Otherwise any may be.
    """
    has_own = np.bincount(shared["context"], minlength=len(draft.contexts)) < NEARLY_ALL * draft.sizes() - 1
    owners = shared["context"].where(has_own[shared["context"]])
    original = owners.notna() & (owners.groupby(shared["key"]).transform("nunique") == 1)
    return np.isin(np.arange(len(draft.rows)), shared.index[~original])
