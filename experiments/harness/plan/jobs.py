"""The units of work: a step is one task, and a job the runs that share a data set."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experiments.harness.config.experiment import Limits
from experiments.harness.fingerprint.code import Code
from experiments.harness.worker.supervisor import Outcome, Worker
from experiments.harness.worker.tasks import Task

Finished = tuple[str, Outcome]  # with the key of its data set or run


@dataclass(frozen=True)
class Step:
    """A task, with the key under which its outcome is stored."""

    key: str
    task: Task | bytes  # pickled where the process that hands it on cannot import the user's classes
    code: Code
    limits: Limits
    title: str  # for messages
    setting: dict[str, Any]  # stored with the row, so that it can be read without any manifest

    def pickled_task(self) -> bytes:
        return self.task if isinstance(self.task, bytes) else pickle.dumps(self.task)

    def execute(self, worker: Worker) -> Outcome:
        return worker.call(self.pickled_task(), self.code, self.limits)


@dataclass
class Job:
    """The step that draws a data set, and the runs on it by their keys."""

    sample: Step | None  # None for a computation
    runs: dict[str, Step] = field(default_factory=dict)

    def execute(self, worker: Worker) -> Iterator[Finished]:
        """Yield each outcome. The data set is drawn once, and again only if a run takes the worker down."""
        runs = list(self.runs.values())
        for position, run in enumerate(runs):
            if worker.is_bloated(run.limits):
                worker.stop()
            if self.sample and (position == 0 or worker.process is None):
                drawn = self.sample.execute(worker)
                if drawn["status"] != "ok":
                    failure = drawn | {"message": f"Generating the data: {drawn['message']}"}
                    yield from ((lost.key, failure) for lost in runs[position:])
                    return
                yield self.sample.key, {name: drawn[name] for name in ("truth", "checksum", "dependencies")}
            yield run.key, run.execute(worker)
