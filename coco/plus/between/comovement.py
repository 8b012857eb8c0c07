"""The test between contexts: do two mechanisms move together?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh
from scipy.spatial.distance import pdist, squareform

from coco.arrays import Bools, Floats, Ints
from coco.plus.between.descriptions import Description
from coco.plus.models.table import Reals

FEWEST_CONTEXTS = 5  # four have only 24 orders, too few for any finding
STATISTICS = 3  # for each pair
COMPONENTS = 10  # of each view of a mechanism
FIRST_DRAWS, FEWEST_DRAWS, MOST_DRAWS = 99, 199, 4999
EARLY_STOP = 0.3  # if the first draws give no p-value below this, there are no more
WORK = 1e10  # multiplications, within which the number of draws is raised


@dataclass(frozen=True)
class ComovementTests:
    """The tests of co-movement. Each matrix is symmetric, over the variables."""

    descriptions: Mapping[int, Description]
    tested: Bools
    pvalues: Floats  # corrected for all pairs, and 1 where there is no test
    z: Floats  # of each pair for itself

    @cached_property
    def corrected(self) -> Floats:
        """The log p-values, corrected for all pairs."""
        return np.log(self.pvalues)

    @classmethod
    def untested(cls, count: int) -> "ComovementTests":
        """Return the results where none of the pairs of `count` variables has a test."""
        zeros = np.zeros((count, count))
        return cls({}, zeros > 0, zeros + 1, zeros)


def comovement_tests(
    descriptions: Mapping[int, Description], testable: Bools, rng: Generator
) -> ComovementTests:
    """Permute the contexts, and compare each pair with the largest statistic (Westfall and Young, 1993)."""
    shifts = np.zeros(len(testable), dtype=bool)
    for variable, description in descriptions.items():
        shifts[variable] = bool(description.aspects) and description.scores.shape[1] >= FEWEST_CONTEXTS
    tested = testable & np.outer(shifts, shifts) & ~np.eye(len(shifts), dtype=bool)
    pvalues, z = np.ones(tested.shape), np.zeros(tested.shape)
    used = np.flatnonzero(tested.any(axis=0))
    if len(used):
        statistics = ComovementStatistics([descriptions[variable] for variable in used.tolist()])
        pairs, contexts = np.ix_(used, used), statistics.contexts
        work = contexts * min(COMPONENTS, contexts // 2) ** 2 * (tested.sum() + len(used))
        for draws in (FIRST_DRAWS, int(np.clip(WORK // work, FEWEST_DRAWS, MOST_DRAWS))):
            pvalues[pairs], z[pairs] = _permutation_test(statistics, tested[pairs], draws, rng)
            if pvalues.min() > EARLY_STOP:
                break
    return ComovementTests(descriptions, tested, pvalues, z)


class ComovementStatistics:
    """Three measures of how two descriptions covary, since a hidden cause can move them in several ways."""

    def __init__(self, descriptions: Sequence[Description]) -> None:
        self.contexts = descriptions[0].scores.shape[1]
        self._views = [
            _stacked(list(map(view, descriptions))) for view in (_levels, _all_aspects, _groupings)
        ]
        self._slopes = [_slopes(description) for description in descriptions]

    def permuted(self, variable: int, others: Ints, orders: Ints) -> list[Reals]:
        """Return each statistic as orders × others, with the variable's contexts in each order."""
        levels, *statistics = (
            _squared_covariance(view[variable], view[others], orders) for view in self._views
        )
        return [levels + self._common_slopes(variable, others, orders), *statistics]

    def _common_slopes(self, variable: int, others: Ints, orders: Ints) -> Reals:
        """Return the squared covariance of the slopes on common parents.

        A confounded regression takes on a share of the other variable's slope on every common parent.
        """
        total, count = np.zeros((len(orders), len(others)), dtype=np.float32), np.zeros(len(others))
        for parent, own in self._slopes[variable].items():
            sharing = [place for place, other in enumerate(others) if parent in self._slopes[other]]
            if sharing:
                theirs = np.array([self._slopes[other][parent] for other in others[sharing]])
                total[:, sharing] += own[orders] @ theirs.T
                count[sharing] += 1
        return total**2 / np.maximum(count, 1, dtype=np.float32)


