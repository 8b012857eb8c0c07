"""Reading and cleaning a user's table, graph and intervention targets together."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.clean.constants import drop_constants, note_constant_contexts
from coco.inputs.clean.copies import drop_copied_contexts, handle_shared_values
from coco.inputs.clean.counters import keep_drifting_counters, only_numbers_rows
from coco.inputs.clean.dummies import merge_dummies
from coco.inputs.clean.gaps import drop_empty_rows, keep_complete_rows, note_gaps
from coco.inputs.clean.options import ColumnOptions
from coco.inputs.clean.redundant import drop_collinear, drop_duplicates
from coco.inputs.clean.table import WorkingTable
from coco.inputs.clean.variables import read_variables
from coco.inputs.graphs.pruning import prune
from coco.inputs.graphs.read import load_graph
from coco.inputs.names import Lookup, Names, label, labels
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.contexts import RawTable, context_column, read_table
from coco.inputs.read.layout import Layout
from coco.inputs.read.targets import load_targets
from coco.knowledge import Knowledge, Targets
from coco.wording import quoted

FEW_ROWS = 30
OWN_CLUSTER, OWN_TIME = "(cluster)", "(time)"  # the columns for what a MultiContextData brings along


def load_inputs(
    source: Any,
    *,
    context: Any = None,
    graph: Any = None,
    targets: Any = None,
    columns: Names | None = None,
    exclude: Names = (),
    hide: Names = (),
    cluster: Any = None,
    time: Any = None,
    layout: Layout | None = None,
    variables: Names = (),
    choose: Callable[[list[str], list[str], Graph | None], list[str] | None] | None = None,
    allow_gaps: bool = True,
    keep_copies: bool = False,
    **column_options: Any,
) -> tuple[MultiContextData, Knowledge]:
    """Return the cleaned data, whose notes say what was done, and what is known about it.

    The arguments are those of `coco.detect`, and these:

    - `variables` are taken as variables, as if the graph named them.
    - `choose(header, candidates, graph)` returns the only columns that may become variables, or None.
    - Without `allow_gaps`, only complete rows are returned.
    - `keep_copies` leaves repeated rows and copied values in, as published results did.
    """
    layout, exclude, hide = layout or Layout(), labels(exclude), labels(hide)
    if isinstance(source, MultiContextData):
        frame, context = source.to_frame("(context)"), "(context)"
        if not column_options.get("independent"):
            column_options["independent"] = source.independent
            if cluster is None and source.clusters is not None:
                frame[OWN_CLUSTER], cluster = source.clusters, OWN_CLUSTER
            if time is None and source.times is not None:
                frame[OWN_TIME], time = source.times, OWN_TIME
        source = frame
    cluster_and_time = Lookup("column", [label(name) for name in (cluster, time) if name is not None])
    if context_column(context) in cluster_and_time:
        raise InputError(f"Column {context!r} names the contexts, so it cannot also be --cluster or --time.")
    choice = ColumnChoice(
        context_column(context),
        columns=None if columns is None else [*labels(columns), *cluster_and_time.names],
        unwanted=[name for name in exclude + hide if name not in cluster_and_time],
    )
    raw = read_table(source, context, choice, layout)

    context_names = [choice.context] if choice.context else []
    known, read = Lookup("column", raw.header + context_names), Lookup("column", raw.columns)
    known.find_all([*(choice.columns or ()), *exclude])  # this refuses unknown names
    unmeasured = [name for name in hide if name not in known]  # the graph may have what the table lacks
    if graph is not None:
        nodes = [name for name in raw.header if name not in (OWN_CLUSTER, OWN_TIME)]
        graph = load_graph(graph, nodes, context_names + unmeasured, raw.notes)
    in_graph = {name for edge in graph.edges for name in edge} if graph else set()
    hidden = Lookup("variable to hide", [*raw.header, *in_graph.intersection(unmeasured)]).find_all(hide)
    if targets is not None:
        targets = load_targets(targets, list(raw.contexts), raw.header + unmeasured)

    candidates = [name for name in raw.columns if name not in read.find_all(cluster_and_time.names)]
    chosen = choose(raw.header, candidates, graph) if choose else None
    used = [name for name in raw.columns if chosen is None or name in chosen]
    asked_for = {*read.find_present(variables), *(chosen or ())}
    options = ColumnOptions(
        read, used, asked_for | in_graph, layout.decimal, cluster=cluster, time=time, **column_options
    )
    protected = {*options.keep, *asked_for}

    table, counters = read_variables(raw, options, keep_repeats=keep_copies)
    if context is None and len(raw.contexts) == 1:
        _ask_for_context(table, options.named)
    drop_constants(table, options.named)
    drifting = keep_drifting_counters(table, counters, options.named)
    if not keep_copies and table.columns:
        drop_copied_contexts(table)
        handle_shared_values(table, options.keep)
        drop_empty_rows(table)
    drop_duplicates(table, options.named)
    merge_dummies(table, protected, graph)
    drop_collinear(table, options.named)
    note_gaps(table)
    if not allow_gaps:
        keep_complete_rows(table, protected)
        drop_constants(table, options.named)  # the rows that varied may be gone
    _check_what_is_left(table, raw, options, hidden)

    if in_graph.intersection(context_names):
        table.notes.append("Edges of the context column were ignored: any variable may shift with it.")
    graph = graph and prune(graph, table, hidden + context_names, drifting)
    data = table.to_data(independent=options.independent)
    exogenous = tuple(name for name in data.variables if name in table.exogenous or name == options.time)
    return data, Knowledge(graph, targets and _targets_within(targets, data), randomised=exogenous)


def _ask_for_context(table: WorkingTable, variables: Collection[str]) -> None:
    """Refuse a table in which a forgotten option would turn the context into one more variable."""
    for name, levels in table.levels.items():
        if len(levels) > 1 and name not in variables:
            raise InputError(
                f"No context column was named. If it is {name!r}, say so with --context; if that is "
                "a variable, with --categorical (context= and categorical= in Python)."
            )
    table.notes.append("No context column was named with --context, so all rows form one context.")


def _check_what_is_left(
    table: WorkingTable, raw: RawTable, options: ColumnOptions, hidden: Sequence[str]
) -> None:
    """Check that enough is left, and add the notes that concern the table as a whole."""
    if len(table.columns) < 2:
        raise table.error(
            f"Two or more usable variables are needed, and there is {quoted(table.columns) or 'none'}."
        )
    if len(raw.contexts) > 1 and len(table.contexts) == 1:
        raise table.error(f"Only context {table.contexts[0]!r} is usable.")
    note_constant_contexts(table)
    if hidden:
        table.notes.append(f"Hidden on request: {quoted(hidden)}.")
    accounted_for = {*options.used, *hidden, options.time, table.cluster_column}
    unused = [name for name in raw.columns if name not in accounted_for]
    accounted_for.update(name for name in unused if only_numbers_rows(table, name, raw.cells[name]))
    left_out = [name for name in raw.header if name not in accounted_for] + table.possible_causes
    if left_out:
        table.notes.append(
            f"A column that is left out is itself hidden, so {quoted(left_out)} may be behind any finding."
        )
    few = table.sizes() < FEW_ROWS
    if few.any():
        table.notes.append(
            f"With under {FEW_ROWS} rows, {table.name_contexts(few)} can show only large effects."
        )
    if len(table.rows) < len(raw.cells):
        loss = " Most of the table could not be used." if len(table.rows) < len(raw.cells) / 2 else ""
        table.notes.insert(0, f"Used {len(table.rows):,} of {len(raw.cells):,} rows.{loss}")


def _targets_within(targets: Targets, data: MultiContextData) -> Targets:
    """Return the targets without the contexts and variables that were left out."""
    return {
        context: {name: kind for name, kind in named.items() if name in data.variables}
        for context, named in targets.items()
        if context in data.contexts
    }
