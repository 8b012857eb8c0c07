"""Finding the values in a store that are not what a command wrote there."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from experiments.harness.store.records import read_truth

MANIFEST_KEYS = {"title", "metrics", "report", "options", "axes", "methods", "entries", "computed"}


def damaged_rows(connection: sqlite3.Connection) -> Iterator[tuple[str, str, int]]:
    """Yield the table, column and row number of each value that cannot be read."""
    for table, checks in CHECKS.items():
        present = [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")]
        columns = [name for name in checks if name in present]
        as_bytes = "".join(f", CAST({name} AS BLOB)" for name in columns)  # text may be invalid UTF-8
        for row, *values in connection.execute(f"SELECT rowid{as_bytes} FROM {table}"):
            for column, value in zip(columns, values, strict=True):
                if value is not None and not _passes(checks[column], value):
                    yield table, column, row


def _passes(check: Callable[[str], bool], value: bytes) -> bool:
    try:
        return check(value.decode())
    except (ValueError, TypeError, KeyError, AttributeError):
        return False


def _is_object(text: str) -> bool:
    return isinstance(json.loads(text), dict)


def _is_number(text: str) -> bool:
    return isinstance(json.loads(text), int | float)


def _are_scores(text: str) -> bool:
    return all(isinstance(score, int | float | None) for score in json.loads(text).values())


def _is_truth(text: str) -> bool:
    return bool(read_truth(text))


def _is_manifest(text: str) -> bool:
    return json.loads(text).keys() >= MANIFEST_KEYS


CHECKS: dict[str, dict[str, Callable[[str], Any]]] = {
    "experiments": {"layout": _is_manifest},
    "code": {"sources": _is_object, "versions": _is_object},
    "datasets": {"setting": _is_object, "truth": _is_truth, "dependencies": _is_object},
    "runs": {"setting": _is_object, "scores": _are_scores, "output": _is_object, "dependencies": _is_object}
    | dict.fromkeys(("seconds", "cpu_seconds", "peak_mb"), _is_number),
}
