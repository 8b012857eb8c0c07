"""Running jobs on a Dask cluster, through joblib's backend.

Each Dask thread drives a worker process of ours, as a local thread does, so the limits are the same and a
crash never takes a Dask worker down. A user's own modules travel with the jobs.
"""

import threading
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import Parallel, delayed

from coco.errors import InputError
from experiments.harness.config.folders import PACKAGES
from experiments.harness.run.fingerprint import Source
from experiments.harness.run.jobs import Finished, Job, Parcel
from experiments.harness.run.supervisor import Worker

_crew: dict[tuple[str, int], tuple[Worker, TemporaryDirectory]] = {}  # on a Dask worker: by client and thread


def on_dask(
    jobs: Sequence[Job], sources: Mapping[str, Source], address: str
) -> Generator[list[Finished], None, None]:
    if not find_spec("distributed"):
        raise InputError("dask= needs an extra: pip install 'coco-confounding[dask]'")
    from distributed import KilledWorker

    from experiments.harness.run.dask_backend import Backend

    modules, backend = _users_modules(sources), Backend(address)
    with backend.client as client:
        # Not as arguments: joblib would scatter large ones, and scattered data dies with its worker.
        calls = (delayed(partial(_execute, client.id, modules, Parcel.of(job)))() for job in jobs)
        spread = Parallel(
            -1, backend, return_as="generator_unordered", pre_dispatch="4 * n_jobs + 16", batch_size=1
        )
        try:
            with closing(spread(calls)) as batches:
                yield from batches
        except (KilledWorker, CancelledError) as error:
            cause = "Its workers keep dying" if isinstance(error, KilledWorker) else "Its scheduler is gone"
            raise OSError(f"Dask gave up. {cause}. The same command goes on where it stopped.") from error
        finally:
            if client.status == "running":
                with suppress(OSError):
                    others = set(client.run_on_scheduler(_clients)) - {client.id}
                    client.run(_keep_only, others, on_error="ignore")


def _users_modules(sources: Mapping[str, Source]) -> dict[str, bytes]:
    """By their paths under a folder on sys.path. Our own packages must be installed on the cluster."""
    ours = [Path(__file__).resolve().parents[3] / package for package in PACKAGES]
    modules = {}
    for name, source in sources.items():
        if not any(map(source.path.resolve().is_relative_to, ours)):
            folders = name.split(".") if source.path.stem == "__init__" else name.split(".")[:-1]
            modules["/".join([*folders, source.path.name])] = source.path.read_bytes()
    return modules


def _execute(client: str, modules: Mapping[str, bytes], parcel: Parcel) -> list[Finished]:
    if (place := (client, threading.get_ident())) not in _crew:
        folder = TemporaryDirectory(prefix="coco-")
        for name, content in modules.items():
            Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder.name, name).write_bytes(content)
        _crew[place] = Worker([folder.name]), folder
    return list(parcel.execute(_crew[place][0]))


def _clients(dask_scheduler: Any) -> list[str]:
    return list(dask_scheduler.clients)


def _keep_only(clients: Iterable[str]) -> None:
    """Also ends the processes that a killed command left behind."""
    for place in [place for place in list(_crew) if place[0] not in clients]:
        worker, folder = _crew.pop(place)
        worker.close()
        folder.cleanup()
