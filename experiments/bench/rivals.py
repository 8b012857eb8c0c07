"""The time and F1 of CoCo+ and of other authors' methods, on the same rows of some of the arena's tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from baselines.rivals import CamUv, Mint, Rcd, Rlcd
from coco.detector import Detector
from coco.knowledge import Knowledge
from coco.plus import CoCoPlus
from experiments.bench.measuring import detection, stream, timed
from experiments.studies.arena.tasks import ArenaTask
from synth.dataset import Dataset
from synth.eq3 import Eq3

# One task each from bnlearn, sempler, gCastle, the paper's generator and the real tables.
NO_GRAPH_TASKS = ("asia", "sempler_noise", "gcastle_mlp", "eq3", "penguins")
QUESTION_TASKS = ("falsify", "sites")
CASES = (True, False, True, False)  # whether each data set of a task is confounded
BOOTSTRAPS = (1000, 200)  # of MINT: its own default, and the arena's
ROWS = 500  # the most that RCD and CAM-UV take by default


def without_graph() -> pd.DataFrame:
    """Return each task's times and F1 for the methods that need no graph, with the arena's settings.

    All methods get the same few rows. Those that can afford it then also get the whole table.
    """
    rcd, rlcd, camuv = Rcd(cor_alpha=1e-4), Rlcd(alpha=1e-4), CamUv()
    rows = []
    for task in NO_GRAPH_TASKS:
        datasets = _datasets(task)
        rows.append(dict(_compare(task, [_subsample(each, ROWS) for each in datasets], [rcd, rlcd, camuv])))
        if len(datasets[0].data.values) > ROWS:
            rows.append(dict(_compare(task, datasets, [rlcd])))
    return pd.DataFrame(rows).fillna("")


def with_question() -> pd.DataFrame:
    """Return each task's times and F1 for CoCo+ and MINT, given a treatment and an outcome."""
    return pd.DataFrame(
        dict(_compare(task, _datasets(task), [Mint(n_bootstraps=count)])) | {"bootstraps": f"{count:,}"}
        for task in QUESTION_TASKS
        for count in BOOTSTRAPS
    )


def _datasets(task: str) -> list[Dataset]:
    rng = stream(task)
    return [ArenaTask(task, confounded).sample(rng) for confounded in CASES]


def _subsample(dataset: Dataset, count: int) -> Dataset:
    """Return the data set with at most this many of its rows, drawn at random."""
    rows = stream("rows").permutation(len(dataset.data.values))[:count]
    return replace(dataset, data=dataset.data.take(np.sort(rows)))


def _compare(task: str, datasets: Sequence[Dataset], rivals: Sequence[Detector]) -> Iterator[tuple[str, str]]:
    """Yield the heading and the text of each cell in the task's row: a time, with the F1 in brackets."""
    data = datasets[0].data
    yield "task", task
    yield "variables × rows", f"{len(data.variables)} × {len(data.values):,}"
    ours, f1 = _seconds_and_f1(CoCoPlus(), datasets)
    yield CoCoPlus.name, f"{ours:.3f} s ({f1:.2f})"
    for rival in rivals:
        seconds, f1 = _seconds_and_f1(rival, datasets)
        yield rival.name, f"{seconds / ours:.2f}× ({f1:.2f})"


def _seconds_and_f1(method: Detector, datasets: Sequence[Dataset]) -> tuple[float, float]:
    """Return the mean time without start-up, and the F1 over the scored pairs of all data sets together."""
    detection(method, datasets[0], Knowledge(question=datasets[0].truth.question))  # imports what it needs
    times, hits, pairs = [], 0, 0
    for dataset in datasets:
        truth = dataset.truth
        found, seconds = timed(partial(detection, method, dataset, Knowledge(question=truth.question)))
        flagged = found.flagged & (truth.known or found.flagged)
        times.append(seconds)
        hits += len(flagged & truth.confounded)
        pairs += len(flagged) + len(truth.confounded)
    # A start-up varies by more than a small table's work, but it cannot have taken longer than a whole run.
    start_up = min(_camuv_start_up(), *times) if isinstance(method, CamUv) else 0.0
    return float(np.mean(times)) - start_up, 2 * hits / pairs


def _camuv_start_up() -> float:
    """Return the time that CAM-UV needs to start its process, which is all of its time on a tiny table."""
    run = partial(detection, CamUv(), Eq3(n_variables=2, n_rows=5).sample(stream("tiny")), Knowledge())
    return min(timed(run)[1] for _ in range(2))
