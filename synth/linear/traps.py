"""Data on which a test of independence easily raises a false alarm. Each can also have a hidden cause."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.errors import InputError, require_count, require_probability
from coco.graph import Graph
from coco.knowledge import Truth, pairs_within
from synth.dataset import Dataset
from synth.linear.hidden_cause import Linear, Sized


@dataclass(frozen=True)
class Serial(Linear):
    """A linear model whose noise and hidden cause are stationary AR(1) series.

    Only the order of the rows shows that they depend on each other.

    Parameters
    ----------
    n_contexts, n_rows, n_variables : int
        The numbers of contexts, of rows in each, and of observed variables.
    confounded : bool
        Whether three variables share a hidden cause.
    autocorrelation : float
        The correlation of consecutive values of the noise.

    Examples
    --------
    >>> Serial(confounded=False).sample(np.random.default_rng(0)).truth.confounded
    frozenset()
    """

    autocorrelation: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        require_probability("autocorrelation", self.autocorrelation)

    def noise(self, rng: Generator) -> Floats:
        from scipy.signal import lfilter

        innovations = rng.standard_normal(self.shape)
        innovations[:, 1:] *= np.sqrt(1 - self.autocorrelation**2)
        return lfilter([1], [1, -self.autocorrelation], innovations)


@dataclass(frozen=True)
class RepeatedMeasures(Linear):
    """Each subject is measured several times. Rows are shuffled, and `data.clusters` names the subject."""

    n_repeats: int = 10
    subject_share: float = 0.7  # of the variance of the noise and of the hidden cause

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("n_repeats", self.n_repeats, 1)
        require_probability("subject_share", self.subject_share)
        if self.n_rows % self.n_repeats:
            raise InputError(f"n_rows={self.n_rows} must be a multiple of n_repeats={self.n_repeats}.")

    def sample(self, rng: Generator) -> Dataset:
        dataset = super().sample(rng)
        rows = np.arange(self.n_contexts * self.n_rows)
        data = replace(dataset.data, clusters=rows // self.n_repeats)
        return replace(dataset, data=data.take(rng.permuted(rows.reshape(self.shape), axis=1).ravel()))

    def noise(self, rng: Generator) -> Floats:
        subjects = rng.standard_normal((self.n_contexts, self.n_rows // self.n_repeats))
        lasting = np.sqrt(self.subject_share) * subjects.repeat(self.n_repeats, axis=1)
        return lasting + np.sqrt(1 - self.subject_share) * rng.standard_normal(self.shape)


@dataclass(frozen=True)
class RareEvents(Sized):
    """Events with rates of 1%, 5% and 2%, the OR of the first two, and a reading of that with 5% errors.

    A hidden state, present in a tenth of the rows, makes the first two events ten times as likely. In the
    clean case each of them has a state of its own.
    """

    n_rows: int = 1000

    def sample(self, rng: Generator) -> Dataset:
        shared = self._relative_risk(rng)
        columns = {}
        for name, rate in (("A", 0.01), ("B", 0.05)):
            risk = shared if self.confounded else self._relative_risk(rng)
            columns[name] = rng.random(self.shape) < rate * risk
        columns["C"] = rng.random(self.shape) < 0.02
        columns["either"] = columns["A"] | columns["B"]
        columns["reading"] = columns["either"] ^ (rng.random(self.shape) < 0.05)
        graph = Graph(columns, [("A", "either"), ("B", "either"), ("either", "reading")])
        latents = {"Z": ("A", "B")} if self.confounded else {}
        data = self.table({name: column.astype(np.float64) for name, column in columns.items()})
        return Dataset(data, Truth(graph, pairs_within(latents.values()), latents=latents))

    def _relative_risk(self, rng: Generator) -> Floats:
        """Return each row's factor on an event's rate. Its mean is 1."""
        return np.where(rng.random(self.shape) < 0.1, 10, 1) / 1.9
