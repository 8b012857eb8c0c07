"""What a worker computes. Every stored row depends on this file, so editing it renews them all."""

import json
import random
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from coco.canonical import canonical
from coco.detector import Detector, run_detector
from coco.metrics import evaluate
from experiments.harness.run.knowledge import knowledge_of
from experiments.harness.store.records import prediction_text, truth_text
from synth.dataset import DataGenerator, Dataset

DATA, GRAPH, METHOD = range(3)  # independent streams from one data set's seed


@dataclass
class Bench:
    """What a worker keeps from one task to the next."""

    clock: AbstractContextManager[None]  # times the part of a task that a report should show
    dataset: Dataset | None = None
    seed: int = 0  # that of the data set


class Task(Protocol):
    def __call__(self, bench: Bench) -> dict[str, str]:
        """JSON text for columns of the store."""


@dataclass(frozen=True)
class Sample:
    generator: DataGenerator
    seed: int

    def __call__(self, bench: Bench) -> dict[str, str]:
        bench.dataset = None
        dataset = self.generator.sample(stream(self.seed, DATA))
        if not isinstance(dataset, Dataset):
            raise TypeError(f"sample() returned {type(dataset).__name__}, not a Dataset.")
        canonical(dataset.data)  # cached, so that the first method does not pay for it
        bench.dataset, bench.seed = dataset, self.seed
        return {"truth": truth_text(dataset.truth)}


@dataclass(frozen=True)
class Trial:
    detector: Detector
    knowledge: str

    def __call__(self, bench: Bench) -> dict[str, str]:
        assert bench.dataset is not None
        truth = bench.dataset.truth
        knowledge = knowledge_of(bench.dataset, self.knowledge, np.random.default_rng([bench.seed, GRAPH]))
        rng = stream(bench.seed, METHOD)
        with bench.clock:
            detection = run_detector(self.detector, bench.dataset.data, knowledge, rng=rng)
        scores = {
            name: None if np.isnan(value) else value for name, value in evaluate(detection, truth).items()
        }
        return {"scores": json.dumps(scores), "output": prediction_text(detection)}


@dataclass(frozen=True)
class Computation:
    function: Callable[..., pd.DataFrame]
    arguments: dict[str, Any]
    seed: int

    def __call__(self, bench: Bench) -> dict[str, str]:
        with bench.clock:
            table = pd.DataFrame(self.function(rng=stream(self.seed, DATA), **self.arguments))
        return {"output": json.dumps(table.to_dict("list"), default=_listed)}


def stream(seed: int, purpose: int) -> np.random.Generator:
    """Also seeds the global generators, which some libraries draw from."""
    rng = np.random.default_rng([seed, purpose])
    other = int(rng.integers(2**32))
    random.seed(other)
    np.random.seed(other)  # noqa: NPY002
    return rng


def _listed(value: Any) -> Any:
    return value.tolist()
