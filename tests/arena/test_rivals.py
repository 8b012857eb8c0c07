"""Each rival's wrapper returns what its package returns, on the same data and seed."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2, linregress, pearsonr

from baselines import rivals
from baselines.rivals import CamUv, Hgic, Mint, OnCompleteDag, ParceLingam, Rcd, ResidualCorrelation, Rlcd
from baselines.rivals.residuals import ResidualOracle
from coco import third_party
from coco.data import MultiContextData
from coco.detector import run_detector
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Knowledge, Truth, pairs_within
from synth.linear import RareEvents, Sites

RNG = np.random.default_rng
NAMES = "abcde"


@pytest.fixture(scope="module")
def table():
    """A hidden cause of a, b, c and d, and a cause e of a."""
    values = RNG(0).uniform(-1, 1, (300, 5)) ** 3
    values[:, :4] += RNG(1).uniform(-1, 1, (300, 1)) ** 3
    values[:, 0] += values[:, 4]
    return MultiContextData.from_arrays({"one": values[:100], "two": values[100:]}, NAMES)


def flagged(method, data):
    return method.detect(data, Knowledge(), rng=RNG(0)).flagged


def marked_with_nan(adjacency):
    pairs = pairs_within((NAMES[i], NAMES[j]) for i, j in np.argwhere(np.isnan(adjacency)))
    assert 0 < len(pairs) < 10
    return pairs


@pytest.mark.parametrize(("contexts", "start"), [("pooled", 0), ("largest", 100)])
def test_rcd(table, contexts, start):
    from causallearn.search.FCMBased.lingam import RCD

    direct = RCD().fit(np.array(table.values[start:])).adjacency_matrix_
    assert flagged(Rcd(contexts), table) == marked_with_nan(direct)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_rlcd(table):
    from causallearn.search.HiddenCausal.RLCD import RLCD

    graph = RLCD(np.array(table.values), node_names=list(NAMES)).G
    children = [node.get_name() for node in graph.get_children(graph.get_node("L1"))]
    assert len(children) > 2
    assert flagged(Rlcd(), table) == pairs_within([children])


def test_rlcd_is_silent_and_repeats_under_any_hash_seed():
    program = (
        "from numpy.random import default_rng as rng; from baselines.rivals import Rlcd; "
        "from coco.knowledge import Knowledge; from synth.linear import SharedChild; "
        "found = Rlcd().detect(SharedChild().sample(rng(0)).data, Knowledge(), rng=rng(0)); "
        "print([each.confounded for each in found.findings])"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True
        )
        for seed in "01"  # the package itself flags six pairs under the first, and four under the second
    )
    assert b"True" in first.stdout and first.stdout == second.stdout
    assert not first.stderr


def test_the_lingam_models_in_their_own_environment(tmp_path, capfd):
    pytest.importorskip("causal_falsify", reason="needs the extra arena")
    from uv import find_uv_bin

    values, angles = RNG(0).uniform(-1, 1, (200, 5)), RNG(1).uniform(0, 6.28, 200)
    values[:, :2] += 5 * np.column_stack([np.sin(angles), np.cos(angles)])  # neither explains the other
    ours = [
        flagged(m, MultiContextData.from_arrays({"one": values}, NAMES)) for m in (CamUv(), ParceLingam())
    ]
    assert "Warning" not in capfd.readouterr().err

    script = Path(rivals.__file__).with_name("lingam_script.py")
    python = subprocess.check_output([find_uv_bin(), "python", "find", "--script", script], text=True).strip()
    np.save(tmp_path / "values.npy", values)
    program = (
        "import lingam, numpy; models = lingam.CAMUV(), lingam.BottomUpParceLiNGAM(); "
        "numpy.save('direct.npy', [m.fit(numpy.load('values.npy')).adjacency_matrix_ for m in models])"
    )
    subprocess.run([python, "-c", program], cwd=tmp_path, check=True)
    assert ours == [marked_with_nan(direct) for direct in np.load(tmp_path / "direct.npy")]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_rcd_is_silent_on_rare_events():
    data = RareEvents(n_rows=100).sample(RNG(0)).data
    assert "500 rows" in Rcd().detect(data, Knowledge(), rng=RNG(0)).notes[0]


def test_a_constant_column_gets_a_note_and_rows_are_capped(table):
    data = replace(table, values=table.values * [1, 1, 1, 1, 0])
    detection = run_detector(Rcd(max_rows=120), data, Knowledge(), rng=RNG(0))
    assert {each.pair for each in detection.findings if each.note} == pairs_within(["ae", "be", "ce", "de"])
    assert "120 rows" in detection.notes[0]


def asked(method, dataset, seed=0):
    return method.detect(dataset.data, Knowledge(question=dataset.truth.question), rng=RNG(seed))


def numbered(dataset):
    return dataset.data.to_frame().assign(context=dataset.data.context_index)


def test_mint(monkeypatch):
    package = pytest.importorskip("causal_falsify.algorithms.mint", reason="needs the extra arena")
    dataset = Sites(n_contexts=6, n_rows=30).sample(RNG(3))
    ours = asked(Mint(), dataset).question.pvalue
    assert ours == asked(Mint(), dataset).question.pvalue
    assert ours != asked(Mint(), dataset, seed=1).question.pvalue

    seeded = np.random.RandomState(RNG(0).integers(2**32))
    monkeypatch.setattr(np.random, "RandomState", lambda: seeded)  # the package has no seed
    assert 0 < ours < 1
    assert ours == package.MINT(n_bootstraps=200).test(numbered(dataset), ["X1", "X2"], "T", "Y", "context")


def test_mints_pvalue_is_never_below_what_its_bootstraps_can_show(monkeypatch):
    package = pytest.importorskip("causal_falsify.algorithms.mint", reason="needs the extra arena")
    monkeypatch.setattr(package.MINT, "test", lambda *arguments: 0.0)
    answer = asked(Mint(n_bootstraps=99), Sites().sample(RNG(0))).question
    assert (answer.verdict, answer.pvalue) == ("confounded", 0.01)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_hgic():
    package = pytest.importorskip("causal_falsify.algorithms.hgic", reason="needs the extra arena")
    dataset = Sites(n_contexts=25, n_rows=6).sample(RNG(0))
    ours = asked(Hgic(), dataset).question.pvalue

    np.random.seed(RNG(0).integers(2**32))  # noqa: NPY002
    assert ours == package.HGIC().test(numbered(dataset), ["X1", "X2"], "T", "Y", "context")
    assert asked(Hgic(), Sites(n_contexts=24, n_rows=6).sample(RNG(0))).question.verdict == "cannot_tell"


@pytest.mark.parametrize("rival", [Mint, Hgic, CamUv, ParceLingam])
def test_a_missing_extra_says_what_to_install(rival, monkeypatch):
    monkeypatch.setattr(third_party, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'coco-confounding\[arena\]'"):
        rival()


def test_residual_correlation_equals_scipys_regression_and_correlation(table):
    knowledge = Knowledge(Graph(NAMES, ["ea"]))
    findings = run_detector(ResidualCorrelation(), table, knowledge, rng=RNG(0)).findings
    score = 0
    for rows in table.slices:
        a, b, e = (table.column(name)[rows] for name in "abe")
        score += len(a) * pearsonr(a - linregress(e, a).slope * e, b).statistic ** 2
    assert (findings[0].score, findings[0].pvalue) == pytest.approx(
        (score, chi2.sf(score, 2)), rel=1e-6, abs=0
    )
    assert {each.pair for each in findings if each.confounded} == pairs_within(["abcd"])
    assert [each.pair for each in findings if each.note] == [frozenset("ae")]


@pytest.mark.parametrize(("children", "found"), [("bce", "bce"), ("de", "")])
def test_the_oracle_flags_a_true_group_only_if_two_of_its_residuals_correlate(table, children, found):
    graph = Graph(NAMES, ["ea"])
    truth = Truth(graph, pairs_within([children]), latents={"Z": tuple(children)})
    detection = run_detector(ResidualOracle(), table, Knowledge(graph, truth=truth), rng=RNG(0))
    assert detection.flagged == pairs_within([found])


def test_a_method_on_the_complete_dag_keeps_the_truth_that_it_needs(table):
    truth = Truth(Graph(NAMES, []), pairs_within(["ab"]), latents={"Z": ("a", "b")})
    knowledge = Knowledge(tiers=(("a",),), truth=truth)
    assert (
        run_detector(OnCompleteDag(ResidualOracle()), table, knowledge, rng=RNG(0)).flagged
        == truth.confounded
    )


def test_a_misspelt_choice_of_contexts_is_refused():
    with pytest.raises(InputError, match="Did you mean 'largest'"):
        Rcd(contexts="large")


def test_an_order_becomes_its_complete_dag(table):
    knowledge = Knowledge(tiers=tuple((name,) for name in "edcab"))
    detection = run_detector(OnCompleteDag(ResidualCorrelation()), table, knowledge, rng=RNG(0))
    assert detection.graph.edges == set(combinations("edcab", 2))
