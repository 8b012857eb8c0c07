"""Running checks in worker processes, so that a hang or a crash is a finding too."""

import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coco.detector import ContractError
from experiments.harness.config.experiment import Limits
from experiments.harness.worker.supervisor import Outcome, Worker
from experiments.harness.worker.tasks import Task, Workspace, stream

Check = Callable[[Any], str | None]  # its docstring states the promise, and it raises ContractError


@dataclass(frozen=True)
class Probe(Task):
    """One check of one method or generator."""

    check: Check
    subject: Any

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        try:
            return {"output": self.check(self.subject) or ""}
        except ContractError as error:
            return {"status": "broken", "message": str(error)}


def breaches(
    subject: Any, checks: Sequence[Check], folders: list[str], limits: Limits
) -> Iterator[tuple[str, str | None]]:
    """Yield each promise, with how the subject breaks it or None.

    The first check returns the subject's output as text. If that one fails, no other is run.
    """

    def outcome(worker: Worker, check: Check) -> Outcome:
        return worker.call(pickle.dumps(Probe(check, subject)), None, limits)

    worker, other = Worker(folders, hash_seed=0), Worker(folders, hash_seed=1)
    try:
        first = outcome(worker, checks[0])
        yield str(checks[0].__doc__), first.get("message")
        if first["status"] != "ok":
            return
        for check in checks[1:]:
            yield str(check.__doc__), outcome(worker, check).get("message")
        differs = outcome(other, checks[0]).get("output") != first["output"]
        advice = "The answer differs. Look for hash(), a loop over a set, or an unseeded generator."
        yield "Gives the same answer in another process", advice if differs else None
    finally:
        worker.stop()
        other.stop()


def require(holds: bool, otherwise: str) -> None:
    """Raise ContractError with this message unless the condition holds."""
    if not holds:
        raise ContractError(otherwise)


def require_own_randomness(call: Callable[[], Any]) -> None:
    """Call twice under different global seeds. Seeding a global generator from `rng` is allowed."""
    results, states_before, states_after = [], [], []
    for seed in (0, 1):
        stream(seed, 0)
        states_before.append(_global_states())
        results.append(call())
        states_after.append(_global_states())
    advice = "Draw from rng, and from nothing else."
    require(results[0] == results[1], f"Two runs with the same rng differ. {advice}")
    # Equal results may be luck: a subsample that happens not to change a verdict.
    for name, before in states_before[0].items():
        first, second = (states[name] for states in states_after)
        require(first in (before, second), f"It draws from the global generator of {name}. {advice}")


def _global_states() -> dict[str, bytes]:
    states = {"numpy.random": np.random.get_state(), "random": random.getstate()}  # noqa: NPY002
    return {name: pickle.dumps(state) for name, state in states.items()}
