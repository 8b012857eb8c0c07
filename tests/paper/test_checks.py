import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2, norm

from coco.graph import Graph
from coco.partitions import refine
from experiments.studies.claims.theorems import COCO
from experiments.studies.theory import cnf_checks, coco_checks
from experiments.studies.theory.gaussian import GaussianContexts
from synth.structure import erdos_renyi

TRIANGLE = Graph("XYZ", [("X", "Y"), ("Z", "X"), ("Z", "Y")])


def same(a, b):
    return np.array_equal(a[:, None] == a, b[:, None] == b)


def shares(check, **options):
    table = check(rng=np.random.default_rng(0), **options)
    return dict(zip(table["case"], table["hits"] / table["trials"], strict=True))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_given_its_true_parents_a_variable_shows_its_own_partition(seed):
    rng = np.random.default_rng(seed)
    dag = erdos_renyi("ABCDE", 0.6, rng)
    own = {name: rng.integers(3, size=30) for name in dag.nodes}
    model = GaussianContexts(dag, own, rng)
    assert all(same(model.partition(name, dag.parents(name)), own[name]) for name in dag.nodes)


def test_the_confounded_slope_is_the_closed_form():
    own = {name: np.arange(4) for name in "XYZ"}
    model = GaussianContexts(TRIANGLE, own, np.random.default_rng(0))
    z_variance = model.conditional("Z", "")[:, -1]
    z_to_x, _, x_noise = model.conditional("X", "Z").T
    x_to_y, z_to_y, *_ = model.conditional("Y", "XZ").T

    expected = x_to_y + z_to_x * z_to_y * z_variance / (x_noise + z_to_x**2 * z_variance)

    assert model.conditional("Y", "X")[:, 0] == pytest.approx(expected)


def test_a_confounded_effect_also_inherits_the_shifts_of_its_cause():
    rng = np.random.default_rng(0)
    own = {name: rng.integers(2, size=60) for name in "XYZ"}
    model = GaussianContexts(TRIANGLE, own, rng)
    assert same(model.partition("X", ""), refine(own["X"], own["Z"]))
    assert same(model.partition("Y", "X"), refine(*own.values()))


def test_the_quoted_limit_of_the_level_is_that_of_a_standardised_chi_square():
    assert f"{chi2.sf(1 + norm.ppf(0.95) * 2**0.5, 1):.3f}" in COCO[0].reading


def test_the_z_test_tells_confounded_from_unconfounded():
    assert shares(coco_checks.lemma_3_1_power, contexts=[50], draws=30)["confounded"] > 0.9
    assert 0.02 < shares(coco_checks.lemma_3_1_level, contexts=[50], draws=400)["unconfounded"] < 0.13


def test_only_the_corrected_joint_criterion_separates_one_latent_from_three():
    found = shares(coco_checks.theorem_3_1, contexts=[200], draws=30)
    assert found["as printed, one latent"] == 0
    assert found["as proved, three latents"] > 0.8
    assert found["chance-corrected, three latents"] < 0.2 < 0.9 < found["chance-corrected, one latent"]


def test_directions_need_many_contexts():
    for check, case in (
        (coco_checks.proposition_3_1, "confounded edge"),
        (coco_checks.theorem_3_2, "one latent"),
    ):
        assert shares(check, contexts=[2], draws=20)[case] < 0.6
        assert shares(check, contexts=[100], draws=20)[case] == 1


def test_a_wrong_dag_that_makes_a_root_breaks_proposition_3_2():
    found = shares(coco_checks.proposition_3_2, contexts=[100], draws=60)
    assert found["no parents"] == 0
    assert found["wrong parents"] > 0.8


def test_directed_information_vanishes_only_against_an_unconfounded_edge():
    values = cnf_checks.directed_information(rng=np.random.default_rng(0), draws=3)
    zero = values[values["nats"] < 1e-12]
    assert len(zero) == 6
    assert set(zip(zero["graph"], zero["direction"], strict=True)) == {
        ("X → Y", "I(Y → X)"),
        ("Y → X", "I(X → Y)"),
    }


def test_cnfs_joint_criterion_passes_pairwise_latents():
    assert shares(cnf_checks.joint_criterion, draws=2) == {
        "no latent": 0,
        "one latent": 1,
        "three latents": 1,
    }
