"""Taking a table's ID columns out of its variables, and making one of them the clusters."""

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.dependent_rows.clusters import cluster_codes
from coco.dependent_rows.id_columns import Candidate, find_id_columns
from coco.inputs.clean.columns import holds_objects
from coco.inputs.clean.counters import ID_NAME
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.options import ColumnOptions
from coco.inputs.clean.table import WorkingTable
from coco.inputs.names import code_labels
from coco.inputs.read.contexts import RawTable


def add_clusters(table: WorkingTable, raw: RawTable, options: ColumnOptions) -> list[str]:
    """Set the clusters from the column that the user names, or else from an ID. Return the ID columns."""
    ids = find_id_columns(_candidates(table, raw, options), table.columns, table.context_of)
    for name in ids:  # what was noted of it as a variable no longer holds
        table.notes = [note for note in table.notes if not note.startswith(f"Column {name!r} ")]
    chosen = options.cluster or (ids[0] if ids and not options.independent else None)
    if chosen:
        table.remove(chosen)
        table.cluster_column = chosen
        table.clusters = cluster_codes(_numbered(raw.cells[chosen].iloc[table.rows]))
        if not options.cluster:
            table.notes.append(
                f"Column {chosen!r} repeats like an ID, so its {table.clusters.max() + 1:,} values were "
                "taken as clusters of rows that may depend on each other. If it is a variable, use --keep; "
                "if the rows are independent, --independent."
            )
    for name in ids:
        if name in options.used and name != chosen:
            table.leave_out(name, "it holds identifiers that repeat", may_be_cause=True)
    return ids


def _candidates(table: WorkingTable, raw: RawTable, options: ColumnOptions) -> list[Candidate]:
    """Return the columns of whole numbers or text that are not known to be variables or times."""
    first_row = raw.cells.iloc[table.rows[0]].tolist()
    cells = zip(raw.cells.columns.tolist(), raw.cells.dtypes.tolist(), first_row, strict=True)
    with_fraction = {name for name, dtype, cell in cells if dtype.kind == "f" and pd.notna(cell) and cell % 1}
    candidates = []
    for name in raw.columns:
        if name in options.named or name == options.time or name in table.dates:
            continue
        is_text = False
        if name in table.columns and name not in table.levels:
            values = table.columns[name]
        elif name in with_fraction or holds_objects(raw.cells[name]):
            continue  # one fraction among numbers settles it, and saves reading the column
        else:
            values = read_numbers({name: raw.cells[name]}, ".")[name][table.rows]
            is_text = bool(np.isnan(values).mean() > 0.5)
        if is_text:
            values = _numbered(raw.cells[name])[table.rows]
        if not (np.floor(values) < values).any():
            is_called_id = name == options.cluster or bool(ID_NAME.search(name))
            candidates.append(Candidate(name, values, is_text, is_called_id))
    return candidates


def _numbered(column: pd.Series) -> Floats:
    """Return a number for each label, and NaN for an empty cell."""
    codes, _ = code_labels(column)
    return np.where(codes < 0, np.nan, codes)
