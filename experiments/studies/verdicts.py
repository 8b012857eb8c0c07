"""From stored runs to an estimate, and from an estimate to a verdict."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from scipy.special import stdtrit

from coco.wording import counted
from experiments.report.statistics import UPPER_TAIL, interval, interval_text

HOLDS, FAILS, UNCLEAR, NOT_RUN = "holds", "does not hold", "unclear", "not run"


@dataclass(frozen=True)
class Claim:
    source: str
    published: str
    measure: str
    ours: dict[str, str]  # by column of the table
    verdict: str
    cause: str = ""  # of a difference; shown unless the claim holds


@dataclass(frozen=True)
class Estimate:
    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    failed: int = 0

    def __str__(self) -> str:
        text = interval_text(self.mean, self.low, self.high)
        return f"{text} ({counted(self.failed, 'run')} failed)" if self.failed else text

    def within(self, least: float = -math.inf, most: float = math.inf) -> str:
        """The verdict is clear only if the whole interval lies inside these bounds, or outside them."""
        if math.isnan(self.mean):
            return NOT_RUN
        if least <= self.low and self.high <= most:
            return HOLDS
        return FAILS if self.high < least or most < self.low else UNCLEAR


def estimate(metric: str, runs: pd.DataFrame, minus: pd.DataFrame | None = None) -> Estimate:
    """The mean of a metric in [0, 1] over all settings in `runs`, less that in `minus`.

    A difference is taken within each repetition, so it is a paired one where both sides met the same data.
    """
    sides = [side.drop_duplicates("run") for side in (runs, minus) if side is not None]
    failed = sum(int((side["status"] != "ok").sum()) for side in sides)
    if minus is None:
        mean, low, high = interval(sides[0][metric])
        return Estimate(mean, max(low, 0), min(high, 1), failed)
    first, second = (side.groupby("repetition")[metric].mean() for side in sides)
    gaps = (first - second).dropna()
    reach = stdtrit(len(gaps) - 1, UPPER_TAIL) * gaps.sem()
    return Estimate(gaps.mean(), max(gaps.mean() - reach, -1), min(gaps.mean() + reach, 1), failed)


def all_of(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return next(verdict for verdict in (NOT_RUN, FAILS, UNCLEAR, HOLDS) if verdict in found)


def holds_if(condition: bool) -> str:
    return HOLDS if condition else FAILS


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Source": claim.source, "Published": claim.published, "Measure": claim.measure}
        | claim.ours
        | {"Verdict": claim.verdict, "Cause": "" if claim.verdict in (HOLDS, NOT_RUN) else claim.cause}
        for claim in claims
    )
