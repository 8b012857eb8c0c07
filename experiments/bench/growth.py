"""How time and memory grow with the rows, variables and contexts."""

from functools import partial

import pandas as pd
from numpy.random import default_rng

from baselines.cnf import Cnf1, Cnf2, Cnf3
from coco.detector import Detector
from coco.plus import CoCoPlus
from coco.published.method import CoCo
from experiments.bench.measuring import detection, peak_mb, size_of, table, timed
from synth.dataset import DataGenerator
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions

BASE = {"n_rows": 1000, "n_variables": 6, "n_contexts": 10}


def measure() -> pd.DataFrame:
    """Return each method's cost at the base size, and the factors by which ten times as much raises it.

    Each cell gives CPU time and then allocated memory. CNF-1 needs one more context for each variable.
    """
    rows = []
    for method in (CoCoPlus(), CoCo(), Cnf1(), Cnf2(), Cnf3()):
        seconds, peak = _cost(method, _sparse(**BASE), repeats=3)
        row = {"method": method.name, "base": f"{seconds:.2f} s, {peak:.0f} MB"}
        for key, count in BASE.items():
            more_seconds, more_peak = _cost(method, _sparse(**BASE | {key: 10 * count}), repeats=1)
            row[f"10× {key.removeprefix('n_')}"] = f"{more_seconds / seconds:.0f}×, {more_peak / peak:.0f}×"
        rows.append(row)
    return pd.DataFrame(rows)


def at_the_limits() -> pd.DataFrame:
    """Return the cost of CoCo+ at the most variables, and at the most contexts, that are accepted."""
    rows = []
    for model in (_sparse(1000, 10, 200), _sparse(6, 1000, 50)):
        seconds, peak = _cost(CoCoPlus(), model, repeats=1)
        rows.append((f"coco_plus, {size_of(model)}", f"{seconds:.1f} s", peak))
    return table(rows)


def _sparse(n_variables: int, n_contexts: int, n_rows: int) -> Eq3:
    """Return a generator in which a variable has one parent on average."""
    return Eq3("eq3", n_contexts, n_variables, n_rows=n_rows, edge_probability=2 / (n_variables - 1))


def _cost(method: Detector, model: Eq3, repeats: int) -> tuple[float, float]:
    generator: DataGenerator = HardInterventions(model) if isinstance(method, Cnf1) else model
    work = partial(detection, method, generator.sample(default_rng(0)))
    peak = peak_mb(work)  # first, so that the timed runs import nothing
    return min(timed(work)[1] for _ in range(repeats)), peak
