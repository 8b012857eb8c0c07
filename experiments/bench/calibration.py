"""The fast shift test's level, and its power beside KCI's."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator

from coco.arrays import Floats
from coco.shift import pairwise_pvalues
from experiments.bench.measuring import rate, stream
from experiments.bench.mechanisms import CHANGES, UNCHANGED, changed_pair

LEVEL_DATA_SETS = 300  # of ten contexts each
POWER_PAIRS = 120  # for each kind of change
NULL_PAIRS = 600
PARENTS = (1, 2, 4)
ROWS = 500


def level() -> pd.DataFrame:
    """Return the rejections where nothing changes. A data set's 45 tests count as one for the error."""
    rows = []
    for name, pvalues in zip(UNCHANGED, Parallel(-1)(map(delayed(_null_pvalues), UNCHANGED)), strict=True):
        rows.append(
            {
                "setting": name,
                "at 0.05": rate((pvalues < 0.05).mean(axis=1)),
                "at 0.001": f"{(pvalues < 0.001).mean():.2%}",
            }
        )
    return pd.DataFrame(rows)


def power() -> pd.DataFrame:
    """Return the power of both tests, each rejecting below its own 5% quantile on unchanged pairs."""
    null = _both_pvalues(None, NULL_PAIRS)
    cut = np.quantile(null, 0.05, axis=0)
    found = {change: _both_pvalues(change, POWER_PAIRS) <= cut for change in CHANGES}
    found["average"] = np.concatenate(list(found.values()))
    rows = [("none, at the nominal 0.05", *(null < 0.05).mean(axis=0), "")]
    for change, hits in found.items():
        gain = hits @ [1, -1]
        difference = f"{gain.mean():+.2f} ± {gain.std() / len(gain) ** 0.5:.2f}"
        rows.append((change, *hits.mean(axis=0), difference))
    return pd.DataFrame(rows, columns=["change", "fast", "KCI", "difference"])


def _null_pvalues(name: str) -> Floats:
    rng, upper = stream(name), np.triu_indices(10, 1)
    samples = (UNCHANGED[name].sample(rng, contexts=10) for _ in range(LEVEL_DATA_SETS))
    return np.array([pairwise_pvalues(data, "y", data.variables[1:], rng=rng)[upper] for data in samples])


def _both_pvalues(change: str | None, count: int) -> Floats:
    def test(parents: int, rng: Generator) -> list[float]:
        data = changed_pair(change, parents, ROWS, rng)
        tests = ("fast", "kci_rank_one")
        return [pairwise_pvalues(data, "y", data.variables[1:], test=name, rng=rng)[0, 1] for name in tests]

    jobs = enumerate(stream(str(change)).spawn(count))
    return np.array(Parallel(-1)(delayed(test)(PARENTS[index % len(PARENTS)], rng) for index, rng in jobs))
