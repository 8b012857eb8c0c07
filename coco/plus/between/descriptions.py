"""Describing a variable's mechanism in each context by a few numbers."""

from dataclasses import dataclass

import numpy as np

from coco.arrays import Floats
from coco.data import Kind
from coco.plus.between.mixed_model import MixedModel
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import normal_scores

CATEGORIES = 3  # whose shares describe a categorical variable

Aspect = str | int  # "level", "spread", or the parent on which it is the slope


@dataclass(frozen=True)
class Description:
    """The aspects of a mechanism that differ between contexts by more than their estimation error."""

    aspects: tuple[Aspect, ...]
    scores: Floats  # aspects × contexts, standardised, so that large and small contexts are exchangeable
    reliabilities: Floats  # the share of each aspect's variance that is no estimation error


def describe(residuals: Residuals, variable: int, parents: tuple[int, ...]) -> Description:
    """Return how the variable's level, slopes and spread differ between the contexts."""
    table, regression = residuals.table, residuals.regression(variable, parents)
    kind = table.kinds[variable]
    values = table.levels(variable, CATEGORIES) if kind is Kind.CATEGORICAL else table.terms(variable)[:, :1]
    targets = [("level", target) for target in values.swapaxes(0, 1)]
    enlarged = 1 / np.sqrt(np.maximum(1 - regression.used, 0.1))[:, None, None]  # for what fitting takes
    if kind is Kind.CONTINUOUS:
        sizes = np.abs(regression.residuals(values)) * enlarged
        spread = normal_scores(sizes.reshape(1, -1), regression.mask.reshape(1, -1))
        targets.append(("spread", spread.reshape(regression.mask.shape)))

    aspects: list[Aspect] = []
    scores, reliabilities = [], []
    gram, misfit = table.by_context(regression.gram), residuals.of(variable, parents).misfit[1]
    for aspect, target in targets:
        masked = target * regression.mask
        moments = table.by_context((regression.basis @ masked[:, :, None])[:, :, 0])
        left = regression.residuals(masked[:, None]) * enlarged
        pure_noise = np.sum(left**2) / max(regression.sizes.sum(), 1) * (1 - misfit)
        model = MixedModel(gram, moments, table.by_context(np.sum(masked**2, axis=1)), pure_noise)
        curves: dict[Aspect, Floats] = {aspect: np.eye(len(regression.owners))[0]}
        if aspect == "level":
            curves.update(model.parent_curves(regression).items())
        found, reliability = model.random_effects(np.column_stack(list(curves.values())))
        aspects += list(curves)
        scores += list(found)
        reliabilities += list(reliability)
    shifts = np.flatnonzero(reliabilities)
    return Description(
        tuple(aspects[index] for index in shifts),
        np.reshape(scores, (-1, len(gram)))[shifts],
        np.array(reliabilities)[shifts],
    )
