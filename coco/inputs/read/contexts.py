"""From one table with a context column, or one table for each context, to cells and their contexts."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coco.arrays import Ints
from coco.errors import InputError
from coco.inputs.names import Lookup, code_labels, key, label
from coco.inputs.read.files import frame_table, is_frame, read_tables
from coco.inputs.read.layout import Layout, Table, is_blank, without_totals
from coco.limits import MAX_VARIABLES, check_size
from coco.wording import counted

_UNNAMED = re.compile(r"(Unnamed: \d+(\.\d+)?)?")  # pandas writes this for a column that had no name


@dataclass(frozen=True)
class Selection:
    """Which columns are read. Names that a table lacks are reported later, when all tables are known."""

    context: str | None
    columns: Sequence[str] | None
    unwanted: Sequence[str] = ()
    others: bool = False  # read the other columns too, where the limits allow it

    def __call__(self, header: Sequence[str]) -> list[int]:
        known, counts = Lookup("column", filter(None, header)), Counter(header)
        context = self.context and Lookup("context column", known.known).find(self.context)
        names = set(header if self.columns is None else known.find_present(self.columns))
        if self.others and len(header) <= MAX_VARIABLES:
            names.update(name for name in known.known if counts[name] == 1)
        names.difference_update(known.find_present(self.unwanted))
        picked = [position for position, name in enumerate(header) if name in names or name == context]
        check_size(variables=sum(bool(header[position]) for position in picked) - bool(context))
        for name in filter(None, (header[position] for position in picked)):
            if counts[name] > 1:
                raise InputError(
                    f"{counts[name]} columns are named {name!r}. Rename them, or leave them out."
                )
        return picked


class Cells(NamedTuple):
    """All rows of the input, as yet unjudged."""

    columns: dict[str, pd.Series]  # those that were read, but for the context
    header: list[str]  # every column but the context, read or not
    context_of: Ints  # for each row the position of its context, or -1 if it has none
    contexts: dict[str, Any]  # from the name to the label as it was given
    origin: str  # where the contexts came from, for messages
    notes: list[str]


def context_column(context: Any) -> str | None:
    """Return the name of the context column, or None if `context` is None or holds the labels themselves."""
    return None if context is None or pd.api.types.is_list_like(context) else label(context)


def gather(source: Any, context: Any, selection: Selection, layout: Layout) -> Cells:
    """Read all tables of the source, and put their rows one below the other."""
    tables = _tables(source, selection, layout)
    notes = [
        f"In {name!r}: {note}" if len(tables) > 1 else note
        for name, table in tables.items()
        for note in table.notes
    ]
    header, frames = _aligned(tables, notes)
    sizes = [len(frame) for frame in frames]
    check_size(rows=sum(sizes), variables=max(frame.shape[1] for frame in frames) - bool(selection.context))
    if not sum(sizes):
        raise InputError("The table has no rows.")
    columns = dict((pd.concat(frames, keys=tables) if len(frames) > 1 else frames[0]).items())
    if selection.context:
        name = Lookup("context column", header).find(selection.context)
        header.remove(name)
        origin, labels = f"Context column {name!r}", columns.pop(name)
    elif context is not None:
        origin, labels = "The list of contexts", _labels_by_row(context, source, sum(sizes))
    else:
        context_of = np.repeat(np.arange(len(frames)), sizes)
        return Cells(columns, header, context_of, {name: name for name in tables}, "The data", notes)
    context_of, contexts = _context_codes(labels, origin, notes)
    return Cells(columns, header, context_of, contexts, origin, notes)


def _tables(source: Any, selection: Selection, layout: Layout) -> dict[str, Table]:
    wanted = [selection.context] if selection.context else []
    if isinstance(source, str | os.PathLike):
        tables = read_tables(source, wanted, selection, layout)
        return {name: without_totals(table) for name, table in tables.items()}
    if _holds_vectors(source) or (isinstance(source, np.ndarray) and source.ndim < 3):
        source = pd.DataFrame(source, copy=False)
    if is_frame(source):
        return {"all rows": frame_table(source, wanted, selection)}
    if not isinstance(source, Mapping | Sequence | np.ndarray) or not len(source):
        raise InputError(
            f"Cannot read data from {source!r:.60}. Give a DataFrame, an array or a path, "
            "or a list or dictionary with one of them for each context."
        )
    check_size(contexts=0 if wanted else len(source))
    names = [label(name) for name in source] if isinstance(source, Mapping) else _context_names(source)
    if len(set(names)) < len(names):
        raise InputError(f"{Counter(names).most_common(1)[0][0]!r} is given twice.")
    tables = {}
    for name, part in zip(names, source.values() if isinstance(source, Mapping) else source, strict=True):
        if not (isinstance(part, str | os.PathLike) or is_frame(part)):
            part = np.asanyarray(part)  # this keeps a mask
            if part.ndim != 2:
                raise InputError(f"Context {name!r} has shape {part.shape}, not rows × variables.")
        first, *more = _tables(part, selection, layout).values()
        if more:
            raise InputError(f"{part} has several sheets. Choose one with --sheet.")
        tables[name] = first
    return tables


def _holds_vectors(source: Any) -> bool:
    """Return whether this is a dictionary of columns or a list of rows, not a table for each context."""
    if not isinstance(source, Mapping | list | tuple):
        return False
    parts = list(source.values() if isinstance(source, Mapping) else source)
    vectors = all(isinstance(part, list | tuple | np.ndarray | pd.Series) and len(part) for part in parts)
    return vectors and len(set(map(len, parts))) == 1 and np.ndim(next(iter(parts[0]))) == 0


def _context_names(parts: Any) -> list[str]:
    """Return each file's name, with its folders if names repeat; or else the positions."""
    if not all(isinstance(part, str | os.PathLike) for part in parts):
        return [str(position) for position in range(len(parts))]
    stems = [label(Path(str(part).removesuffix(".gz")).stem) for part in parts]
    return stems if len(set(stems)) == len(stems) else [label(Path(part)) for part in parts]


