"""The fast shift test's level, and its power beside KCI's."""

from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator, default_rng

from coco.arrays import Floats
from coco.shift import pairwise_pvalues
from experiments.bench.mechanisms import CHANGES, UNCHANGED, changed_pair

LEVEL_DATA_SETS = 300  # of ten contexts each
POWER_PAIRS = 240  # for each kind of change
NULL_PAIRS = 900
PARENTS = (1, 2, 4)
ROWS = 500


def level() -> pd.DataFrame:
    """Rejections where the mechanism is unchanged. A data set's 45 tests count as one for the error."""
    rows = []
    for name, pvalues in zip(UNCHANGED, Parallel(-1)(map(delayed(_null_pvalues), UNCHANGED)), strict=True):
        rates = (pvalues < 0.05).mean(axis=1)
        rows.append(
            {
                "setting": name,
                "at 0.05": f"{rates.mean():.1%} ± {rates.std() / len(rates) ** 0.5:.1%}",
                "at 0.001": f"{(pvalues < 0.001).mean():.2%}",
                "target": f"{'≤ 7' if UNCHANGED[name].may_be_conservative else '3–7'}% and ≤ 0.3%",
            }
        )
    return pd.DataFrame(rows)


def power() -> pd.DataFrame:
    """Each test rejects below its own 5% quantile on unchanged pairs, so both are at their true level."""
    null = _both_pvalues(None, NULL_PAIRS)
    cut = np.quantile(null, 0.05, axis=0)
    found = {change: _both_pvalues(change, POWER_PAIRS) <= cut for change in CHANGES}
    found["average"] = np.concatenate(list(found.values()))
    rows = [("none, at the nominal 0.05", *(null < 0.05).mean(axis=0), "", "")]
    for change, hits in found.items():
        gain = hits @ [1, -1]
        difference = f"{gain.mean():+.2f} ± {gain.std() / len(gain) ** 0.5:.2f}"
        rows.append((change, *hits.mean(axis=0), difference, "≥ −0.03" if change == "average" else "≥ −0.10"))
    return pd.DataFrame(rows, columns=["change", "fast", "KCI", "difference", "target"])


def _null_pvalues(name: str) -> Floats:
    rng, upper = _stream(name), np.triu_indices(10, 1)
    samples = (UNCHANGED[name].sample(rng, contexts=10) for _ in range(LEVEL_DATA_SETS))
    return np.array([pairwise_pvalues(data, "y", data.variables[1:], rng=rng)[upper] for data in samples])


def _both_pvalues(change: str | None, count: int) -> Floats:
    def test(parents: int, rng: Generator) -> list[float]:
        data = changed_pair(change, parents, ROWS, rng)
        tests = ("fast", "kci_rank_one")
        return [pairwise_pvalues(data, "y", data.variables[1:], test=name, rng=rng)[0, 1] for name in tests]

    jobs = enumerate(_stream(str(change)).spawn(count))
    return np.array(Parallel(-1)(delayed(test)(PARENTS[index % len(PARENTS)], rng) for index, rng in jobs))


def _stream(name: str) -> Generator:
    return default_rng(crc32(name.encode()))
