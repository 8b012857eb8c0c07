"""A table while it is being cleaned, with the record of what was done to it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData, numeric_kind
from coco.errors import InputError
from coco.inputs.names import key
from coco.inputs.read.contexts import RawTable
from coco.limits import check_size
from coco.stats.groups import centred_ranks
from coco.wording import counted, quoted

MIN_CONTEXT_ROWS = 5
MOST_RANKED_ROWS = 50_000


@dataclass
class WorkingTable:
    """The columns and rows that are still in use. Each step of the cleaning changes it in place."""

    rows: Ints  # for each row, its position in the input
    context_of: Ints  # for each row, the position of its context
    contexts: tuple[str, ...]
    notes: list[str]
    columns: dict[str, Floats] = field(default_factory=dict)  # NaN where a value is missing
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of the categorical columns
    dates: list[str] = field(default_factory=list)  # columns that held dates, and now hold seconds
    exogenous: list[str] = field(default_factory=list)  # columns that cannot have a hidden cause
    possible_causes: list[str] = field(default_factory=list)  # left out, though they may act on others
    replacements: dict[str, str] = field(default_factory=dict)  # left out → the column that says the same
    cluster_column: str | None = None
    clusters: Ints | None = None
    times: Floats | None = None

    @classmethod
    def from_raw(cls, raw: RawTable) -> "WorkingTable":
        """Return a table with no columns yet, and without the rows that have no context or a tiny one."""
        codes, contexts = raw.context_of, tuple(raw.contexts)
        counts = np.bincount(codes + 1, minlength=len(contexts) + 1)
        unlabelled, sizes = int(counts[0]), counts[1:]
        tiny = sizes < MIN_CONTEXT_ROWS
        if sizes[tiny].sum() > sizes.sum() / 2:
            raise InputError(
                f"{raw.origin} has {counted(len(sizes), 'context')} in {counted(int(sizes.sum()), 'row')}. "
                f"A context needs at least {MIN_CONTEXT_ROWS} rows, and most rows lie in smaller ones."
            )
        check_size(contexts=int((~tiny).sum()))
        table = cls(np.arange(len(codes)), codes, contexts, raw.notes)
        if unlabelled:
            table.notes.append(f"Left out {counted(unlabelled, 'row')} with no context.")
        if unlabelled or tiny.any():  # such rows are often remarks, which would spoil the columns
            table._keep(codes >= 0)
        unsure = [name for name in table.contexts if key(name) in ("na", "n/a", "nan", "null", "#n/a")]
        if unsure:
            table.notes.append(
                f"{quoted(unsure)} was taken as a context. If it means unknown, empty those cells."
            )
        spellings = Counter(map(key, contexts))
        if len(spellings) < len(contexts):
            alike = [name for name in contexts if spellings[key(name)] > 1]
            table.notes.append(f"Contexts {quoted(alike)} differ only in letter case, and were kept apart.")
        return table

    @property
    def numeric(self) -> list[str]:
        """Return the names of the columns that are not categorical."""
        return [name for name in self.columns if name not in self.levels]

    def sizes(self, rows: Bools | slice = slice(None)) -> Ints:
        """Return how many of these rows lie in each context."""
        return np.bincount(self.context_of[rows], minlength=len(self.contexts))

    def name_contexts(self, which: Bools) -> str:
        """Return words such as "contexts 'a' and 'b'" for the chosen contexts."""
        names = [context for context, chosen in zip(self.contexts, which, strict=True) if chosen]
        return f"{'contexts' if len(names) > 1 else 'context'} {quoted(names)}"

    def has_values(self, names: Iterable[str]) -> Bools:
        """Return which rows have a value in all these columns."""
        rows = np.ones(len(self.rows), dtype=bool)
        for name in names:
            rows &= ~np.isnan(self.columns[name])
        return rows

    def sampled_ranks(self, names: Iterable[str]) -> pd.DataFrame:
        """Return the centred ranks within contexts, indexed by row. A large table is thinned."""
        rows = np.arange(0, len(self.rows), 1 + len(self.rows) // MOST_RANKED_ROWS)
        values = pd.DataFrame({name: self.columns[name][rows] for name in names}, index=rows)
        return centred_ranks(values, self.context_of[rows])

    def remove(self, name: str, replacement: str | None = None) -> None:
        """Take a column out. Its replacement, if it has one, takes over its edges in the graph."""
        self.columns.pop(name, None)
        self.levels.pop(name, None)
        if replacement:
            earlier = [old for old, new in self.replacements.items() if new == name]
            self.replacements |= dict.fromkeys([*earlier, name], replacement)

    def leave_out(
        self, name: str, why: str, *, replacement: str | None = None, may_be_cause: bool = False
    ) -> None:
        """Take a column out, and say why."""
        self.remove(name, replacement)
        self.notes.append(f"Left out column {name!r}: {why}.")
        if may_be_cause:
            self.possible_causes.append(name)

    def drop_rows(self, rows: Bools, why: str) -> None:
        """Take rows out, and say why."""
        if rows.any():
            self.notes.append(f"Left out {counted(int(rows.sum()), 'row')} {why}.")
            self._keep(~rows)

    def _keep(self, rows: Bools) -> None:
        """Keep these rows, but not a context in which too few of them lie."""
        usable = self.sizes(rows) >= MIN_CONTEXT_ROWS
        if not usable.any():
            raise self.error("No context has enough usable rows.")
        if not usable.all():
            self.notes.append(
                f"Left out {self.name_contexts(~usable)}, with under {MIN_CONTEXT_ROWS} usable rows."
            )
        rows = rows & usable[self.context_of]
        self.rows, self.context_of = self.rows[rows], (np.cumsum(usable) - 1)[self.context_of[rows]]
        self.contexts = tuple(name for name, stays in zip(self.contexts, usable, strict=True) if stays)
        self.columns = {name: column[rows] for name, column in self.columns.items()}
        self.clusters = None if self.clusters is None else self.clusters[rows]
        self.times = None if self.times is None else self.times[rows]

    def error(self, problem: str) -> InputError:
        """Return an error that also says what was done so far, which is usually the cause."""
        return InputError(" ".join([problem, *self.notes[-8:]]))

    def to_data(self, *, independent: bool) -> MultiContextData:
        """Return the checked data. Each context's rows keep the order in which they were recorded."""
        together = (self.context_of[1:] >= self.context_of[:-1]).all()
        order = slice(None) if together else np.argsort(self.context_of, kind="stable")
        values = np.empty((len(self.rows), len(self.columns)), order="F")
        kinds, levels = [], {}
        for position, (name, column) in enumerate(self.columns.items()):
            if name in self.levels:
                seen = np.unique(column[~np.isnan(column)])
                column = np.where(np.isnan(column), np.nan, np.searchsorted(seen, column))
                levels[name] = tuple(self.levels[name][int(code)] for code in seen)
            values[:, position] = column[order]
            kinds.append(Kind.CATEGORICAL if name in levels else numeric_kind(column[~np.isnan(column)]))
        return MultiContextData(
            values,
            tuple(self.columns),
            self.contexts,
            tuple(self.sizes().tolist()),
            tuple(kinds),
            levels,
            tuple(self.notes),
            has_gaps=bool(np.isnan(values).any()),
            clusters=None if self.clusters is None else self.clusters[order],
            times=None if self.times is None else self.times[order],
            independent=independent,
        )
