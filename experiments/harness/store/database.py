"""The results of one folder, in SQLite. Its transactions survive a kill, a full disk and a second command."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coco.errors import InputError
from coco.metrics import METRICS

FORMAT = 1
APPLICATION = int.from_bytes(b"CoCo")
SECONDS_TO_WAIT_FOR_LOCK = 600
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS experiments (name TEXT PRIMARY KEY, layout TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS code (key TEXT PRIMARY KEY, sources TEXT NOT NULL, versions TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS datasets (
    key TEXT PRIMARY KEY, setting TEXT NOT NULL, code TEXT NOT NULL, truth TEXT
);
CREATE TABLE IF NOT EXISTS runs (
    key TEXT PRIMARY KEY, dataset TEXT, setting TEXT NOT NULL, code TEXT NOT NULL, status TEXT NOT NULL,
    message TEXT, seconds REAL, cpu_seconds REAL, peak_mb REAL, scores TEXT,
    finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, output TEXT
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
MEASURES = ("seconds", "cpu_seconds", "peak_mb")
# A generator's parameter with one of these names keeps its prefix in results.csv.
RESULT_COLUMNS = (
    *("experiment", "panel", "case", "generator", "method", "parameters", "knowledge", "oracle", "seed"),
    *("repetition", "status", "message", "dataset", "run", "pairs", "true_pairs", *METRICS, *MEASURES),
)


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def create(cls, folder: Path) -> "Store":
        store = cls(folder)
        for path in (folder / "results.csv", folder / "report.html"):
            if path.exists() and not store.path.exists():
                raise InputError(
                    f"{path} belongs to no result store and would be overwritten. Choose another out=."
                )
        folder.mkdir(parents=True, exist_ok=True)
        with store._connect() as connection:
            if store._format(connection) is None:
                connection.executescript(SCHEMA)
        return store

    @classmethod
    def open(cls, folder: Path) -> "Store":
        store = cls(folder)
        if store.path.is_file():
            with store._connect() as connection:
                if store._format(connection):
                    return store
        raise InputError(f"{folder} holds no results. Give the out= folder of a coco run.")

    @property
    def path(self) -> Path:
        return self.folder / "results.sqlite"

    def save_layouts(self, layouts: dict[str, dict[str, Any]], codes: Iterable[Any]) -> None:
        """The latest command decides what an experiment's report shows. No run is ever deleted."""
        with self._connect() as connection:
            connection.executemany(
                "INSERT INTO experiments VALUES (?, ?) ON CONFLICT DO UPDATE SET layout = excluded.layout",
                [(name, json.dumps(layout)) for name, layout in layouts.items()],
            )
            connection.executemany(
                "INSERT OR IGNORE INTO code VALUES (?, ?, ?)",
                [(code.key, json.dumps(code.sources), json.dumps(code.versions)) for code in codes],
            )

    def save(self, rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Rows of `datasets` and `runs`, in one transaction. A failure never replaces a result."""
        with self._connect() as connection:
            for table, row in rows:
                if table == "runs":
                    connection.execute("DELETE FROM runs WHERE key = ? AND status != 'ok'", [row["key"]])
                places = ", ".join("?" * len(row))
                connection.execute(
                    f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({places})", list(row.values())
                )

    def finished(self) -> set[str]:
        return {key for (key,) in self.select("SELECT key FROM runs WHERE status = 'ok'")}

    def layouts(self) -> dict[str, dict[str, Any]]:
        rows = self.select("SELECT name, layout FROM experiments ORDER BY rowid")
        return {name: json.loads(layout) for name, layout in rows}

    def select(self, query: str, *values: Any) -> list[Any]:
        with self._connect() as connection:
            return connection.execute(query, values).fetchall()

    def _format(self, connection: sqlite3.Connection) -> int | None:
        """None for an empty file."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION:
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
        except sqlite3.OperationalError as error:
            advice = "Check the disk's space and permissions; the same command then goes on where it stopped."
            raise OSError(f"Cannot use {self.path}: {error}. {advice}") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} is not a readable result store: {error}.") from error
