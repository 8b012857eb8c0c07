"""A nonlinear one-factor model, fitted by EM: a hidden variable acts on each residual through a curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import ndtr, ndtri

from coco.arrays import Bools, Floats
from coco.plus.constants import LEAST_NOISE, TERMS
from coco.plus.models.table import BlockTable, Reals, normal_scores, orthonormal, pooled_gram

GRID = np.linspace(-3.0, 3.0, 17)  # the values that the hidden variable can take
CURVES = chebvander(np.cos(np.pi * (np.arange(len(GRID)) + 0.5) / len(GRID)), TERMS).T[1:]  # TERMS × grid
ROUGHNESS = np.diag(0.3 * np.arange(1, TERMS + 1) ** 2)  # the penalty on each curve
STEPS = 10  # of EM
PROXIES = 4  # functions of the hidden variable that a test uses
GRID_PRIOR_ROWS = 20  # pull each block's distribution of the hidden variable towards the common one
SPREAD_ROWS = 100  # pull the noise variance at each grid point towards the child's common one


@dataclass(frozen=True)
class Factor:
    """A factor of the residuals' normal scores. It gains from their dependence, not from their shapes."""

    table: BlockTable
    powers: Reals  # blocks × (3 · children) × rows: one, the residual and its square
    coefficients: Reals  # blocks × grid × (3 · children): those of each child's log-density
    prior: Floats  # blocks × grid
    posterior: Reals  # blocks × grid × rows
    gain: float  # in log-likelihood, over independent residuals

    def expected(self) -> tuple[Floats, Floats]:
        """Return the expected curves of the hidden variable in each row, and their products by block."""
        posterior = self.posterior * self.table.mask[:, None]
        centred, gram = _centred_curves(posterior.sum(axis=2))
        return centred @ posterior, gram

    def proxies(self, used: Bools | None = None) -> Floats:
        """Return the best-known functions of the hidden variable in each row, from all or some children."""
        posterior = self.posterior if used is None or used.all() else self._given(used)
        return _leading(self.table.centred(CURVES @ posterior), PROXIES)

    def prediction_error(self, child: int) -> Floats:
        """Return a child's residual, standardised by what the others predict for it."""
        _, linear, square = self.coefficients[:, :, 3 * child : 3 * child + 3].transpose(2, 0, 1)
        means, variances = -linear / square / 2, -0.5 / square
        posterior = self._given(np.arange(self.powers.shape[1] // 3) != child)
        first, second = (np.stack([means, means**2 + variances], axis=1) @ posterior).swapaxes(0, 1)
        return (self.powers[:, 3 * child + 1] - first) / np.sqrt(np.maximum(second - first**2, 1e-6))

    def _given(self, used: Bools) -> Reals:
        """Return the posterior that some children alone give."""
        return _posterior(self.powers, self.coefficients * used.repeat(3), self.prior)[0]


def best_factor(
    table: BlockTable, residuals: Sequence[Reals], earlier: Factor | None = None, restart: bool = True
) -> Factor:
    """Fit the residuals' normal scores from an earlier fit, from fresh starts or both, and keep the best."""
    scores = np.stack([normal_scores(values.astype(np.float64), table.mask) for values in residuals], axis=1)
    posteriors = [earlier.posterior] if earlier else []
    if restart:
        posteriors += starts(table, scores)
    return max((fit_factor(table, scores, start) for start in posteriors), key=lambda fit: fit.gain)


def starts(table: BlockTable, scores: Floats) -> list[Reals]:
    """Return posteriors to start EM from.

    There are several, since the children may agree most on the hidden variable's distance from its centre.
    """
    blocks, _, rows = scores.shape
    powers = table.centred(np.stack([scores, scores**2 / 2**0.5], axis=2).reshape(blocks, -1, rows))
    guesses = [normal_scores(each, table.mask) for each in _leading(powers, 2).swapaxes(0, 1)]
    guesses.append(_unfolded(table, scores, guesses[0]))
    return [_normalised(-2 * (GRID[:, None] - 0.87 * guess[:, None]) ** 2)[0] for guess in guesses]


def _unfolded(table: BlockTable, scores: Floats, size: Floats) -> Floats:
    """Return a guess at the hidden variable, taking `size` for its distance from its centre.

    The sign comes from the combination of children that spreads out as that distance grows.
    """
    basis = orthonormal(table.centred(np.stack([size, size**2], axis=1)), table.sizes)
    left = scores - (scores @ basis.swapaxes(1, 2) / table.sizes[:, None, None]) @ basis
    growth, axes = np.linalg.eigh((left * size[:, None] @ left.swapaxes(1, 2)).sum(axis=0))
    widest = np.argmax(np.abs(growth))
    return np.sign(axes[:, widest] @ left) * ndtri((1 + ndtr(np.sign(growth[widest]) * size)) / 2)


def _leading(functions: Floats, count: int) -> Floats:
    """Return the first principal components of blocks × functions × rows."""
    _, axes = np.linalg.eigh(pooled_gram(functions))
    return axes[:, : -count - 1 : -1].T @ functions


def fit_factor(table: BlockTable, scores: Floats, posterior: Reals) -> Factor:
    """Run EM from a posterior over the grid, on scores of blocks × children × rows.

    Given the hidden variable, a child is normal. Its mean is a curve times a weight for the block, and its
    variance is another curve times a scale for the block.
    """
    (blocks, children, rows), sizes = scores.shape, table.sizes[:, None]
    powers = np.stack(
        [np.broadcast_to(table.mask[:, None], scores.shape), scores, scores**2], axis=2, dtype=np.float32
    )
    powers = powers.reshape(blocks, -1, rows)
    alone = ((scores**2).sum(axis=2) + 1) / (sizes + 1)
    weights, scales, spread = np.ones_like(alone), alone, np.ones((children, len(GRID)))
    for _ in range(STEPS):
        moments = (powers @ posterior.swapaxes(1, 2)).astype(np.float64)
        counts, sums, squares = moments[:, 0], moments[:, 1::3], moments[:, 2::3]
        prior = (counts + GRID_PRIOR_ROWS * (counts.sum(axis=0) + 0.01) / counts.sum()) / (
            sizes + GRID_PRIOR_ROWS
        )

        # The M-step fits the means, and then the variances.
        centred, gram = _centred_curves(counts)
        pooled = (weights**2 / scales).T @ gram.reshape(blocks, -1)
        pooled = pooled.reshape(children, TERMS, TERMS) + ROUGHNESS
        towards = ((weights / scales)[:, :, None] * sums).sum(axis=0) @ CURVES.T
        curves = np.linalg.solve(pooled, towards[:, :, None])[:, :, 0] @ centred
        weights = ((curves * sums).sum(axis=2) + 2) / ((curves**2 * counts[:, None]).sum(axis=2) + 2)
        means = curves * weights[:, :, None]

        errors = squares - means * (2 * sums - means * counts[:, None])
        scales = ((errors / spread).sum(axis=2) + 1) / (sizes + 1)
        spread = ((errors / scales[:, :, None]).sum(axis=0) + SPREAD_ROWS) / (
            counts.sum(axis=0) + SPREAD_ROWS
        )
        precision = 1 / np.maximum(scales[:, :, None] * spread, LEAST_NOISE * alone[:, :, None])
        quadratic = [(np.log(precision) - precision * means**2) / 2, precision * means, -precision / 2]
        coefficients = (
            np.stack(quadratic, axis=2, dtype=np.float32).reshape(blocks, -1, len(GRID)).swapaxes(1, 2)
        )
        posterior, evidence = _posterior(powers, coefficients, prior)
    independent = -(sizes * np.log(alone) + squares.sum(axis=2) / alone).sum() / 2
    return Factor(
        table, powers, coefficients, prior, posterior, float(evidence[table.mask].sum() - independent)
    )


def _centred_curves(counts: Reals) -> tuple[Floats, Floats]:
    """Return the curves with mean zero in each block, and the sums of their products there."""
    centred = CURVES - (counts @ CURVES.T / counts.sum(axis=1, keepdims=True, dtype=np.float64))[:, :, None]
    return centred, centred * counts[:, None] @ centred.swapaxes(1, 2)


def _posterior(powers: Reals, coefficients: Reals, prior: Floats) -> tuple[Reals, Reals]:
    """Return each row's posterior over the grid, and its log-likelihood. This is the E-step."""
    logs = coefficients @ powers
    logs += np.log(prior, dtype=np.float32)[:, :, None]
    return _normalised(logs)


def _normalised(logs: Reals) -> tuple[Reals, Reals]:
    """Return probabilities over the grid, and the log of their normaliser, in single precision."""
    weights = logs.astype(np.float32, copy=False)
    top = weights.max(axis=1, keepdims=True)
    weights -= top
    np.exp(weights, out=weights)
    weights += 1e-12  # no denormals, which are slow
    total = weights.sum(axis=1, keepdims=True)
    weights *= 1 / total
    return weights, (top + np.log(total))[:, 0]
