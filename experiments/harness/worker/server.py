"""The program of a worker process: it takes tasks from a pipe and answers each with an outcome."""

import json
import pickle
import re
import resource
import subprocess
import sys
import traceback
from contextlib import chdir, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from coco.errors import InputError
from coco.parallel import one_blas_thread
from experiments.harness.config.folders import import_from
from experiments.harness.fingerprint.code import Code
from experiments.harness.fingerprint.loaded_code import LoadedCode
from experiments.harness.worker.tasks import Workspace

MB = 2**20
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024  # the unit of `ru_maxrss`


def serve(connection: Connection) -> None:
    """Answer each request twice: when the task is loaded and warmed up, and with its outcome."""
    workspace, loaded = Workspace(), LoadedCode()
    codes: dict[tuple[str, ...], Code | None] = {}  # each is sent only once
    with one_blas_thread():  # its first use searches for the libraries, which no run should pay for
        pass
    while True:
        content, code_key, new_code = connection.recv()
        code = codes.setdefault(code_key, new_code)
        workspace.times, children_mb = {}, _children_peak_mb()
        outcome: dict[str, Any]
        try:
            with chdir("."):  # a method that changes the folder must not disturb the next
                task = pickle.loads(content)
                task.warm_up()
                _reset_peak()
                connection.send(None)
                outcome = {"status": "ok", **task(workspace)}
            if code:
                loaded.check(code)
                outcome["dependencies"] = json.dumps(loaded.uncovered(code))
        except InputError as error:
            outcome = {"status": "refused", "message": str(error)}
        except MemoryError as error:
            outcome = {"status": "out_of_memory", "message": str(error) or "Could not allocate memory."}
        except (Exception, SystemExit) as error:
            outcome = {"status": "error", "message": error_summary(error), "log": traceback.format_exc()}
            if isinstance(error, subprocess.SubprocessError):
                _print_captured(getattr(error, "stderr", None))
        # The system keeps only the largest child so far, so it is this task's only if the figure rose.
        peak_mb = _peak_mb()
        if _children_peak_mb() > children_mb:
            peak_mb = max(peak_mb, _children_peak_mb())
        connection.send(outcome | workspace.times | {"peak_mb": peak_mb})


def error_summary(error: BaseException) -> str:
    """Return the error in one line, with the place where it was raised."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


def _print_captured(output: str | bytes | None) -> None:
    if output:
        print(output.decode(errors="replace") if isinstance(output, bytes) else output, file=sys.stderr)


def _reset_peak() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_bytes(b"5")


def _peak_mb() -> float:
    """Return the peak memory since its reset. Only Linux keeps it; elsewhere the supervisor's samples do."""
    with suppress(OSError):
        peak = re.search(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())
        if peak:
            return int(peak[1]) / 1024
    return psutil.Process().memory_info().rss / MB


def _children_peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * MAXRSS_BYTES / MB


if __name__ == "__main__":
    import_from(sys.argv[2:])
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
