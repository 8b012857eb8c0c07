"""What the user has said about the columns of a table."""

from collections.abc import Iterable
from typing import Any

from coco.inputs.names import Lookup, Names, labels


class ColumnOptions:
    """The options of `coco.detect` that concern columns, with every name spelt as the table spells it.

    Only the `used` columns may become variables; the others can still label clusters. The `named` ones are
    known to be variables, because the graph or an option names them.
    """

    def __init__(
        self,
        columns: Lookup,
        used: Iterable[str],
        named: Iterable[str],
        decimal: str | None,
        *,
        keep: Names = (),
        categorical: Names = (),
        missing: Names = (),
        cluster: Any = None,
        time: Any = None,
        independent: bool = False,
    ) -> None:
        self.decimal, self.missing, self.independent = decimal, labels(missing), independent
        self.keep, self.categorical = columns.find_all(keep), columns.find_all(categorical)
        self.cluster = None if cluster is None else columns.find(cluster)
        self.time = None if time is None else columns.find(time)
        # The time column is a variable only if it is named as one, and the cluster column never is.
        self.named = {name for name in (*named, *self.keep, *self.categorical) if name != self.cluster}
        self.used = [name for name in used if name not in (self.cluster, self.time) or name in self.named]