def _squared_covariance(own: Reals, others: Reals, orders: Ints) -> Reals:
    """Return orders × others: the sum of the squared covariances of all pairs of components."""
    own, contexts = own[own.any(axis=1)], orders.shape[1]
    crossed = own[:, orders].reshape(-1, contexts) @ others.reshape(-1, contexts).T
    crossed = crossed.reshape(len(own), len(orders), *others.shape[:2])
    return np.einsum("idoj,idoj->do", crossed, crossed)


def _levels(description: Description) -> Floats:
    """Return the scores of the mechanism's level, of which a categorical variable has several."""
    return description.scores[[aspect == "level" for aspect in description.aspects]]


def _slopes(description: Description) -> dict[int, Floats]:
    """Return the scores of the slope on each parent, with length one."""
    aspects = zip(description.aspects, description.scores, strict=True)
    return {parent: row / np.sqrt(len(row)) for parent, row in aspects if isinstance(parent, int)}


def _all_aspects(description: Description) -> Floats:
    """Return the principal components of all aspects, each weighted by its reliability."""
    weighted = description.scores * np.sqrt(description.reliabilities)[:, None]
    _, sizes, axes = np.linalg.svd(weighted, full_matrices=False)
    return (sizes[:, None] * axes)[:COMPONENTS]


def _groupings(description: Description) -> Floats:
    """Return the components of "these two contexts have the same mechanism", for shifts in sharp groups."""
    errors = np.sqrt(1 - description.reliabilities)
    distances = pdist(description.scores.T / errors, "sqeuclidean") / (2 * len(errors))
    alike = squareform(np.exp(-distances / 2))
    alike -= alike.mean(axis=0)
    alike -= alike.mean(axis=1, keepdims=True)
    sizes, axes = eigh(alike, subset_by_index=(max(len(alike) - COMPONENTS, 0), len(alike) - 1))
    return (axes[:, sizes > 1e-9] * np.sqrt(sizes[sizes > 1e-9])).T


def _stacked(components: Sequence[Floats]) -> Reals:
    """Return variables × components × contexts, padded with zeros."""
    stacked = np.zeros((len(components), max(1, *map(len, components)), components[0].shape[1]), np.float32)
    for block, each in zip(stacked, components, strict=True):
        block[: len(each)] = each / (np.linalg.norm(each) + 1e-12)
    return stacked


def _permutation_test(
    statistics: ComovementStatistics, tested: Bools, draws: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Return the corrected p-values and the z-scores."""
    orders = rng.permuted(np.tile(np.arange(statistics.contexts), (draws + 1, 1)), axis=1)
    orders[0] = np.arange(statistics.contexts)  # the observed order counts as a draw
    observed, largest = np.full(tested.shape, -np.inf), np.full(draws + 1, -np.inf)
    for variable in range(1, len(tested)):
        others = np.flatnonzero(tested[variable, :variable])
        if len(others):
            z = np.max([_normalised(each) for each in statistics.permuted(variable, others, orders)], axis=0)
            observed[variable, others] = z[0]
            largest = np.maximum(largest, z.max(axis=1))
    observed = np.maximum(observed, observed.T)
    smaller = np.searchsorted(np.sort(largest), observed - 1e-4)  # beyond rounding
    return 1 - smaller / (draws + 1), np.where(tested, np.maximum(observed, 0), 0)


def _normalised(statistics: Reals) -> Reals:
    """Return draws × pairs as normal deviates, by Wilson and Hilferty's cube root for their skew.

    A pair whose statistic hangs on a few contexts would otherwise set the largest one in every draw.
    """
    centred = statistics - statistics.mean(axis=0)
    z = centred / (np.sqrt(np.mean(centred**2, axis=0)) + 1e-7)
    skew = np.maximum(np.mean(z * z * z, axis=0), 0.01)
    return 6 / skew * (np.cbrt(1 + skew * z / 2) - 1) + skew / 6
