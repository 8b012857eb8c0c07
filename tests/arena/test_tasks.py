"""The arena's data has the truth that its tasks state."""

import logging
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import pairs_within
from experiments.studies.arena.tasks import HELD_OUT, SECTIONS, TASKS, ArenaTask
from synth.linear import (
    BatchEffect,
    Linear,
    LookAlike,
    RareEvents,
    RepeatedMeasures,
    Serial,
    SharedChild,
    Sites,
)
from synth.outside.bnlearn import draw_rows, load_network
from synth.outside.networks import hide_one

RNG = np.random.default_rng
needs_extra = pytest.mark.skipif(not find_spec("pgmpy"), reason="needs the extra arena")
FROM_PACKAGES = {*SECTIONS["outside"], *SECTIONS["real"]}


def residuals(dataset):
    """Each variable's residuals given its parents, with an intercept for each context."""
    frame = dataset.data.to_frame().set_index("context")
    frame -= frame.groupby("context").transform("mean")
    parents = {name: frame[list(dataset.truth.graph.parents(name))].to_numpy() for name in frame}
    return frame.apply(lambda y: y - parents[y.name] @ np.linalg.lstsq(parents[y.name], y)[0])


def dependent_pairs(dataset):
    correlations = residuals(dataset).corr().stack()
    limit = 5 / np.sqrt(len(dataset.data.values))
    return pairs_within(pair for pair, r in correlations.items() if abs(r) > limit and pair[0] != pair[1])


@pytest.mark.parametrize(
    "task", [pytest.param(task, marks=needs_extra) if task in FROM_PACKAGES else task for task in TASKS]
)
def test_a_task_repeats_and_has_a_clean_case_of_the_same_shape(task):
    np.random.seed(0)  # noqa: NPY002
    first = ArenaTask(task).sample(RNG(0))
    assert np.random.random() == np.random.RandomState(0).random()  # noqa: NPY002
    again, clean = ArenaTask(task).sample(RNG(0)), ArenaTask(task, confounded=False).sample(RNG(1))

    assert np.array_equal(first.data.values, again.data.values) and first.truth == again.truth
    assert first.truth.confounded and not clean.truth.confounded
    assert first.data.values.shape == clean.data.values.shape
    assert first.truth.graph.nodes == first.data.variables


def test_the_held_out_tasks_stay_those_that_were_drawn():
    drawn = {"insurance", "falsify_few_contexts", "ecoli70", "gcastle_exp", "sachs_network", "magic_niab"}
    assert set(HELD_OUT) == drawn


@needs_extra
@pytest.mark.parametrize("network", ["child", "ecoli70"])
def test_rows_follow_pgmpys_own_distribution(network):
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    graph, mechanisms = load_network(network)
    model = (DiscreteBayesianNetwork if network == "child" else LinearGaussianBayesianNetwork)(graph.edges)
    model.add_cpds(*mechanisms.values())
    rows = pd.DataFrame(draw_rows(network, 100_000, 0, RNG(0)), columns=graph.nodes)
    if network == "child":
        family = ["HypoxiaInO2", "CardiacMixing", "LungParench"]
        exact = VariableElimination(model).query(family, show_progress=False)
        for states, share in rows[exact.variables].astype(int).value_counts(normalize=True).items():
            assert share == pytest.approx(exact.values[states], abs=0.006)
    else:
        import networkx as nx

        mean, covariance = model.to_joint_gaussian()
        rows = rows[list(nx.topological_sort(model))]
        assert rows.mean().to_numpy() == pytest.approx(mean, abs=0.03)
        assert rows.cov().to_numpy() == pytest.approx(covariance, abs=0.08)


