"""The paper's own shift tests: KCI given parents, and MMD without. KCI's time is cubic in the rows."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.linalg import inv
from scipy.spatial.distance import pdist, squareform
from scipy.special import gammaincc

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.errors import InputError
from coco.parallel import each
from coco.stats.basis import MAX_LEVELS
from coco.stats.transforms import indicators

MAX_PAIR_ROWS = 10_000
MMD_PERMUTATIONS = 500


def shift_pvalues(
    data: MultiContextData,
    target: str,
    parents: Sequence[str],
    first: Ints,
    second: Ints,
    rng: Generator,
    rank_one: bool,
) -> Floats:
    """Return a p-value for each pair of contexts (first[k], second[k]), given by position."""
    largest = sum(sorted(data.sizes)[-2:])
    if largest > MAX_PAIR_ROWS:
        raise InputError(
            f"Two contexts hold {largest:,} rows together; the limit of the kernel tests is "
            f"{MAX_PAIR_ROWS:,}. Use the fast test."
        )
    outcome, causes = _columns(data, [target]), _columns(data, parents)
    conditional = rank_one_kci_pvalue if rank_one else kci_pvalue

    def test(job: tuple[int, int, Generator]) -> float:
        a, b, own_rng = job
        rows = np.r_[data.slices[a], data.slices[b]]
        in_first = (data.context_index[rows] == a).astype(float)
        y, x = _varying(outcome[rows]), _varying(causes[rows])
        if not y.size:
            return 1.0
        return conditional(y, in_first, x) if x.size else mmd_pvalue(y, in_first, own_rng)

    jobs = list(zip(first.tolist(), second.tolist(), rng.spawn(len(first)), strict=True))
    return np.array(each(test, jobs, f"Kernel tests of {target}"))


def kci_pvalue(target: Floats, in_first: Floats, parents: Floats) -> float:
    """Return the p-value of causal-learn's KCI (Zhang et al., 2011) for target ⊥ context | parents."""
    from causallearn.utils.KCI.KCI import KCI_CInd

    return float(KCI_CInd().compute_pvalue(target, in_first[:, None], parents)[0])


def rank_one_kci_pvalue(target: Floats, in_first: Floats, parents: Floats) -> float:
    """Return KCI's p-value to about four digits, from causal-learn's kernels, several times sooner.

    The centred kernel of a two-valued context has rank one, so the statistic and the moments of its gamma
    null need none of the library's decompositions.
    """
    from causallearn.utils.KCI.KCI import KCI_CInd

    kci = KCI_CInd()
    of_target, _, of_parents, _ = kci.kernel_matrix(target, in_first[:, None], parents)
    residualise = kci.epsilon_x * inv(of_parents + kci.epsilon_x * np.eye(len(target)))
    weighted = (residualise @ (in_first - in_first.mean()))[:, None] * residualise
    products = weighted @ of_target @ weighted.T
    mean, variance = np.trace(products), 2 * np.vdot(products, products)
    return float(gammaincc(mean**2 / variance, max(products.sum(), 0) * mean / variance))


def mmd_pvalue(values: Floats, in_first: Floats, rng: Generator) -> float:
    """Return the p-value of MMD (Gretton et al., 2012) with a Gaussian kernel of median width.

    The null is a gamma law with the first three moments of permuted statistics. Counting permutations
    could not give the small p-values that a correction for many tests calls for.
    """
    distances = pdist(values, "sqeuclidean")
    kernel = np.exp(-squareform(distances) / np.median(distances[distances > 0]))
    contrast = in_first - in_first.mean()
    contrasts = np.vstack([contrast, rng.permuted(np.tile(contrast, (MMD_PERMUTATIONS, 1)), axis=1)])
    observed, *permuted = ((contrasts @ kernel) * contrasts).sum(axis=1)
    mean, spread = np.mean(permuted), np.std(permuted)
    if spread <= 1e-9 * mean:
        return 1.0
    shape = 4 / max(np.mean(((permuted - mean) / spread) ** 3), 0.1) ** 2
    return float(gammaincc(shape, max(shape + shape**0.5 * (observed - mean) / spread, 0)))


def _columns(data: MultiContextData, names: Sequence[str]) -> Floats:
    """Return the variables as rows × columns, with indicators in place of categories."""
    blocks = [
        indicators(data.column(name), MAX_LEVELS).T
        if data.kind(name) is Kind.CATEGORICAL
        else data.column(name)[:, None]
        for name in names
    ]
    return np.hstack([data.values[:, :0], *blocks])


def _varying(columns: Floats) -> Floats:
    """Return the columns that vary, since KCI answers NaN to a constant."""
    return columns[:, np.ptp(columns, axis=0) > 0]
