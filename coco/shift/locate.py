"""Locate the shifts of each mechanism, for a method that finds groups without them. No verdict changes."""

from dataclasses import replace
from math import comb

import numpy as np

from coco.canonical import canonical
from coco.data import MultiContextData
from coco.detection import Detection
from coco.inputs.clean.table import MIN_CONTEXT_ROWS
from coco.knowledge import Partition
from coco.parallel import each, one_blas_thread
from coco.partitions import named, partition_labels
from coco.shift import pairwise_pvalues
from coco.wording import listed

ALPHA = 0.05
# Together these hold the work to seconds, since it only illustrates the answer.
MAX_TESTS = 60_000  # variables × pairs of contexts
MAX_ROWS_TESTED = 20_000_000  # summed over the tests


def with_shifts(detection: Detection, data: MultiContextData) -> Detection:
    """Return the detection with a partition of the contexts for each variable, tested given its DAG."""
    if detection.partitions is not None or detection.groups is None:
        return detection
    graph, pairs = detection.graph, comb(len(data.contexts), 2)
    if graph is None or not graph.is_dag or pairs == 0:
        return detection
    names, notes = list(data.variables), []
    if len(names) * pairs > MAX_TESTS:
        flagged = {name for pair in detection.flagged for name in pair}
        names = [name for name in names if name in flagged]
        if not 0 < len(names) * pairs <= MAX_TESTS:
            note = "Shifts by context are not shown, as they would take long. coco.shift_pvalues gives them."
            return replace(detection, notes=(*detection.notes, note))
        notes.append("Shifts by context are shown only for the confounded variables.")
    sample, rows = canonical(data), MAX_ROWS_TESTED // (2 * len(names) * pairs)
    if rows < max(data.sizes):
        notes.append(f"The shifts that are shown rest on up to {rows:,} rows of each context.")
        # The canonical order of independent rows is as good as a random one.
        sample = sample.take(np.concatenate([np.arange(own.start, own.stop)[:rows] for own in sample.slices]))
    dag, positions = graph.over(sample.variables), [sample.contexts.index(name) for name in data.contexts]

    def partition(name: str) -> Partition | None:
        complete = sample.select([name, *dag.parents(name)]).complete_rows
        if complete.contexts != sample.contexts or min(complete.sizes) < MIN_CONTEXT_ROWS:
            return None
        pvalues = pairwise_pvalues(complete, name, dag.parents(name), rng=np.random.default_rng(0))
        return named(partition_labels(pvalues, ALPHA)[positions], data.contexts)

    with one_blas_thread():
        found = dict(zip(names, each(partition, names, "Locating shifts"), strict=True))
    partitions = {name: groups for name, groups in found.items() if groups}
    if len(partitions) < len(names):
        lacking = listed(name for name in names if name not in partitions)
        notes.append(f"Shifts are not shown for {lacking}: some context has too few complete rows.")
    return replace(detection, partitions=partitions or None, notes=(*detection.notes, *notes))
