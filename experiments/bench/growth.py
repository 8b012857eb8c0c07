"""How time and memory grow with ten times the rows, variables or contexts."""

from collections.abc import Iterator
from functools import partial
from math import comb

import pandas as pd
from numpy.random import default_rng

from baselines.cnf import Cnf1, Cnf2, Cnf3
from coco.detector import Detector
from coco.plus import CoCoPlus
from coco.published.method import CoCo
from experiments.bench.measuring import Row, detection, peak_mb, table, timed
from synth.dataset import DataGenerator
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions

BASE = {"n_rows": 1000, "n_variables": 6, "n_contexts": 10}


def measure() -> pd.DataFrame:
    return table(row for method in (CoCo(), CoCoPlus(), Cnf1(), Cnf2(), Cnf3()) for row in _rows(method))


def _rows(method: Detector) -> Iterator[Row]:
    seconds, peak = _cost(method, BASE, repeats=3)
    size = "{n_variables} variables × {n_contexts} contexts × {n_rows:,} rows".format(**BASE)
    yield f"{method.name}, {size}", f"{seconds:.3f} s", "", peak
    for key, count in BASE.items():
        more_seconds, more_peak = _cost(method, BASE | {key: 10 * count}, repeats=1)
        yield (
            f"{method.name}, ten times the {key.removeprefix('n_')}",
            f"{more_seconds / seconds:.1f}× the time, {more_peak / peak:.1f}× the memory",
            "≤ 12×" if key == "n_rows" else f"≤ {comb(10 * count, 2) / comb(count, 2):.0f}×, as the pairs",
            more_peak,
        )


def _cost(method: Detector, size: dict[str, int], repeats: int) -> tuple[float, float]:
    variables = size["n_variables"]  # each has one parent on average, at every size
    model = Eq3(
        "eq3", size["n_contexts"], variables, n_rows=size["n_rows"], edge_probability=2 / (variables - 1)
    )
    generator: DataGenerator = HardInterventions(model) if isinstance(method, Cnf1) else model
    work = partial(detection, method, generator.sample(default_rng(0)))
    peak = peak_mb(work)  # first, so that the timed runs import nothing
    return min(timed(work)[1] for _ in range(repeats)), peak
