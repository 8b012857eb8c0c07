"""From raw cells to variables: the steps that every call takes, in their order."""

import numpy as np

from coco.inputs.clean.clusters import cluster_codes, find_id_columns, label_codes
from coco.inputs.clean.codes import blank_codes
from coco.inputs.clean.columns import add_variables, read_times
from coco.inputs.clean.counters import find_counters
from coco.inputs.clean.gaps import drop_empty_rows
from coco.inputs.clean.options import Options
from coco.inputs.clean.repeats import drop_repeats
from coco.inputs.clean.table import Draft
from coco.inputs.read.contexts import Cells


def read_variables(cells: Cells, options: Options, *, keep_repeats: bool = False) -> tuple[Draft, list[str]]:
    """Return a draft with gaps, clusters and times in place, and its columns that number the rows."""
    draft = Draft.of(cells)
    columns = cells.columns
    if len(draft.rows) < len(cells.context_of):
        columns = {name: column.iloc[draft.rows] for name, column in columns.items()}
    identifiers = add_variables(draft, columns, options)
    if options.time:
        draft.times = read_times(options.time, columns[options.time], options)
        draft.drop_rows(np.isnan(draft.times), f"with no time in {options.time!r}")
    drop_empty_rows(draft)
    counters = find_counters(draft)
    if not keep_repeats:
        drop_repeats(draft, [name for name in draft.columns if name not in counters or name in options.named])
    if len(draft.rows) < len(cells.context_of):
        counters += find_counters(draft)
    blank_codes(draft, [*options.keep, *counters])

    taken = {*options.named, options.time}
    candidates = {name: column for name, column in cells.columns.items() if name not in taken}
    draft.cluster_column = options.cluster
    ids = find_id_columns(draft, candidates)
    for name in ids:
        draft.notes = [note for note in draft.notes if not note.startswith(f"Column {name!r} ")]
    if options.cluster or (ids and not options.independent):
        _add_clusters(draft, cells, options.cluster or ids[0], options)
    for name in ids:
        if name in options.used and name != draft.cluster_column:
            draft.leave_out(name, "it holds identifiers that repeat", may_be_cause=True)
    for name, why in identifiers.items():
        if name not in ids:
            draft.leave_out(name, why, may_be_cause=columns[name].nunique() <= len(columns[name]) / 2)
    return draft, counters


def _add_clusters(draft: Draft, cells: Cells, name: str, options: Options) -> None:
    draft.remove(name)
    draft.cluster_column = name
    draft.clusters = cluster_codes(label_codes(cells.columns[name])[draft.rows])
    if not options.cluster:
        draft.notes.append(
            f"Column {name!r} repeats like an ID, so its {draft.clusters.max() + 1:,} values were taken as "
            "clusters of rows that may depend on each other. If it is a variable, use --keep; "
            "if the rows are independent, --independent."
        )
