"""A user's table, graph and targets, read together and cleaned."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.clean.constants import drop_constants, note_constant_contexts
from coco.inputs.clean.copies import drop_copied_contexts, settle_shared_values
from coco.inputs.clean.counters import is_idle_counter, settle_counters
from coco.inputs.clean.dummies import merge_dummies
from coco.inputs.clean.gaps import drop_empty_rows, keep_complete_rows, note_gaps
from coco.inputs.clean.options import Options
from coco.inputs.clean.redundant import drop_collinear, drop_duplicates
from coco.inputs.clean.table import Draft
from coco.inputs.clean.variables import read_variables
from coco.inputs.graphs.pruning import prune
from coco.inputs.graphs.read import load_graph
from coco.inputs.names import Lookup, Names, labels
from coco.inputs.read.contexts import Cells, Selection, context_column, gather
from coco.inputs.read.layout import Layout
from coco.inputs.read.targets import load_targets
from coco.knowledge import Knowledge, Targets
from coco.wording import quoted

FEW_ROWS = 30
Choice = Callable[[list[str], list[str], Graph | None], list[str] | None]


def load_inputs(
    table: Any,
    *,
    context: Any = None,
    graph: Any = None,
    targets: Any = None,
    columns: Names | None = None,
    exclude: Names = (),
    hide: Names = (),
    keep: Names = (),
    categorical: Names = (),
    missing: Names = (),
    cluster: Any = None,
    time: Any = None,
    independent: bool = False,
    layout: Layout | None = None,
    variables: Names = (),
    choose: Choice | None = None,
    allow_gaps: bool = True,
    keep_copies: bool = False,
) -> tuple[MultiContextData, Knowledge]:
    """Return the cleaned data, whose notes say what was done, and what is known about it.

    The arguments are those of `coco.detect`, and these:

    - `variables` are taken as variables, as if the graph named them.
    - `choose(header, candidates, graph)` returns the only columns that may become variables, or None.
    - Without `allow_gaps`, only complete rows are returned.
    - `keep_copies` leaves repeated rows and copied values in, as published results did.
    """
    layout, exclude, hide = layout or Layout(), labels(exclude), labels(hide)
    if isinstance(table, MultiContextData):
        table, context = table.to_frame("(context)"), "(context)"
    order_columns = [name for name in (cluster, time) if name is not None]
    if context_column(context) in Lookup("column", labels(order_columns)):
        raise InputError(f"Column {context!r} names the contexts, so it cannot also be --cluster or --time.")
    columns = None if columns is None else [*labels(columns), *order_columns]
    unwanted = [name for name in exclude + hide if name not in Lookup("column", labels(order_columns))]
    selection = Selection(context_column(context), columns, unwanted)
    cells = gather(table, context, selection, layout)

    context_names = [selection.context] if selection.context else []
    known, read = Lookup("column", [*cells.header, *context_names]), Lookup("column", cells.columns)
    known.find_all([*(columns or ()), *exclude])
    unmeasured = [name for name in hide if name not in known]  # the graph may have what the table lacks
    given = (
        None if graph is None else load_graph(graph, cells.header, context_names + unmeasured, cells.notes)
    )
    in_graph = {name for edge in given.edges for name in edge} if given else set()
    hidden = Lookup("variable to hide", [*cells.header, *in_graph.intersection(unmeasured)]).find_all(hide)
    if targets is not None:
        targets = load_targets(targets, list(cells.contexts), cells.header + unmeasured)

    candidates = [name for name in read.known if name not in read.find_all(order_columns)]
    chosen = choose(cells.header, candidates, given) if choose else None
    asked_for = {*read.find_present(variables), *(chosen or ())}
    options = Options.of(
        read,
        [name for name in read.known if chosen is None or name in chosen],
        asked_for | in_graph,
        layout.decimal,
        keep=keep,
        categorical=categorical,
        missing=missing,
        cluster=cluster,
        time=time,
        independent=independent,
    )
    draft, counters = read_variables(cells, options, keep_repeats=keep_copies)
    if context is None and len(cells.contexts) == 1:
        _ask_for_context(draft, options.named)
    drop_constants(draft, options.named)
    causes = settle_counters(draft, counters, options.named)
    if not keep_copies and draft.columns:
        drop_copied_contexts(draft)
        settle_shared_values(draft, options.keep)
        drop_empty_rows(draft)
    drop_duplicates(draft, options.named)
    merge_dummies(draft, {*options.keep, *asked_for}, given)
    drop_collinear(draft, options.named)
    note_gaps(draft)
    if not allow_gaps:
        keep_complete_rows(draft, {*options.keep, *asked_for})
        drop_constants(draft, options.named)  # the rows that varied may be gone
    _conclude(draft, cells, options, hidden)

    if in_graph.intersection(context_names):
        draft.notes.append("Edges of the context column were ignored: any variable may shift with it.")
    pruned = given and prune(given, draft, hidden + context_names, causes)
    data = draft.finish(independent=independent)
    exogenous = tuple(name for name in data.variables if name in draft.exogenous or name == options.time)
    return data, Knowledge(pruned, targets and _targets_within(targets, data), randomised=exogenous)


def _ask_for_context(draft: Draft, variables: Collection[str]) -> None:
    """Refuse a table in which a forgotten option would turn the context into one more variable."""
    for name, levels in draft.levels.items():
        if len(levels) > 1 and name not in variables:
            raise InputError(
                f"No context column was named. If it is {name!r}, say so with --context; if that is "
                "a variable, with --categorical (context= and categorical= in Python)."
            )
    draft.notes.append("No context column was named with --context, so all rows form one context.")


def _conclude(draft: Draft, cells: Cells, options: Options, hidden: Sequence[str]) -> None:
    """Check that enough is left, and add the notes that concern the table as a whole."""
    if len(draft.columns) < 2:
        raise draft.failure(
            f"Two or more usable variables are needed, and there is {quoted(draft.columns) or 'none'}."
        )
    if len(cells.contexts) > 1 and len(draft.contexts) == 1:
        raise draft.failure(f"Only context {draft.contexts[0]!r} is usable.")
    note_constant_contexts(draft)
    if hidden:
        draft.notes.append(f"Hidden on request: {quoted(hidden)}.")
    accounted_for = {*options.used, *hidden, options.time, draft.cluster_column}
    unused = [name for name in cells.columns if name not in accounted_for]
    accounted_for.update(name for name in unused if is_idle_counter(draft, name, cells.columns[name]))
    left_out = [name for name in cells.header if name not in accounted_for] + draft.possible_causes
    if left_out:
        draft.notes.append(
            f"A column that is left out is itself hidden, so {quoted(left_out)} may be behind any finding."
        )
    few = draft.sizes() < FEW_ROWS
    if few.any():
        draft.notes.append(f"With under {FEW_ROWS} rows, {draft.named(few)} can show only large effects.")
    rows = len(cells.context_of)
    if len(draft.rows) < rows:
        loss = " Most of the table could not be used." if len(draft.rows) < rows / 2 else ""
        draft.notes.insert(0, f"Used {len(draft.rows):,} of {rows:,} rows.{loss}")


def _targets_within(targets: Targets, data: MultiContextData) -> Targets:
    return {
        context: {name: kind for name, kind in named.items() if name in data.variables}
        for context, named in targets.items()
        if context in data.contexts
    }
