"""A linear mixed model, which estimates how a mechanism differs between contexts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from coco.arrays import Floats
from coco.plus.constants import BIAS_SHARE, MARGIN, MAX_SLOPES, PRIOR_ROWS
from coco.plus.models.regression import Regression

ITERATIONS = 6  # of the updates of the variances


@dataclass(frozen=True)
class MixedModel:
    """A regression whose basis has shared coefficients, while a few curves have random ones by context.

    The shared part absorbs whatever a mechanism that never shifts would show where the parents move.
    """

    gram: Floats  # contexts × functions × functions; the first function is the constant
    moments: Floats  # contexts × functions: their products with the target
    squares: Floats  # of the target, in each context
    pure_noise: float  # the target's variance that no function of the parents explains, in any context

    def parent_curves(self, regression: Regression) -> dict[int, Floats]:
        """Return each parent's pooled curve as weights on the basis, or a line where no curve is clear."""
        sizes, sums = np.maximum(self.gram[:, 0, 0], 1), self.gram[:, 0]
        towards = self.moments - sums * (self.moments[:, 0] / sizes)[:, None]
        pooled = self.gram.sum(axis=0) - sums.T @ (sums / sizes[:, None])
        inverse = np.linalg.inv(pooled + np.eye(len(pooled)))
        weights = inverse @ towards.sum(axis=0)
        total = np.sum(self.squares - self.moments[:, 0] ** 2 / sizes)
        noise = max(total - weights @ towards.sum(axis=0), 1e-9) / sizes.sum()

        curves = {}
        for parent in regression.parents:
            line, *bends = np.flatnonzero(regression.owners == parent)
            curve = np.eye(len(weights))[line]
            if bends:
                chi = weights[bends] @ np.linalg.solve(inverse[np.ix_(bends, bends)], weights[bends]) / noise
                if chdtrc(len(bends), chi) < ndtr(-MARGIN):
                    curve = weights * (regression.owners == parent)
                    curve *= np.copysign(1, pooled[line] @ curve)  # so that two children's slopes compare
            curve[0] = -(sums.sum(axis=0) @ curve) / sizes.sum()  # the level is that at the mean effect
            curves[parent] = curve / np.sqrt(max(curve @ pooled @ curve / sizes.sum(), 1e-6))
        if len(curves) <= MAX_SLOPES:
            return curves

        # Keep the parents whose slopes differ most between the contexts.
        centred = self.gram - sums[:, :, None] * (sums / sizes[:, None])[:, None]
        left = towards - centred @ weights
        heterogeneity = {
            parent: np.sum((left @ curve) ** 2 / (centred @ curve @ curve + 1))
            for parent, curve in curves.items()
        }
        varying = sorted(curves, key=heterogeneity.__getitem__, reverse=True)[:MAX_SLOPES]
        return {parent: curves[parent] for parent in varying}

    def random_effects(self, curves: Floats) -> tuple[Floats, Floats]:
        """Return each curve's standardised effect in each context, and its reliability or 0 if it is fixed.

        `curves` is functions × curves. The variances come from Fellner–Schall updates.
        """
        sizes, count = self.gram[:, 0, 0], curves.shape[1]
        crossed = curves.T @ self.gram
        own, towards = crossed @ curves, self.moments @ curves
        total = np.sum(self.squares - self.moments[:, 0] ** 2 / np.maximum(sizes, 1)) / max(sizes.sum(), 1)
        if total < 1e-12 and np.ptp(self.moments[:, 0] / np.maximum(sizes, 1)) < 1e-6:
            return np.zeros((count, len(sizes))), np.zeros(count)
        noise, variances = np.full(len(sizes), total + 1e-6), np.ones(count)
        rounding = 1e-10 * own.max() * np.eye(count)
        for _ in range(ITERATIONS):
            posterior = np.linalg.inv(own + noise[:, None, None] * np.diag(1 / variances) + rounding)
            absorbed = posterior @ crossed
            weighted = (crossed / noise[:, None, None]).reshape(-1, len(curves))
            fixed = np.tensordot(1 / noise, self.gram, 1)
            information = fixed - weighted.T @ absorbed.reshape(weighted.shape)
            # A standard normal prior, and enough to outweigh rounding where there is next to no noise.
            covariance = np.linalg.inv(information + (1 + 1e-10 * fixed.max()) * np.eye(len(curves)))
            pull = self.moments - (towards[:, None] @ absorbed)[:, 0]
            shared = covariance @ (pull / noise[:, None]).sum(axis=0)
            effects = (posterior @ (towards - crossed @ shared)[:, :, None])[:, :, 0]

            unshrunk = np.einsum("cij,cji->ci", posterior, own)  # the share of each effect that is known
            precision = np.maximum(unshrunk, 0) / variances
            leverage = np.sum(np.tensordot(absorbed, covariance, 1) * absorbed, axis=2) / variances**2
            scores, fitted_with = effects / variances, variances
            ratio = np.sum(scores**2, axis=0) / np.maximum(np.sum(precision - leverage, axis=0), 1e-12)
            variances = np.clip(variances * ratio, 1e-9, 1e3)

            coefficients = shared + effects @ curves.T
            predicted = (self.gram @ coefficients[:, :, None])[:, :, 0]
            errors = np.maximum(self.squares - np.sum(coefficients * (2 * self.moments - predicted), 1), 0)
            freedom = np.maximum(sizes - unshrunk.sum(axis=1), 0)
            common = errors.sum() / max(freedom.sum(), 1)
            noise = (errors + PRIOR_ROWS * common) / (freedom + PRIOR_ROWS) + 1e-6

        standardised = scores / np.sqrt(precision + 1e-12)
        # Cochran's Q: the effects against their errors alone. What the model leaves out adds to the errors,
        # however many rows there are, since its effect on them changes wherever the parents move.
        bias = BIAS_SHARE * max(common - self.pure_noise, 0)
        chi = np.sum(standardised**2 / np.maximum(1 - precision * (fitted_with - bias), 1e-9), axis=0)
        shifts = chdtrc(len(sizes) - 1, chi) < ndtr(-MARGIN)
        standardised -= standardised.mean(axis=0)
        standardised /= standardised.std(axis=0) + 1e-12
        return standardised.T, np.where(shifts, 1 - (len(sizes) - 1) / np.maximum(chi, 1e-9), 0)
