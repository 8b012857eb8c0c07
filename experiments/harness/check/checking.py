"""Running checks in worker processes, so that a hang or a crash fails a check too."""

import pickle
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from coco.detector import ContractError
from experiments.harness.config.experiment import Limits
from experiments.harness.worker.supervisor import Outcome, Worker
from experiments.harness.worker.tasks import Task, Workspace, seeded_rng

Check = Callable[[Any], str | None]  # it raises ContractError where its requirement is not met


@dataclass(frozen=True)
class RunCheck(Task):
    """Runs one check on a method or a generator."""

    check: Check
    subject: Any

    def __call__(self, workspace: Workspace) -> dict[str, str]:
        try:
            return {"output": self.check(self.subject) or ""}
        except ContractError as error:
            return {"status": "broken", "message": str(error)}


def run_checks(
    subject: Any, checks: Mapping[str, Check], folders: list[str], limits: Limits
) -> Iterator[tuple[str, str | None]]:
    """Yield each requirement, with how the method or generator fails it, or else with None.

    The first check returns the subject's output as text. If that one fails, no other is run.
    """

    def outcome(worker: Worker, check: Check) -> Outcome:
        return worker.call(pickle.dumps(RunCheck(check, subject)), None, limits)

    (first_requirement, first_check), *others = checks.items()
    worker, other = Worker(folders, hash_seed=0), Worker(folders, hash_seed=1)
    try:
        first = outcome(worker, first_check)
        yield first_requirement, first.get("message")
        if first["status"] != "ok":
            return
        for requirement, check in others:
            yield requirement, outcome(worker, check).get("message")
        differs = outcome(other, first_check).get("output") != first["output"]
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
    """Raise ContractError if the call draws from a global generator that it has not seeded from `rng`."""
    results, states_before, states_after = [], [], []
    for seed in (0, 1):
        seeded_rng(seed, 0)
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
