"""The speed of CNF and JCI-FCI, and the comparison from which FCI's defaults were chosen."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import default_rng

from baselines.chance import AllPairs
from baselines.cnf import Cnf1, Cnf2, Cnf3
from baselines.fci import FciBestContext, FciPooled, JciFci
from baselines.redundancy import dummies
from coco.arrays import Floats, Ints
from coco.detector import Detector
from coco.metrics import evaluate
from experiments.bench.measuring import Row, detection, peak_mb, table, timed
from synth.binary_er import BinaryErdosRenyi
from synth.eq3 import Eq3

FIRST_TUNING_SEED = 1000
FIG2_REPETITIONS = 20
FIG2_POINTS: list[dict[str, Any]] = [
    *({"n_contexts": count} for count in (*range(3, 11), 15, 20)),
    *({"n_variables": count} for count in (*range(2, 11), 15, 20)),
    *({"observed_shifts": count, "latent_shifts": min(count + 1, 9)} for count in range(10)),
    *({"observed_shifts": 0, "latent_shifts": count} for count in range(10)),
    *({"n_variables": 10, "n_latents": count} for count in range(1, 6)),
]
FCI_CHANGES: list[dict[str, Any]] = [
    {},
    {"reading": "strict"},
    {"alpha": 0.01},
    {"depth": 2},
    {"test": "nonparametric", "depth": 2},
    {"use_class": True},
    {"use_class": True, "reading": "beyond_class"},
]


def measure() -> pd.DataFrame:
    """Return the time and memory of CNF and JCI-FCI."""
    return table([*_cnf_speed(), *_fci_speed()])


def _cnf_speed() -> list[Row]:
    """Time each setting on all pairs of the largest model of CNF's Table 2."""
    dataset = BinaryErdosRenyi(25, 500).sample(default_rng(0))
    rows: list[Row] = []
    for method in (Cnf1(), Cnf2(), Cnf3()):
        work = partial(detection, method, dataset)
        peak = peak_mb(work)  # first, so that the timed run imports nothing
        rows.append((f"{method.name}, 25 binary variables × 500 rows", f"{timed(work)[1]:.2f} s", peak))
    return rows


def _fci_speed() -> list[Row]:
    """Time JCI-FCI beside stock causal-learn, in the form that both have: indicators, any depth."""
    from baselines.fci.fisher_z import FisherZ
    from baselines.fci.pag import find_pag

    def ours(columns: Floats, n_system: int) -> Ints:
        test = FisherZ(np.hsplit(columns, columns.shape[1]))
        return find_pag(test, n_system, columns.shape[1] - n_system, alpha=0.05, depth=None)

    rows: list[Row] = []
    for n_variables, n_contexts in ((5, 10), (10, 6)):
        generator = Eq3(n_variables=n_variables, n_contexts=n_contexts)
        seconds, same = np.zeros(2), []
        for seed in range(3):
            data = generator.sample(default_rng(seed)).data
            columns = np.hstack([data.values, dummies(data.context_index)])
            fast, stock = (timed(partial(run, columns, n_variables)) for run in (ours, stock_jci_pag))
            seconds += fast[1], stock[1]
            same.append(np.array_equal(fast[0][:n_variables], stock[0][:n_variables]))
        rows.append(
            (
                f"jci_fci, {n_variables} variables × {n_contexts} contexts × 500 rows",
                f"{seconds[1] / seconds[0]:.1f}×: {seconds[0] / len(same):.2f} s for "
                f"{seconds[1] / len(same):.2f} s, the same PAG in {sum(same)} of {len(same)}",
                peak_mb(partial(ours, columns, n_variables)),
            )
        )
    return rows


def stock_jci_pag(columns: Floats, n_system: int) -> Ints:
    """Return JCI-FCI's PAG by causal-learn alone. The columns after the first `n_system` are indicators."""
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.utils.cit import FisherZ, register_ci_test
    from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

    class NeverSeparatesContexts(FisherZ):
        def __call__(self, x: int, y: int, given: tuple[int, ...] = ()) -> float:
            return 0.0 if min(x, y) >= n_system else super().__call__(x, y, given)

    register_ci_test("coco.stock", NeverSeparatesContexts)
    knowledge = BackgroundKnowledge()
    for node in range(columns.shape[1]):
        knowledge.add_node_to_tier(GraphNode(f"X{node + 1}"), int(node < n_system))
    with redirect_stdout(io.StringIO()):
        return fci(columns, "coco.stock", background_knowledge=knowledge, show_progress=False)[0].graph


def fci_variants() -> pd.DataFrame:
    """Score each FCI method's variants on a tuning data set for each point of Fig. 2, in two protocols.

    `gain` is the paired change from the default in the mean of F1 and MCC. This takes about four minutes.
    """
    datasets = [
        Eq3(protocol, **point).sample(default_rng(FIRST_TUNING_SEED + index))
        for protocol in ("eq3", "released")
        for index, point in enumerate(FIG2_POINTS)
    ]
    rows = []
    for method, changes in _variants():
        runs = [timed(partial(detection, method, dataset)) for dataset in datasets]
        scores = pd.DataFrame(evaluate(run[0], d.truth) for run, d in zip(runs, datasets, strict=True))
        merit = (scores["f1"] + scores["mcc"].fillna(0)) / 2
        if not changes:
            default = merit
        rows.append(
            {"method": method.name, "change": ", ".join(f"{key}={value}" for key, value in changes.items())}
            | scores[["f1", "mcc", "fpr", "edge_f1"]].mean().to_dict()
            | {"gain": (merit - default).mean(), "standard_error": (merit - default).sem()}
            | {"fig2_core_minutes": sum(run[1] for run in runs) * FIG2_REPETITIONS / 60}
        )
    return pd.DataFrame(rows)


def _variants() -> Iterator[tuple[Detector, dict[str, Any]]]:
    for kind in (JciFci, FciPooled, FciBestContext):
        for changes in FCI_CHANGES:
            yield kind(**changes), changes
        if kind is JciFci:
            changes = {"context": "shift_test", "depth": 1}
            yield kind(**changes), changes
    yield AllPairs(), {}
