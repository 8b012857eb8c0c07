"""From raw cells to variables: the steps that every call takes, in their order."""

import numpy as np

from coco.inputs.clean.clusters import add_clusters
from coco.inputs.clean.codes import blank_codes
from coco.inputs.clean.columns import add_variables, read_times
from coco.inputs.clean.counters import find_counters
from coco.inputs.clean.gaps import drop_empty_rows
from coco.inputs.clean.options import ColumnOptions
from coco.inputs.clean.repeats import drop_repeats
from coco.inputs.clean.table import WorkingTable
from coco.inputs.read.contexts import RawTable


def read_variables(
    raw: RawTable, options: ColumnOptions, *, keep_repeats: bool = False
) -> tuple[WorkingTable, list[str]]:
    """Return a table with its gaps, clusters and times in place, and its columns that number the rows."""
    table = WorkingTable.from_raw(raw)
    cells = raw.cells.iloc[table.rows] if len(table.rows) < len(raw.cells) else raw.cells
    free_text = add_variables(table, cells, options)
    if options.time:
        table.times = read_times(options.time, cells[options.time], options)
        table.drop_rows(np.isnan(table.times), f"with no time in {options.time!r}")
    drop_empty_rows(table)
    counters = find_counters(table)
    if not keep_repeats:
        drop_repeats(table, [name for name in table.columns if name not in counters or name in options.named])
    if len(table.rows) < len(raw.cells):
        counters += find_counters(table)  # a repeated row repeated its number too
    blank_codes(table, [*options.keep, *counters])
    ids = add_clusters(table, raw, options)
    for name, why in free_text.items():
        if name not in ids:
            table.leave_out(name, why, may_be_cause=cells[name].nunique() <= len(cells) / 2)
    return table, counters
