"""Tests of whether a variable's mechanism differs between two contexts."""

from collections.abc import Mapping, Sequence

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
    return pvalues_of_targets(data, {target: rng}, parents, test)[0]


def pvalues_of_targets(
    data: MultiContextData, targets: Mapping[str, Generator], parents: Sequence[str], test: str
) -> Floats:
    """Return `pairwise_pvalues` for several targets with the same parents, which share part of the work.

    Each target comes with its own random generator. The result is targets × contexts × contexts.
    """
    require_choice("shift test", test, TESTS)
    parents, count = list(dict.fromkeys(parents)), len(data.contexts)
    for target in targets:
        if target in parents:
            raise InputError(f"{target!r} cannot be its own parent.")
    first, second = np.nonzero(np.arange(count)[:, None] < np.arange(count))
    with one_blas_thread():
        if test == "fast":
            pvalues = fast.shift_pvalues(data, list(targets), parents, first, second)
        else:
            from coco.shift import kernel

            rank_one = test == "kci_rank_one"
            pvalues = np.array(
                [kernel.shift_pvalues(data, t, parents, first, second, targets[t], rank_one) for t in targets]
            )
    matrices = np.ones((len(targets), count, count))
    matrices[:, first, second] = matrices[:, second, first] = pvalues
    return matrices
