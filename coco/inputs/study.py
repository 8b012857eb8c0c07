"""A user's table, graph and targets, read together and cleaned."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.clean.columns import add_variables
from coco.inputs.clean.copies import blank_copied_values, drop_copied_rows
from coco.inputs.clean.draft import Draft
from coco.inputs.clean.gaps import close_gaps
from coco.inputs.clean.idle import drop_constants, drop_counters, note_constant_contexts
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.redundant import drop_collinear, drop_duplicates
from coco.inputs.graphs import bridged, load_graph
from coco.inputs.names import Lookup, Names, code_labels, label, labels
from coco.inputs.read.gather import Selection, gather
from coco.inputs.read.sheet import Layout
from coco.inputs.targets import load_targets
from coco.knowledge import Knowledge, Targets
from coco.wording import listed, quoted

FEW_ROWS = 30


def load_study(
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
    allow_gaps: bool = True,
    keep_copies: bool = False,
) -> tuple[MultiContextData, Knowledge]:
    """The arguments are those of `coco.detect`. The data's notes say what was done.

    `keep_copies` is for reproducing published results, which counted copied values as evidence.
    """
    layout = layout or Layout()
    keep = [*labels(keep), *labels(variables)]
    if isinstance(table, MultiContextData):
        table, context = table.to_frame(context := "(context)"), context
    columns, exclude, hide = None if columns is None else labels(columns), labels(exclude), labels(hide)
    selection = Selection.of(context, columns, exclude + hide)
    draft, cells, header, all_contexts, rows = gather(table, context, selection, layout)

    context_column = [selection.context] if selection.context else []
    known = Lookup("column", [*header, *context_column])
    known.find_all([*(columns or ()), *exclude])
    latent = [name for name in hide if name not in known]  # the graph may have what the table lacks
    full_graph = None if graph is None else load_graph(graph, header, context_column + latent)
    in_graph = {name for edge in full_graph.edges for name in edge} if full_graph else set()
    hideable = [*header, *in_graph.intersection(latent)]
    hidden = Lookup("variable to hide", hideable).find_all(hide)
    all_targets = None if targets is None else load_targets(targets, list(all_contexts), header + latent)

    cells = cells.mask(cells.astype(object).map(label).isin(labels(missing))) if labels(missing) else cells
    if cluster is not None:
        draft.clusters = code_labels(cells.pop(known.find(cluster)))[0]
    if time is not None:
        draft.times = read_numbers(cells[[known.find(time)]], layout.decimal)[known.find(time)]
    kept, labelled = (Lookup("column", cells).find_all(names) for names in (keep, categorical))
    add_variables(draft, cells, labelled, {*kept, *in_graph}, layout.decimal)
    unread = [name for name in header if name not in cells and name not in hidden]
    del cells
    if context is None and len(all_contexts) == 1:
        _ask_for_context(draft, {*kept, *labelled, *in_graph})
    effects = {target for _, target in full_graph.directed} if full_graph else set()
    _clean(draft, kept, in_graph, effects, keep_copies)
    _conclude(draft, rows, unread + draft.possible_causes, hidden)
    if in_graph.intersection(context_column):
        draft.notes.append("Edges of the context column were ignored: any variable may shift with it.")
    pruned = full_graph and _prune(full_graph, draft, hidden + context_column)
    data = replace(draft.finish(), independent=independent)
    return data, Knowledge(pruned, all_targets and _targets_within(all_targets, data))


def _ask_for_context(draft: Draft, variables: Collection[str]) -> None:
    """A forgotten option must not turn the context into one more variable."""
    if labelled := [
        name for name, levels in draft.levels.items() if len(levels) > 1 and name not in variables
    ]:
        raise InputError(
            f"No context column was named. If it is {labelled[0]!r}, say so with --context; if that is "
            "a variable, with --categorical (context= and categorical= in Python)."
        )
    draft.notes.append("No context column was named with --context, so all rows form one context.")


def _targets_within(targets: Targets, data: MultiContextData) -> Targets:
    return {
        context: {name: kind for name, kind in named.items() if name in data.variables}
        for context, named in targets.items()
        if context in data.contexts
    }


def _clean(
    draft: Draft,
    kept: Collection[str],
    in_graph: Collection[str],
    effects: Collection[str],
    keep_copies: bool,
) -> None:
    """What the user asks to keep, or names in the graph, is a variable even if it does not look like one."""
    variables = {*kept, *in_graph}
    several_contexts = len(draft.contexts) > 1
    drop_constants(draft, variables)
    drop_counters(draft, variables)
    if not keep_copies and draft.columns:
        drop_copied_rows(draft)
        blank_copied_values(draft, kept, effects)
    close_gaps(draft, kept)
    drop_constants(draft, variables)  # the rows that varied may be gone
    drop_duplicates(draft, variables)
    drop_collinear(draft, variables)
    if len(draft.columns) < 2:
        raise draft.failure(
            f"Two or more usable variables are needed, and there is {quoted(draft.columns) or 'none'}."
        )
    if several_contexts and len(draft.contexts) == 1:
        raise draft.failure(f"Only context {draft.contexts[0]!r} is usable.")
    note_constant_contexts(draft)


def _conclude(draft: Draft, rows: int, left_out: Sequence[str], hidden: Sequence[str]) -> None:
    if hidden:
        draft.notes.append(f"Hidden on request: {quoted(hidden)}.")
    if left_out:
        draft.notes.append(
            f"A column that is left out is itself hidden, so {quoted(left_out)} may be behind any finding."
        )
    if (few := draft.sizes() < FEW_ROWS).any():
        draft.notes.append(f"With under {FEW_ROWS} rows, {draft.named(few)} can show only large effects.")
    if (used := len(draft.context_of)) < rows:
        loss = " Most of the table could not be used." if used < rows / 2 else ""
        draft.notes.insert(0, f"Used {used:,} of {rows:,} rows.{loss}")


def _prune(graph: Graph, draft: Draft, dropped: Collection[str]) -> Graph:
    """The graph over the columns in use. Only hiding, which is deliberate, cuts the paths through a node."""
    shown = graph.over(name for name in graph.nodes if name not in dropped)
    gone = [name for name in shown.nodes if name not in draft.columns]
    pruned = bridged(shown, gone, draft.stand_ins).over(draft.columns)
    if added := [f"{a} → {b}" for a, b in pruned.directed if not graph.adjacent(a, b)]:
        draft.notes.append(
            f"Added {listed(added)} to the graph, for paths through columns that were left out."
        )
    cut = [
        f"{a} → {name} → {b}"
        for name in dropped
        for a in graph.parents(name)
        for b in graph.children(name)
        if a in draft.columns and b in draft.columns and not pruned.adjacent(a, b)
    ]
    if cut:
        draft.notes.append(f"Hiding cuts {listed(cut)}, whose ends may now seem to share a hidden cause.")
    return pruned
