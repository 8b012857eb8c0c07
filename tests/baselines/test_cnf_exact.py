"""Population values in closed form, met by the product's estimators on rows in exact proportions."""

import math
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from baselines.cnf import Cnf1, Cnf2
from baselines.cnf.interventions import Design
from baselines.cnf.joint import cnf1_criterion, cnf1_set_score, cnf2_criterion, cnf2_set_score
from baselines.cnf.verdict import CannotTell
from coco.data import Kind, MultiContextData
from coco.detector import run_detector
from coco.knowledge import Knowledge
from synth.models.binary import constant, expected_rows, experiment, observed_data
from synth.small_graphs import SmallGraph

FAIR = constant(0.5)
RNG = np.random.default_rng


def copy_of(name):
    return lambda seen: 0.25 + seen[name] / 2


def exact(model, variables, rows=512):
    sets = [names for size in (1, 2) for names in combinations(variables, size)]
    models, targets = experiment(model, sets)
    return observed_data({c: expected_rows(m, rows) for c, m in models.items()}, variables), targets


def six_digits(value):
    return pytest.approx(value, abs=6e-7)


def first_pair(method, data, targets=None):
    return run_detector(method, data, Knowledge(targets=targets), rng=RNG(0)).findings[0]


EDGE = {"Z": FAIR, "X": FAIR, "Y": copy_of("X")}
FORK = {"Z": FAIR, "X": copy_of("Z"), "Y": copy_of("Z")}
BOTH = {"Z": FAIR, "X": copy_of("Z"), "Y": lambda seen: (1 + seen["X"] + seen["Z"]) / 4}


@pytest.mark.parametrize(
    ("model", "given", "x_to_y", "y_to_x", "score"),
    [
        (EDGE, (), 0.130812, 0, 0),
        (FORK, (), 0.031584, 0.031584, 0.031090),
        (BOTH, (), 0.072061, 0.008550, 0.008514),
        (BOTH, ("Z",), 0.026048, 0, 0),
    ],
)
def test_directed_information_and_cnf1(model, given, x_to_y, y_to_x, score):
    for order in ("XYZ", "YXZ"):
        data, targets = exact(model, order)
        design = Design(data, targets)
        assert design.comparison("Y").directed_information("X", given, 0).information == six_digits(x_to_y)
        assert design.comparison("X").directed_information("Y", given, 0).information == six_digits(y_to_x)
        assert first_pair(Cnf1(given=given, pseudocount=0), data, targets).score == six_digits(score)


@pytest.mark.parametrize(
    ("graph", "given", "score"),
    [
        ("G1", (), 0),
        ("G2", (), 0),
        ("G3", (), 0.123170),
        ("G4", (), 0.044348),
        ("G6", (), 0.107993),
        ("G6", ("H",), 0),
        ("G5", (), 0.058418),
        ("G5", ("Z1",), 0.055539),
        ("G5", ("Z1", "Z2"), 0),
    ],
)
def test_cnf1_of_the_small_graphs(run, graph, given, score):
    dataset = SmallGraph(graph, 2000, "exact", observe=given).sample(RNG(0))
    assert run(Cnf1(given=given, pseudocount=0), dataset).findings[0].score == six_digits(score)
    assert run(Cnf1(pseudocount=0), dataset, dag=True).findings[0].score == six_digits(score)
    assert bool(dataset.truth.confounded) == (score > 0)


def test_cnf1_of_two_gaussians_with_a_common_cause():
    def score(rng):
        z, *noise = rng.standard_normal((3, 3, 5000))
        x, y = z + noise
        x[1], y[2] = rng.permutation(x[1]), rng.permutation(y[2])
        data = MultiContextData.from_arrays(dict(zip("oxy", np.stack([x, y], axis=2), strict=True)), "XY")
        return first_pair(Cnf1(), data, {"x": {"X": "hard"}, "y": {"Y": "hard"}}).score

    # The lesser of two noisy directions lies a little below the population value.
    assert 1 - math.exp(-math.log(4 / 3) / 2) == six_digits(0.133975)
    assert np.mean([score(RNG(seed)) for seed in range(6)]) == pytest.approx(0.125, abs=0.007)


