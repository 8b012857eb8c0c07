"""A table while it is being cleaned, with the record of what was done to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData, numeric_kind
from coco.errors import InputError
from coco.wording import counted, quoted

MIN_CONTEXT_ROWS = 5


@dataclass
class Draft:
    context_of: Ints  # for each row, the position of its context
    contexts: tuple[str, ...]
    columns: dict[str, Floats] = field(default_factory=dict)  # NaN where a value is missing
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of the categorical columns
    notes: list[str] = field(default_factory=list)
    possible_causes: list[str] = field(default_factory=list)  # left out, though they may act on others
    stand_ins: dict[str, str] = field(default_factory=dict)  # left out → the column that says the same
    clusters: Ints | None = None
    times: Floats | None = None

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.columns if name not in self.levels]

    def sizes(self, rows: Bools | slice = slice(None)) -> Ints:
        return np.bincount(self.context_of[rows], minlength=len(self.contexts))

    def named(self, which: Bools) -> str:
        """The chosen contexts, for a note."""
        names = [context for context, chosen in zip(self.contexts, which, strict=True) if chosen]
        return f"context{'s' * (len(names) > 1)} {quoted(names)}"

    def leave_out(self, name: str, why: str, *, may_be_cause: bool = False) -> None:
        self.columns.pop(name, None)
        self.levels.pop(name, None)
        self.notes.append(f"Left out column {name!r}: {why}.")
        if may_be_cause:
            self.possible_causes.append(name)

    def replace_by(self, name: str, stand_in: str, why: str) -> None:
        self.leave_out(name, why)
        self.stand_ins = {old: stand_in if new == name else new for old, new in self.stand_ins.items()}
        self.stand_ins[name] = stand_in

    def drop_rows(self, rows: Bools, why: str) -> None:
        """Contexts that are left with too few rows go too."""
        if not rows.any():
            return
        self.notes.append(f"Left out {counted(int(rows.sum()), 'row')} {why}.")
        remaining = self.sizes(~rows)
        kept = remaining >= MIN_CONTEXT_ROWS
        if not kept.all():
            left = f"under {MIN_CONTEXT_ROWS}" if remaining[~kept].any() else "no"
            self.notes.append(f"That leaves {left} rows in {self.named(~kept)}, which could not be used.")
        if not kept.any():
            raise self.failure("No context has enough usable rows.")
        keep = ~rows & kept[self.context_of]
        self.columns = {name: column[keep] for name, column in self.columns.items()}
        self.clusters = None if self.clusters is None else self.clusters[keep]
        self.times = None if self.times is None else self.times[keep]
        self.context_of = (np.cumsum(kept) - 1)[self.context_of[keep]]
        self.contexts = tuple(context for context, stays in zip(self.contexts, kept, strict=True) if stays)

    def complete(self, names: Iterable[str]) -> Bools:
        """The rows that have a value in all these columns."""
        rows = np.ones(len(self.context_of), dtype=bool)
        for name in names:
            rows &= ~np.isnan(self.columns[name])
        return rows

    def failure(self, problem: str) -> InputError:
        """What was done so far is usually the cause."""
        return InputError(" ".join([problem, *self.notes[-8:]]))

    def finish(self) -> MultiContextData:
        together = (self.context_of[1:] >= self.context_of[:-1]).all()
        order = slice(None) if together else np.argsort(self.context_of, kind="stable")
        values = np.empty((len(self.context_of), len(self.columns)), order="F")
        kinds, levels = [], {}
        for position, (name, column) in enumerate(self.columns.items()):
            if name in self.levels:
                seen, codes = np.unique(column, return_inverse=True)
                column = codes.astype(np.float64)
                levels[name] = tuple(self.levels[name][int(code)] for code in seen)
            values[:, position] = column[order]
            kinds.append(Kind.CATEGORICAL if name in levels else numeric_kind(column))
        sizes = tuple(self.sizes().tolist())
        return MultiContextData(
            values,
            tuple(self.columns),
            self.contexts,
            sizes,
            tuple(kinds),
            levels,
            tuple(self.notes),
            clusters=None if self.clusters is None else self.clusters[order],
            times=None if self.times is None else self.times[order],
        )
