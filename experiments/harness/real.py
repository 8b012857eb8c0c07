"""A user's table with a known graph, as a source of data sets."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from coco.errors import InputError
from coco.inputs.load import load_inputs
from experiments.harness.fingerprint.hashing import content_digest
from experiments.harness.hiding import Hiding, RealData


@dataclass(frozen=True, kw_only=True)
class Table(Hiding):
    """A table, read and cleaned as `coco detect` does it, with the same options."""

    data: Path
    graph: Path
    context: str | None = None
    targets: Path | None = None
    columns: tuple | None = None
    exclude: tuple = ()
    categorical: tuple = ()
    keep: tuple = ()
    missing: tuple = ()
    cluster: str | None = None
    time: str | None = None
    independent: bool = False
    keep_copies: bool = False

    def read(self) -> RealData:
        contents = tuple(content_digest(path) for path in (self.data, self.graph, self.targets) if path)
        options = {name: getattr(self, name) for name in Table.__annotations__ if name != "data"}
        return _read(self.data, contents, **options)


@lru_cache(maxsize=2)
def _read(table: Path, contents: tuple[str, ...], **options: Any) -> RealData:
    """Read the table once for all variables that are hidden in turn, and again if a file changes."""
    data, knowledge = load_inputs(table, **options)
    assert knowledge.graph is not None
    for a, b in knowledge.graph.undirected:
        raise InputError(f"Scoring needs a DAG, but the graph lists the edge of {a!r} and {b!r} both ways.")
    return RealData(data, knowledge.graph, knowledge.targets)
