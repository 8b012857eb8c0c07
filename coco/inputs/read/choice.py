"""Choosing the columns to read, as soon as a table's header is known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from coco.errors import InputError
from coco.inputs.names import Lookup
from coco.limits import MAX_VARIABLES, check_size


@dataclass(frozen=True)
class ColumnChoice:
    """The columns to read. Names that a table lacks are reported later, when all tables are known."""

    context: str | None = None  # every table must have this column
    columns: Sequence[str] | None = None  # None means all
    unwanted: Sequence[str] = ()
    others: bool = False  # whether to read the other columns too, where the limits allow it
    usual_names: Sequence[str] = ()  # those of a table without contexts, such as a list of edges

    @property
    def expected(self) -> Sequence[str]:
        """Return the names by which the header is recognised."""
        return [self.context] if self.context else self.usual_names

    def positions(self, header: Sequence[str], rows: int) -> list[int]:
        """Return the positions of the columns to read. Refuse them if they are too large or share a name."""
        known, counts = Lookup("column", filter(None, header)), Counter(header)
        names = set(header if self.columns is None else known.find_present(self.columns))
        if self.others and len(header) <= MAX_VARIABLES:
            names.update(name for name in known.names if counts[name] == 1)
        names.difference_update(known.find_present(self.unwanted))
        if self.context:
            names.add(known.find(self.context, "context column"))
        check_size(rows=rows, variables=len(names - {""}) - len(self.expected))
        for name in known.names:
            if name in names and counts[name] > 1:
                raise InputError(
                    f"{counts[name]} columns are named {name!r}. Rename them, or leave them out."
                )
        return [position for position, name in enumerate(header) if name in names]
