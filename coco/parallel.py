"""Spreading a method's work over threads, with progress on long runs."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Item = TypeVar("Item")
Value = TypeVar("Value")

progress_log = logging.getLogger("coco.progress")  # bars show when this is enabled for INFO
SECONDS_BEFORE_PROGRESS = 2

_limits: list[Any] = []  # one for each open `one_blas_thread` block
_limits_lock = Lock()


def threads(jobs: int) -> AbstractContextManager[object]:
    """Return a context in which `each` uses `jobs` threads, which NumPy lets run side by side."""
    return parallel_config(backend="threading", n_jobs=jobs)


def each(work: Callable[[Item], Value], items: Sequence[Item], label: str) -> list[Value]:
    """Return `work` of every item, in order. It must not share a random generator between items."""
    results = Parallel(require="sharedmem", return_as="generator")(delayed(work)(item) for item in items)
    return list(progress(label, iterable=results, total=len(items)))


def progress(label: str, **counts: object) -> tqdm:
    """Return a bar on standard error that appears only once the work has proved long."""
    quiet = not progress_log.isEnabledFor(logging.INFO)
    return tqdm(desc=label, delay=SECONDS_BEFORE_PROGRESS, leave=False, disable=quiet, **counts)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread: more slow our small matrices down, and make sums depend on the machine.

    The limit is the whole process's. Where blocks overlap in threads, the last to end lifts it.
    """
    with _limits_lock:
        _limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()  # newest first, so the oldest has the user's setting


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # SciPy brings a BLAS of its own, which must be loaded to be found

    return ThreadpoolController().select(user_api="blas")
