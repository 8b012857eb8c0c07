from dataclasses import replace

import numpy as np
import pytest
from causallearn.utils.cit import CIT
from scipy.stats import binom, chi2_contingency, ttest_ind

from coco.data import Kind, MultiContextData
from coco.dependent_rows.series import notice_series
from coco.errors import InputError
from coco.shift import design, fast, kernel, pairwise_pvalues, pvalues_of_targets
from experiments.bench.dependent import CASES
from experiments.bench.mechanisms import CHANGES, UNCHANGED, changed_pair

ROUNDING = 1e-3  # rows are in single precision


def pvalues(data, test="fast", parents=None):
    parents = data.variables[1:] if parents is None else parents
    return pairwise_pvalues(data, "y", parents, test=test, rng=np.random.default_rng(0))


def disjoint_pvalues(samples):
    """Only disjoint pairs of contexts are tested, so the count of rejections is binomial."""
    found = []
    for data in samples:
        first = np.arange(0, len(data.contexts), 2)
        found.extend(fast.shift_pvalues(data, ["y"], data.variables[1:], first, first + 1)[0])
    return np.array(found)


@pytest.mark.parametrize("name", UNCHANGED)
def test_level_holds_where_the_mechanism_is_unchanged(name):
    scenario, rng = UNCHANGED[name], np.random.default_rng(7)
    found = disjoint_pvalues(scenario.sample(rng, contexts=20) for _ in range(15))
    assert (found < 0.05).sum() <= binom.isf(0.002, len(found), 0.05)
    assert (found < 0.001).sum() <= 2
    assert scenario.may_be_conservative or 0.35 < np.mean(found < 0.5) < 0.65


@pytest.mark.parametrize("change", CHANGES)
def test_every_kind_of_change_is_found_with_enough_rows(change):
    rng = np.random.default_rng(1)
    assert max(pvalues(changed_pair(change, 2, 6000, rng))[0, 1] for _ in range(4)) < 1e-4


def test_categories_without_parents_give_pearsons_test():
    table = np.array([[300, 250, 450], [340, 260, 400]])
    blocks = {str(k): np.repeat([0, 1, 2], row)[:, None] for k, row in enumerate(table)}
    data = MultiContextData.from_arrays(blocks, ["y"], [Kind.CATEGORICAL])
    assert pvalues(data)[0, 1] == pytest.approx(chi2_contingency(table).pvalue, rel=0.02)


def test_order_and_units_do_not_matter():
    rng = np.random.default_rng(2)
    data = UNCHANGED["3 parents"].sample(rng, contexts=4)
    blocks = {
        c: rng.permutation(data.values[rows]) * [-1e6, 3, -1e-4, 1] + 40
        for c, rows in zip(data.contexts, data.slices, strict=True)
    }
    other = MultiContextData.from_arrays(dict(reversed(blocks.items())), data.variables)
    assert pvalues(other, parents=data.variables[:0:-1])[::-1, ::-1] == pytest.approx(
        pvalues(data), rel=ROUNDING
    )


def test_batches_do_not_matter(monkeypatch):
    data = UNCHANGED["80 to 1,500 rows, skewed noise"].sample(np.random.default_rng(3), contexts=7)
    whole = pvalues(data)
    monkeypatch.setattr(fast, "BATCH_VALUES", 30_000)
    assert pvalues(data) == pytest.approx(whole, rel=ROUNDING)


@pytest.mark.parametrize("kind", [Kind.CONTINUOUS, Kind.CATEGORICAL])
def test_working_in_blocks_of_rows_gives_the_same_pvalues(monkeypatch, kind):
    data = UNCHANGED["ties"].sample(np.random.default_rng(3), contexts=4)
    data = replace(data, kinds=(kind, Kind.DISCRETE, Kind.CONTINUOUS))
    whole = pvalues(data)
    for limit in ("MAX_BASIS_ROWS", "MAX_KEPT_ROWS", "BLOCK_ROWS"):
        monkeypatch.setattr(design, limit, 130)
    assert pvalues(data) == pytest.approx(whole, rel=ROUNDING)


@pytest.mark.parametrize("name", ["AR(1), 0.7", "3 clusters against 50"])
def test_dependent_rows_give_the_same_pvalues_with_one_context_in_each_block(monkeypatch, name):
    data = notice_series(CASES[name].mechanism(2, 0.3, np.random.default_rng(3)))
    whole = pvalues(data)
    monkeypatch.setattr(design, "BLOCK_ROWS", 130)
    assert pvalues(data) == pytest.approx(whole, rel=ROUNDING)


def test_targets_that_share_their_parents_do_not_disturb_each_other():
    data = UNCHANGED["3 parents"].sample(np.random.default_rng(3), contexts=4)
    together = pvalues_of_targets(data, {"x3": None, "y": None}, ["x1", "x2"], "fast")
    assert np.array_equal(together[1], pvalues(data, parents=["x1", "x2"]))


