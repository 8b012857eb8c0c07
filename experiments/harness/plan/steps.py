"""The steps of a plan. Every seed, and every key under which a result is stored, is derived here."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from experiments.harness.config.catalogue import Method
from experiments.harness.config.experiment import Experiment, Limits
from experiments.harness.config.factory import Factory
from experiments.harness.fingerprint.code import Code, Fingerprints
from experiments.harness.fingerprint.hashing import content_digest, digest
from experiments.harness.worker.tasks import ComputeTable, DrawDataset, RunMethod, Task
from synth.dataset import DataGenerator


@dataclass(frozen=True)
class Step:
    """A task for a worker, with the key under which its outcome is stored."""

    key: str
    task: Task | bytes  # pickled where the process that hands it on cannot import the user's classes
    code: Code
    limits: Limits
    title: str  # for messages
    setting: dict[str, Any]  # stored with the row, so that it can be read without a manifest

    def pickled_task(self) -> bytes:
        """Return the task as it is sent to a worker."""
        return self.task if isinstance(self.task, bytes) else pickle.dumps(self.task)


@dataclass
class Job:
    """The step that draws a data set, and the runs on that data set by their keys."""

    sample: Step | None  # a computed table has no data set
    runs: dict[str, Step] = field(default_factory=dict)

    @property
    def steps(self) -> list[Step]:
        """All steps, in the order in which they are taken."""
        return [step for step in (self.sample, *self.runs.values()) if step]


def sample_steps(
    experiment: Experiment,
    factory: Factory,
    generator: DataGenerator,
    repetitions: Sequence[int | str],
    fingerprints: Fingerprints,
) -> list[Step]:
    """Return the steps that draw a generator's data sets, whose seeds depend on no method."""
    identity, code, files = factory.identity(), fingerprints.code(factory), _file_digests(factory)
    source = {"generator": identity, "parameters": factory.setting(), "seed": experiment.seed}
    limits, steps = experiment.limits, []
    for repetition in repetitions:
        seed = int(digest(experiment.seed, identity, repetition), 16)
        key, setting = digest(seed, code.key, files), source | {"repetition": repetition}
        task = DrawDataset(generator, seed)
        steps.append(Step(key, task, code, limits, f"repetition {repetition}", setting))
    return steps


def add_runs(
    jobs: dict[str, Job], samples: list[Step], method: Method, title: str, fingerprints: Fingerprints
) -> list[str]:
    """Add a run of the method to the job of each data set, and return the keys of the runs."""
    code, task = fingerprints.code(method.factory), RunMethod(method.detector, method.knowledge)
    identity = {"method": method.factory.identity(), "knowledge": method.knowledge}
    method_key = digest(identity, _file_digests(method.factory), code.key)
    setting = identity | {"name": method.name, "parameters": method.factory.setting()}
    keys = [digest(sample.key, method_key) for sample in samples]
    for key, sample in zip(keys, samples, strict=True):
        step = Step(key, task, code, sample.limits, f"{title}, {sample.title}", setting)
        jobs.setdefault(sample.key, Job(sample)).runs.setdefault(key, step)
    return keys


def table_step(experiment: Experiment, name: str, factory: Factory, fingerprints: Fingerprints) -> Step:
    """Return the step that computes one of the tables under an experiment's key `compute`."""
    seed, code = int(digest(experiment.seed, factory.identity()), 16), fingerprints.code(factory)
    key = digest(seed, code.key, _file_digests(factory))
    task = ComputeTable(factory.target, factory.keywords(), seed)
    setting = {"compute": factory.identity(), "seed": experiment.seed}
    return Step(key, task, code, experiment.limits, f"{experiment.name}, {name}", setting)


def _file_digests(factory: Factory) -> list[str]:
    return [content_digest(path) for path in factory.paths()]
