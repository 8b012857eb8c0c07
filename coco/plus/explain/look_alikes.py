"""Explanations that need no hidden cause: a missing or reversed edge, selection, a noisy parent.

Each is judged by a prediction of its own. It is a rival if it accounts for the failed tests. It replaces the
hidden cause if it also predicts something that would otherwise be a coincidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from coco.arrays import Bools, Floats
from coco.data import Kind
from coco.detection import ExplanationKind
from coco.graphs.dags import Move, causal_order, gain, moved, positions
from coco.plus.constants import MARGIN
from coco.plus.explain.cost import CauseSearch
from coco.plus.explain.d_separation import Children
from coco.plus.models.table import pooled_gram
from coco.plus.within.covariance_measure import z_scores
from coco.plus.within.independence import independence_tests, tests_given

CANDIDATES = 5  # pairs that are tried as an edge, or as the selected variables


@dataclass(frozen=True)
class FittingLookAlike:
    """An explanation without a hidden cause that accounts for the failed tests."""

    kind: ExplanationKind
    variables: tuple[int, ...]
    is_better: bool  # than the hidden cause


class LookAlikes:
    """The rivals of the hidden causes that account for one connected set of failed tests."""

    def __init__(self, search: CauseSearch, children: Children, failed: Bools) -> None:
        self.evidence, self.residuals, self.implications = (
            search.evidence,
            search.residuals,
            search.implications,
        )
        self.children = children  # of those causes
        self.failed = failed  # those of the tests that are within contexts

    def fitting(self) -> list[FittingLookAlike]:
        """Return those that fit, the better ones first."""
        # No look-alike accounts for a child that shows only between contexts.
        if not self._involved or not self.children <= self._involved:
            return []
        found = [*self._missing_edges(), *self._reversed_edges(), *self._noisy_parents(), *self._selections()]
        return sorted(found, key=lambda each: not each.is_better)

    @cached_property
    def _involved(self) -> set[int]:
        """The variables with a failed test."""
        return positions(self.failed.any(axis=0))

    @cached_property
    def _limits(self) -> Floats:
        """The z-score below which each test counts as passed. Any change can tip one that barely failed."""
        return np.where(self.failed, np.minimum(self.evidence.within.z / 2, MARGIN), MARGIN)

    def _touch_all(self, variables: set[int]) -> bool:
        """Return whether every failed test involves one of the variables."""
        others = sorted(self._involved - variables)
        return not self.failed[np.ix_(others, others)].any()

    def _missing_edges(self) -> Iterator[FittingLookAlike]:
        """Yield the edges whose absence would make the target depend on the source and its ancestors."""
        for source, target in (edge for a, b in self._clearest for edge in ((a, b), (b, a))):
            is_new = (
                source not in self.implications.parents[target]
                and not self.implications.ancestors[source, target]
            )
            if is_new and self._touch_all({target}):
                yield from self._if_tests_pass("missing_edge", ((source, target),))

    @cached_property
    def _clearest(self) -> list[tuple[int, int]]:
        """The pairs whose tests failed most clearly."""
        pairs = [(a, b) for a, b in np.argwhere(np.triu(self.failed)).tolist()]
        return sorted(pairs, key=lambda pair: -self.evidence.within.z[pair])[:CANDIDATES]

    def _reversed_edges(self) -> Iterator[FittingLookAlike]:
        """Yield the reversals that fit. They may imply the same tests, so the best regressions come first."""
        moves: list[Move] = []
        for child, parents in enumerate(self.implications.parents):
            for parent in parents:
                makes_cycle = self.implications.ancestors[list(parents), parent].any()
                if {child, parent} & self._involved and not makes_cycle and self._touch_all({child, parent}):
                    moves.append(((parent, child), (child, parent)))
        for move in sorted(
            filter(self._clears_the_clearest, moves),
            key=lambda move: -gain(self.implications.parents, move, self._fit),
        ):
            yield from self._if_tests_pass("reversed_edge", move)

    def _clears_the_clearest(self, move: Move) -> bool:
        """Return whether the clearest failed test passes after the move. This quickly rules out most."""
        parents = moved(self.implications.parents, move)
        earlier, later = sorted(self._clearest[0], key=causal_order(parents).index)
        tests = tests_given(self.residuals, parents, later, parents[later], [earlier])
        return bool(z_scores(tests.log_pvalues)[0] <= self._limits[earlier, later])

    def _fit(self, variable: int, parents: tuple[int, ...]) -> float:
        """Return the negative log of the variable's residual sum of squares."""
        left = self.residuals.regression(variable, parents).residuals(self.residuals.table.values([variable]))
        return -float(np.log(np.sum(left**2) + 1e-12))

    def _if_tests_pass(self, kind: ExplanationKind, move: Move) -> Iterator[FittingLookAlike]:
        """Yield the change of an edge if the tests pass after it."""
        before = self.evidence.within
        after = independence_tests(self.residuals, moved(before.parents, move), before)
        log_level = np.log(self.evidence.alpha)
        new = (after.corrected < log_level) & (before.corrected >= log_level)
        retested = self.failed & after.tested
        if not new.any() and (after.z <= self._limits)[retested].all():
            # A hidden cause of two has one free number, as a new edge has. A reversal has none.
            is_simpler = len(self.children) > 2 or kind == "reversed_edge"
            yield FittingLookAlike(kind, move[-1], is_simpler and bool(retested.any()))

    def _selections(self) -> Iterator[FittingLookAlike]:
        """Yield the first selection that fits. It links the selected variables, and their ancestors."""
        involved, ancestors = sorted(self._involved), self.implications.ancestors
        last = {variable for variable in involved if not ancestors[involved, variable].any()}
        for selected in [*map(set, self._clearest), *([last] if len(last) > 2 else [])]:
            linked = selected | positions(ancestors[sorted(selected)].any(axis=0))
            if self._involved <= linked and self._has_signs_of_selection(selected):
                cleared = self._cleared_by_selection(selected, linked)
                if cleared is not None and (cleared or self.children <= selected):
                    yield FittingLookAlike("selection", tuple(sorted(selected)), len(self.children) > 2)
                    return

    def _has_signs_of_selection(self, selected: set[int]) -> bool:
        """Return whether each triple's correlations multiply to a negative number, as under selection."""
        within, block = self.evidence.within, np.ix_(sorted(selected), sorted(selected))
        linear = (self.failed & within.is_linear)[block]
        signs = np.sign(within.correlations[block]) * linear
        triples = np.trace(np.linalg.matrix_power(1.0 * linear, 3))
        return len(selected) < 3 or (triples > 0 and np.trace(np.linalg.matrix_power(signs, 3)) == -triples)

    def _cleared_by_selection(self, selected: set[int], linked: set[int]) -> bool | None:
        """Test the variables given their neighbours in the moral graph.

        Return None if that fails, and otherwise whether it made any failed test pass.
        """
        parents = self.implications.parents
        cliques = [selected, *({variable, *parents[variable]} for variable in linked)]
        cleared = False
        for variable in sorted(selected) + sorted(self._involved - selected):
            blanket = set().union(*(clique for clique in cliques if variable in clique))
            others = sorted(linked - blanket)
            if others:
                given = tuple(sorted(blanket - {variable}))
                found = z_scores(tests_given(self.residuals, parents, variable, given, others).log_pvalues)
                if (found > self._limits[variable, others]).any():
                    return None
                cleared = cleared or bool(self.failed[variable, others].any())
        return cleared

    def _noisy_parents(self) -> Iterator[FittingLookAlike]:
        """Yield the parents whose error would link their children, and those to their ancestors."""
        parents = self.implications.parents
        for noisy in sorted({parent for child in self.children for parent in parents[child]}):
            children = {child for child, causes in enumerate(parents) if noisy in causes}
            is_number = self.residuals.table.kinds[noisy] is not Kind.CATEGORICAL
            # The error acts as a hidden cause of the parent and its children.
            may_fail = self.implications.may_fail([frozenset({noisy, *children})])
            if is_number and not (self.failed & ~may_fail).any():
                yield from self._if_error_fits(noisy, children)

    def _if_error_fits(self, noisy: int, children: set[int]) -> Iterator[FittingLookAlike]:
        """Yield the noisy parent if one error variance removes the partial covariances of a linear model."""
        parents, ancestors = self.implications.parents, self.implications.ancestors
        pairs = [(child, parent) for child in sorted(children) for parent in parents[noisy]]
        pairs += [(a, b) if ancestors[a, b] else (b, a) for a, b in combinations(sorted(children), 2)]
        pairs = [(child, other) for child, other in pairs if other not in parents[child]]
        if not pairs:
            return
        z = np.abs([self._z_by_error(noisy, child, other) for child, other in pairs])
        if z[:, 0].max() > MARGIN and z.max(axis=0).min() < MARGIN:
            upstream = {
                child
                for (child, other), row in zip(pairs, z, strict=True)
                if other in parents[noisy] and row[0] > MARGIN
            }
            yield FittingLookAlike("noisy_parent", (noisy,), len(upstream) > 1)

    def _z_by_error(self, noisy: int, child: int, other: int) -> Floats:
        """Return the z-score of a partial covariance, for a grid of error variances that starts at zero."""
        table, given = self.residuals.table, self.implications.parents[child]
        variables = [child, other, *given]
        observed = pooled_gram(table.centred(table.values(variables))) / table.rows
        observed += 1e-9 * np.eye(len(variables))
        place = variables.index(noisy)
        corrected = np.tile(observed, (400, 1, 1))
        corrected[:, place, place] -= np.linspace(0, 0.99, len(corrected)) * observed[place, place]
        slopes = np.linalg.solve(corrected[:, 2:, 2:], corrected[:, 2:, :2])
        weights = np.concatenate([np.tile(np.eye(2), (len(slopes), 1, 1)), -slopes], axis=1)
        covariance = (weights.swapaxes(1, 2) @ corrected @ weights)[:, 0, 1]
        variances = np.einsum("gij,ik,gkj->gj", weights, observed, weights)
        z = covariance / np.sqrt(variances.prod(axis=1)) * self.evidence.z_per_correlation
        # The true values must still have a covariance matrix.
        true = [0, *range(2, len(variables))]
        return np.where(np.linalg.eigvalsh(corrected[:, true][:, :, true])[:, 0] > 0, z, np.inf)
