"""What every generator returns, and the interface of a generator."""

from dataclasses import dataclass
from typing import Protocol

from numpy.random import Generator

from coco.data import MultiContextData
from coco.knowledge import Targets, Truth


@dataclass(frozen=True)
class Dataset:
    """Data from several contexts, with the truth about it.

    Attributes
    ----------
    data : MultiContextData
        The rows that a method gets.
    truth : Truth
        The graph and the confounded pairs, against which a method is scored.
    targets : dict, optional
        The variables on which each context intervenes, where an experimenter would know them.

    Examples
    --------
    >>> from numpy.random import default_rng
    >>> from synth.eq3 import Eq3
    >>> dataset = Eq3(n_variables=2).sample(default_rng(0))
    >>> dataset.truth.latents
    {'Z1': ('X1', 'X2')}
    """

    data: MultiContextData
    truth: Truth
    targets: Targets | None = None


class DataGenerator(Protocol):
    """A generator, which is usually a frozen dataclass that refuses impossible settings when it is made."""

    def sample(self, rng: Generator) -> Dataset: ...
