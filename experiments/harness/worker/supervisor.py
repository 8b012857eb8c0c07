"""Supervising a worker process, so that whatever it does, a task ends in an outcome within its limits.

A process pool cannot stand in for this. loky, the one in joblib, replaces a worker that has grown by 300 MB,
and with it the data set and the process whose memory we watch. It also cannot start inside a Dask worker,
which is a daemon, and its workers outlive a `kill -9` of the command while they compute.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil

from experiments.harness.config.experiment import Limits
from experiments.harness.fingerprint.code import Code

Outcome = dict[str, Any]  # columns of the store: status, message, times, peak memory and what the task gave

MB = 2**20
SECONDS_BETWEEN_POLLS = 0.05
POLLS_BETWEEN_CHILD_SEARCHES = 4  # finding a process's children is slow
SECONDS_TO_WARM_UP = 600
LOG_BYTES, MESSAGE_CHARACTERS = 10_000, 300  # kept of the end of what a run prints
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# -P keeps a working folder with its own `experiments` off the front of sys.path, and -u unbuffers output.
WORKER = (sys.executable, "-P", "-u", "-m", "experiments.harness.worker.server")
# When our end of its pipe closes, so even after `kill -9` of the command, the watchdog ends the worker's
# process group ($1) and removes its temporary folder ($2). A thread in the worker could not do that while
# native code holds the interpreter lock.
WATCHDOG = ("/bin/sh", "-c", 'read line; kill -s KILL -- "-$1" 2>/dev/null; command -p rm -rf "$2"', "sh")


class Worker:
    """A process that is started when it is needed, and again after a failure.

    It imports a user's code from `folders`, or from `modules`, which holds files by their relative paths.
    """

    def __init__(
        self, folders: Sequence[str] = (), modules: Mapping[str, bytes] | None = None, hash_seed: int = 0
    ) -> None:
        self.folders, self.modules = folders, modules or {}
        self.environment = ONE_THREAD | {"PYTHONHASHSEED": str(hash_seed)}
        self.process: psutil.Popen | None = None
        self.closed = False
        self.starting_mb = 0.0

    def call(self, task: bytes, code: Code | None, limits: Limits) -> Outcome:
        """Return the outcome of a pickled task, which fails unless the worker has this code."""
        self.printed = b""
        try:
            if self.process is None:
                self._start()
            key = (code.key, *code.scripts) if code else ()  # scripts in one folder share `code.key`
            self.connection.send((task, key, None if key in self.codes_sent else code))
            self.codes_sent.add(key)
            # The first reply is None, once the task has warmed up, unless it fails before that.
            outcome = self._reply(Limits(max(SECONDS_TO_WARM_UP, limits.seconds), limits.gigabytes))
            self.starting_mb = self.starting_mb or self.resident_mb()
            outcome = outcome or self._reply(limits)
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            outcome = {"status": "crashed", "message": f"The worker {_ending(self.stop())}."}
        if outcome.get("peak_mb", 0) > limits.megabytes:
            message = f"Used {outcome['peak_mb']:,.0f} MB, over memory_limit={limits.gigabytes:g} GB."
            outcome = {"status": "out_of_memory", "message": message, "peak_mb": outcome["peak_mb"]}
        if outcome["status"] in ("timeout", "out_of_memory"):
            self.stop()
        return _with_output(outcome, self.printed.decode(errors="replace"))

    def holds_stale_memory(self, limits: Limits) -> bool:
        """Return whether earlier runs left so much memory behind that the next could be blamed for it."""
        return self.resident_mb() > (self.starting_mb + limits.megabytes) / 2

    def resident_mb(self, children: bool = False) -> float:
        """Return the memory that the process holds now."""
        total, process = 0.0, self.process
        if process:
            with suppress(psutil.Error):
                members = [process, *process.children(recursive=True)] if children else [process]
                for member in members:
                    total += member.memory_info().rss / MB
        return total

    def stop(self) -> int | None:
        """End the process and all that it started, and return its exit status."""
        process, self.process = self.process, None
        if process is None:
            return None
        self._kill(process)
        self._pass_on_output()
        self.output.close()
        self.connection.close()
        self.watchdog.wait()
        return process.wait()

    def close(self) -> None:
        """End the process for good. From another thread, this makes a running `call` see a crash."""
        self.closed, process = True, self.process
        if process:
            self._kill(process)

    def _kill(self, process: psutil.Popen) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        assert self.watchdog.stdin is not None
        self.watchdog.stdin.close()

    def _start(self) -> None:
        if self.closed:
            raise EOFError
        # A run that is killed cannot remove its temporary files, so they go in a folder of ours.
        scratch = mkdtemp(prefix="coco-")
        copies = Path(scratch, "modules")
        for name, content in self.modules.items():
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            (copies / name).write_bytes(content)
        self.connection, theirs = Pipe()
        with theirs:
            process = psutil.Popen(
                [*WORKER, str(theirs.fileno()), *self.folders, str(copies)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**os.environ, **self.environment, "TMPDIR": scratch},
                process_group=0,  # Ctrl-C reaches only the command, which then stops its workers
            )
        watchdog = [*WATCHDOG, str(process.pid), scratch]
        self.watchdog = subprocess.Popen(watchdog, stdin=subprocess.PIPE, process_group=0)
        self.process, self.output, self.starting_mb = process, process.stdout, 0.0
        self.codes_sent: set[tuple[str, ...]] = set()
        os.set_blocking(self.output.fileno(), False)
        if self.closed:  # meanwhile, by another thread
            raise EOFError

    def _reply(self, limits: Limits) -> Any:
        """Return the worker's next message, or an outcome of our own if it passes a limit first."""
        started, polls, peak = time.monotonic(), 0, 0.0
        while True:
            ready = wait([self.connection, self.output], SECONDS_BETWEEN_POLLS)
            if self.output in ready:
                self._pass_on_output()
            if self.connection in ready:
                reply = self.connection.recv()
                if reply is not None:
                    reply["peak_mb"] = max(peak, reply["peak_mb"])
                return reply
            seconds = time.monotonic() - started
            if seconds < (polls + 1) * SECONDS_BETWEEN_POLLS:
                continue
            if self.process is None or self.process.status() == psutil.STATUS_ZOMBIE:
                raise EOFError  # a process that it started still holds the pipe open
            polls += 1
            peak = max(peak, self.resident_mb(children=polls % POLLS_BETWEEN_CHILD_SEARCHES == 0))
            if peak > limits.megabytes:
                return {"status": "out_of_memory", "peak_mb": peak}  # `call` words the message
            if seconds > limits.seconds:
                message = f"Stopped at time_limit={limits.seconds:g} seconds."
                return {"status": "timeout", "message": message, "seconds": seconds, "peak_mb": peak}

    def _pass_on_output(self) -> None:
        """Copy what the worker has printed to our standard error, and keep the end of it."""
        with suppress(OSError):  # there is nothing to read, or our own standard error is gone
            text = os.read(self.output.fileno(), MB)
            self.printed = (self.printed + text)[-LOG_BYTES:]
            os.write(2, text)


def _with_output(outcome: Outcome, printed: str) -> Outcome:
    """Return the outcome with what the run printed, whose end often names the cause of a failure."""
    if not printed.strip():
        return outcome
    if outcome["status"] in ("error", "crashed"):
        outcome["message"] += f" Its output ends: {' '.join(printed.split())[-MESSAGE_CHARACTERS:]}"
    return outcome | {"log": printed + outcome.get("log", "")}


def _ending(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was ended by signal {-int(status)} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
