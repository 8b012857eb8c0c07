"""The tasks that a worker computes."""

import json
import random
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from coco.canonical import canonical
from coco.detector import Detector, run_detector
from coco.metrics import evaluate
from experiments.harness.store.records import checksum, prediction_text, truth_text
from experiments.harness.worker.knowledge import knowledge_of
from synth.dataset import DataGenerator, Dataset

DATA, GRAPH, METHOD = range(3)  # independent streams from one data set's seed


@dataclass
class Workspace:
    """What a worker keeps from one task to the next."""

    dataset: Dataset | None = None
    seed: int = 0  # that of the data set
    times: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Time the part of a task that a report should show, with the programs that it waits for."""
        wall, cpu = time.perf_counter(), cpu_seconds()
        try:
            yield
        finally:
            self.times = {"seconds": time.perf_counter() - wall, "cpu_seconds": cpu_seconds() - cpu}


class Task:
    """One piece of work for a worker."""

    def warm_up(self) -> None:
        """Do what should count neither in the task's time nor against its limit."""

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        """Return text for columns of the store."""
        raise NotImplementedError


@dataclass(frozen=True)
class DrawDataset(Task):
    """Draws a data set, which the runs after it use."""

    generator: DataGenerator
    seed: int

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        workspace.dataset = None
        dataset = self.generator.sample(seeded_rng(self.seed, DATA))
        if not isinstance(dataset, Dataset):
            raise TypeError(f"sample() returned {type(dataset).__name__}, not a Dataset.")
        canonical(dataset.data)  # cached, so that the first method does not pay for it
        workspace.dataset, workspace.seed = dataset, self.seed
        return {"truth": truth_text(dataset.truth), "checksum": checksum(dataset)}


@dataclass(frozen=True)
class RunMethod(Task):
    """Runs a method on the data set that was drawn last, and scores it."""

    detector: Detector
    knowledge: str

    def warm_up(self) -> None:
        if hasattr(self.detector, "warm_up"):
            self.detector.warm_up()

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        assert workspace.dataset is not None
        dataset, seed = workspace.dataset, workspace.seed
        knowledge = knowledge_of(dataset, self.knowledge, np.random.default_rng([seed, GRAPH]))
        rng = seeded_rng(seed, METHOD)
        with workspace.timed():
            detection = run_detector(self.detector, dataset.data, knowledge, rng=rng)
        metrics = evaluate(detection, dataset.truth)
        scores = {name: None if np.isnan(value) else value for name, value in metrics.items()}
        return {"scores": json.dumps(scores), "output": prediction_text(detection)}


@dataclass(frozen=True)
class ComputeTable(Task):
    """Calls a function that returns a table."""

    function: Callable[..., pd.DataFrame]
    arguments: dict[str, Any]
    seed: int

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        with workspace.timed():
            table = pd.DataFrame(self.function(rng=seeded_rng(self.seed, DATA), **self.arguments))
        return {"output": json.dumps(table.to_dict("list"), default=lambda array: array.tolist())}


def seeded_rng(seed: int, purpose: int) -> np.random.Generator:
    """Return a generator for one purpose, and seed the global ones, from which some libraries draw."""
    rng = np.random.default_rng([seed, purpose])
    other = int(rng.integers(2**32))
    random.seed(other)
    np.random.seed(other)  # noqa: NPY002
    return rng


def cpu_seconds() -> float:
    """Return the time that this process and its finished children have used."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
