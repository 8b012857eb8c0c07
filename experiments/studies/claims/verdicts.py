"""Estimate a quantity from stored runs, and judge a published claim by that estimate."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from coco.wording import counted
from experiments.report.statistics import interval, t_interval
from experiments.report.tables import interval_text

HOLDS, IN_PART, FAILS, UNCLEAR, NOT_RUN = "holds", "holds in part", "does not hold", "unclear", "not run"
READING = "Our reading"  # a column of typed explanations, which no run tested


@dataclass(frozen=True)
class Claim:
    """A row of a table of claims."""

    source: str
    published: str
    measure: str
    ours: dict[str, str]  # by column of the table
    verdict: str
    reading: str = ""  # why we think the results differ; shown unless the claim holds


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. If it pools the points of a curve, `points` has an estimate for each."""

    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    failed: int = 0
    points: tuple["Estimate", ...] = ()

    def __str__(self) -> str:
        text = interval_text(self.mean, self.low, self.high)
        return f"{text} ({counted(self.failed, 'run')} failed)" if self.failed else text

    def within(self, least: float = -math.inf, most: float = math.inf) -> str:
        """Return the verdict, which is clear only if the whole interval lies inside or outside the bounds.

        A pooled mean holds only in part if one of its points lies clearly outside them.
        """
        if math.isnan(self.mean):
            return NOT_RUN
        if least <= self.low and self.high <= most:
            return IN_PART if self.points_outside(least, most) else HOLDS
        return FAILS if self.high < least or most < self.low else UNCLEAR

    def points_outside(self, least: float, most: float) -> int:
        """Return the number of points whose whole interval lies outside the bounds."""
        return sum(point.within(least, most) == FAILS for point in self.points)


def estimate(
    metric: str, runs: pd.DataFrame, minus: pd.DataFrame | None = None, by: Sequence[str] = ()
) -> Estimate:
    """Return the mean of a metric in [0, 1] over all settings in `runs`, less that in `minus`.

    A difference is taken within each repetition, so it is a paired one where both sides met the same data.
    The columns `by` tell the points of a curve apart.
    """
    sides = [side.drop_duplicates("run") for side in (runs, minus) if side is not None]
    failed = sum(int((side["status"] != "ok").sum()) for side in sides)
    if minus is None:
        mean, low, high = interval(sides[0][metric])
        pooled = Estimate(mean, max(low, 0), min(high, 1), failed)
    else:
        first, second = (side.groupby("repetition")[metric].mean() for side in sides)
        mean, low, high = t_interval(first - second)
        pooled = Estimate(mean, max(low, -1), min(high, 1), failed)
    if not by:
        return pooled
    points = (estimate(metric, part, _compared_with(part, minus)) for _, part in runs.groupby(list(by)))
    return replace(pooled, points=tuple(point for point in points if not math.isnan(point.mean)))


def judged(
    source: str,
    published: str,
    measure: str,
    found: Mapping[str, Estimate],
    least: float = -math.inf,
    most: float = math.inf,
    reading: str = "",
) -> Claim:
    """Return the claim that each estimate lies within the bounds. Verdicts that differ are all given."""
    ours = {}
    names_by_verdict: dict[str, list[str]] = {}
    for name, value in found.items():
        outside = value.points_outside(least, most)
        ours[name] = f"{value}; fails at {outside} of {len(value.points)} points" if outside else str(value)
        names_by_verdict.setdefault(value.within(least, most), []).append(name)
    if len(names_by_verdict) == 1:
        (verdict,) = names_by_verdict
    else:
        verdict = "; ".join(f"{', '.join(names)}: {verdict}" for verdict, names in names_by_verdict.items())
    return Claim(source, published, f"{measure} {_bounds_text(least, most)}", ours, verdict, reading)


def all_of(verdicts: Iterable[str]) -> str:
    """Return the weakest of the verdicts."""
    found = set(verdicts)
    return next(verdict for verdict in (NOT_RUN, FAILS, UNCLEAR, IN_PART, HOLDS) if verdict in found)


def holds_if(condition: bool) -> str:
    """Return the verdict on a claim that has no interval."""
    return HOLDS if condition else FAILS


def claims_table(claims: Sequence[Claim]) -> pd.DataFrame:
    """Return a row for each claim."""
    estimates = dict.fromkeys(name for claim in claims for name in claim.ours)
    rows = [
        [
            f"{claim.source}: {claim.published}",
            claim.measure,
            *(claim.ours.get(name, "") for name in estimates),
            claim.verdict,
            "" if claim.verdict in (HOLDS, NOT_RUN) else claim.reading,
        ]
        for claim in claims
    ]
    return pd.DataFrame(rows, columns=["Published", "Measure", *estimates, "Verdict", READING])


def _compared_with(point: pd.DataFrame, minus: pd.DataFrame | None) -> pd.DataFrame | None:
    """Return the runs of `minus` on the point's data sets, or all if `minus` is about other settings."""
    if minus is None:
        return None
    same = minus[minus["dataset"].isin(point["dataset"])]
    return minus if same.empty else same


def _bounds_text(least: float, most: float) -> str:
    if least == -math.inf:
        return f"≤ {most:g}"
    return f"≥ {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
