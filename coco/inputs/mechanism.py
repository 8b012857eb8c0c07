"""A target and its parents, for a shift test. Every named column is used, or else it is an error."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coco.data import MultiContextData
from coco.errors import InputError
from coco.inputs.clean.columns import add_variables
from coco.inputs.clean.copies import note_copied_values
from coco.inputs.clean.draft import MIN_CONTEXT_ROWS, Draft
from coco.inputs.clean.gaps import close_gaps
from coco.inputs.names import Lookup, Names, label, labels
from coco.inputs.read.gather import Selection, gather
from coco.inputs.read.sheet import Layout
from coco.limits import MAX_CONTEXTS
from coco.wording import quoted


def load_mechanism(
    table: Any,
    context: Any,
    target: Any,
    parents: Names,
    categorical: Names,
    layout: Layout | None,
    **options: Any,
) -> tuple[MultiContextData, pd.Index]:
    """The data, with the target first, and its contexts as the table labels them."""
    names, categorical = [label(target), *labels(parents)], labels(categorical)
    clean = None if categorical else _already_clean(table, context, names)
    draft, contexts = clean or _cleaned(table, context, names, categorical, layout or Layout())
    if len(draft.contexts) < 2:
        raise draft.failure(f"A shift test needs two or more contexts, not only {draft.contexts[0]!r}.")
    note_copied_values(draft, next(iter(draft.columns)))
    return draft.finish(), contexts


def _already_clean(table: Any, context: Any, names: Sequence[str]) -> tuple[Draft, pd.Index] | None:
    """The general way takes longer than the tests themselves, and most DataFrames need none of it."""
    if not (isinstance(table, pd.DataFrame) and isinstance(context, str) and table.columns.is_unique):
        return None
    wanted = {context, *names}
    if len(wanted) <= len(names) or not all(name in table.columns for name in wanted):
        return None
    columns = {name: table[name].to_numpy() for name in names}
    if not all(column.dtype.kind in "biuf" and np.isfinite(column).all() for column in columns.values()):
        return None
    codes, distinct = table[context].array.factorize()
    if not 0 < len(distinct) <= MAX_CONTEXTS or codes.min() < 0:
        return None
    contexts = tuple(map(label, np.asarray(distinct, dtype=object)))
    if np.bincount(codes).min() < MIN_CONTEXT_ROWS or len({"", *contexts}) <= len(contexts):
        return None
    numbers = {name: column.astype(np.float64, copy=False) for name, column in columns.items()}
    return Draft(codes, contexts, numbers), pd.Index(distinct, name=context, copy=False)


def _cleaned(
    table: Any, context: Any, names: Sequence[str], categorical: Sequence[str], layout: Layout
) -> tuple[Draft, pd.Index]:
    selection = Selection.of(context, names, ())
    draft, cells, header, originals, _ = gather(table, context, selection, layout)
    if selection.context and selection.context in Lookup("column", names):
        raise InputError(f"The context column {selection.context!r} cannot be the target or a parent.")
    known = Lookup("column", header)
    target, parents = known.find(names[0]), known.find_all(names[1:])
    if target in parents:
        raise InputError(f"{target!r} cannot be its own parent.")
    used = [target, *parents]
    add_variables(draft, cells[used], known.find_all(categorical), used, layout.decimal)
    if unusable := [name for name in used if name not in draft.columns]:
        raise draft.failure(f"{quoted(unusable)} cannot be used as a variable.")
    close_gaps(draft, used)
    return draft, pd.Index([originals[name] for name in draft.contexts], name=selection.context)
