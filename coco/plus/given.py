"""With a graph: trace each dependence that it forbids to a hidden cause or to a fault in the graph."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse.csgraph import connected_components

from coco.arrays import Bools, Floats, Ints
from coco.plus.additive import Moments
from coco.plus.dependence import Dependence, Independences
from coco.plus.explanation import Explanation, SharedCause
from coco.plus.growth import SECOND_CAUSE, Grown, grow
from coco.plus.products import Stack, product_tests
from coco.plus.residuals import Residuals, shape_features
from coco.plus.search import Move, Parents, Score, ascent
from coco.stats.multiple_testing import holm

MAX_STEPS = 30  # causes and repairs
REORIENTATIONS = 2
# Nats at 5,000 rows by which an edge must beat a hidden cause: the given graph is believed.
REPAIR_MARGIN = 70
REPAIR_SHARE = 0.1  # and this share of what the cause gains, since its fit is the rougher one
CHANCE_STRENGTH = 50  # by which two measures of one dependence may differ


@dataclass(frozen=True)
class Tracer:
    independences: Independences
    moments: Moments
    residuals: Residuals  # on the same rows as `moments`
    alpha: float
    repair: bool
    orient: Callable[[Score], Parents]  # the best DAG of the given class

    def explain(self) -> Explanation:
        found = self.independences.test(self.orient(self.moments.score))
        causes: list[tuple[Grown, float]] = []
        repairs: list[Move] = []
        settled, claims = np.zeros_like(found.tested), np.zeros(len(found.parents))
        for step in range(MAX_STEPS):
            if not (open_pairs := self._dependent(found) & ~settled).any():
                break
            core = _core(open_pairs, found.strength, claims)
            grown = self._grow(found, core, claims)
            if (
                step < REORIENTATIONS
                and not (causes or repairs)
                and (better := self._reoriented(found, grown))
            ):
                found = better
            elif self.repair and (repaired := self._repaired(found, grown, claims)):
                found = repaired[0]
                repairs += repaired[1]
            else:
                a, b = core[:2]
                causes.append((grown, found.pvalues[a, b]))
                claims = np.maximum(claims, grown.hold)
                settled |= self._accounted_for(found, grown)
                settled[a, b] = settled[b, a] = True
        shared = (self._shared(grown, pvalue, claims) for grown, pvalue in causes)
        unsettled = np.argwhere(np.triu(self._dependent(found) & ~settled)).tolist()
        return Explanation(
            found,
            tuple(cause for cause in shared if len(cause.children) > 1),
            tuple(repairs),
            frozenset((a, b) for a, b in unsettled),
        )

    def _dependent(self, found: Dependence) -> Bools:
        return found.pvalues < self.alpha

    def _grow(self, found: Dependence, core: Ints, claims: Floats) -> Grown:
        return grow(self.moments, self.residuals, found, core, claims, self.alpha)

    def _reoriented(self, found: Dependence, grown: Grown) -> Dependence | None:
        """The class's best DAG may be another once the cause is in the model."""
        parents = self.orient(grown.cause.best_score)
        if parents == found.parents:
            return None
        again = self.independences.test(parents, found)
        return again if self._dependent(again).any() else None

    def _repaired(
        self, found: Dependence, grown: Grown, claims: Floats
    ) -> tuple[Dependence, list[Move]] | None:
        """With edges added or reversed that do the cause's work better, for all its children or for one."""
        moments, cause, children, dependent = (
            self.moments,
            grown.cause,
            grown.children,
            self._dependent(found),
        )
        margin = moments.edge_cost + REPAIR_MARGIN * moments.panel.noise_scale

        def allowed(parents: Parents, move: Move) -> bool:
            (a, b), *reversal = move
            return bool(children & {a, b}) and bool(reversal or (dependent[a, b] and a not in parents[b]))

        # Enough edges can mimic any cause, so they must be fewer than its children.
        steps = list(islice(ascent(found.parents, moments.score, allowed, margin), len(children)))
        if 0 < len(steps) < len(children):
            parents = steps[-1][1]
            gain = moments.total(parents) - moments.total(found.parents) - margin * len(steps)
            if gain > cause.gain + REPAIR_SHARE * cause.factor.gain:
                after = self.independences.test(parents, found)
                if not self._dependent(after)[np.ix_(cause.children, cause.children)].any():
                    return after, [move for move, _ in steps]
        if len(children) > 2:
            for move, parents in islice(
                ascent(
                    found.parents, cause.best_score, lambda g, m: len(m) == 1 and allowed(g, m), 2 * margin
                ),
                1,
            ):
                after = self.independences.test(parents, found)
                start = np.array(sorted(children, key=lambda child: -grown.hold[child]))
                still = self._dependent(after)[np.ix_(start, start)].any()
                if still and self._grow(after, start, claims).children < children:
                    return after, [move]
        return None

    def _accounted_for(self, found: Dependence, grown: Grown) -> Bools:
        """Pairs whose dependence the cause explains.

        Those are two children, unless they depend on each other far more than on the cause. They are also a
        child and another variable, if they depend on each other only because the child's regression
        conditioned on a collider: the residual from the model with the cause does not.
        """
        panel, parents = self.residuals.panel, found.parents
        strength = found.strength * panel.rows / self.independences.residuals.panel.rows
        weaker = np.minimum.outer(grown.hold, grown.hold)
        settled = (weaker > 0) & (strength < 2 * weaker + CHANCE_STRENGTH)
        outsiders = self._dependent(found) & (grown.hold == 0)
        for child in grown.children:
            if others := np.flatnonzero(outsiders[child]).tolist():
                freed = shape_features(panel, grown.cause.residual(child, parents[child]))
                tests = product_tests(
                    Stack.of([self.residuals.of(other, parents[other]) for other in others]),
                    Stack.of([self.residuals.given(freed, parents[other]) for other in others]),
                    panel.sizes,
                )
                gone = tests.pvalues * found.tested.sum() / 2 >= self.alpha
                settled[child, others] = settled[others, child] = gone | (
                    tests.strength < strength[child, others] / 2
                )
        return settled

    def _shared(self, grown: Grown, pvalue: float, claims: Floats) -> SharedCause:
        inside = grown.hold > SECOND_CAUSE * claims
        membership = holm(grown.tests.pvalues)
        # A pair too weakly dependent for the model to add anything stands on its own test.
        membership[inside & (membership >= self.alpha)] = pvalue
        membership[~inside & (membership < self.alpha)] = 1
        return SharedCause(tuple(np.flatnonzero(inside).tolist()), pvalue, membership, grown.tests.by_block)


def closure(found: Dependence, alpha: float, blocks: int) -> Explanation:
    """With no model of the cause: every connected set of dependent pairs is taken to share one."""
    _, label = connected_components(found.pvalues < alpha)
    causes, least = [], found.pvalues.min(axis=1)
    for inside in (label == each for each in np.flatnonzero(np.bincount(label) > 1)):
        children = tuple(np.flatnonzero(inside).tolist())
        nowhere = np.ones((len(label), blocks))
        causes.append(SharedCause(children, least[inside].min(), np.where(inside, least, 1), nowhere))
    return Explanation(found, tuple(causes))


def _core(open_pairs: Bools, strength: Floats, claims: Floats) -> Ints:
    """The most dependent pair, then the variables that depend on both. Those with no cause yet go first."""
    unclaimed = claims == 0
    fresh = open_pairs & unclaimed & unclaimed[:, None]
    choice = fresh if fresh.any() else open_pairs
    a, b = divmod(int(np.argmax(np.where(choice, strength, -np.inf))), len(claims))
    return np.array([a, b, *np.flatnonzero(open_pairs[a] & open_pairs[b] & unclaimed)])
