"""A target and its parents, for a shift test. Every named column is used, or else it is an error."""

from typing import Any

import pandas as pd

from coco.data import MultiContextData
from coco.errors import InputError
from coco.inputs.clean.copies import shared_values
from coco.inputs.clean.gaps import keep_complete_rows, note_gaps
from coco.inputs.clean.options import Options
from coco.inputs.clean.variables import read_variables
from coco.inputs.names import Lookup, Names, label, labels
from coco.inputs.read.contexts import Selection, context_column, gather
from coco.inputs.read.layout import Layout
from coco.wording import quoted


def load_mechanism(
    table: Any,
    context: Any,
    target: Any,
    parents: Names,
    categorical: Names,
    layout: Layout | None,
    **said: Any,
) -> tuple[MultiContextData, pd.Index]:
    """Return the complete rows, with the target first, and the contexts as the table labels them.

    The further arguments are `keep`, `missing`, `cluster`, `time` and `independent`, as in `coco.detect`.
    """
    layout, names = layout or Layout(), [label(target), *labels(parents)]
    order_columns = [said[option] for option in ("cluster", "time") if said.get(option) is not None]
    selection = Selection(context_column(context), [*names, *order_columns], others=True)
    cells = gather(table, context, selection, layout)
    if selection.context and selection.context in Lookup("column", names):
        raise InputError(f"The context column {selection.context!r} cannot be the target or a parent.")
    known = Lookup("column", cells.header)
    target, parents = known.find(names[0]), known.find_all(names[1:])
    if target in parents:
        raise InputError(f"{target!r} cannot be its own parent.")
    used = [target, *parents]
    options = Options.of(known, used, used, layout.decimal, categorical=categorical, **said)
    draft, _ = read_variables(cells, options)
    unusable = [name for name in used if name not in draft.columns]
    if unusable:
        raise draft.failure(f"{quoted(unusable)} cannot be used as a variable.")
    note_gaps(draft)
    keep_complete_rows(draft, used)
    if len(draft.contexts) < 2:
        raise draft.failure(f"A shift test needs two or more contexts, not only {draft.contexts[0]!r}.")
    for _, contexts, _ in shared_values(draft, [target]):  # a copy can hide a shift, but not feign one
        draft.notes.append(
            f"Values of {target!r} are copied between {draft.named(contexts)}, "
            "so a large p-value is no evidence that those are alike."
        )
    contexts = pd.Index([cells.contexts[name] for name in draft.contexts], name=selection.context)
    return draft.finish(independent=options.independent), contexts
