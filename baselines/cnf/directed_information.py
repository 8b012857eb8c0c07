"""[ours] Estimates and tests of E log P(y | t, w) / P(y | do(t), w), over the observational rows.

The paper writes this I(Y → T | W): the arrow points at the variable that is intervened on.
"""

from collections.abc import Sequence

import numpy as np

from baselines.cnf.sample import Sample, centred_ranks
from baselines.cnf.verdict import CannotTell, Estimate
from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData

LEAST_OVERLAP = 0.2  # share of the variance of "was intervened on" that T and W must leave unexplained
SMALL_CELL = 100
LEAST_SPARE_ROWS = 10  # on each side of the continuous comparison


class Comparison(Sample):
    """Observational rows, followed by rows in which the `treatments` were intervened on."""

    def __init__(
        self, data: MultiContextData, treatments: Sequence[str], observational: Ints, interventional: Ints
    ) -> None:
        super().__init__(data, np.concatenate([observational, interventional]))
        self.treatments = tuple(treatments)
        self.intervened = np.arange(len(self.rows)) >= len(observational)
        self.contexts = tuple(data.contexts[c] for c in np.unique(data.context_index[self.rows]))

    def directed_information(self, outcome: str, given: Sequence[str], pseudocount: float) -> Estimate:
        """Return I(outcome → treatments | given), with the p-value for its being zero."""
        if self.is_discrete([outcome, *self.treatments, *given]):
            return Estimate(*self._from_cells(outcome, given, pseudocount), self.contexts)
        return Estimate(*self._from_splines(outcome, given), self.contexts)

    def _from_cells(self, outcome: str, given: Sequence[str], pseudocount: float) -> tuple[float, float]:
        """Return the divergence and Pearson's p-value, over the cells (t, w) that both samples have."""
        from scipy.special import chdtrc, rel_entr

        cells, n_cells = self.cells([*self.treatments, *given])
        values, n_values = self.cells([outcome])
        flat = (self.intervened * n_cells + cells) * n_values + values
        counts = np.bincount(flat, minlength=2 * n_cells * n_values).reshape(2, n_cells, n_values)
        counts = counts[:, counts.any(axis=2).all(axis=0)]
        if not counts.size:
            raise self._no_overlap(given)
        sizes, totals = counts.sum(axis=2, keepdims=True), counts.sum(axis=0)
        observational, interventional = (counts + pseudocount) / (sizes + pseudocount * n_values)
        divergences = rel_entr(observational, interventional).sum(axis=1)
        information = sizes[0, :, 0] @ divergences / np.sum(~self.intervened)
        expected = sizes * totals / sizes.sum(axis=0)
        by_cell = np.sum((counts - expected) ** 2 / np.where(totals, expected, 1), axis=(0, 2))
        # A cell of n rows has n / (n - 1) times the mean of χ², which adds up over many small cells.
        rows = totals.sum(axis=1)
        statistic = by_cell @ np.where(rows < SMALL_CELL, 1 - 1 / rows, 1)
        freedom = np.count_nonzero(totals) - len(totals)
        return max(float(information), 0.0), float(chdtrc(freedom, statistic)) if freedom else 1.0

    def _from_splines(self, outcome: str, given: Sequence[str]) -> tuple[float, float]:
        """Return the divergence, and a test of whether intervening changes Y's location or spread.

        Both sides are residualised, so the test keeps its level when the law of T or W differs between them.
        """
        from scipy.special import chdtrc

        if min(np.bincount(self.intervened)) < LEAST_SPARE_ROWS:
            raise CannotTell(
                f"Comparing interventions on {self._label} needs {LEAST_SPARE_ROWS} rows a side."
            )
        residuals = self.residualiser([*self.treatments, *given])
        terms = np.hstack([np.ones((len(self.rows), 1)), *map(self._effect_terms, self.treatments)])
        regime = residuals(terms * self.intervened[:, None])
        if regime[:, 0].var() < LEAST_OVERLAP * self.intervened.var():
            raise self._no_overlap(given)

        y = residuals(self.design(outcome))
        ranks = centred_ranks(y)
        features = residuals(np.hstack([ranks, np.abs(ranks)]))
        products = (regime[:, :, None] * features[:, None, :]).reshape(len(y), -1)
        # Regressing 1 on the products S gives m' (S'S)^-1 m, m being their sums, whatever the rank of S.
        weights, _, rank, _ = np.linalg.lstsq(products, np.ones(len(y)), rcond=1e-6)
        if not rank:
            raise CannotTell(f"{outcome} does not vary once {', '.join([self._label, *given])} is fixed.")
        pvalue = float(chdtrc(rank, max(products.sum(axis=0) @ weights, 0.0)))
        return self._gaussian_divergence(y[:, y.any(axis=0)], regime, terms), pvalue

    def _gaussian_divergence(self, y: Floats, regime: Floats, terms: Floats) -> float:
        """Return the divergence of two normal laws whose means differ by a quadratic in T's rank."""
        effect = np.linalg.lstsq(regime, y, rcond=1e-6)[0]
        errors = (y - regime @ effect) ** 2 + 1e-12 * y.var(axis=0)
        observational = errors[~self.intervened].mean(axis=0)
        interventional = errors[self.intervened].mean(axis=0)
        gap = np.mean((terms[~self.intervened] @ effect) ** 2, axis=0)
        twice = np.sum(np.log(interventional / observational) + (observational + gap) / interventional - 1)
        return max(float(twice) / 2, 0.0)

    def _effect_terms(self, treatment: str) -> Floats:
        """Return the functions of the treatment with which the effect of intervening may vary."""
        columns = self.design(treatment)
        if self.data.kind(treatment) is Kind.CATEGORICAL:
            return columns
        ranks = centred_ranks(columns)
        return np.hstack([ranks, ranks**2])

    @property
    def _label(self) -> str:
        return ", ".join(self.treatments)

    def _no_overlap(self, given: Sequence[str]) -> CannotTell:
        return CannotTell(
            f"The values of {', '.join([self._label, *given])} under intervention on {self._label} "
            "hardly overlap the observational ones."
        )
