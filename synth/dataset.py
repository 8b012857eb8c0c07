"""What every generator returns, and the interface of a generator."""

from dataclasses import dataclass
from typing import Protocol

from numpy.random import Generator

from coco.data import MultiContextData
from coco.knowledge import Targets, Truth


@dataclass(frozen=True)
class Dataset:
    data: MultiContextData
    truth: Truth
    targets: Targets | None = None  # where the design of the contexts is known to the experimenter


class DataGenerator(Protocol):
    """Usually a frozen dataclass that raises InputError on construction if its setting is impossible."""

    def sample(self, rng: Generator) -> Dataset: ...
