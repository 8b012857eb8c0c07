import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_rel

from experiments.studies.claims.verdicts import (
    FAILS,
    HOLDS,
    IN_PART,
    NOT_RUN,
    UNCLEAR,
    Claim,
    Estimate,
    all_of,
    claims_table,
    estimate,
    judged,
)


def runs(values, name="a"):
    count = len(values)
    keys = [f"{name}{index}" for index in range(count)]
    return pd.DataFrame({"run": keys, "repetition": range(count), "f1": values, "status": "ok"})


@pytest.mark.parametrize(
    ("found", "verdict"),
    [
        (Estimate(0.5, 0.45, 0.55), HOLDS),
        (Estimate(0.5, 0.35, 0.55), UNCLEAR),
        (Estimate(0.7, 0.55, 0.85), UNCLEAR),
        (Estimate(0.7, 0.65, 0.75), FAILS),
        (Estimate(0.2, 0.1, 0.3), FAILS),
        (Estimate(0.5), UNCLEAR),
        (Estimate(), NOT_RUN),
    ],
)
def test_a_verdict_needs_the_whole_interval(found, verdict):
    assert found.within(0.4, 0.6) == verdict


def test_a_claim_is_as_weak_as_its_weakest_part():
    assert all_of([HOLDS, UNCLEAR]) == UNCLEAR
    assert all_of([HOLDS, FAILS, UNCLEAR]) == FAILS


def test_a_difference_has_the_paired_t_interval():
    a, b = np.random.default_rng(0).random((2, 20))
    found = estimate("f1", runs(a), minus=runs(b, "b"))
    assert (found.low, found.high) == pytest.approx(tuple(ttest_rel(a, b).confidence_interval()))


def test_a_run_that_two_panels_share_counts_once():
    once = runs([1.0] * 9 + [0.0])
    found = estimate("f1", pd.concat([once, once]))
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(9, 10).proportion_ci(method="wilson")))


def test_failed_runs_are_named_and_nothing_is_made_up_without_runs():
    some = runs([0.2, 0.4, np.nan]).assign(status=["ok", "ok", "timeout"])
    assert "1 run failed" in str(estimate("f1", some))
    assert estimate("f1", some.iloc[:0]).within(least=0) == NOT_RUN


def test_a_pooled_mean_does_not_hide_a_point_that_fails():
    noise = np.tile([-0.01, 0.01], 10)
    curve = pd.concat(
        runs(level + noise, f"point {x}").assign(x=x) for x, level in enumerate([0.02] * 7 + [0.3])
    )
    assert estimate("f1", curve).within(most=0.15) == HOLDS

    found = {
        "rising": estimate("f1", curve, by=["x"]),
        "flat": estimate("f1", curve.query("x < 7"), by=["x"]),
    }
    claim = judged("Fig. 5", "It is small", "F1", found, most=0.15)
    assert claim.verdict == f"rising: {IN_PART}; flat: {HOLDS}"
    assert claim.ours["rising"].endswith("fails at 1 of 8 points")


def test_each_point_of_a_difference_is_paired_on_its_own_data_sets():
    first = pd.concat(runs([level] * 3, f"a{x}").assign(x=x) for x, level in enumerate([0.2, 0.9]))
    first["dataset"] = first["run"]
    second = first.assign(f1=first["f1"] - 0.1, run=first["run"] + "b")
    points = estimate("f1", first, minus=second, by=["x"]).points
    assert [point.mean for point in points] == pytest.approx([0.1, 0.1])


def test_our_reading_is_marked_as_ours_and_shown_only_beside_a_difference():
    table = claims_table([Claim("Fig. 1", "", "", {}, verdict, "why") for verdict in (HOLDS, FAILS)])
    assert table["Our reading"].tolist() == ["", "why"]
