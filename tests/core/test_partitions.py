import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from coco.partitions import differences, partition_labels, refine
from coco.stats.multiple_testing import holm

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def together(labels):
    return labels[:, None] == labels


def symmetric(rng, count):
    upper = np.triu(rng.choice([0, 1e-5, 0.004, 0.3, 0.3, 0.7, 1, rng.random()], (count, count)), 1)
    return upper + upper.T + np.eye(count)


@settings(seeded, max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_matches_statsmodels(pvalues):
    assert holm(np.array(pvalues)) == pytest.approx(multipletests(pvalues, method="holm")[1])


@seeded
@given(st.integers(0, 10**6), st.integers(2, 9), st.sampled_from(["holm", "none"]))
def test_groups_hold_no_difference_whatever_the_order(seed, count, correction):
    rng = np.random.default_rng(seed)
    pvalues, order = symmetric(rng, count), rng.permutation(count)
    same = together(partition_labels(pvalues, 0.05, correction))
    shuffled = partition_labels(pvalues[np.ix_(order, order)], 0.05, correction)

    assert not (same & differences(pvalues, 0.05, correction)).any()
    assert np.array_equal(together(shuffled), same[np.ix_(order, order)])


@seeded
@given(st.lists(st.integers(0, 4), min_size=2, max_size=12).map(np.array))
def test_consistent_tests_give_their_partition(labels):
    assert np.array_equal(together(partition_labels(together(labels) * 0.4, 0.05)), together(labels))


def test_the_correction_prevents_a_chance_split():
    pvalues = np.full((10, 10), 0.5)
    pvalues[0, 1] = pvalues[1, 0] = 0.01
    assert partition_labels(pvalues, 0.05).max() == 0
    assert partition_labels(pvalues, 0.05, "none").max() > 0


def test_refinement_splits_wherever_either_does():
    a, b = np.array([0, 0, 1, 1, 2]), np.array([5, 5, 5, 0, 0])
    assert np.array_equal(together(refine(a, b)), together(a) & together(b))
