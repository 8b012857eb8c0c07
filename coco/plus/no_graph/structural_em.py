"""With no graph: let a hidden cause compete with the edges of the best DAG."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations

import networkx as nx
import numpy as np

from coco.graphs.dags import Parents, climb, gain, moved
from coco.plus.models.additive import AdditiveModels
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals
from coco.plus.within.independence import independence_tests

Edges = tuple[tuple[int, int], ...]

WEAK_EDGES = (0.03, 0.08)  # nats a row: an edge that gains less may be a hidden cause's work
WEAK_BESIDE_CAUSE = (0.06, 0.2)
SWEEPS = 3
LATER_GAINS = 0.06  # nats a row that a start may be hoped to gain from further rounds
LAST_GAINS = 0.02  # likewise, after its second round
JOINING_LEVEL = 0.005
FAR_BETTER = 0.03  # nats a row
USUAL_MISFIT = 0.05  # nats a row that even additive data leaves, in its far tails
MISFIT_WEIGHT = 3
SAVED_EDGE = 40  # nats at 5,000 rows, for each edge that a cause saves beyond its own
SPENT_EDGE = 25  # likewise, for each that it needs more than the DAG
ADEQUATE_DAG = 3  # times as much lead is needed over a DAG that has fewer edges and passes its tests
REQUIRED_LEAD = 60  # nats at 5,000 rows; conf/experiment/plus_threshold.yaml measures what it lets through


def learn(
    additive: AdditiveModels,
    residuals: Residuals,
    eligible: frozenset[int],
    alpha: float,
    required_lead: float,
) -> tuple[Parents, list[tuple[FittedCause, tuple[int, ...]]]]:
    """Return a DAG, and each hidden cause with the children that pass their test of membership.

    Causes are found one at a time, each among the variables that the earlier ones left.
    """
    count = len(additive.table)
    free, dag = frozenset(range(count)), climb(((),) * count, additive.score, range(count))
    causes: list[tuple[FittedCause, tuple[int, ...]]] = []
    while True:
        comparison, cause = Comparison(additive, residuals, dag, free, eligible).settled()
        if cause is None:
            return comparison.dag, causes
        children = tuple(v for v in sorted(free) if _is_child(cause, v, residuals, alpha / count))
        if comparison.evidence(cause, children) <= required_lead:
            return comparison.dag, causes
        causes.append((cause, children))
        dag, free = cause.parents, free - {*children}


@dataclass(frozen=True)
class Comparison:
    """A hidden cause against the best DAG without one."""

    additive: AdditiveModels
    residuals: Residuals
    dag: Parents  # the one to beat
    free: frozenset[int]  # the variables whose parents may change
    eligible: frozenset[int]  # those that the fitted cause may act on

    def settled(self) -> tuple["Comparison", FittedCause | None]:
        """The search for a cause may come upon a far better DAG. Then it starts over from that one."""
        cause = self._best_cause()
        if cause is None:
            return self, None
        if self.lead(cause) < self.misfit(cause):
            return self, cause
        again = replace(self, dag=self._rival(cause))
        if self.lead(cause) - again.lead(cause) > FAR_BETTER * self.additive.table.rows:
            cause = max(cause, again._best_cause() or cause, key=again.lead)
            again = replace(self, dag=again._rival(cause))
        return again, cause

    def _rival(self, cause: FittedCause) -> Parents:
        """A harder search for the best DAG, so that the cause gets no credit for a poor one. It starts from
        the cause's graph, and then anew with each child in turn as a source."""
        score, total = self.additive.score, self.additive.total
        best = max(self.dag, climb(cause.parents, score, self.free), key=total)
        for child in cause.children:
            cut = reduce(moved, (((parent, child),) for parent in best[child]), best)
            best = max(best, climb(climb(cut, score, self.free - {child}), score, self.free), key=total)
        return best

    def lead(self, cause: FittedCause) -> float:
        """In penalised log-likelihood, of the model with the cause over the DAG.

        Where all is linear and normal, enough edges fit exactly as well as a cause. What speaks for it then
        is that it needs fewer.
        """
        fit = cause.gain + self.additive.total(cause.parents) - self.additive.total(self.dag)
        return fit + max(self._saved(cause), 0) * SAVED_EDGE * self._scale

    def _saved(self, cause: FittedCause) -> int:
        """Edges, counting those from the cause to its children."""
        return sum(map(len, self.dag)) - sum(map(len, cause.parents)) - len(cause.children)

    @property
    def _scale(self) -> float:
        return max(self.additive.table.rows / 5000, 1) ** 0.5

    def misfit(self, cause: FittedCause) -> float:
        """In nats, what the model with the cause leaves unexplained, beyond the usual."""
        return max(cause.misfit(self.free, self.residuals) - USUAL_MISFIT * self.additive.table.rows, 0)

    def evidence(self, cause: FittedCause, children: tuple[int, ...]) -> float:
        """Return the lead in nats at 5,000 rows, less what speaks against the cause.

        A hidden variable also gains by patching up mechanisms that are not additive. It then leaves much
        of their misfit, or its children keep their edges.
        """
        fitted = [child for child in children if child in cause.children]
        apart = sum(
            a not in cause.parents[b] and b not in cause.parents[a] for a, b in combinations(fitted, 2)
        )
        if apart < 2:
            return 0.0
        doubt = MISFIT_WEIGHT * self.misfit(cause) + max(-self._saved(cause), 0) * SPENT_EDGE * self._scale
        lead = (self.lead(cause) - doubt) / self._scale
        if lead > 0 and self._saved(cause) < 0:
            tests = independence_tests(self.residuals, self.dag)
            if tests.corrected[np.ix_(children, children)].min() > np.log(JOINING_LEVEL):
                return lead / ADEQUATE_DAG
        return lead

    def _best_cause(self) -> FittedCause | None:
        best = None
        for _ in range(SWEEPS):
            entrants = sorted((self._improved(start, False) for start in self._starts(best)), key=self.lead)
            if not entrants or self._hopeless(entrants[-1]):
                break
            winner = max((self._improved(entrant, True) for entrant in entrants[-2:]), key=self.lead)
            if self.lead(winner) < (self.lead(best) if best else -LAST_GAINS * self.additive.table.rows):
                break
            best = self._improved(self._joined(self._improved(winner, False)), False)
            if self.lead(best) < self.misfit(best):
                break
        return best

    def _hopeless(self, cause: FittedCause) -> bool:
        return self.lead(cause) + LATER_GAINS * self.additive.table.rows < self.misfit(cause) / 2

    def _starts(self, best: FittedCause | None) -> Iterator[FittedCause]:
        """A DAG mimics a hidden cause with a web of weak edges or with a clique. Each start removes one."""
        parents, score = (best.parents, best.best_score) if best else (self.dag, self.additive.score)
        edges = tuple((a, b) for b in self._eligible for a in parents[b] if a in self._eligible)
        worth = {edge: -gain(parents, (edge,), score) / self.additive.table.rows for edge in edges}
        if best:
            near = [edge for edge in edges if not set(edge).isdisjoint(best.children)]
            suspects = [tuple(edge for edge in near if worth[edge] < limit) for limit in WEAK_BESIDE_CAUSE]
        else:
            webs = (tuple(edge for edge in edges if worth[edge] < limit) for limit in WEAK_EDGES)
            suspects = [
                _within(max(nx.connected_components(nx.Graph(web)), key=len), web) for web in webs if web
            ]
            cliques = (_within(set(clique), edges) for clique in nx.find_cliques(nx.Graph(edges)))
            suspects.append(max(cliques, key=lambda web: (len(web), -sum(worth[e] for e in web)), default=()))
        for web in dict.fromkeys(suspects):
            children = {end for edge in web for end in edge}.union(best.children if best else ())
            if web and len(children) > 2:
                without = reduce(moved, ((edge,) for edge in web), parents)
                yield FittedCause.fit(self.additive, without, tuple(sorted(children)), best)

    def _improved(self, cause: FittedCause, restart: bool) -> FittedCause:
        """A step of structural EM: the best graph and children given the cause, then the cause given them."""
        plain = self.additive.score

        def score(variable: int, parents: tuple[int, ...]) -> float:
            return (cause.best_score if variable in self._eligible else plain)(variable, parents)

        parents = climb(cause.parents, score, self.free, within=self.dag)
        children = tuple(v for v in self._eligible if score(v, parents[v]) > plain(v, parents[v]))
        return (
            FittedCause.fit(self.additive, parents, children, cause, restart) if len(children) > 1 else cause
        )

    def _joined(self, cause: FittedCause) -> FittedCause:
        """With the children that only their spread gives away, which the score cannot see."""
        children = tuple(
            v
            for v in self._eligible
            if v in cause.children or _is_child(cause, v, self.residuals, JOINING_LEVEL)
        )
        return (
            cause
            if children == cause.children
            else FittedCause.fit(self.additive, cause.parents, children, cause)
        )

    @cached_property
    def _eligible(self) -> list[int]:
        return sorted(self.free & self.eligible)


def _is_child(cause: FittedCause, variable: int, residuals: Residuals, level: float) -> bool:
    return bool(cause.membership(variable, residuals)[1].log_pvalues[0] < np.log(level))


def _within(variables: set[int], edges: Edges) -> Edges:
    return tuple(edge for edge in edges if variables.issuperset(edge))
