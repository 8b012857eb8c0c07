"""Means with 95% intervals, and paired differences. A failed run is counted beside the mean that lacks it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from coco.arrays import Floats
from coco.metrics import METRICS
from experiments.harness.store import MEASURES
from experiments.report.styles import FLOOR, Style, title, value_text

UPPER_TAIL = 0.975
RANGES = dict.fromkeys(METRICS, (0.0, 1.0)) | {"mcc": (-1.0, 1.0)} | dict.fromkeys(MEASURES, (0.0, np.inf))
ESTIMATE = ["mean", "low", "high", "n", "failed"]


def means(runs: pd.DataFrame, by: Sequence[str] = (), metrics: Sequence[str] = ("f1",)) -> pd.DataFrame:
    """Columns: *by, method, metric, mean, low, high, n, failed. A run that two panels share counts once."""
    keys = list(dict.fromkeys([*by, "method"]))
    runs = runs.drop_duplicates([*keys, "run"]) if "run" in runs else runs
    parts = []
    for metric in metrics:
        part, spread = _moments(runs, keys, metric)
        yes_or_no = (metric == "alarm" or metric not in RANGES) and _is_binary(runs[metric])
        ends = _wilson(part["mean"], part["n"]) if yes_or_no else _student(part["mean"], spread, part["n"])
        part["low"], part["high"] = np.clip(ends, *RANGES.get(metric, (-np.inf, np.inf)))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)[[*keys, "metric", *ESTIMATE]]


def paired(runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str], reference: str) -> pd.DataFrame:
    """As `means`, of each method minus the reference on the data sets that both finished."""
    keys = [*by, "dataset"]
    marked = runs.assign(failed=runs["status"] != "ok")
    each = (
        marked.groupby([*keys, "method"], sort=False, dropna=False)[[*metrics, "failed"]].mean().reset_index()
    )
    is_reference = each["method"] == reference
    both = each[~is_reference].merge(each[is_reference], on=keys, suffixes=("", " of reference"))
    both["status"] = np.where(both["failed"] + both["failed of reference"] > 0, "failed", "ok")
    parts = []
    for metric in metrics:
        both[metric] -= both[f"{metric} of reference"]
        part, spread = _moments(both, [*by, "method"], metric)
        least, most = RANGES.get(metric, (-np.inf, np.inf))
        part["low"], part["high"] = np.clip(
            _student(part["mean"], spread, part["n"]), least - most, most - least
        )
        parts.append(part)
    return pd.concat(parts, ignore_index=True)[[*by, "method", "metric", *ESTIMATE]]


def interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean and its interval: Wilson's for values of 0 and 1, else Student's. NaN is left out."""
    sample = pd.Series(np.asarray(values, dtype=float)).dropna()
    mean, count = sample.mean(), len(sample)
    low, high = _wilson(mean, count) if _is_binary(sample) else _student(mean, sample.std(), count)
    return float(mean), float(low), float(high)


def interval_text(mean: float, low: float, high: float, digits: str = "z.2f") -> str:
    if np.isnan(mean):
        return "–"
    return f"{mean:{digits}}" if np.isnan(low) else f"{mean:{digits}} [{low:{digits}}, {high:{digits}}]"


def wide(summary: pd.DataFrame, styles: Mapping[str, Style], across: str = "metric") -> pd.DataFrame:
    """For reading: a column for each value of `across`, and a text in each cell."""
    keys = [name for name in summary.columns if name not in ESTIMATE and name != across]
    if across != "metric" and summary["metric"].nunique() == 1 and len(keys) > 1:
        keys.remove("metric")
    names = {"method": {name: style.label for name, style in styles.items()}}
    names["metric"] = {metric: title(metric) for metric in summary["metric"].unique()}
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for row in summary.to_dict("records"):
        *place, column = (names.get(key, {}).get(row[key], value_text(row[key])) for key in (*keys, across))
        digits = "z.0f" if row["metric"] == "peak_mb" else "z.3f" if row["metric"] in MEASURES else "z.2f"
        text = interval_text(row["mean"], row["low"], row["high"], digits)
        cells = rows.setdefault(tuple(place), dict(zip(map(title, keys), place, strict=True)))
        cells[column] = (
            f"{text} ({row['failed']} of {row['failed'] + row['n']} failed)" if row["failed"] else text
        )
    return pd.DataFrame(list(rows.values())).fillna("")


def chance_floor(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that calling every pair confounded would give. They follow from the truths alone."""
    floor = runs[runs["pairs"].notna()]
    share = (floor["true_pairs"] / floor["pairs"]).astype(float)
    some, mixed = share.where(share > 0), 0 * share.where((share > 0) & (share < 1))
    scores = {"f1": 2 * some / (1 + some), "precision": share, "average_precision": some}
    scores |= {"mcc": mixed, "auroc": mixed + 0.5}
    return floor.assign(
        method=FLOOR, status="ok", run=floor["dataset"], **dict.fromkeys(RANGES, np.nan) | scores
    )


def _moments(runs: pd.DataFrame, keys: Sequence[str], metric: str) -> tuple[pd.DataFrame, pd.Series]:
    failed = runs["status"] != "ok"
    table = runs[list(keys)].assign(_value=runs[metric].astype(float).mask(failed), _failed=failed)
    groups = table.groupby(list(keys), sort=False, dropna=False)
    values = groups["_value"]
    part = pd.DataFrame({"mean": values.mean(), "n": values.count(), "failed": groups["_failed"].sum()})
    return part.reset_index().assign(metric=metric), values.std().reset_index(drop=True)


def _is_binary(values: pd.Series) -> bool:
    return bool(values.dropna().isin([0, 1]).all())


def _student(mean: ArrayLike, spread: ArrayLike, count: ArrayLike) -> Floats:
    n = np.where(np.asarray(count) > 1, count, np.nan)
    half = stdtrit(n - 1, UPPER_TAIL) * np.asarray(spread) / np.sqrt(n)
    return np.array([np.asarray(mean) - half, np.asarray(mean) + half])


def _wilson(share: ArrayLike, count: ArrayLike) -> Floats:
    p, ratio = np.asarray(share), ndtri(UPPER_TAIL) ** 2 / np.where(np.asarray(count) > 1, count, np.nan)
    half = np.sqrt(ratio * p * (1 - p) + ratio**2 / 4)
    return np.clip(np.array([p + ratio / 2 - half, p + ratio / 2 + half]) / (1 + ratio), 0, 1)
