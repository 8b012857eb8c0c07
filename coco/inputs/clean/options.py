"""What the user has said about the columns of a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from coco.inputs.names import Lookup, Names, labels


@dataclass(frozen=True)
class Options:
    """The options of `coco.detect`, with every name spelt as the table spells it."""

    used: Sequence[str]  # the columns that may become variables; the others can only label clusters
    named: Collection[str]  # known to be variables, because the graph or an option names them
    decimal: str | None
    keep: Collection[str]
    categorical: Collection[str]
    missing: Collection[str]
    cluster: str | None
    time: str | None
    independent: bool

    @classmethod
    def of(
        cls,
        known: Lookup,
        used: Sequence[str],
        named: Collection[str],
        decimal: str | None,
        *,
        keep: Names = (),
        categorical: Names = (),
        missing: Names = (),
        cluster: Any = None,
        time: Any = None,
        independent: bool = False,
    ) -> "Options":
        """Look up the names. The time column is a variable only if named as one; clusters never are."""
        keep, categorical = known.find_all(keep), known.find_all(categorical)
        cluster, time = (None if name is None else known.find(name) for name in (cluster, time))
        named = {name for name in (*named, *keep, *categorical) if name != cluster}
        used = [name for name in used if name not in (cluster, time) or name in named]
        return cls(used, named, decimal, keep, categorical, labels(missing), cluster, time, independent)
