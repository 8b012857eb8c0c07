"""Joining the user's tables into one, and finding the context of each row."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coco.arrays import Ints
from coco.errors import InputError
from coco.inputs.names import Lookup, code_labels, key, label
from coco.inputs.read.cells import SourceTable, is_blank, without_totals
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.files import file_name, is_frame, read_file, read_frame
from coco.inputs.read.layout import Layout
from coco.limits import check_size
from coco.wording import counted

_UNNAMED = re.compile(r"(Unnamed: \d+(\.\d+)?)?")  # pandas writes this for a column that had no name


class RawTable(NamedTuple):
    """All rows of the input and their contexts, before any cleaning."""

    cells: pd.DataFrame
    columns: list[str]  # those that were read, but for the context
    header: list[str]  # every column but the context, read or not
    context_of: Ints  # for each row the position of its context, or -1 if it has none
    contexts: dict[str, Any]  # from each context's name to its label as it was given
    origin: str  # where the contexts came from, for messages
    notes: list[str]


def context_column(context: Any) -> str | None:
    """Return the name of the context column, or None if `context` is None or holds the labels themselves."""
    return None if context is None or pd.api.types.is_list_like(context) else label(context)


def read_table(source: Any, context: Any, choice: ColumnChoice, layout: Layout) -> RawTable:
    """Read one table with a context column, or one table for each context, and stack the rows."""
    tables = _tables(source, choice, layout)
    notes = []
    for name, table in tables.items():
        notes += [f"In {name!r}: {note}" if len(tables) > 1 else note for note in table.notes]
    header, frames = _aligned(tables, notes)
    sizes = [len(frame) for frame in frames]
    check_size(rows=sum(sizes), variables=max(frame.shape[1] for frame in frames) - len(choice.expected))
    if not sum(sizes):
        raise InputError("The table has no rows.")
    cells = pd.concat(frames, keys=tables) if len(frames) > 1 else frames[0]
    if choice.context:
        name = Lookup("context column", header).find(choice.context)
        header.remove(name)
        origin = f"Context column {name!r}"
        context_of, contexts = _context_codes(cells[name], origin, notes)
    elif context is not None:
        origin = "The list of contexts"
        context_of, contexts = _context_codes(_labels_by_row(context, source, len(cells)), origin, notes)
    else:
        origin = "The data"
        context_of, contexts = np.repeat(np.arange(len(frames)), sizes), {name: name for name in tables}
    columns = [name for name in cells.columns.tolist() if name in header]
    return RawTable(cells, columns, header, context_of, contexts, origin, notes)


def _tables(source: Any, choice: ColumnChoice, layout: Layout) -> dict[str, SourceTable]:
    """Return the tables of a path, a table or an array, or of a list or dictionary of them, by name."""
    if isinstance(source, str | os.PathLike):
        return {name: without_totals(table) for name, table in read_file(source, choice, layout).items()}
    if _holds_vectors(source) or (isinstance(source, np.ndarray) and source.ndim < 3):
        source = pd.DataFrame(source, copy=False)
    if is_frame(source):
        return {"all rows": read_frame(source, choice)}
    if not isinstance(source, Mapping | Sequence | np.ndarray) or not len(source):
        raise InputError(
            f"Cannot read data from {source!r:.60}. Give a DataFrame, an array or a path, "
            "or a list or dictionary with one of them for each context."
        )
    check_size(contexts=0 if choice.context else len(source))
    names = [label(name) for name in source] if isinstance(source, Mapping) else _context_names(source)
    if len(set(names)) < len(names):
        raise InputError(f"{Counter(names).most_common(1)[0][0]!r} is given twice.")
    tables = {}
    for name, part in zip(names, source.values() if isinstance(source, Mapping) else source, strict=True):
        if not (isinstance(part, str | os.PathLike) or is_frame(part)):
            part = np.asanyarray(part)  # this keeps a mask
            if part.ndim != 2:
                raise InputError(f"Context {name!r} has shape {part.shape}, not rows × variables.")
        tables[name], *more = _tables(part, choice, layout).values()
        if more:
            raise InputError(f"{part} has several sheets. Choose one with --sheet.")
    return tables


def _holds_vectors(source: Any) -> bool:
    """Return whether this is a dictionary of columns or a list of rows, not a table for each context."""
    if not isinstance(source, Mapping | list | tuple):
        return False
    parts = list(source.values() if isinstance(source, Mapping) else source)
    vectors = all(isinstance(part, list | tuple | np.ndarray | pd.Series) and len(part) for part in parts)
    return vectors and len(set(map(len, parts))) == 1 and np.ndim(next(iter(parts[0]))) == 0


def _context_names(parts: Any) -> list[str]:
    """Return each file's name, with its folders if names repeat. Tables in memory get their positions."""
    if not all(isinstance(part, str | os.PathLike) for part in parts):
        return [str(position) for position in range(len(parts))]
    names = [file_name(part) for part in parts]
    return names if len(set(names)) == len(names) else [label(Path(part)) for part in parts]


def _aligned(tables: Mapping[str, SourceTable], notes: list[str]) -> tuple[list[str], list[pd.DataFrame]]:
    """Return the names of all columns, and each table's cells with names spelt as they were first seen."""
    header: list[str] = []
    frames, unnamed = [], []
    for cells, own_header, _ in tables.values():
        names = [name for name in own_header if not _UNNAMED.fullmatch(name)]
        if len(names) < len(own_header):
            unnamed += [column for name, column in cells.items() if name not in names]
            cells = cells.loc[:, cells.columns.isin(names)]
        if header:
            known, counts = Lookup("column", header), Counter(map(key, names))
            spelling = {name: known.find(name) for name in names if name in known and counts[key(name)] == 1}
            cells, names = cells.rename(columns=spelling), [spelling.get(name, name) for name in names]
        header = list(dict.fromkeys(header + names))
        frames.append(cells)
    if not all(is_blank(column).all() for column in unnamed):
        notes.append("Left out a column that has no name, such as an index.")
    return header, frames


def _labels_by_row(context: Any, source: Any, rows: int) -> pd.Series:
    """Return the context labels in the order of the rows. A Series is aligned by its index."""
    labels = pd.Series(context)
    indexed = isinstance(context, pd.Series) and isinstance(source, pd.DataFrame)
    if indexed and labels.index.is_unique and source.index.isin(labels.index).all():
        labels = labels.reindex(source.index)
    if len(labels) != rows:
        raise InputError(
            f"There are {len(labels):,} context labels for {counted(rows, 'row')}. "
            "Give the name of one column, or one label for each row."
        )
    return labels


def _context_codes(labels: pd.Series, origin: str, notes: list[str]) -> tuple[Ints, dict[str, Any]]:
    """Return the position of each row's context, and the contexts. Refuse labels that group no rows."""
    codes, contexts = code_labels(labels)
    labelled = np.count_nonzero(codes >= 0)
    each_once, mostly_empty = 1 < len(contexts) == labelled, labelled < len(codes) / 2
    if each_once and mostly_empty and codes[0] == 0:
        notes.append(
            "Each context is named once, as in a merged cell, and was taken to hold for the rows below."
        )
        return np.maximum.accumulate(codes), contexts
    if mostly_empty:
        raise InputError(
            f"{origin} is empty in {len(codes) - labelled:,} of {len(codes):,} rows. "
            "Give each row its context."
        )
    if each_once:
        raise InputError(
            f"{origin} has a different value in every row. It must name groups of rows, such as labs."
        )
    return codes, contexts
