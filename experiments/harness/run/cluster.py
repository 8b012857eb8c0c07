"""Running jobs on a Dask cluster.

Each Dask thread drives a worker process of ours, as a local thread does, so the limits are the same and a
crash never takes a Dask worker down. A user's own modules travel with the jobs.
"""

import pickle
import threading
import time
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from itertools import islice
from typing import Any

from coco.errors import InputError
from experiments.harness.fingerprint.code import project_files
from experiments.harness.fingerprint.hashing import content_digest, digest
from experiments.harness.plan.steps import Job, Step
from experiments.harness.run.pool import SECONDS_BETWEEN_SAVES, Finished, execute
from experiments.harness.worker.supervisor import Worker

SECONDS_TO_CONNECT = 10
SECONDS_TO_WAIT_FOR_WORKERS = 600
JOBS_FOR_EACH_THREAD = 16  # submitted ahead; all at once could swamp the scheduler

_workers: dict[tuple[str, int], Worker] = {}  # on a Dask worker: our processes, by client and thread


def on_dask(jobs: Sequence[Job], address: str) -> Generator[list[Finished], None, None]:
    """Run the jobs on the cluster of this scheduler, and yield their outcomes in batches."""
    if not find_spec("distributed"):
        raise InputError("dask= needs an extra: pip install 'coco-confounding[dask]'")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            yield from _submit_and_gather(client, jobs)
        except ImportError as error:
            advice = "Install this release of coco-confounding on every worker."
            raise InputError(f"A Dask worker cannot load the project: {error}. {advice}") from error
        except (KilledWorker, CancelledError) as error:
            cause = "Its workers keep dying" if isinstance(error, KilledWorker) else "Its scheduler is gone"
            raise OSError(f"Dask gave up. {cause}. The same command goes on where it stopped.") from error


def _submit_and_gather(client: Any, jobs: Sequence[Job]) -> Generator[list[Finished], None, None]:
    # A local function is sent by value, so a worker that lacks the project answers with an ImportError.
    # If Dask itself failed to unpickle a task, that worker would exit.
    def unpickle_and_call(function: bytes, *arguments: Any) -> Any:
        return pickle.loads(function)(*arguments)

    client.wait_for_workers(1, timeout=SECONDS_TO_WAIT_FOR_WORKERS)
    project = _project_digest()
    client.run(unpickle_and_call, pickle.dumps(_require_same_project), project)
    modules = client.submit(pickle.loads, pickle.dumps(_users_modules(jobs)))  # scattered data could be lost
    calls = (pickle.dumps(partial(_execute, client.id, project, _with_pickled_tasks(job))) for job in jobs)
    running: set[Any] = set()
    try:
        while True:
            room = JOBS_FOR_EACH_THREAD * max(sum(client.nthreads().values()), 1) - len(running)
            for call in islice(calls, max(room, 0)):
                running.add(client.submit(unpickle_and_call, call, modules, pure=False))
            if not running:
                return
            time.sleep(SECONDS_BETWEEN_SAVES)
            done = [future for future in running if future.done()]
            running.difference_update(done)
            yield [item for outcomes in client.gather(done, errors="skip") for item in outcomes]
            for future in done:
                if future.status in ("error", "cancelled"):
                    future.result()
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.cancel(list(running))
                clients = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.clients))
                others = set(clients) - {client.id}
                client.run(unpickle_and_call, pickle.dumps(_close_workers_except), others, on_error="ignore")


def _users_modules(jobs: Iterable[Job]) -> dict[str, bytes]:
    """Return the user's Python files, by their paths under a folder on sys.path."""
    codes = {step.code.key: step.code for job in jobs for step in job.steps}
    modules: dict[str, bytes] = {}
    # A class's own folder has the number 0, and wins over the working folder.
    for name, path in sorted(item for code in codes.values() for item in code.users_files.items()):
        if path.suffix == ".py":
            modules.setdefault(name.partition("/")[2], path.read_bytes())
    return modules


def _with_pickled_tasks(job: Job) -> Job:
    """Return the job with its tasks pickled, since only our worker process can import the user's classes."""

    def pickled(step: Step) -> Step:
        return replace(step, task=step.pickled_task(), setting={})

    sample = pickled(job.sample) if job.sample else None
    return Job(sample, {key: pickled(step) for key, step in job.runs.items()})


@cache
def _project_digest() -> str:
    return digest({name: content_digest(path) for name, path in project_files().items()})


def _require_same_project(project: str) -> None:
    if project != _project_digest():
        raise InputError("A Dask worker has other code of coco-confounding. Install this, and restart it.")


def _execute(client: str, project: str, job: Job, modules: Mapping[str, bytes]) -> list[Finished]:
    _require_same_project(project)  # this worker may have joined after the first check
    owner = (client, threading.get_ident())
    if owner not in _workers:
        _workers[owner] = Worker(modules=modules)
    return list(execute(job, _workers[owner]))


def _close_workers_except(clients: Collection[str]) -> None:
    """End the processes of all other clients, including those that a killed command left behind."""
    for client, thread in list(_workers):
        if client not in clients:
            _workers.pop((client, thread)).close()
