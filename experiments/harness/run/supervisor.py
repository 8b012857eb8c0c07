"""A worker process seen from outside: whatever it does, a task ends in an outcome within its limits."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from typing import Any

import psutil

from coco.errors import InputError

Outcome = dict[str, Any]  # columns of the store: status, message, times, peak memory and what the task gave

MB = 2**20
SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_TO_START = 120
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Ends a worker's process group when our end of its pipe closes, so even after `kill -9` of the command.
# A thread in the worker could not do that while native code holds the interpreter lock.
GUARD = ("/bin/sh", "-c", "read line; kill -s KILL 0")


@dataclass(frozen=True)
class Limits:
    seconds: float
    gigabytes: float

    def __post_init__(self) -> None:
        for name, value in (("time_limit", self.seconds), ("memory_limit", self.gigabytes)):
            if not value > 0:
                raise InputError(f"{name} must be above 0, not {value:g}.")

    @property
    def megabytes(self) -> float:
        return self.gigabytes * 1024


class Worker:
    """Starts its process when needed, and again after a failure. `folders` hold the user's modules."""

    def __init__(self, folders: Sequence[str], hash_seed: int = 0) -> None:
        self.folders = folders
        self.environment: Mapping[str, str] = ONE_THREAD | {"PYTHONHASHSEED": str(hash_seed)}
        self.process: psutil.Popen | None = None
        self.closed = False
        self.starting_mb = 0.0

    def call(self, request: bytes, limits: Limits) -> Outcome:
        """`request` is a pickled task, with the code that it must run on."""
        try:
            if self.process is None:
                self._start()
            self.connection.send_bytes(request)
            outcome = self._wait(limits)
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            return {"status": "crashed", "message": f"The worker {_ending(self.stop())}."}
        if outcome["peak_mb"] > limits.megabytes:
            message = f"Used {outcome['peak_mb']:,.0f} MB, over memory_limit={limits.gigabytes:g} GB."
            outcome = {"status": "out_of_memory", "message": message, "peak_mb": outcome["peak_mb"]}
        if outcome["status"] in ("timeout", "out_of_memory"):
            self.stop()
        return outcome

    def is_bloated(self, limits: Limits) -> bool:
        """Have earlier runs left so much memory behind that the next could be blamed for it?"""
        return self.resident_mb() > (self.starting_mb + limits.megabytes) / 2

    def resident_mb(self, children: bool = False) -> float:
        total = 0.0
        if process := self.process:
            with suppress(psutil.Error):
                for member in (process, *(process.children(recursive=True) if children else ())):
                    total += member.memory_info().rss / MB
        return total

    def stop(self) -> int | None:
        """Ends the process and all that it started. Returns its exit status."""
        process, self.process = self.process, None
        if process is None:
            return None
        _kill_group(process)
        self.connection.close()
        self.guard.communicate()
        return process.wait()

    def close(self) -> None:
        """For good, and from any thread: the one inside `call` sees a crash."""
        self.closed = True
        if process := self.process:
            _kill_group(process)

    def _start(self) -> None:
        if self.closed:
            raise EOFError
        self.connection, theirs = Pipe()
        with theirs:
            self.process = psutil.Popen(
                # -P keeps a working folder with its own `experiments` off the front of sys.path.
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "experiments.harness.run.worker",
                    str(theirs.fileno()),
                    *self.folders,
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,  # what a method prints must not mix with our output
                env={**os.environ, **self.environment},
                process_group=0,  # Ctrl-C reaches only the command, which then stops its workers
            )
        self.guard = subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=self.process.pid)
        if self.closed or not self.connection.poll(SECONDS_TO_START):
            raise EOFError
        self.connection.recv_bytes()
        self.starting_mb = self.resident_mb()

    def _wait(self, limits: Limits) -> Outcome:
        started, looks, peak = time.monotonic(), 0, 0.0
        while True:
            if self.connection.poll(SECONDS_BETWEEN_LOOKS):
                reply = pickle.loads(self.connection.recv_bytes())
                if isinstance(reply, dict):
                    return reply | {"peak_mb": max(peak, reply["peak_mb"])}
                started += reply  # seconds spent importing libraries, which are not the method's doing
            elif self.process is None or self.process.status() == psutil.STATUS_ZOMBIE:
                raise EOFError  # a process that it started still holds the pipe open
            looks += 1
            peak = max(peak, self.resident_mb(children=looks % 10 == 0))  # finding children is slow
            seconds = time.monotonic() - started
            if seconds > limits.seconds or peak > limits.megabytes:
                message = f"Stopped at time_limit={limits.seconds:g} seconds."
                return {"status": "timeout", "message": message, "seconds": seconds, "peak_mb": peak}


def _kill_group(process: psutil.Popen) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _ending(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was ended by signal {-int(status)} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