@pytest.mark.parametrize("name", CASES)
def test_level_holds_on_dependent_rows(name):
    rng = np.random.default_rng(8)
    found = disjoint_pvalues(notice_series(CASES[name].mechanism(k, 0, rng)) for k in (0, 1, 2) * 12)
    assert (found < 0.05).sum() <= binom.isf(0.002, len(found), 0.05)
    assert (found < 0.001).sum() <= 2


@pytest.mark.parametrize("name", ["AR(1), 0.7", "100 clusters"])
@pytest.mark.parametrize("both", [False, True])
def test_a_shift_is_found_in_dependent_rows(name, both):
    data = notice_series(CASES[name].mechanism(1, 1.5, np.random.default_rng(9)))
    if both:
        data = replace(data, clusters=np.arange(5000) // 5, times=np.arange(5000.0))
    assert np.median(pvalues(data)[::2, 1::2]) < 0.001


def test_equal_clusters_give_the_t_test_of_their_means():
    rng = np.random.default_rng(10)
    shares = np.r_[rng.uniform(0.1, 0.6, 6), rng.uniform(0.4, 0.9, 6)]
    y = rng.random((12, 200)) < shares[:, None]
    blocks = {"a": y[:6].reshape(-1, 1), "b": y[6:].reshape(-1, 1)}
    data = MultiContextData.from_arrays(blocks, ["y"], [Kind.CATEGORICAL])
    expected = ttest_ind(y[:6].mean(axis=1), y[6:].mean(axis=1)).pvalue
    found = pvalues(replace(data, clusters=np.arange(2400) // 200))[0, 1]
    assert found == pytest.approx(1 - (1 - expected) ** 2, rel=0.02)  # one test for each category


@pytest.mark.parametrize("rows", [1, 2, 40])
@pytest.mark.parametrize("field", ["clusters", "times"])
def test_one_cluster_or_one_time_in_each_context_gives_no_evidence(rows, field):
    rng = np.random.default_rng(11)
    data = MultiContextData.from_arrays({str(k): rng.normal(k, size=(rows, 2)) for k in range(3)}, ["y", "x"])
    data = replace(data, **{field: data.context_index})
    assert min(pvalues(data).min(), pvalues(data, parents=[]).min()) > 0.9


@pytest.mark.parametrize("test", ["fast", "kci", "kci_rank_one"])
@pytest.mark.parametrize("rows", [1, 2, 40])
def test_degenerate_columns_give_no_evidence(test, rows):
    rng = np.random.default_rng(4)
    x = rng.normal(size=(3, rows))
    blocks = {str(k): np.c_[np.full(rows, 0.1), x[k], x[k], np.ones(rows)] for k in range(3)}
    data = MultiContextData.from_arrays(blocks, ["y", "x", "copy", "constant"])
    assert pvalues(data, test).min() > 0.99
    assert pairwise_pvalues(data, "x", ["copy", "constant"], test=test, rng=rng).min() > 0.01


@pytest.mark.parametrize("parents", [1, 3])
def test_both_forms_of_kci_give_causal_learns_pvalue(parents):
    data = changed_pair("mean", parents, 120, np.random.default_rng(5))
    expected = CIT(np.c_[data.values, data.context_index], "kci")(0, parents + 1, list(range(1, parents + 1)))
    assert pvalues(data, "kci")[0, 1] == pytest.approx(expected, rel=1e-3)
    assert pvalues(data, "kci_rank_one")[0, 1] == pytest.approx(expected, rel=1e-3)


def test_mmd_has_uniform_pvalues_and_sees_a_shift():
    rng, in_first = np.random.default_rng(6), np.repeat([1.0, 0.0], 40)
    null = np.array([kernel.mmd_pvalue(rng.exponential(size=(80, 1)), in_first, rng) for _ in range(300)])
    assert np.mean(null < 0.1) == pytest.approx(0.1, abs=0.05)
    assert kernel.mmd_pvalue(rng.normal(size=(80, 1)) + 2 * in_first[:, None], in_first, rng) < 1e-6


def test_kernel_tests_refuse_what_they_cannot_finish():
    with pytest.raises(InputError, match="limit of the kernel tests"):
        pvalues(changed_pair("mean", 1, 6000, np.random.default_rng(0)), "kci")


def test_a_parent_with_no_common_category_changes_nothing():
    data = UNCHANGED["1 parent"].sample(np.random.default_rng(5), contexts=2)
    labels = np.c_[data.column("y"), np.arange(1000)]
    data = replace(data, values=labels, kinds=(Kind.CONTINUOUS, Kind.CATEGORICAL))
    assert pvalues(data) == pytest.approx(pvalues(data, parents=[]), rel=ROUNDING)
