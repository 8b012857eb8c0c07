"""Means with 95% intervals, paired differences, and which methods are best."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from coco.arrays import Floats
from coco.metrics import METRICS
from coco.stats.multiple_testing import holm
from experiments.harness.store import MEASURES
from experiments.report.styles import FLOOR, Style, value_text

LEVEL = 0.05
UPPER_TAIL = 1 - LEVEL / 2
RANGES = dict.fromkeys(METRICS, (0.0, 1.0)) | {"mcc": (-1.0, 1.0)} | dict.fromkeys(MEASURES, (0.0, np.inf))
ESTIMATE = ["mean", "low", "high", "n", "failed"]
# A metric that is not listed has no best value: an alarm is right on some data and wrong on other data.
HIGHER_IS_BETTER = dict.fromkeys(
    ("precision", "recall", "f1", "mcc", "auroc", "average_precision", "edge_f1", "set_agreement"), True
) | {"fpr": False, "look_alike_named": True, "look_alike_false": False}


def means(runs: pd.DataFrame, by: Sequence[str] = (), metrics: Sequence[str] = ("f1",)) -> pd.DataFrame:
    """Return each method's mean of each metric, with its 95% interval.

    Parameters
    ----------
    runs : DataFrame
        Rows of `Section.runs`. A run that two panels share counts once.
    by : sequence of str
        The columns that tell settings apart.
    metrics : sequence of str
        The columns to average.

    Returns
    -------
    DataFrame
        The columns of `by`, then `method`, `metric`, `mean`, `low`, `high`, `n` (the runs on which the
        metric is defined) and `failed`.

    Examples
    --------
    >>> runs = pd.DataFrame({"method": "coco", "status": "ok", "f1": [0.4, 0.5, 0.6]})
    >>> means(runs).loc[0, ["mean", "low", "high"]].astype(float).round(2).tolist()
    [0.5, 0.25, 0.75]
    """
    keys = list(dict.fromkeys([*by, "method"]))
    runs = runs.drop_duplicates([*keys, "run"]) if "run" in runs else runs
    parts = []
    for metric in metrics:
        part, spread = _moments(runs, keys, metric)
        is_users = "." in metric  # it may be a count that happens to be 0 or 1 here
        is_score = metric in RANGES and metric != "alarm"
        yes_or_no = not is_users and not is_score and _is_binary(runs[metric])
        ends = wilson(part["mean"], part["n"]) if yes_or_no else _student(part["mean"], spread, part["n"])
        part["low"], part["high"] = np.clip(ends, *RANGES.get(metric, (-np.inf, np.inf)))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)[[*keys, "metric", *ESTIMATE]]


def paired(runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str], reference: str) -> pd.DataFrame:
    """Return a table like that of `means`, of each method minus the reference on the data sets of both."""
    keys = [*by, "dataset"]
    groups = runs.assign(failed=runs["status"] != "ok").groupby([*keys, "method"], sort=False, dropna=False)
    each = groups[[*metrics, "failed"]].mean().reset_index()
    is_reference = each["method"] == reference
    both = each[~is_reference].merge(each[is_reference], on=keys, suffixes=("", " of reference"))
    both["status"] = np.where(both["failed"] + both["failed of reference"] > 0, "failed", "ok")
    parts = []
    for metric in metrics:
        both[metric] -= both[f"{metric} of reference"]
        part, spread = _moments(both, [*by, "method"], metric)
        least, most = RANGES.get(metric, (-np.inf, np.inf))
        ends = _student(part["mean"], spread, part["n"])
        part["low"], part["high"] = np.clip(ends, least - most, most - least)
        parts.append(part)
    return pd.concat(parts, ignore_index=True)[[*by, "method", "metric", *ESTIMATE]]


def mark_best(
    summary: pd.DataFrame,
    runs: pd.DataFrame,
    by: Sequence[str],
    styles: Mapping[str, Style],
    higher_is_better: Mapping[str, bool] = HIGHER_IS_BETTER,
) -> pd.DataFrame:
    """Return `summary` with a column `best`: the best mean of a setting, or not significantly behind it.

    `summary` is `means(runs, by, ...)`. Oracles see the truth, so they are not ranked.
    """
    ranked = [name for name, style in styles.items() if not style.oracle]
    metrics = [metric for metric in summary["metric"].unique() if metric in higher_is_better]
    runs = runs[runs["method"].isin(ranked) & (runs["status"] == "ok")]
    best: set[tuple[Any, ...]] = set()
    for setting, part in runs.groupby(_settings(runs, by), sort=False):
        scores = part.groupby(["dataset", "method"])[metrics].mean().unstack("method")
        for metric in metrics:
            signed = scores[metric] if higher_is_better[metric] else -scores[metric]
            best.update((setting, method, metric) for method in _not_behind(signed))
    places = zip(_settings(summary, by), summary["method"], summary["metric"], strict=True)
    return summary.assign(best=[place in best for place in places])


def interval(values: pd.Series) -> tuple[float, float, float]:
    """Return the mean without NaN, and its interval: Wilson's for values of 0 and 1, else Student's."""
    if not _is_binary(values):
        return t_interval(values)
    return values.mean(), *wilson(values.mean(), values.count())


def t_interval(values: pd.Series) -> tuple[float, float, float]:
    """Return the mean without NaN, and the ends of Student's interval."""
    return values.mean(), *_student(values.mean(), values.std(), values.count())