@pytest.mark.parametrize(
    ("model", "score"),
    [({**FORK, "V": copy_of("Z")}, 0.150380), ({**EDGE, "V": copy_of("Y")}, 0.094464)],
)
def test_set_score(model, score):
    assert cnf1_set_score(*exact(model, "XYV"), "XYV", pseudocount=0) == six_digits(score)


def test_set_score_needs_simultaneous_interventions():
    dataset = SmallGraph("G6", observe=("H",)).sample(RNG(0))
    with pytest.raises(CannotTell, match="No context intervenes on Y and H"):
        cnf1_set_score(dataset.data, dataset.targets, "XYH")


def test_the_joint_criterion_takes_three_pairwise_latents_for_a_shared_one():
    def child_of(a, b):
        return lambda seen: 0.1 + 0.4 * (seen[a] + seen[b])

    model = dict.fromkeys("abc", FAIR) | {"X": child_of(*"ab"), "Y": child_of(*"bc"), "V": child_of(*"ac")}
    data, targets = exact(model, "XYV", rows=8000)
    design = Design(data, targets)
    for i, j, k in permutations("XYV"):
        conditional = design.comparison(j).directed_information(i, [k], 0).information
        joint = directed_information_of_two(data, i, k, j)
        assert joint - conditional == pytest.approx(0.01286, abs=6e-6)
    assert cnf1_criterion(data, targets, "XYV", pseudocount=0) == pytest.approx(0.01286, abs=6e-6)


def directed_information_of_two(data, i, k, j):
    """I({i, k} → j), straight from the definition."""
    rows = data.to_frame().groupby("context")
    seen = rows.get_group("observational")[[j, i, k]].value_counts(normalize=True)
    done = [rows.get_group(f"do({j}={value})")[[i, k]].value_counts(normalize=True) for value in (0, 1)]
    return sum(p * math.log(p / seen[t].sum() / done[int(t)][a, b]) for (t, a, b), p in seen.items())


def test_discrete_estimator_on_counts():
    def rows(t, zeros, ones):
        return [[t, 0]] * zeros + [[t, 1]] * ones

    blocks = {"seen": rows(0, 50, 30) + rows(1, 30, 50), "0": rows(0, 40, 40), "1": rows(1, 40, 40)}
    design = Design(MultiContextData.from_arrays(blocks, "TY"), {"0": {"T": "hard"}, "1": {"T": "hard"}})

    found = design.comparison("T").directed_information("Y", (), 0.5)

    assert (found.information, found.pvalue) == (six_digits(0.030801), six_digits(0.078891))
    cell = chi2_contingency([[50, 30], [40, 40]], correction=False).statistic
    assert found.pvalue == pytest.approx(math.exp(-2 * cell / 2))  # two like cells, two degrees of freedom


def test_cnf2_on_five_context_means():
    means = zip((1, 2, 3, 4, 5), (2, 1, 4, 3, 5), strict=True)
    around = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    data = MultiContextData.from_arrays({str(m): m + around for m in means}, "XY", [Kind.CONTINUOUS] * 2)

    finding = first_pair(Cnf2(spread=False, split_rows=False), data)

    assert -math.log(1 - finding.score) == six_digits(0.510826)
    assert (finding.score, finding.pvalue) == pytest.approx((0.4, 16 / 120))


def test_set_score_and_criterion_of_setting_two_follow_from_the_correlations_of_the_means():
    rng = RNG(0)
    means = rng.standard_normal((40, 1)) + rng.standard_normal((40, 3))
    data = MultiContextData.from_arrays({str(m): np.tile(m, (6, 1)) for m in means}, "XYV")
    r = np.corrcoef(means.T)
    partial = (r[0, 1] - r[0, 2] * r[1, 2]) / math.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))

    assert cnf2_set_score(data, "XYV", rng) == pytest.approx(1 - math.sqrt(np.linalg.det(r)))
    assert cnf2_criterion(data, "XYV", rng) == pytest.approx(
        math.log((1 - partial**2) / (1 - r[0, 1] ** 2)) / 2
    )
