"""Finding the values in a store that cannot be read."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from experiments.harness.store.records import read_truth

MANIFEST_KEYS = {"title", "metrics", "report", "options", "axes", "methods", "entries", "computed"}


def _is_object(text: str) -> bool:
    return isinstance(json.loads(text), dict)


def _is_number(text: str) -> bool:
    return isinstance(json.loads(text), int | float)


def _are_scores(text: str) -> bool:
    return all(isinstance(score, int | float | None) for score in json.loads(text).values())


# For each table and column, a function that returns false, or raises, on a corrupt value.
VALIDATORS: dict[str, dict[str, Callable[[str], Any]]] = {
    "experiments": {"layout": lambda text: json.loads(text).keys() >= MANIFEST_KEYS},
    "code": {"sources": _is_object, "versions": _is_object},
    "datasets": {"setting": _is_object, "truth": read_truth, "dependencies": _is_object},
    "runs": {"setting": _is_object, "scores": _are_scores, "output": _is_object, "dependencies": _is_object}
    | dict.fromkeys(("seconds", "cpu_seconds", "peak_mb"), _is_number),
}


def corrupt_values(connection: sqlite3.Connection) -> Iterator[tuple[str, str, int]]:
    """Yield the table, column and row number of each value that cannot be read."""
    for table, validators in VALIDATORS.items():
        columns = [name for name in column_names(connection, table) if name in validators]
        as_bytes = "".join(f", CAST({name} AS BLOB)" for name in columns)  # text may be invalid UTF-8
        for row, *values in connection.execute(f"SELECT rowid{as_bytes} FROM {table}"):
            for column, value in zip(columns, values, strict=True):
                try:
                    is_valid = value is None or validators[column](value.decode())
                except (ValueError, TypeError, KeyError, AttributeError):
                    is_valid = False
                if not is_valid:
                    yield table, column, row


def column_names(connection: sqlite3.Connection, table: str) -> list[str]:
    """Return the columns that a table has in this store."""
    return [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")]
