"""Reading a target and its parents for a shift test. Each is used, or else it is an error."""

from typing import Any

import pandas as pd

from coco.data import MultiContextData
from coco.errors import InputError
from coco.inputs.clean.copies import shared_values
from coco.inputs.clean.gaps import keep_complete_rows, note_gaps
from coco.inputs.clean.options import ColumnOptions
from coco.inputs.clean.variables import read_variables
from coco.inputs.names import Lookup, Names, label, labels
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.contexts import context_column, read_table
from coco.inputs.read.layout import Layout
from coco.wording import quoted


def load_mechanism(
    source: Any,
    context: Any,
    target: Any,
    parents: Names,
    categorical: Names,
    layout: Layout | None,
    **column_options: Any,
) -> tuple[MultiContextData, pd.Index]:
    """Return the complete rows, with the target first, and the contexts as the table labels them.

    The further arguments are `keep`, `missing`, `cluster`, `time` and `independent`, as in `coco.detect`.
    """
    layout, names = layout or Layout(), [label(target), *labels(parents)]
    cluster_and_time = [name for name in map(column_options.get, ("cluster", "time")) if name is not None]
    choice = ColumnChoice(context_column(context), [*names, *cluster_and_time], others=True)
    raw = read_table(source, context, choice, layout)
    if choice.context and choice.context in Lookup("column", names):
        raise InputError(f"The context column {choice.context!r} cannot be the target or a parent.")
    known = Lookup("column", raw.header)
    target, parents = known.find(names[0]), known.find_all(names[1:])
    if target in parents:
        raise InputError(f"{target!r} cannot be its own parent.")
    used = [target, *parents]
    options = ColumnOptions(known, used, used, layout.decimal, categorical=categorical, **column_options)
    table, _ = read_variables(raw, options)
    unusable = [name for name in used if name not in table.columns]
    if unusable:
        raise table.error(f"{quoted(unusable)} cannot be used as a variable.")
    note_gaps(table)
    keep_complete_rows(table, used)
    if len(table.contexts) < 2:
        raise table.error(f"A shift test needs two or more contexts, not only {table.contexts[0]!r}.")
    for _, contexts, _ in shared_values(table, [target]):  # a copy can hide a shift, but not feign one
        table.notes.append(
            f"Values of {target!r} are copied between {table.name_contexts(contexts)}, "
            "so a large p-value is no evidence that those are alike."
        )
    contexts = pd.Index([raw.contexts[name] for name in table.contexts], name=choice.context)
    return table.to_data(independent=options.independent), contexts
