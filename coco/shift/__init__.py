"""Does a variable's mechanism differ between two contexts?"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.errors import InputError, require_choice
from coco.parallel import one_blas_thread
from coco.shift import fast

TESTS = ("fast", "kci", "kci_rank_one")  # both forms of KCI use MMD where there are no parents


def pairwise_pvalues(
    data: MultiContextData, target: str, parents: Sequence[str], *, test: str = "fast", rng: Generator
) -> Floats:
    """Contexts × contexts p-values for "P(target | parents) is the same in both"."""
    require_choice("shift test", test, TESTS)
    if target in parents:
        raise InputError(f"{target!r} cannot be its own parent.")
    parents = list(dict.fromkeys(parents))
    first, second = np.triu_indices(len(data.contexts), 1)
    with one_blas_thread():
        if test == "fast":
            pvalues = fast.shift_pvalues(data, target, parents, first, second)
        else:
            from coco.shift import kernel

            pvalues = kernel.shift_pvalues(data, target, parents, first, second, rng, test == "kci_rank_one")
    matrix = np.ones((len(data.contexts),) * 2)
    matrix[first, second] = matrix[second, first] = pvalues
    return matrix
