"""The units of work: a step is one task, and a job the runs that share a data set."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experiments.harness.run.fingerprint import Code
from experiments.harness.run.supervisor import Limits, Outcome, Worker
from experiments.harness.run.tasks import Task

Finished = tuple[str, Outcome]  # with the key of its data set or run


@dataclass(frozen=True)
class Step:
    key: str
    task: Task
    code: Code
    limits: Limits
    title: str  # for messages
    setting: dict[str, Any]  # stored with the row, so that it can be read without any layout


@dataclass
class Job:
    sample: Step | None  # None for a computation
    runs: dict[str, Step] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """A step in a form that only a worker opens."""

    key: str
    content: bytes
    limits: Limits

    @classmethod
    def of(cls, step: Step) -> "Request":
        return cls(step.key, pickle.dumps((step.task, step.code)), step.limits)


@dataclass(frozen=True)
class Parcel:
    sample: Request | None
    runs: list[Request]

    @classmethod
    def of(cls, job: Job) -> "Parcel":
        sample = Request.of(job.sample) if job.sample else None
        return cls(sample, [Request.of(step) for step in job.runs.values()])

    def execute(self, worker: Worker) -> Iterator[Finished]:
        """The data set is generated once, and again only if a run takes the worker down."""
        fresh = True
        for position, run in enumerate(self.runs):
            if worker.is_bloated(run.limits):
                worker.stop()
            if self.sample and (fresh or worker.process is None):
                made, fresh = worker.call(self.sample.content, self.sample.limits), False
                if made["status"] != "ok":
                    failure = made | {"message": f"Generating the data: {made['message']}"}
                    yield from ((lost.key, failure) for lost in self.runs[position:])
                    return
                yield self.sample.key, {"truth": made["truth"]}
            yield run.key, worker.call(run.content, run.limits)
