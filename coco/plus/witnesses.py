"""Putting a failed test into words and points that a reader can check."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.detection import Witness
from coco.plus.descriptions import Aspect
from coco.plus.evidence import Evidence
from coco.plus.products import VARYING
from coco.plus.residuals import Residual, Residuals
from coco.plus.summaries import SummaryTest
from coco.wording import listed

BINS = 20


@dataclass(frozen=True)
class Testimony:
    witness: Witness
    contexts: frozenset[str]  # those in which the dependence shows by itself


@dataclass(frozen=True)
class Witnesses:
    data: MultiContextData
    residuals: Residuals

    def of_pair(self, evidence: Evidence, variable: int, other: int) -> Testimony:
        """Describe the clearer of the two tests of a pair."""
        within, pvalue = evidence.within, float(np.exp(evidence.log_pvalues[variable, other]))
        if evidence.log_between[variable, other] < evidence.log_within[variable, other]:
            return Testimony(self._comovement(evidence, variable, other, pvalue), frozenset())
        theirs = self.residuals.of(other, within.parents[other])
        features = within.features[variable, other], within.features[other, variable]
        given = {*within.parents[variable], *within.parents[other]} - {variable, other}
        correlation = within.correlations[variable, other]
        subject = self._feature_name(other, features[1])
        own = self.residuals.of(variable, within.parents[variable])
        return self._dependence(variable, own, [other], theirs, subject, features, correlation, given, pvalue)

    def of_summary(self, test: SummaryTest, parents: tuple[int, ...]) -> Testimony:
        own, subject = self.residuals.of(test.variable, parents), f"a summary of {self._listed(test.others)}"
        features, correlation = test.tests.features[0], test.tests.correlations[0]
        return self._dependence(
            test.variable,
            own,
            test.others,
            test.summary,
            subject,
            features,
            correlation,
            parents,
            test.pvalue,
        )

    def _dependence(
        self,
        variable: int,
        own: Residual,
        others: Sequence[int],
        theirs: Residual,
        subject: str,
        features: Sequence[int],
        correlation: float,
        given: Collection[int],
        pvalue: float,
    ) -> Testimony:
        panel, names = self.residuals.panel, self.data.variables
        y, x = own.features[:, max(features[0], 0)], theirs.features[:, max(features[1], 0)]
        sums, squares = (panel.by_context(np.sum((x * y) ** power, axis=1)) for power in (1, 2))
        z = sums / np.sqrt(squares + 1e-12)
        used, where = panel.mask & (x != 0) & (y != 0), ""
        if features[0] == VARYING:  # no correlation over all contexts shows it, so take the clearest one
            clearest = int(np.argmax(np.abs(z)))
            used, where = used & (panel.contexts == clearest)[:, None], f" in {self.data.contexts[clearest]}"
            correlation = np.sum(x * y * used) / np.sqrt(np.sum(x**2 * used) * np.sum(y**2 * used) + 1e-12)
        own_name = self._feature_name(variable, features[0])
        condition = f" given {self._listed(given)}" if given else " within contexts" if not where else ""
        text = f"{own_name} and {subject} still correlate at {correlation:.2f}{where}{condition}."
        if not own_name.startswith(names[variable]):
            text = text[0].upper() + text[1:]
        witness = Witness(
            names[variable],
            tuple(names[other] for other in others),
            "within",
            float(correlation),
            pvalue,
            text,
            _binned(x[used], y[used]),
            (f"{subject}, residual", f"{own_name}, residual"),
        )
        return Testimony(witness, frozenset(self.data.contexts[c] for c in np.flatnonzero(np.abs(z) > 2)))

    def _comovement(self, evidence: Evidence, variable: int, other: int, pvalue: float) -> Witness:
        own, theirs = evidence.between.descriptions[variable], evidence.between.descriptions[other]
        correlations = own.scores @ theirs.scores.T / own.scores.shape[1]
        row, column = np.unravel_index(np.argmax(np.abs(correlations)), correlations.shape)
        own_name = self._aspect_name(variable, own.aspects[row])
        their_name = self._aspect_name(other, theirs.aspects[column])
        parents = evidence.within.parents
        given = {*parents[variable], *parents[other]} - {variable, other}
        text = (
            f"Over {own.scores.shape[1]} contexts, {own_name} and {their_name} correlate at "
            f"{correlations[row, column]:.2f}{f', given {self._listed(given)}' if given else ''}."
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
        name, feature = self.data.variables[variable], max(feature, 0)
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
        return listed(sorted(self.data.variables[variable] for variable in variables))


def _binned(x: Floats, y: Floats) -> tuple[tuple[float, float], ...]:
    """Return the means of the standardised values in bins of x, so that no single row is shown."""
    count = min(BINS, len(x) // 5)
    if count == 0:
        return ()
    edges = np.unique(np.sort(x)[np.arange(1, count) * len(x) // count])
    bins = np.unique(np.searchsorted(edges, x), return_inverse=True)[1]
    means = (np.bincount(bins, each / (each.std() + 1e-12)) / np.bincount(bins) for each in (x, y))
    return tuple(zip(*(each.tolist() for each in means), strict=True))
