"""Where mechanisms shift, for a method that finds groups without asking. It changes no verdict."""

from dataclasses import replace
from math import comb

from numpy.random import default_rng

from coco.canonical import canonical
from coco.data import MultiContextData
from coco.detection import Detection
from coco.knowledge import Partition
from coco.parallel import each, one_blas_thread
from coco.partitions import named, partition_labels
from coco.shift import pairwise_pvalues

ALPHA = 0.05
# Together these hold the work to seconds, since it only illustrates the answer.
MAX_TESTS = 60_000  # variables × pairs of contexts
MAX_ROWS_TESTED = 20_000_000  # summed over the tests


def with_shifts(detection: Detection, data: MultiContextData) -> Detection:
    graph, pairs = detection.graph, comb(len(data.contexts), 2)
    if detection.partitions is not None or detection.groups is None or not (graph and graph.is_dag and pairs):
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
        # The canonical order of rows is as good as a random one.
        blocks = {
            name: sample.values[own][:rows] for name, own in zip(sample.contexts, sample.slices, strict=True)
        }
        sample = MultiContextData.from_arrays(blocks, sample.variables, sample.kinds)
    dag, positions = graph.over(sample.variables), [sample.contexts.index(name) for name in data.contexts]

    def partition(name: str) -> Partition:
        pvalues = pairwise_pvalues(sample, name, dag.parents(name), rng=default_rng(0))
        return named(partition_labels(pvalues, ALPHA)[positions], data.contexts)

    with one_blas_thread():
        partitions = dict(zip(names, each(partition, names, "Locating shifts"), strict=True))
    return replace(detection, partitions=partitions, notes=(*detection.notes, *notes))
