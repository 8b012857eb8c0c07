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

from coco.errors import InputError
from coco.inputs.clean.draft import MIN_CONTEXT_ROWS, Draft
from coco.inputs.names import Lookup, code_labels, key, label
from coco.inputs.read.files import frame_table, read_tables
from coco.inputs.read.sheet import Layout, Table, is_blank, without_totals
from coco.limits import check_size
from coco.wording import counted, quoted

_UNNAMED = re.compile(r"(Unnamed: \d+(\.\d+)?)?")  # pandas writes this for a column that had no name


@dataclass(frozen=True)
class Selection:
    """Which columns are read. Names that a table lacks are reported later, when all tables are known."""

    context: str | None
    columns: Sequence[str] | None
    unwanted: Sequence[str]

    @classmethod
    def of(cls, context: Any, columns: Sequence[str] | None, unwanted: Sequence[str]) -> "Selection":
        """`context` is a column's name, or else None or the labels themselves."""
        by_name = context is not None and not pd.api.types.is_list_like(context)
        return cls(label(context) if by_name else None, columns, unwanted)

    def __call__(self, header: Sequence[str]) -> list[int]:
        known = Lookup("column", filter(None, header))
        context = self.context and Lookup("context column", known.known).find(self.context)
        chosen = (
            header if self.columns is None else [known.find(name) for name in self.columns if name in known]
        )
        names = {*chosen} - {known.find(name) for name in self.unwanted if name in known} | {context}
        picked = [position for position, name in enumerate(header) if name in names]
        check_size(variables=sum(bool(header[position]) for position in picked) - bool(context))
        for name, count in Counter(header[position] for position in picked).items():
            if name and count > 1:
                raise InputError(f"{count} columns are named {name!r}. Rename them, or leave them out.")
        return picked


class Gathered(NamedTuple):
    draft: Draft  # with the usable contexts, and no columns yet
    cells: pd.DataFrame  # of the draft's rows
    header: list[str]  # every column but the context, read or not
    contexts: dict[str, Any]  # usable or not: from the name to the label as it was given
    rows: int  # usable or not


def gather(source: Any, context: Any, selection: Selection, layout: Layout) -> Gathered:
    tables = _tables(source, selection, layout)
    notes = [
        f"In {name!r}: " * (len(tables) > 1) + note for name, table in tables.items() for note in table.notes
    ]
    header, frames = _aligned(tables, notes)
    check_size(
        rows=sum(map(len, frames)),
        variables=max(frame.shape[1] for frame in frames) - bool(selection.context),
    )
    cells = pd.concat(frames, keys=tables) if len(frames) > 1 else frames[0]
    if not len(cells):
        raise InputError("The table has no rows.")
    if selection.context:
        header.remove(column := Lookup("context column", header).find(selection.context))
        origin = f"Context column {column!r}"
        codes, contexts = _context_codes(cells[column], origin)
        cells = cells.drop(columns=column)
    elif context is not None:
        if len(context) != len(cells):
            raise InputError(f"There are {len(context):,} context labels for {counted(len(cells), 'row')}.")
        origin = "The list of contexts"
        codes, contexts = _context_codes(pd.Series(context), origin)
    else:
        codes, contexts = (
            np.repeat(np.arange(len(frames)), list(map(len, frames))),
            {name: name for name in tables},
        )
        origin = "The data"
    draft, usable = _with_contexts(codes, tuple(contexts), origin, notes)
    return Gathered(draft, cells if usable.all() else cells[usable], header, contexts, len(cells))


def _tables(source: Any, selection: Selection, layout: Layout) -> dict[str, Table]:
    wanted = [selection.context] if selection.context else []
    if isinstance(source, str | os.PathLike):
        tables = read_tables(source, wanted, selection, layout)
        return {name: without_totals(table) for name, table in tables.items()}
    if isinstance(source, Mapping | list | tuple) and _holds_vectors(source):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame) or (isinstance(source, np.ndarray) and source.ndim < 3):
        return {"all rows": frame_table(pd.DataFrame(source, copy=False), wanted, selection)}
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
        if not isinstance(part, str | os.PathLike | pd.DataFrame):
            part = np.asarray(part)
            if part.ndim != 2:
                raise InputError(f"Context {name!r} has shape {part.shape}, not rows × variables.")
        first, *more = _tables(part, selection, layout).values()
        if more:
            raise InputError(f"{part} has several sheets. Choose one with --sheet.")
        tables[name] = first
    return tables


