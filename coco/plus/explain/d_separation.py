"""Which tests can fail if hidden causes are added to a DAG, by d-separation."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from coco.arrays import Bools, Ints
from coco.graphs.dags import Parents, adjacency, ancestry

Children = frozenset[int]  # of one hidden cause


class Implications:
    """What hidden causes imply for the tests of a DAG.

    A child's residual contains the hidden cause, less what the child's parents reveal of it. Where the cause
    also acts on an ancestor, the parents are colliders, and bring the noise of further ancestors into the
    residual. Two residuals can be dependent only if they have a source in common.
    """

    def __init__(self, parents: Parents) -> None:
        self.parents = parents
        self.ancestors = ancestry(parents) & ~np.eye(len(parents), dtype=bool)
        self._families = adjacency(parents) | np.eye(len(parents), dtype=bool)
        self._components = cache(self._find_components)

    def _find_components(self, variable: int) -> Ints:
        """Label the ancestors whose noise terms are dependent given the variable's parents alike."""
        ancestors = np.flatnonzero(self.ancestors[variable])
        unknown = np.setdiff1d(ancestors, self.parents[variable])
        families = self._families[np.ix_(ancestors, unknown)].astype(np.float32)
        labels = np.full(len(self.parents), -1)
        labels[ancestors] = connected_components(csr_array(families @ families.T), directed=False)[1]
        return labels

    def siblings(self, causes: Sequence[Children]) -> Bools:
        """Return the pairs that share one of the causes."""
        members = self._members(causes).astype(np.float32)
        return members.T @ members > 0

    def may_fail(self, causes: Sequence[Children]) -> Bools:
        """Return the pairs whose tests may fail: siblings, and the side effects of colliders."""
        members, count = self._members(causes), len(self.parents)
        children = np.flatnonzero(members.any(axis=0))
        sources = np.zeros((len(children), count + len(causes)), dtype=np.float32)  # noise terms, then causes
        for row, child in zip(sources, children.tolist(), strict=True):
            row[:count], row[count:] = self._sources(child, members)
            row[child] = 1
        pairs = np.zeros((count, count), dtype=bool)
        pairs[children] = sources[:, :count] > 0
        pairs[np.ix_(children, children)] = sources @ sources.T > 0
        return pairs | pairs.T

    def pair_may_fail(self, causes: Sequence[Children], a: int, b: int) -> bool:
        """Return one entry of `may_fail`, at a fraction of its cost."""
        members = self._members(causes)
        first, second = (np.concatenate(self._sources(variable, members)) for variable in (a, b))
        return bool(first[b] or second[a] or (first & second).any())

    def _sources(self, child: int, members: Bools) -> tuple[Bools, Bools]:
        """Return the ancestors whose noise is in the child's residual, and the causes that are in it."""
        labels, causes = self._components(child), members[:, child]
        while True:
            reached = np.zeros(len(labels) + 1, dtype=bool)
            reached[labels[members[causes].any(axis=0)]] = True
            noises = reached[labels] & (labels >= 0)
            wider = causes | (members & noises).any(axis=1)
            if (wider == causes).all():
                return noises, causes
            causes = wider

    def _members(self, causes: Sequence[Children]) -> Bools:
        """Return the indicator matrix of causes × children."""
        members = np.zeros((len(causes), len(self.parents)), dtype=bool)
        for row, children in zip(members, causes, strict=True):
            row[list(children)] = True
        return members
