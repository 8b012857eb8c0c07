"""Times a run without the libraries that it imports, which only a worker's first run pays for."""

import builtins
import threading
import time
from collections.abc import Callable
from typing import Any

SECONDS_WORTH_NOTING = 0.002


class Stopwatch:
    def __init__(self, on_import: Callable[[float], None]) -> None:
        self.reading: dict[str, float] = {}
        self._on_import = on_import
        self._import = builtins.__import__
        self._depth = 0
        self._start = self._mark = _now()

    def watch_imports(self) -> None:
        builtins.__import__ = self._timed_import

    def __enter__(self) -> None:
        self._start = _now()

    def __exit__(self, *_: object) -> None:
        (wall, cpu), (first_wall, first_cpu) = _now(), self._start
        self.reading = {"seconds": wall - first_wall, "cpu_seconds": cpu - first_cpu}

    def _timed_import(self, *arguments: Any, **keywords: Any) -> Any:
        if threading.current_thread() is not threading.main_thread():
            return self._import(*arguments, **keywords)
        if not self._depth:
            self._mark = _now()
        self._depth += 1
        try:
            return self._import(*arguments, **keywords)
        finally:
            self._depth -= 1
            if time.perf_counter() - self._mark[0] > SECONDS_WORTH_NOTING:
                (wall, cpu), self._mark = self._mark, _now()
                wall, cpu = self._mark[0] - wall, self._mark[1] - cpu
                self._start = (self._start[0] + wall, self._start[1] + cpu)
                self._on_import(wall)


def _now() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()
