"""Linear algebra on stacks of small matrices, one for each pair of contexts."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from coco.arrays import Floats


def product(stacked: Floats, matrix: Floats) -> Floats:
    """Return stacked @ matrix, in the precision of the matrix, as one product for all layers."""
    stacked = stacked.astype(matrix.dtype, copy=False)
    if len(matrix) == 1:  # matmul has no fast path for outer products
        return stacked * matrix
    return (stacked.reshape(-1, len(matrix)) @ matrix).reshape(*stacked.shape[:-1], -1)


def whitening(matrices: Floats, ridges: Floats) -> tuple[Floats, Floats]:
    """Return inverse Cholesky factors with a ridge, and the degrees of freedom that each row adds.

    The matrices are overwritten.
    """
    np.einsum("pii->pi", matrices)[:] += ridges[:, None]
    for matrix in matrices.transpose(0, 2, 1):  # several times faster than NumPy's batched general inverse
        # LAPACK works in place on these views. Its options are positional because keywords slow the call.
        _, failed = dpotrf(matrix, False, True, True)
        if failed:
            raise np.linalg.LinAlgError("A Gram matrix is not positive definite.")
        dtrtri(matrix, False, False, True)
    return matrices, 1 - ridges[:, None] * np.vecdot(matrices, matrices)
