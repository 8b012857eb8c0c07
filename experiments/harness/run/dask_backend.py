"""joblib's Dask backend, mended where it would stay on this machine or wait for ever."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from distributed import Client
from joblib._dask import DaskDistributedBackend

from coco.errors import InputError

SECONDS_TO_CONNECT = 10
SECONDS_TO_WAIT_FOR_WORKERS = 600


class Backend(DaskDistributedBackend):
    def __init__(self, address: str) -> None:
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        super().__init__(client=client, wait_for_workers_timeout=SECONDS_TO_WAIT_FOR_WORKERS)

    def effective_n_jobs(self, n_jobs: int) -> int:
        """With 1, joblib would run everything in the calling process."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future:
        """joblib is otherwise never told of a task that Dask gave up on."""

        def report_loss(done: Future) -> None:
            if error := done.exception():
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(report_loss)
        return future
