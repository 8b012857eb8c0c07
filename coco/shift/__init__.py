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
    """Return contexts × contexts p-values for "P(target | parents) is the same in both".

    The fast test allows for the data's clusters and times. The kernel tests take the rows as independent.
    """
    return PairwiseTests(data, parents, test).pvalues(target, rng)


class PairwiseTests:
    """`pairwise_pvalues` for several targets with the same parents, which share part of the work."""

    def __init__(self, data: MultiContextData, parents: Sequence[str], test: str = "fast") -> None:
        require_choice("shift test", test, TESTS)
        self.data, self.parents, self.test = data, list(dict.fromkeys(parents)), test
        self.first, self.second = np.nonzero(~np.tri(len(data.contexts), dtype=bool))
        self._fast: fast.ShiftTests | None = None

    def pvalues(self, target: str, rng: Generator) -> Floats:
        if target in self.parents:
            raise InputError(f"{target!r} cannot be its own parent.")
        first, second = self.first, self.second
        with one_blas_thread():
            if self.test == "fast":
                self._fast = self._fast or fast.ShiftTests(self.data, self.parents, first, second)
                pvalues = self._fast.pvalues(target)
            else:
                from coco.shift import kernel

                rank_one = self.test == "kci_rank_one"
                pvalues = kernel.shift_pvalues(self.data, target, self.parents, first, second, rng, rank_one)
        matrix = np.ones((len(self.data.contexts),) * 2)
        matrix[first, second] = matrix[second, first] = pvalues
        return matrix
