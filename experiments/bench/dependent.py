"""The level and power of the fast shift test, and of CoCo, on rows that depend on each other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from scipy.signal import lfilter

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.dependent_rows.series import notice_series
from coco.detector import run_detector
from coco.graph import Graph
from coco.knowledge import Knowledge
from coco.published.method import CoCo
from coco.shift import pairwise_pvalues
from experiments.bench.measuring import rate, stream
from experiments.bench.mechanisms import CURVES

CONTEXTS = 10
DATA_SETS = 90  # for each case and column
TABLES = 500  # for each case of noticing a series
PARENTS = (0, 1, 3)


@dataclass(frozen=True)
class Rows:
    """A way for the rows of each context to depend on each other."""

    rows: int = 500
    autocorrelation: float = 0.0
    clusters: tuple[int, ...] = ()  # in each context; the contexts take these numbers in turn
    shared_clusters: bool = False  # whether the same clusters appear in every context
    white_share: float = 0.0  # of the variance, which is independent from row to row

    def labels(self) -> Ints:
        """Return each row's cluster, as contexts × rows."""
        counts = np.resize(self.clusters, CONTEXTS)[:, None]
        labels = np.arange(self.rows) * counts // self.rows
        return labels if self.shared_clusters else labels + self.rows * np.arange(CONTEXTS)[:, None]

    def noise(self, rng: Generator) -> Floats:
        """Return standard normal values with this dependence, as contexts × rows."""
        if self.clusters:
            dependent = rng.normal(size=CONTEXTS * self.rows)[self.labels()]
        else:
            innovations = rng.normal(size=(CONTEXTS, self.rows))
            innovations[:, 1:] *= np.sqrt(1 - self.autocorrelation**2)
            dependent = lfilter([1], [1, -self.autocorrelation], innovations)
        white = rng.normal(size=dependent.shape)
        return np.sqrt(1 - self.white_share) * dependent + np.sqrt(self.white_share) * white

    def table(self, columns: dict[str, Floats]) -> MultiContextData:
        """Return the columns as data. Clusters are declared, and a series is left to be noticed."""
        blocks = {f"c{index}": block for index, block in enumerate(np.stack(list(columns.values()), axis=2))}
        data = MultiContextData.from_arrays(blocks, list(columns))
        return replace(data, clusters=self.labels().ravel()) if self.clusters else data

    def mechanism(self, parents: int, shift: float, rng: Generator) -> MultiContextData:
        """Return a target y and its drifting parents. In every second context y moves by `shift`."""
        causes = {f"x{k}": self.noise(rng) + rng.normal(0, 0.35, (CONTEXTS, 1)) for k in range(parents)}
        target = self.noise(rng) + shift * (np.arange(CONTEXTS) % 2)[:, None]
        for cause in causes.values():
            target += CURVES[rng.integers(len(CURVES))](cause)
        return self.table({"y": target} | causes)

    def system(self, rng: Generator) -> MultiContextData:
        """Return a → b, c → d, where only b and d share a hidden cause.

        The hidden cause, a and c each move by three standard deviations in a random four of the contexts.
        """
        hidden, a, c = (self.noise(rng) + 3 * (rng.permutation(CONTEXTS) < 4)[:, None] for _ in range(3))
        b, d = (np.tanh(parent - 1.5) + hidden + self.noise(rng) for parent in (a, c))
        return self.table({"a": a, "b": b, "c": c, "d": d})


