"""Fisher's z test from one correlation matrix, extended to categorical variables."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.special import chdtrc

from coco.arrays import Floats


class FisherZ:
    """A test that gives causal-learn's p-values, but faster, from one Cholesky factor.

    A categorical variable, such as the context, is a block of indicators. It gets Wilks' test of the same
    linear model with Bartlett's correction, so it sees shifts of the mean only.
    """

    def __init__(self, blocks: Sequence[Floats]) -> None:
        columns = np.hstack(blocks)
        self.rows = len(columns)
        self.correlation = np.corrcoef(columns / np.abs(columns).max(axis=0), rowvar=False)
        ends = accumulate((block.shape[1] for block in blocks), initial=0)
        self.columns = [list(range(start, stop)) for start, stop in pairwise(ends)]

    def __call__(self, x: int, y: int, given: Sequence[int]) -> float:
        """Return the p-value of the hypothesis that the nodes x and y are independent, given the others."""
        narrow, wide = self.columns[x], self.columns[y]
        if len(narrow) > len(wide):
            narrow, wide = wide, narrow
        chosen = [column for node in given for column in self.columns[node]]
        start, spare = len(chosen), self.rows - len(chosen)
        p, q = len(wide), len(narrow)
        chosen += wide + narrow
        factor, _ = dpotrf(self.correlation.take(chosen, 0).take(chosen, 1), lower=True)
        if p == 1:  # atanh(r) = asinh(r / √(1 - r²))
            z = math.asinh(factor.item(-1, -2) / factor.item(-1, -1))
            return math.erfc(abs(z) * math.sqrt(max(spare - 3, 0) / 2))
        explained, left = factor[-q:, start:-q], factor[-q:, -q:]
        if q == 1:
            log_ratio = math.log1p(explained[0] @ explained[0] / left.item() ** 2)
        else:
            log_ratio = np.linalg.slogdet(explained @ explained.T + left @ left.T)[1]
            log_ratio -= 2 * np.log(left.diagonal()).sum()
        return float(chdtrc(p * q, max((spare - 1 - (p + q + 1) / 2) * log_ratio, 0)))
