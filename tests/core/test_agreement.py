from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact, norm
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score

from coco import agreement
from coco.agreement import entropy, mutual_information, null_moments, permutation_pvalue, z_test


def partition_pairs(most):
    def labels(count):
        return st.lists(st.integers(0, 3), min_size=count, max_size=count).map(np.array)

    return st.integers(2, most).flatmap(lambda count: st.tuples(labels(count), labels(count)))


def information_of_rows(a, shuffled):
    tables = np.einsum("ni,pnj->pij", np.eye(a.max() + 1)[a], np.eye(shuffled.max() + 1)[shuffled]) / len(a)
    apart = tables.sum(axis=1, keepdims=True) * tables.sum(axis=2, keepdims=True)
    return (tables * np.log(np.where(tables > 0, tables, 1) / np.where(tables > 0, apart, 1))).sum(
        axis=(1, 2)
    )


@settings(derandomize=True, deadline=None, max_examples=80)
@given(partition_pairs(7))
def test_moments_and_pvalues_equal_enumeration(pair):
    a, b = pair
    null = information_of_rows(a, np.array(list(permutations(b))))
    observed, result = mutual_info_score(a, b), z_test(a, b)

    assert mutual_information(a, b) == pytest.approx(observed, abs=1e-12)
    assert null_moments(a, b) == pytest.approx((null.mean(), null.var()), abs=1e-10)
    assert permutation_pvalue(a, b, rng=None) == pytest.approx(np.mean(null >= observed - 1e-10))
    if null.std() < 1e-9:
        assert (result.z, result.pvalue, result.least_pvalue) == (0, 1, 1)
    else:
        z = (observed - null.mean()) / null.std()
        assert result.pvalue == pytest.approx(norm.sf(z))
        assert z_test(a, b, two_sided=True).pvalue == pytest.approx(2 * norm.sf(abs(z)))
        assert result.least_pvalue <= norm.sf((null.max() - null.mean()) / null.std()) + 1e-9


@pytest.mark.parametrize("contexts", [20, 100, 1000])
def test_moments_of_many_contexts_match_scikit_learn_and_sampling(contexts):
    rng = np.random.default_rng(contexts)
    a, b = rng.integers(3, size=contexts), rng.integers(5, size=contexts)
    mean, variance = null_moments(a, b)
    null = information_of_rows(a, rng.permuted(np.tile(b, (4000, 1)), axis=1))

    adjusted = (mutual_information(a, b) - mean) / ((entropy(a) + entropy(b)) / 2 - mean)
    assert adjusted == pytest.approx(adjusted_mutual_info_score(a, b), abs=1e-9)
    assert variance == pytest.approx(null.var(), rel=0.12)  # four standard errors


def test_sampled_pvalue_matches_fishers_exact_test():
    a, b = np.repeat([0, 1], 20), np.repeat([0, 1, 0, 1], [13, 7, 7, 13])
    exact = fisher_exact([[13, 7], [7, 13]]).pvalue
    assert permutation_pvalue(a, b, np.random.default_rng(0)) == pytest.approx(exact, abs=0.013)


def test_enumeration_at_its_largest_size_matches_sampling(monkeypatch):
    rng = np.random.default_rng(3)
    a, b = rng.integers(6, size=20), rng.integers(8, size=20)
    exact = permutation_pvalue(a, b, rng)
    monkeypatch.setattr(agreement, "MAX_ENUMERATED_CONTEXTS", 0)
    assert permutation_pvalue(a, b, rng) == pytest.approx(exact, abs=0.02)
