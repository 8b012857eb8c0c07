"""The program of a worker process: it takes tasks from a pipe and answers each with an outcome."""

import pickle
import re
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from coco.errors import InputError
from coco.parallel import one_blas_thread
from experiments.harness.config.folders import import_from
from experiments.harness.run.fingerprint import Code, read_source, version_of
from experiments.harness.run.stopwatch import Stopwatch
from experiments.harness.run.tasks import Bench


class StaleCodeError(RuntimeError):
    """A row would be stored under the key of other code than made it."""


def serve(connection: Connection) -> None:
    stopwatch = Stopwatch(on_import=connection.send)
    bench = Bench(stopwatch)
    loaded: dict[str, str] = {}
    with one_blas_thread():  # its first use searches for the libraries, which no run should pay for
        connection.send("ready")
    stopwatch.watch_imports()
    while True:
        request, stopwatch.reading = connection.recv_bytes(), {}
        _reset_peak()
        outcome: dict[str, Any]
        try:
            task, code = pickle.loads(request)
            outcome = {"status": "ok", **task(bench)}
            _check_code(code, loaded)
        except InputError as error:
            outcome = {"status": "refused", "message": str(error)}
        except MemoryError as error:
            outcome = {"status": "out_of_memory", "message": str(error) or "Could not allocate memory."}
        except (Exception, SystemExit) as error:
            outcome = {"status": "error", "message": described(error)}
        connection.send(outcome | stopwatch.reading | {"peak_mb": _peak_mb()})


def _check_code(code: Code | None, loaded: dict[str, str]) -> None:
    """A file may be edited between the command's start and its import here, and a cluster may differ."""
    if code is None:
        return
    for library, version in code.versions.items():
        if (library == "python" or library in sys.modules) and version_of(library) != version:
            raise StaleCodeError(f"The worker has {library} {version_of(library)}, the command {version}.")
    for name in code.sources.keys() & sys.modules.keys():
        if name not in loaded and (spec := sys.modules[name].__spec__):
            loaded[name] = read_source(spec).digest
        if loaded[name] != code.sources[name]:
            raise StaleCodeError(f"{name} differs from when the command started. Run the command again.")


def described(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


def _reset_peak() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def _peak_mb() -> float:
    """Linux keeps the peak. Elsewhere the supervisor's samples stand in for it."""
    with suppress(OSError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text()):
            return int(peak[1]) / 1024
    return psutil.Process().memory_info().rss / 2**20


if __name__ == "__main__":
    import_from(sys.argv[2:])
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