@needs_extra
def test_gcastle_leaves_logging_alone():
    program = (
        "import logging, numpy; from synth.outside.gcastle import GCastle; "
        "GCastle(n_rows=10).sample(numpy.random.default_rng(0)); "
        f"assert not logging.root.handlers and logging.root.level == {logging.WARNING}"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@needs_extra
def test_an_unknown_network_is_refused():
    with pytest.raises(InputError, match="no network 'asya'"):
        load_network("asya")


def test_an_unknown_look_alike_is_refused():
    with pytest.raises(InputError, match="Did you mean 'noisy_parent'"):
        LookAlike(kind="noisy")


def test_hiding_a_common_cause_confounds_its_children_and_keeps_its_paths():
    data = MultiContextData.from_arrays({"c": RNG(0).random((5, 4))}, "pHab")
    graph = Graph("pHab", ["pH", "Ha", "Hb"])
    hidden, clean = (hide_one(data, graph, confounded, RNG(0)).truth for confounded in (True, False))
    assert (hidden.graph, hidden.confounded) == (Graph("pab", ["pa", "pb"]), pairs_within(["ab"]))
    assert "H" in clean.graph.nodes and len(clean.graph.nodes) == 3


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("generator", [Linear, SharedChild, BatchEffect, Sites])
def test_clean_cases_have_independent_residuals(generator, seed):
    assert not dependent_pairs(generator(confounded=False).sample(RNG(seed)))


@pytest.mark.parametrize("generator", [Linear, SharedChild])
def test_without_edges_exactly_the_confounded_pairs_depend(generator, monkeypatch):
    monkeypatch.setattr("synth.linear.hidden_cause.EDGE_PROBABILITY", 0)
    dataset = generator().sample(RNG(0))
    assert dependent_pairs(dataset) == dataset.truth.confounded


@pytest.mark.parametrize("confounded", [True, False])
def test_a_batch_effect_shows_between_contexts_only(confounded, monkeypatch):
    monkeypatch.setattr("synth.linear.hidden_cause.EDGE_PROBABILITY", 0)
    dataset = BatchEffect(n_contexts=100, confounded=confounded).sample(RNG(0))
    means = dataset.data.to_frame().groupby("context").mean().corr().stack()
    assert pairs_within(p for p, r in means.items() if 0.5 < abs(r) < 0.999) == dataset.truth.confounded
    assert not dependent_pairs(dataset)


def test_dependent_rows_have_the_stated_correlation():
    serial = residuals(Serial(1, 20_000, False, autocorrelation=0.7).sample(RNG(0)))
    assert serial.apply(pd.Series.autocorr).to_numpy() == pytest.approx(0.7, abs=0.02)

    dataset = RepeatedMeasures(1, 20_000, False, n_repeats=2).sample(RNG(0))
    left = residuals(dataset)["X1"].to_numpy()
    by_subject = left[np.argsort(dataset.data.clusters)]
    assert pearsonr(by_subject[::2], by_subject[1::2]).statistic == pytest.approx(0.7, abs=0.02)
    assert abs(pearsonr(left[::2], left[1::2]).statistic) < 0.04


@pytest.mark.parametrize(("confounded", "lift"), [(True, 10.9 / 1.9**2), (False, 1)])
def test_rare_events_keep_their_rates(confounded, lift):
    data = RareEvents(1, 400_000, confounded).sample(RNG(0)).data
    a, b = data.column("A"), data.column("B")
    assert (a.mean(), b.mean()) == pytest.approx((0.01, 0.05), rel=0.06)
    assert (a * b).mean() == pytest.approx(0.01 * 0.05 * lift, rel=0.25)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["selection", "noisy_parent", "missing_edge"])
def test_a_look_alike_makes_residuals_depend_with_nothing_hidden(kind, seed):
    dataset = LookAlike(kind=kind, n_rows=2000).sample(RNG(seed))
    graph, (named, variables) = dataset.truth.graph, dataset.truth.look_alike
    assert named == kind and graph.parents(variables[0]) and not dataset.truth.confounded
    touched = graph.children(variables[0]) if kind == "noisy_parent" else variables
    assert any(pair & set(touched) for pair in dependent_pairs(dataset))
