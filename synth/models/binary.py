"""Causal models over binary variables, and the single-target experiment that CNF runs on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Literal

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.knowledge import Targets

Columns = Mapping[str, Floats]
Rule = Callable[[Columns], Floats | float]  # from the earlier variables to P(= 1)
BinaryModel = Mapping[str, Rule]  # in causal order


def constant(probability: float) -> Rule:
    """Return the rule of a variable that has no causes."""
    return lambda _: probability


def draw_rows(model: BinaryModel, n_rows: int, rng: Generator) -> Columns:
    """Draw each variable's column, in causal order."""
    columns: dict[str, Floats] = {}
    for name, rule in model.items():
        columns[name] = (rng.random(n_rows) < rule(columns)).astype(np.float64)
    return columns


def expected_rows(model: BinaryModel, n_rows: int) -> Columns:
    """Return each state as often as expected, so that a plug-in estimate gives the population value."""
    states = dict(zip(model, np.array(list(product((0.0, 1.0), repeat=len(model)))).T, strict=True))
    chances = np.prod([np.abs(1 - states[name] - rule(states)) for name, rule in model.items()], axis=0)
    return {name: column.repeat(np.rint(n_rows * chances).astype(int)) for name, column in states.items()}


def experiment(model: BinaryModel, sets: Iterable[Sequence[str]]) -> tuple[dict[str, BinaryModel], Targets]:
    """Return the model and targets of an observational context and of every hard setting of each set."""
    models = {"observational": model}
    targets: dict[str, dict[str, Literal["hard"]]] = {}
    for names in sets:
        for values in product((0, 1), repeat=len(names)):
            setting = dict(zip(names, values, strict=True))
            context = f"do({','.join(f'{name}={value}' for name, value in setting.items())})"
            models[context] = {**model, **{name: constant(value) for name, value in setting.items()}}
            targets[context] = dict.fromkeys(names, "hard")
    return models, targets


def observed_data(contexts: Mapping[str, Columns], variables: Sequence[str]) -> MultiContextData:
    """Return the data that shows only these variables."""
    blocks = {
        context: np.column_stack([rows[name] for name in variables]) for context, rows in contexts.items()
    }
    return MultiContextData.from_arrays(blocks, variables, [Kind.DISCRETE] * len(variables))