def _aligned(tables: Mapping[str, Table], notes: list[str]) -> tuple[list[str], list[pd.DataFrame]]:
    """Match the tables' columns by name, and spell each as the first table that has it does."""
    header: list[str] = []
    frames = []
    for table in tables.values():
        known, own = Lookup("column", header), Counter(map(key, table.header))
        names = [name for name in table.header if not _UNNAMED.fullmatch(name)]
        spelling = {name: known.find(name) for name in names if name in known and own[key(name)] == 1}
        header = list(dict.fromkeys([*header, *(spelling.get(name, name) for name in names)]))
        cells = table.cells
        if len(names) < len(table.header):
            named = cells.columns.isin(names)
            note = "Left out a column that has no name, such as an index."
            if note not in notes and not all(
                is_blank(each).all() for _, each in cells.loc[:, ~named].items()
            ):
                notes.append(note)
            cells = cells.loc[:, named]
        frames.append(cells.rename(columns=spelling) if spelling else cells)
    return header, frames


def _labels_by_row(context: Any, source: Any, rows: int) -> pd.Series:
    """Return the context labels in the order of the rows. A Series is aligned by its index."""
    labels = pd.Series(context)
    indexed = isinstance(context, pd.Series) and isinstance(source, pd.DataFrame)
    if indexed and labels.index.is_unique and source.index.isin(labels.index).all():
        labels = labels.reindex(source.index)
    if len(labels) != rows:
        raise InputError(f"There are {len(labels):,} context labels for {counted(rows, 'row')}.")
    return labels


def _context_codes(labels: pd.Series, origin: str, notes: list[str]) -> tuple[Ints, dict[str, Any]]:
    codes, contexts = code_labels(labels)
    labelled = np.count_nonzero(codes >= 0)
    if 1 < len(contexts) == labelled < len(codes) / 2 and codes[0] == 0:
        notes.append(
            "Each context is named once, as in a merged cell, and was taken to hold for the rows below."
        )
        return np.maximum.accumulate(codes), contexts
    if labelled < len(codes) / 2:
        raise InputError(
            f"{origin} is empty in {len(codes) - labelled:,} of {len(codes):,} rows. "
            "Give each row its context."
        )
    if 1 < len(contexts) == labelled:
        raise InputError(
            f"{origin} has a different value in every row. It must name groups of rows, such as labs."
        )
    return codes, contexts
