"""Putting a failed test into words and points that a reader can check."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Bools
from coco.data import Kind, MultiContextData
from coco.detection import Witness
from coco.plus.between.descriptions import Aspect
from coco.plus.evidence import Evidence
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import Reals
from coco.plus.within.summary import SummaryTest
from coco.wording import listed

BINS = 20


@dataclass(frozen=True)
class Side:
    """One of the two things whose products a test summed."""

    variables: tuple[int, ...]
    name: str
    values: Reals  # blocks × rows


@dataclass(frozen=True)
class Witnesses:
    """Describes the failed tests on one table."""

    data: MultiContextData
    residuals: Residuals

    def names(self, variables: Iterable[int]) -> tuple[str, ...]:
        """Return the names of the variables at these positions."""
        return tuple(self.data.variables[variable] for variable in variables)

    def clearest(self, evidence: Evidence, pairs: Bools, preferred: Bools) -> tuple[Witness, ...]:
        """Describe each variable's clearest failed test among the pairs, a preferred one if it has any."""
        failed, found = evidence.failed & pairs, []
        for variable in np.flatnonzero(failed.any(axis=1)).tolist():
            choice = failed[variable] & preferred[variable]
            if not choice.any():
                choice = failed[variable]
            other = int(np.argmax(np.where(choice, evidence.z[variable], -1)))
            found.append(self.of_pair(evidence, variable, other))
        return tuple(found)

    def of_pair(self, evidence: Evidence, variable: int, other: int) -> Witness:
        """Describe the clearer of the two tests of a pair."""
        within, pair = evidence.within, (variable, other)
        pvalue = float(np.exp(evidence.log_pvalues[pair]))
        if evidence.log_between[pair] < evidence.log_within[pair]:
            return self._comovement(evidence, variable, other, pvalue)
        sides = [
            self._side(one, within.parents[one], within.features[one, two]) for one, two in (pair, pair[::-1])
        ]
        given = {*within.parents[variable], *within.parents[other]} - set(pair)
        for place, (parent, child) in enumerate((pair, pair[::-1])):
            if parent in within.parents[child]:
                given = set(within.parents[child])
                sides[place] = self._across_edge(sides[place], child, within.parents[child])
        return self._dependence(sides, given, within.correlations[pair], within.varies[pair], pvalue)

    def of_summary(self, test: SummaryTest, children: tuple[int, ...], pvalue: float) -> Witness:
        """Describe the test of a variable against a summary of these children, with its corrected p-value."""
        result = test.result
        own, theirs = result.features[0]
        summary = Side(children, f"a summary of {self._listed(children)}", test.summary.features[:, theirs])
        sides = [self._side(test.variable, test.parents, own), summary]
        return self._dependence(sides, test.parents, result.correlations[0], result.varies[0], pvalue)

    def _side(self, variable: int, parents: tuple[int, ...], feature: int) -> Side:
        values = self.residuals.of(variable, parents).features[:, feature]
        return Side((variable,), self._feature_name(variable, feature), values)

    def _across_edge(self, side: Side, child: int, parents: tuple[int, ...]) -> Side:
        """Return a parent's side as it was tested: its residual, given all of the child's parents."""
        values = self.residuals.regression(child, parents).residuals(side.values[:, None].astype(np.float64))
        return Side(side.variables, f"the residual of {side.name}", values[:, 0])

    def _dependence(
        self, sides: Sequence[Side], given: Collection[int], correlation: float, varies: bool, pvalue: float
    ) -> Witness:
        """Describe a dependence within contexts."""
        table, names, (own, theirs) = self.residuals.table, self.data.variables, sides
        x, y = theirs.values, own.values
        sums, squares = (table.by_context(np.sum((x * y) ** power, axis=1)) for power in (1, 2))
        z = np.abs(sums) / np.sqrt(squares + 1e-12)
        used, where = (x != 0) & (y != 0), "" if given else " within contexts"
        if varies:  # no correlation over all contexts shows it as well, so take the clearest context
            used &= (table.contexts == z.argmax())[:, None]
            where = f" in context {self.data.contexts[int(z.argmax())]}"
            correlation = np.sum(x * y * used) / np.sqrt(np.sum(x**2 * used) * np.sum(y**2 * used) + 1e-12)
        condition = f" given {self._listed(given)}" if given else ""
        if table.is_series:
            condition += ", allowing for earlier rows"
        text = f"{own.name} and {theirs.name} still correlate at {correlation:.2f}{where}{condition}."
        if not own.name.startswith(names[own.variables[0]]):
            text = text[0].upper() + text[1:]
        return Witness(
            names[own.variables[0]],
            self.names(theirs.variables),
            "within",
            float(correlation),
            pvalue,
            text,
            _binned(x[used], y[used]),
            (f"{theirs.name}, adjusted", f"{own.name}, adjusted"),
            tuple(self.data.contexts[context] for context in np.flatnonzero(z > 2)),
        )

    def _comovement(self, evidence: Evidence, variable: int, other: int, pvalue: float) -> Witness:
        """Describe the two aspects of the mechanisms that move together most clearly."""
        own, theirs = evidence.between.descriptions[variable], evidence.between.descriptions[other]
        correlations = own.scores @ theirs.scores.T / own.scores.shape[1]
        row, column = np.unravel_index(np.argmax(np.abs(correlations)), correlations.shape)
        own_name = self._aspect_name(variable, own.aspects[row])
        their_name = self._aspect_name(other, theirs.aspects[column])
        parents = evidence.within.parents
        given = {*parents[variable], *parents[other]} - {variable, other}
        condition = f", given {self._listed(given)}" if given else ""
        text = (
            f"Over {own.scores.shape[1]} contexts, {own_name} and {their_name} correlate at "
            f"{correlations[row, column]:.2f}{condition}."
        )
        return Witness(
            self.data.variables[variable],
            (self.data.variables[other],),
            "between",
            float(correlations[row, column]),
            pvalue,
            text,
            tuple(zip(theirs.scores[column].tolist(), own.scores[row].tolist(), strict=True)),
            (their_name, own_name),
        )

    def _feature_name(self, variable: int, feature: int) -> str:
        name = self.data.variables[variable]
        if self.data.kinds[variable] is not Kind.CATEGORICAL:
            return (name, f"the spread of {name}", f"the skew of {name}")[feature]
        code = int(self.residuals.tested_values(variable)[feature])
        return f"{name} = {self.data.levels[name][code] if name in self.data.levels else code}"

    def _aspect_name(self, variable: int, aspect: Aspect) -> str:
        name = self.data.variables[variable]
        if isinstance(aspect, str):
            return f"the {aspect} of {name}"
        return f"the slope of {name} on {self.data.variables[aspect]}"

    def _listed(self, variables: Collection[int]) -> str:
        return listed(sorted(self.names(variables)))


def _binned(x: Reals, y: Reals) -> tuple[tuple[float, float], ...]:
    """Return the means of the standardised values in bins of x, so that no single row is shown."""
    count = min(BINS, len(x) // 5)
    if count == 0:
        return ()
    edges = np.unique(np.sort(x)[np.arange(1, count) * len(x) // count])
    bins = np.unique(np.searchsorted(edges, x), return_inverse=True)[1]
    means = (np.bincount(bins, each / (each.std() + 1e-12)) / np.bincount(bins) for each in (x, y))
    return tuple(zip(*(each.tolist() for each in means), strict=True))
