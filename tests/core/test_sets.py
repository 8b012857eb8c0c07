import numpy as np
import pytest
from scipy.linalg import block_diag
from sklearn.metrics import mutual_info_score

from coco.partitions import refine
from coco.sets import confounded_sets, joint_test, total_correlation


def test_total_correlation_and_margin_follow_the_chain_rule():
    a, b, c = np.random.default_rng(0).integers(3, size=(3, 30))
    total = mutual_info_score(a, b) + mutual_info_score(3 * a + b, c)
    pairwise = mutual_info_score(a, b) + mutual_info_score(a, c) + mutual_info_score(b, c)
    assert total_correlation(a, b, c) == pytest.approx(total)
    assert joint_test(a, b, c).margin == pytest.approx(pairwise - total)


@pytest.mark.parametrize(("contexts", "least_power"), [(10, 0.1), (60, 0.95), (300, 0.99)])
def test_joint_test_tells_one_shared_latent_from_three_pairwise_ones(contexts, least_power):
    rng, shared, pairwise = np.random.default_rng(contexts), [], []
    for _ in range(150):
        own, latent = rng.integers(2, size=(3, contexts)), rng.integers(3, size=(3, contexts))
        shared.append(joint_test(*(refine(own[k], latent[0]) for k in range(3))).pvalue < 0.05)
        pairwise.append(
            joint_test(*(refine(own[k], latent[k], latent[k - 1]) for k in range(3))).pvalue < 0.05
        )
    assert np.mean(shared) >= least_power
    assert np.mean(pairwise) <= 0.09


def sets_of(information, count=None):
    np.fill_diagonal(information, 0)
    return sorted(confounded_sets(information, information > 0, count, rng=np.random.default_rng(0)))


def test_sets_are_counted_despite_a_false_link_and_leave_the_rest_out():
    information = block_diag(np.ones((4, 4)), [[0]], np.ones((3, 3)), 0.5 * np.ones((2, 2)))
    information[0, 5] = information[5, 0] = 0.4
    assert sets_of(information) == [[0, 1, 2, 3], [5, 6, 7], [8, 9]]
    assert sets_of(information, count=2) == [[0, 1, 2, 3, 5, 6, 7], [8, 9]]
    assert sets_of(information, count=1) == [[0, 1, 2, 3, 5, 6, 7]]


def test_one_latent_is_one_set_and_none_is_none():
    assert sets_of(np.ones((6, 6))) == [list(range(6))]
    assert sets_of(np.ones((2, 2)), count=3) == [[0, 1]]
    assert sets_of(np.zeros((4, 4)), count=2) == []