def _holds_vectors(source: Mapping[Any, Any] | Sequence[Any]) -> bool:
    """A dictionary of columns or a list of rows, as opposed to one table for each context."""
    parts = list(source.values() if isinstance(source, Mapping) else source)
    vectors = all(isinstance(part, list | tuple | np.ndarray | pd.Series) and len(part) for part in parts)
    return vectors and len(set(map(len, parts))) == 1 and np.ndim(next(iter(parts[0]))) == 0


def _context_names(parts: Any) -> list[str]:
    """A file's name, with its folders if names repeat; or else the position."""
    if not all(isinstance(part, str | os.PathLike) for part in parts):
        return [str(position) for position in range(len(parts))]
    stems = [label(Path(str(part).removesuffix(".gz")).stem) for part in parts]
    return stems if len(set(stems)) == len(stems) else [label(Path(part)) for part in parts]


def _aligned(tables: Mapping[str, Table], notes: list[str]) -> tuple[list[str], list[pd.DataFrame]]:
    """Columns are matched by name, and spelt as in the first table that has them."""
    header: list[str] = []
    frames = []
    for table in tables.values():
        known, own = Lookup("column", header), Counter(map(key, table.header))
        names = [name for name in table.header if not _UNNAMED.fullmatch(name)]
        spelling = {
            name: known.find(name) if name in known and own[key(name)] == 1 else name for name in names
        }
        header = list(dict.fromkeys([*header, *spelling.values()]))
        named = table.cells.columns.isin(names)
        note = "Left out a column that has no name, such as an index."
        if note not in notes and not all(
            is_blank(column).all() for _, column in table.cells.loc[:, ~named].items()
        ):
            notes.append(note)
        frames.append(table.cells.loc[:, named].rename(columns=spelling))
    return header, frames


def _context_codes(cells: pd.Series, origin: str) -> tuple[np.ndarray, dict[str, Any]]:
    if cells.nunique() == cells.count() > 1:
        raise InputError(
            f"{origin} has a different value in every row. It must name groups of rows, such as labs."
        )
    return code_labels(cells)


def _with_contexts(
    codes: np.ndarray, contexts: tuple[str, ...], origin: str, notes: list[str]
) -> tuple[Draft, np.ndarray]:
    """Rows without a context and tiny contexts go first, as they are often units, remarks or totals."""
    labelled = codes >= 0
    sizes = np.bincount(codes[labelled], minlength=len(contexts))
    tiny = sizes < MIN_CONTEXT_ROWS
    if labelled.sum() < len(codes) / 2:
        raise InputError(
            f"{origin} is empty in {(~labelled).sum():,} of {len(codes):,} rows. Give each row its context."
        )
    if sizes[tiny].sum() > sizes.sum() / 2:
        raise InputError(
            f"{origin} has {counted(len(contexts), 'context')} in {counted(int(sizes.sum()), 'row')}. "
            f"A context needs at least {MIN_CONTEXT_ROWS} rows, and most rows lie in smaller ones."
        )
    check_size(contexts=int((~tiny).sum()))
    usable = labelled & ~tiny[codes]
    kept = tuple(context for context, small in zip(contexts, tiny, strict=True) if not small)
    draft = Draft((np.cumsum(~tiny) - 1)[codes[usable]], kept, notes=notes)
    if not labelled.all():
        notes.append(f"Left out {counted(int((~labelled).sum()), 'row')} with no context.")
    if tiny.any():
        names = [context for context, small in zip(contexts, tiny, strict=True) if small]
        notes.append(
            f"Left out {counted(len(names), 'context')} with under {MIN_CONTEXT_ROWS} rows: {quoted(names)}."
        )
    if unsure := [context for context in kept if key(context) in ("na", "n/a", "nan", "null", "#n/a")]:
        notes.append(f"{quoted(unsure)} was taken as a context. If it means unknown, empty those cells.")
    spellings = Counter(map(key, contexts))
    if alike := [context for context in contexts if spellings[key(context)] > 1]:
        notes.append(f"Contexts {quoted(alike)} differ only in letter case, and were kept apart.")
    return draft, usable
