"""The results of one folder, in SQLite. Its transactions survive a kill, a full disk and a second command."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coco.errors import InputError
from coco.metrics import METRICS
from experiments.harness.store.integrity import column_names, corrupt_values

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"CoCo")
SECONDS_TO_WAIT_FOR_LOCK = 600
DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")
SCHEMA = (
    "CREATE TABLE experiments (name TEXT PRIMARY KEY, layout TEXT NOT NULL)",
    "CREATE TABLE code (key TEXT PRIMARY KEY, sources TEXT NOT NULL, versions TEXT NOT NULL)",
    "CREATE TABLE datasets (key TEXT PRIMARY KEY, setting TEXT NOT NULL, code TEXT NOT NULL, truth TEXT)",
    """CREATE TABLE runs (
        key TEXT PRIMARY KEY, dataset TEXT, setting TEXT NOT NULL, code TEXT NOT NULL, status TEXT NOT NULL,
        message TEXT, seconds REAL, cpu_seconds REAL, peak_mb REAL, scores TEXT,
        finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, output TEXT
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
# Stores of release 0.1.0 lack these columns, until a command writes to them.
OPTIONAL_COLUMNS = {"datasets": ("checksum", "dependencies"), "runs": ("log", "dependencies")}
REPORT_FILES = ("results.csv", "report.html", "failures.csv", ".written")
MEASURES = ("seconds", "cpu_seconds", "peak_mb")
# A generator's parameter with one of these names keeps its prefix in results.csv.
RESULT_COLUMNS = (
    *("experiment", "panel", "case", "generator", "method", "parameters", "knowledge", "oracle", "seed"),
    *("repetition", "status", "message", "dataset", "run", "pairs", "true_pairs", *METRICS, *MEASURES),
)

Manifest = dict[str, Any]  # the settings and runs that an experiment's report shows


@dataclass(frozen=True)
class Store:
    """The file results.sqlite in a folder. docs/sweeps.md describes its tables."""

    folder: Path

    @classmethod
    def create(cls, folder: Path, also_writes: Iterable[str] = ()) -> "Store":
        """Open a store for writing, or start one. Corrupt rows are dropped, and so computed again.

        A folder without a store is refused if it holds a report's file, or a name in `also_writes`.
        """
        store = cls(folder)
        for path in (folder / name for name in (*REPORT_FILES, *also_writes)):
            if os.path.lexists(path) and not store.path.exists():
                raise InputError(
                    f"{path} belongs to no result store and would be overwritten. Choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
        with store._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if store._format(connection) is None:
                for statement in SCHEMA:
                    connection.execute(statement)
            for table, columns in OPTIONAL_COLUMNS.items():
                for column in columns:
                    if column not in column_names(connection, table):
                        connection.execute(f"ALTER TABLE {table} ADD COLUMN {column} TEXT")
            for table, _, row in list(corrupt_values(connection)):
                connection.execute(f"DELETE FROM {table} WHERE rowid = ?", [row])
        return store

    @classmethod
    def open(cls, folder: Path) -> "Store":
        """Open a store for reading. Nothing in it is changed."""
        store = cls(folder)
        if store.path.is_file():
            with store._connect() as connection:
                if store._format(connection):
                    for table, column, row in corrupt_values(connection):
                        raise InputError(
                            f"{store.path} is corrupt, in column {column} of row {row} of table {table}. "
                            "The coco run command that wrote it computes such rows again."
                        )
                    return store
        raise InputError(f"{folder} holds no results. Give the out= folder of a coco run.")

    @property
    def path(self) -> Path:
        return self.folder / "results.sqlite"

    def save_manifests(self, manifests: dict[str, Manifest], codes: Iterable[Any]) -> None:
        """Replace these experiments' manifests, and record the code behind their runs."""
        with self._connect() as connection:
            for name, manifest in manifests.items():  # two statements, as older SQLite has no upsert
                connection.execute("INSERT OR IGNORE INTO experiments VALUES (?, '')", [name])
                text = json.dumps(manifest)
                connection.execute("UPDATE experiments SET layout = ? WHERE name = ?", [text, name])
            connection.executemany(
                "INSERT OR IGNORE INTO code VALUES (?, ?, ?)",
                [(code.key, json.dumps(code.sources), json.dumps(code.versions)) for code in codes],
            )

    def save(self, rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Add rows to their tables, in one transaction. A failure never replaces a result."""
        with self._connect() as connection:
            for table, row in rows:
                if table == "runs":
                    connection.execute("DELETE FROM runs WHERE key = ? AND status != 'ok'", [row["key"]])
                places = ", ".join("?" * len(row))
                connection.execute(
                    f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({places})", list(row.values())
                )

    def forget(self, keys: Iterable[str]) -> None:
        """Delete these runs and data sets, and the runs on those data sets."""
        with self._connect() as connection:
            connection.execute("CREATE TEMPORARY TABLE outdated (key TEXT PRIMARY KEY)")
            if connection.executemany("INSERT INTO outdated VALUES (?)", zip(keys)).rowcount > 0:
                connection.execute("DELETE FROM runs WHERE key IN outdated OR dataset IN outdated")
                connection.execute("DELETE FROM datasets WHERE key IN outdated")

    def finished(self) -> set[str]:
        """Return the keys of the runs that have a result."""
        has_data = "dataset IS NULL OR dataset IN (SELECT key FROM datasets)"
        return {key for (key,) in self.select(f"SELECT key FROM runs WHERE status = 'ok' AND ({has_data})")}

    def manifests(self) -> dict[str, Manifest]:
        """Return each experiment's manifest, by the experiment's name."""
        rows = self.select("SELECT name, layout FROM experiments ORDER BY rowid")
        return {name: json.loads(manifest) for name, manifest in rows}

    def code_keys(self) -> set[str]:
        """Return the keys of the code behind the stored runs. There are none where there is no store yet."""
        if not self.path.is_file():
            return set()
        with self._connect() as connection:
            rows = connection.execute("SELECT key FROM code") if self._format(connection) else ()
            return {key for (key,) in rows}

    def logs(self) -> dict[str, str]:
        """Return the end of what each run printed, and its traceback, by the run's key."""
        return self._optional_column("runs", "log")

    def checksums(self) -> dict[str, str]:
        """Return the checksum of each data set, by its key."""
        return self._optional_column("datasets", "checksum")

    def dependencies(self) -> dict[str, dict[str, str]]:
        """Return the files, with their hashes, that a run or a data set used and its key does not cover."""
        both = "SELECT key, dependencies FROM runs UNION ALL SELECT key, dependencies FROM datasets"
        rows = self.select(f"SELECT * FROM ({both}) WHERE dependencies != ?", "{}")
        return {key: json.loads(text) for key, text in rows}

    def rows(self, table: str) -> dict[str, dict[str, Any]]:
        """Return all rows of `runs`, `datasets` or `code`, by key."""
        with self._connect() as connection:
            connection.row_factory = sqlite3.Row
            return {row["key"]: dict(row) for row in connection.execute(f"SELECT * FROM {table}")}

    def select(self, query: str, *values: Any) -> list[Any]:
        """Return the rows of an SQL query."""
        with self._connect() as connection:
            return connection.execute(query, values).fetchall()

    def _optional_column(self, table: str, column: str) -> dict[str, str]:
        with self._connect() as connection:
            if column not in column_names(connection, table):
                return {}
            return dict(connection.execute(f"SELECT key, {column} FROM {table} WHERE {column} IS NOT NULL"))

    def _format(self, connection: sqlite3.Connection) -> int | None:
        """Return the store's format, or None for an empty file."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database. Choose another folder.")
        if version > FORMAT:
            raise InputError(f"{self.path} has format {version}, which needs a newer release of coco.")
        return version if tables else None

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        # The default rollback journal, because WAL does not work on the network disks of clusters.
        try:
            connection = sqlite3.connect(
                self.path, timeout=SECONDS_TO_WAIT_FOR_LOCK, isolation_level="IMMEDIATE"
            )
            with closing(connection), connection:
                yield connection
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(DISK_ERRORS):
                advice = "Check the disk's space and permissions; the same command goes on where it stopped."
                raise OSError(f"Cannot use {self.path}: {error}. {advice}") from error
            raise InputError(f"{self.path} is not a readable result store: {error}.") from error
