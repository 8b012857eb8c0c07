"""Values copied between contexts. They would make the contexts look alike in those variables.

Agreement by chance is told from copying without a model of the values. If a value occurs 2k times in two
independent samples together, the chance that each holds it k times is at most one half, whatever their
distributions. Copies split evenly every time, and a sign test sees that.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from pandas.util import hash_array

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, numeric_kind
from coco.inputs.clean.draft import Draft
from coco.wording import counted, listed, quoted

FALSE_ALARM = 1e-4  # for one table
MAX_COUNTS = 20_000_000  # values × contexts that are compared in one column
NEARLY_ALL = 0.99
RARE = 0.05  # a commoner value, such as a detection limit, says nothing about where a row came from
Pair = tuple[int, int]


def drop_copied_rows(draft: Draft) -> None:
    """Whole rows. Nothing says which context a copied row belongs to, unless one context is all copies."""
    keys = _row_keys(draft, list(draft.columns))
    repeated = pd.Series(keys).duplicated(keep=False).to_numpy()
    if not repeated.any():
        return
    measured = [name for name in draft.numeric if numeric_kind(draft.columns[name]) is Kind.CONTINUOUS]
    telling = repeated & _improbable(draft, measured)
    cells = pd.DataFrame({"key": keys, "context": draft.context_of})
    spare = telling & cells.duplicated().to_numpy()
    if spare.any():
        draft.drop_rows(spare, f"that repeat another row of {draft.named(draft.sizes(spare) > 0)} exactly")
        return drop_copied_rows(draft)

    pairs = set(_copying_pairs(draft, keys))
    for contexts in cells[telling].groupby("key")["context"].agg(lambda c: tuple(sorted(c))).unique():
        pairs.update(combinations(contexts, 2))
    rows, design_keys = _rows_by_context(draft), _row_keys(draft, measured)
    matches = {pair: _matched(keys, rows, pair) for pair in sorted(pairs)}
    # Rows of a repeated design can agree in a few-valued outcome, but then others disagree in it.
    matches = {
        pair: both
        for pair, both in matches.items()
        if len(both) >= NEARLY_ALL * len(_matched(design_keys, rows, pair))
    }
    sizes, copied = draft.sizes(), np.zeros(len(keys), dtype=bool)
    originals: dict[int, int] = {}
    for pair, both in matches.items():
        larger, smaller = sorted(pair, key=lambda context: -sizes[context])
        if np.isin(rows[smaller], both).all():
            originals.setdefault(smaller, larger)
    for copy, original in originals.items():
        draft.notes.append(
            f"Every row of context {draft.contexts[copy]!r} is a copy of one in {draft.contexts[original]!r}."
        )
        copied[rows[copy]] = True
    for pair, both in matches.items():
        if originals.keys().isdisjoint(pair):
            copied[both] = True
    draft.drop_rows(copied, f"of {draft.named(draft.sizes(copied) > 0)} that are copied between contexts")


def blank_copied_values(draft: Draft, designed: Collection[str], effects: Collection[str]) -> None:
    """Single columns. Copied values become missing, on both sides unless one must be the original.

    An experimenter may well set the same values in each context, but not those of the graph's `effects`.
    """
    columns_of: dict[Pair, list[str]] = defaultdict(list)
    for name in draft.numeric:
        pairs = _copying_pairs(draft, draft.columns[name])
        if pairs and (name in designed or (name not in effects and _is_design(draft, name, pairs))):
            draft.notes.append(
                f"Column {name!r} has the same values in several contexts; it was taken as designed."
            )
            continue
        for pair in pairs:
            columns_of[pair].append(name)
    rows = _rows_by_context(draft) if columns_of else []
    copied = {pair: _copies(_row_keys(draft, names), rows, pair) for pair, names in columns_of.items()}
    places: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for pair, names in sorted(columns_of.items()):
        for name in names:
            draft.columns[name] = draft.columns[name].copy()
            draft.columns[name][copied[pair]] = np.nan
        contexts = quoted(draft.contexts[context] for context in pair)
        sides = draft.named(np.bincount(draft.context_of[copied[pair]], minlength=len(rows)) > 0)
        places[tuple(names)].append(f"{contexts} ({counted(len(copied[pair]), 'row')} of {sides})")
    for columns, where in places.items():
        draft.notes.append(
            f"Values of {quoted(columns)} are copied between contexts {listed(where, 4)}. "
            "The copies count as missing, not as evidence. If they are a design, use --keep."
        )


def note_copied_values(draft: Draft, name: str) -> None:
    """For a test of shifts, where a copy can hide a shift but cannot feign one."""
    if name not in draft.levels and (pairs := _copying_pairs(draft, draft.columns[name])):
        where = listed((quoted(draft.contexts[context] for context in pair) for pair in pairs), 4)
        draft.notes.append(
            f"Values of {name!r} are copied between contexts {where}, "
            "so a large p-value is no evidence that those are alike."
        )


def _copying_pairs(draft: Draft, values: np.ndarray) -> list[Pair]:
    """The pairs of contexts that split their repeated values evenly more often than chance allows."""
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
    """Repeated values × contexts. Thinning by totals alone leaves the test valid."""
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


def _is_design(draft: Draft, name: str, pairs: Sequence[Pair]) -> bool:
    """A design is repeated in all of several contexts, or else is a balanced, regular series."""
    sharing = {context for pair in pairs for context in pair}
    if len(pairs) == comb(len(draft.contexts), 2) > 1:
        return True
    column = draft.columns[name][draft.context_of == min(sharing)]
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    steps = np.diff(values)
    growth = steps[1:] / steps[:-1]  # constant in a linear and in a geometric series, in any unit
    regular = np.mean(np.isclose(growth, np.median(growth), rtol=0.15))
    return bool(regular > 0.8 and np.mean(counts == np.median(counts)) > 0.8)


def _improbable(draft: Draft, measured: Sequence[str]) -> Bools:
    """Rows whose values are so rare that no two rows of this table should agree in all of them."""
    chance = np.full(len(draft.context_of), float(len(draft.context_of)) ** 2)
    for name in measured:
        codes = pd.factorize(draft.columns[name], use_na_sentinel=False)[0]
        share = np.bincount(codes)[codes] / len(codes)
        chance *= np.where(share < RARE, share, 1)
    return chance < 100 * FALSE_ALARM


def _row_keys(draft: Draft, names: Sequence[str]) -> np.ndarray:
    keys = np.zeros(len(draft.context_of), dtype=np.uint64)
    for name in names:
        column: Floats = draft.columns[name] + 0.0  # makes -0.0 equal 0.0
        keys = hash_array(keys ^ column.view(np.uint64))
    return keys


def _rows_by_context(draft: Draft) -> list[Ints]:
    return np.split(np.argsort(draft.context_of, kind="stable"), np.cumsum(draft.sizes())[:-1])


def _copies(keys: np.ndarray, rows: Sequence[Ints], pair: Pair) -> Ints:
    """If a context has no values of its own and the other has, that one is the original and is spared."""
    both = _matched(keys, rows, pair)
    borrowers = [context for context in pair if np.isin(rows[context], both).mean() >= NEARLY_ALL]
    return np.intersect1d(both, rows[borrowers[0]]) if len(borrowers) == 1 else both


def _matched(keys: np.ndarray, rows: Sequence[Ints], pair: Pair) -> Ints:
    """The rows of either context that have a twin in the other."""
    a, b = rows[pair[0]], rows[pair[1]]
    return np.concatenate([a[np.isin(keys[a], keys[b])], b[np.isin(keys[b], keys[a])]])
