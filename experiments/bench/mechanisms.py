"""One target and its parents in several contexts, for measuring shift tests.

The fast test's constants were chosen on other functions, noise laws and seeds than these.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats, Ints
from coco.data import MultiContextData

Law = Callable[[Generator, int | tuple[int, int]], Floats]

CURVES: tuple[Callable[[Floats], Floats], ...] = (
    lambda x: np.logaddexp(0, 2 * x) / 1.5,
    lambda x: 2 * np.exp(-x * x),
    lambda x: np.arctan(2 * x),
    lambda x: x * np.abs(x) / 2,
    lambda x: x * np.cos(x),
    lambda x: np.log1p(2 * x * x),
)
LAWS: dict[str, Law] = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy": lambda rng, size: rng.standard_t(1.5, size),
    "logistic": lambda rng, size: rng.logistic(0, 3**0.5 / np.pi, size),
    "skewed": lambda rng, size: (rng.gumbel(size=size) - np.euler_gamma) * 6**0.5 / np.pi,
    "two-humped": lambda rng, size: 0.8 * rng.choice([-1, 1], size) + 0.6 * rng.normal(size=size),
    "counts": lambda rng, size: (rng.poisson(4, size) - 4) / 2,
}


def _table(blocks: list[Floats]) -> MultiContextData:
    names = ["y", *(f"x{index}" for index in range(1, blocks[0].shape[1]))]
    return MultiContextData.from_arrays({f"c{index}": block for index, block in enumerate(blocks)}, names)


def _effects(curves: Ints, parents: Floats) -> Floats:
    """Return each parent's contribution, as rows × parents."""
    return np.reshape([CURVES[k](x) for k, x in zip(curves, parents.T, strict=True)], parents.T.shape).T


@dataclass(frozen=True)
class Unchanged:
    """The mechanism is the same in all contexts, while each parent's location and scale move."""

    parents: int = 2
    sizes: tuple[int, ...] = (500,)
    drift: float = 0.5  # the typical distance between two contexts, in standard deviations of each parent
    parent_law: str = "normal"
    noise_law: str = "normal"
    form: str = "additive"
    may_be_conservative: bool = False

    def sample(self, rng: Generator, contexts: int) -> MultiContextData:
        curves, blocks = rng.integers(len(CURVES), size=self.parents), []
        for size in islice(cycle(self.sizes), contexts):
            x = LAWS[self.parent_law](rng, (size, self.parents)) * rng.uniform(0.8, 1.25, self.parents)
            x += rng.normal(0, self.drift / 2**0.5, self.parents)
            if self.form in ("binary", "tied"):
                x = (x > 0) * 2.0 - 1 if self.form == "binary" else np.round(x * 1.5) / 1.5
            effects, noise = _effects(curves, x), LAWS[self.noise_law](rng, size)
            y = effects.sum(axis=1) + noise
            if self.form == "interacting":
                y += effects[:, 0] * x[:, 1] + np.maximum(x[:, 0], x[:, -1])
            elif self.form == "spreading":
                y += noise * np.logaddexp(0, x[:, 0])
            elif self.form in ("binary", "tied"):
                y = (y > effects.sum(axis=1) / 2 + 0.5) * 1.0 if self.form == "binary" else np.round(y)
            blocks.append(np.c_[y, x])
        return _table(blocks)


UNCHANGED = {
    **{f"{count} parents": Unchanged(count) for count in (0, 2, 3, 4, 6)},
    "1 parent": Unchanged(1, drift=1),
    "heavy-tailed noise": Unchanged(noise_law="heavy"),
    "heavy-tailed parents": Unchanged(parent_law="heavy"),
    "ties": Unchanged(form="tied"),
    "binary columns": Unchanged(3, form="binary"),
    "2 interacting parents": Unchanged(form="interacting"),
    "5 interacting parents": Unchanged(5, form="interacting"),
    "noise that grows with a parent": Unchanged(form="spreading"),
    "80 to 1,500 rows, skewed noise": Unchanged(sizes=(80, 1500, 400), noise_law="skewed"),
    "50 rows": Unchanged(sizes=(50,), may_be_conservative=True),
    "parents barely overlap": Unchanged(drift=4, may_be_conservative=True),
}

CHANGES = ("mean", "weight", "noise scale", "noise shape", "functional form")


def changed_pair(change: str | None, parents: int, rows: int, rng: Generator) -> MultiContextData:
    """Return two contexts with a change that is hard to see at 500 rows, or with None no change."""
    curves, drift, blocks = rng.integers(len(CURVES), size=parents), rng.choice([0, 0.4]), list[Floats]()
    for changed in (None, change):
        x = rng.normal(size=(rows, parents)) + drift * len(blocks)
        law = rng.choice(["skewed", "two-humped", "counts"]) if changed == "noise shape" else "normal"
        effects = _effects(curves, x)
        y = effects.sum(axis=1) + LAWS[law](rng, rows) * (1.2 if changed == "noise scale" else 1)
        if changed == "mean":
            y += 0.18
        elif changed == "weight":
            y += 0.22 * effects[:, 0]
        elif changed == "functional form":
            gap = CURVES[(curves[0] + rng.integers(1, len(CURVES))) % len(CURVES)](x[:, 0]) - effects[:, 0]
            y += 0.24 * (gap - gap.mean()) / gap.std()
        blocks.append(np.c_[y, x])
    return _table(blocks)
