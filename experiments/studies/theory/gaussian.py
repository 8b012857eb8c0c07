"""What a perfect shift test would see: exact conditionals of a linear Gaussian model in each context."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats, Ints
from coco.graph import Graph

ROUNDING = 1e-9  # parameters are of order 1, so real differences lie far above this


class GaussianContexts:
    """A linear Gaussian model whose variables draw a mechanism for each group of their own partition."""

    def __init__(self, dag: Graph, own: Mapping[str, Ints], rng: Generator) -> None:
        self.nodes = dag.nodes
        # Contexts that agree in every mechanism are solved once.
        kinds, self._kind_of = np.unique([own[name] for name in dag.nodes], axis=1, return_inverse=True)
        shape = kinds.shape[::-1]
        weights, intercepts, scales = np.zeros((*shape, shape[1])), np.empty(shape), np.empty(shape)
        for child, (name, groups) in enumerate(zip(dag.nodes, kinds, strict=True)):
            count = groups.max() + 1
            intercepts[:, child] = rng.normal(size=count)[groups]
            scales[:, child] = rng.uniform(1, 3, count)[groups]
            for parent in dag.parents(name):
                weights[:, child, dag.nodes.index(parent)] = rng.uniform(0.5, 2.5, count)[groups]
        mixing = np.linalg.inv(np.eye(shape[1]) - weights)
        self._means = (mixing @ intercepts[..., None])[..., 0]
        self._covariances = (mixing * scales[:, None] ** 2) @ mixing.mT

    def conditional(self, target: str, given: Sequence[str]) -> Floats:
        """Return the slopes, intercept and noise variance of P(target | given), a row for each context."""
        y, x = self.nodes.index(target), [self.nodes.index(name) for name in given]
        cross = self._covariances[:, x, y]
        slopes = np.linalg.solve(self._covariances[:, x][:, :, x], cross[..., None])[..., 0]
        intercept = self._means[:, y] - (slopes * self._means[:, x]).sum(axis=1)
        variance = self._covariances[:, y, y] - (slopes * cross).sum(axis=1)
        return np.column_stack([slopes, intercept, variance])[self._kind_of]

    def partition(self, target: str, given: Sequence[str]) -> Ints:
        """Return labels that two contexts share when P(target | given) is the same in them."""
        signature = self.conditional(target, given).sum(axis=1)  # continuous draws do not tie by chance
        order = np.argsort(signature)
        labels = np.zeros(len(order), dtype=np.int64)
        labels[order[1:]] = np.cumsum(np.diff(signature[order]) > ROUNDING)
        return labels