CASES = {
    "independent rows": Rows(),
    "AR(1), 0.3": Rows(autocorrelation=0.3),
    "AR(1), 0.7": Rows(autocorrelation=0.7),
    "AR(1), 0.9": Rows(autocorrelation=0.9),
    "AR(1), 0.99": Rows(autocorrelation=0.99),
    "AR(1), 0.999": Rows(autocorrelation=0.999),
    "AR(1), 0.9, plus as much white noise": Rows(autocorrelation=0.9, white_share=0.5),
    "AR(1), 0.99, plus as much white noise": Rows(autocorrelation=0.99, white_share=0.5),
    "AR(1), 0.7, 50 rows": Rows(50, autocorrelation=0.7),
    "100 clusters": Rows(clusters=(100,), white_share=0.2),
    "20 clusters": Rows(clusters=(20,), white_share=0.2),
    "5 clusters": Rows(clusters=(5,), white_share=0.2),
    "2 clusters": Rows(clusters=(2,), white_share=0.2),
    "3 clusters against 50": Rows(clusters=(3, 50), white_share=0.2),
    "the same 10 clusters in every context": Rows(clusters=(10,), shared_clusters=True, white_share=0.2),
}


def measure() -> pd.DataFrame:
    """Return a row for each case. The rates that ignore the dependence are those of the same data."""
    return pd.DataFrame(Parallel(-1)(delayed(_row)(name) for name in CASES))


def _row(name: str) -> dict[str, str]:
    case, rng = CASES[name], stream(name)
    first, second = np.triu_indices(CONTEXTS, 1)
    graph = Knowledge(Graph("abcd", [("a", "b"), ("c", "d")]))

    def pvalues(data: MultiContextData) -> Floats:
        return pairwise_pvalues(data, "y", data.variables[1:], rng=rng)[first, second]

    ignoring, unchanged, changed, false_alarms, found = [], [], [], [], []
    for parents in np.resize(PARENTS, DATA_SETS):
        data = case.mechanism(parents, 0, rng)
        ignoring.append(pvalues(replace(data, clusters=None)))
        unchanged.append(pvalues(notice_series(data)))
        changed.append(pvalues(notice_series(case.mechanism(parents, 1, rng)))[(first + second) % 2 == 1])
        flagged = run_detector(CoCo(), case.system(rng), graph, rng=rng).flagged
        false_alarms.append(len(flagged - {frozenset("bd")}) / 5)
        found.append(frozenset("bd") in flagged)
    return {
        "rows": name,
        "level if ignored": f"{np.mean(np.less(ignoring, 0.05)):.0%}",
        "level at 0.05": rate(np.less(unchanged, 0.05).mean(axis=1)),
        "at 0.001": f"{np.mean(np.less(unchanged, 0.001)):.2%}",
        "power": rate(np.less(changed, 0.05).mean(axis=1), digits=0),
        "CoCo, false alarms": rate(false_alarms),
        "CoCo, found": rate(found, digits=0),
    }


def noticing() -> pd.DataFrame:
    """Return how often a table is taken for a series, as it was recorded and sorted by one of its columns."""
    cases = {
        "independent rows": Rows(),
        "independent, 50 rows": Rows(50),
        "AR(1), 0.3": Rows(autocorrelation=0.3),
        "AR(1), 0.3, 50 rows": Rows(50, autocorrelation=0.3),
        "AR(1), 0.7, 10 rows": Rows(10, autocorrelation=0.7),
        "AR(1), 0.7": Rows(autocorrelation=0.7),
    }
    rows = []
    for name, case in cases.items():
        rng, noticed = stream(name), []
        for _ in range(TABLES):
            data = case.mechanism(2, 0, rng)
            if case.autocorrelation:  # a series is sorted by its time
                key = np.tile(np.arange(case.rows, dtype=float), (CONTEXTS, 1))
                columns = {name: data.column(name).reshape(key.shape) for name in data.variables}
                ordered = case.table(columns | {"time": key})
            else:
                ordered = data.take(np.lexsort((data.column("x0"), data.context_index)))
            noticed.append([notice_series(table).times is not None for table in (data, ordered)])
        rows.append((name, *(f"{count:,} of {TABLES:,}" for count in np.sum(noticed, axis=0))))
    return pd.DataFrame(rows, columns=["rows", "noticed", "noticed when sorted by a column"])
