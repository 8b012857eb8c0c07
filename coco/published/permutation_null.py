"""The distribution of two partitions' contingency table when the contexts are shuffled (§3.2).

It depends on the two lists of group sizes alone. Mutual information is S / N plus a constant, where
S = Σ n ln n over the table's cells, so everything here is about S.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import comb

import numpy as np
from scipy.special import gammaln, xlogy

from coco.arrays import Floats, Ints

Sizes = tuple[int, ...]  # in ascending order
Counts = Ints | np.int64 | int


@lru_cache(maxsize=100_000)
def moments(rows: Sizes, columns: Sizes) -> tuple[float, float]:
    """Return the mean and variance of S, with the covariances between cells (Romano et al., ICML 2014)."""
    total = sum(rows)
    heights, height_counts = np.unique(rows, return_counts=True)
    widths, width_counts = np.unique(columns, return_counts=True)
    cell = np.arange(min(rows[-1], columns[-1]) + 1)
    term = xlogy(cell, cell)
    mean = square = 0.0
    for height, height_count in zip(heights, height_counts, strict=True):
        # What a column is expected to add outside this row, by the number of its contexts that lie there.
        outside = _hypergeometric(
            cell, total - height, heights[:, None, None], np.arange(columns[-1] + 1)[:, None]
        )
        elsewhere = (height_counts - (heights == height)) @ (outside @ term)
        column_sum = term + elsewhere[np.maximum(widths[:, None] - cell, 0)]  # widths × this row's cell
        for index, (width, width_count) in enumerate(zip(widths, width_counts, strict=True)):
            beside = _hypergeometric(cell, total - width, widths[:, None, None], height - cell[:, None])
            others = np.einsum("w,wnm,wm->n", width_counts - (widths == width), beside, column_sum)
            share = height_count * width_count * _hypergeometric(cell, total, width, height) * term
            mean += share.sum()
            square += share @ (column_sum[index] + others)
    variance = square - mean**2
    return float(mean), float(variance) if variance > 1e-11 * square else 0.0


def _hypergeometric(hits: Counts, total: int, marked: Counts, draws: Counts) -> Floats:
    """Return the hypergeometric probability, which is zero wherever the draw is impossible."""
    ways = _log_comb(marked, hits) + _log_comb(total - marked, draws - hits)
    return np.exp(ways - np.maximum(_log_comb(total, draws), 0))


def _log_comb(n: Counts, k: Counts) -> Floats:
    """Return ln C(n, k), which is −∞ outside 0 ≤ k ≤ n, where ln Γ meets a pole."""
    return gammaln(np.maximum(n, 0) + 1) - gammaln(k + 1) - gammaln(n - k + 1)


@lru_cache(maxsize=100_000)
def distribution(rows: Sizes, columns: Sizes) -> Counter[int]:
    """Return, for each value of the whole number exp(S) = Π nⁿ, how many fillings of the rows give it."""
    if not rows or rows[-1] == 1 or columns[-1] == 1:
        ways, left = 1, sum(rows)
        for size in rows:
            ways, left = ways * comb(left, size), left - size
        return Counter({1: ways})
    fillings: Counter[tuple[int, Sizes]] = Counter()
    for factor, rest, ways in _fillings(rows[-1], columns):
        fillings[factor, rest] += ways
    counts: Counter[int] = Counter()
    for (factor, rest), ways in fillings.items():
        for value, count in distribution(rows[:-1], rest).items():
            counts[factor * value] += ways * count
    return counts


def _fillings(size: int, columns: Sizes) -> Iterator[tuple[int, Sizes, int]]:
    """Yield each way to draw one row from the columns: its Π nⁿ, the columns left, its multiplicity."""
    if not columns or columns[-1] == 1:  # single contexts are interchangeable
        yield 1, columns[size:], comb(len(columns), size)
        return
    *smaller, width = columns
    for taken in range(max(0, size - sum(smaller)), min(size, width) + 1):
        left = (width - taken,) if taken < width else ()
        for factor, rest, ways in _fillings(size - taken, tuple(smaller)):
            yield factor * taken**taken, tuple(sorted(rest + left)), ways * comb(width, taken)