def wilson(share: ArrayLike, count: ArrayLike) -> Floats:
    """Return the lower and the upper ends of Wilson's (1927) interval, which are NaN for one trial."""
    p, n = np.asarray(share), np.where(np.asarray(count) > 1, count, np.nan)
    ratio = ndtri(UPPER_TAIL) ** 2 / n
    half = np.sqrt(ratio * p * (1 - p) + ratio**2 / 4)
    return np.clip(np.array([p + ratio / 2 - half, p + ratio / 2 + half]) / (1 + ratio), 0, 1)


def chance_floor(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs that calling every pair confounded would give. They follow from the truths alone."""
    floor = runs[runs["pairs"].notna()]
    share = (floor["true_pairs"] / floor["pairs"]).astype(float)
    has_both_kinds = (share > 0) & (share < 1)
    scores = dict.fromkeys(RANGES, np.nan) | {
        "precision": share,
        "f1": (2 * share / (1 + share)).where(share > 0),
        "average_precision": share.where(share > 0),
        "mcc": np.where(has_both_kinds, 0, np.nan),
        "auroc": np.where(has_both_kinds, 0.5, np.nan),
    }
    return floor.assign(method=FLOOR, status="ok", run=floor["dataset"], **scores)


def _settings(table: pd.DataFrame, by: Sequence[str]) -> np.ndarray:
    """Return a text for each row that names its setting, because NaN does not equal itself."""
    columns = [map(value_text, table[key]) for key in by]
    return np.array([repr(values[1:]) for values in zip(table.index, *columns, strict=True)])


def _not_behind(scores: pd.DataFrame) -> list[str]:
    """Return the column with the highest mean, and those that paired t-tests cannot tell from it.

    One method or one data set allows no comparison, so none is returned then.
    """
    scores = scores.dropna(axis="columns", how="all")
    if min(scores.shape) < 2:
        return []
    leader = scores.mean().idxmax()
    gaps = scores.drop(columns=leader).rsub(scores[leader], axis="index")
    statistics = (gaps.mean() / gaps.sem()).clip(lower=0)
    pvalues = np.nan_to_num(2 * stdtr(gaps.count().to_numpy() - 1, -statistics.to_numpy()), nan=1)
    return [leader, *gaps.columns[holm(pvalues) >= LEVEL]]


def _moments(runs: pd.DataFrame, keys: Sequence[str], metric: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return each group's mean and counts, and its standard deviation."""
    failed = runs["status"] != "ok"
    table = runs[list(keys)].assign(_value=runs[metric].astype(float).mask(failed), _failed=failed)
    groups = table.groupby(list(keys), sort=False, dropna=False)
    values = groups["_value"]
    part = pd.DataFrame({"mean": values.mean(), "n": values.count(), "failed": groups["_failed"].sum()})
    return part.reset_index().assign(metric=metric), values.std().reset_index(drop=True)


def _is_binary(values: pd.Series) -> bool:
    return bool(values.dropna().isin([0, 1]).all())


def _student(mean: ArrayLike, spread: ArrayLike, count: ArrayLike) -> Floats:
    """Return the lower and the upper ends of Student's interval, which are NaN for one value."""
    n = np.where(np.asarray(count) > 1, count, np.nan)
    half = stdtrit(n - 1, UPPER_TAIL) * np.asarray(spread) / np.sqrt(n)
    return np.array([np.asarray(mean) - half, np.asarray(mean) + half])
