import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines.cnf import Cnf1, Cnf1Soft, Cnf2, Cnf3
from baselines.cnf.interventions import Design
from baselines.cnf.summaries import Summaries
from coco.data import Kind, MultiContextData
from coco.graph import Graph
from coco.knowledge import Knowledge, Truth, pairs_within
from coco.metrics import evaluate
from synth.binary_er import BinaryErdosRenyi
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions
from synth.small_graphs import SmallGraph

RNG = np.random.default_rng


@pytest.fixture
def alarm_rate():
    """Calls the methods directly: putting 50,000 rows in canonical order would take most of the time."""

    def rate(method, generator, runs):
        rng = RNG(0)
        return np.mean(
            [
                method.detect(d.data, Knowledge(d.truth.graph, d.targets), rng=rng).findings[0].confounded
                for d in (generator.sample(rng) for _ in range(runs))
            ]
        )

    return rate


@pytest.mark.parametrize(
    ("method", "design"), [(Cnf1(), "interventions"), (Cnf3(), "shifts")], ids=["1", "3"]
)
def test_small_graphs_are_told_apart(alarm_rate, method, design):
    for graph in ("G1", "G2"):
        assert alarm_rate(method, SmallGraph(graph, design=design), 200) <= 0.08
    for graph in ("G3", "G4"):
        assert alarm_rate(method, SmallGraph(graph, design=design), 40) >= 0.95


@pytest.mark.parametrize("method", [Cnf2(), Cnf2(contexts="both_shifted"), Cnf3(literal=True)], ids=repr)
def test_the_papers_forms_raise_an_alarm_on_an_unconfounded_edge(alarm_rate, method):
    assert alarm_rate(method, SmallGraph("G2", design="shifts"), 15) >= 0.9


def test_conditioning_on_both_confounders_ends_the_alarm_but_on_one_does_not(alarm_rate):
    assert alarm_rate(Cnf3(), SmallGraph("G5", design="shifts", observe=("Z1",)), 15) >= 0.85
    assert alarm_rate(Cnf3(), SmallGraph("G5", design="shifts", observe=("Z1", "Z2")), 30) <= 0.15


def test_shared_rows_mistake_sampling_noise_for_shifts(run):
    rng = RNG(0)
    data = MultiContextData.from_arrays(
        {str(c): rng.standard_normal((100, 1)) + 0.5 * rng.standard_normal((100, 8)) for c in range(20)},
        "abcdefgh",
    )
    nothing_shifts = Dataset(data, Truth(Graph(data.variables), frozenset()))
    assert len(run(Cnf2(), nothing_shifts).flagged) <= 5
    assert len(run(Cnf2(split_rows=False), nothing_shifts).flagged) >= 25


def test_spread_sees_a_latent_that_changes_only_its_scale(run):
    rng = RNG(0)
    blocks = {str(s): s * rng.standard_normal((400, 1)) + rng.standard_normal((400, 2)) for s in range(12)}
    dataset = Dataset(MultiContextData.from_arrays(blocks, "ab"), Truth(Graph("ab"), frozenset()))
    assert run(Cnf2(), dataset).findings[0].pvalue <= 0.002
    assert run(Cnf2(spread=False), dataset).findings[0].pvalue > 0.05


def test_cnf3_without_a_graph_is_cnf2_and_says_so(run):
    dataset = BinaryErdosRenyi(5, 100).sample(RNG(0))
    result = run(Cnf3(), dataset)
    assert result.findings == run(Cnf2(), dataset).findings
    assert "ran as CNF-2" in result.notes[0]


def test_cnf1_finds_hidden_parents_in_eq3_data_with_hard_interventions(run):
    def scores(seed, n_latents):
        base = Eq3(n_variables=6, n_contexts=3, n_latents=n_latents, n_rows=1000)
        dataset = HardInterventions(base).sample(RNG(seed))
        return evaluate(run(Cnf1(), dataset, dag=True), dataset.truth)

    assert np.mean([scores(seed, 1)["recall"] for seed in range(6)]) > 0.3
    assert np.mean([scores(seed, 0)["fpr"] for seed in range(6)]) < 0.08


def test_cnf1_finds_common_causes_and_its_sets_hold_flagged_pairs_only(run):
    dataset = BinaryErdosRenyi(10, 5000, effects="strong").sample(RNG(0))
    result = run(Cnf1(), dataset, dag=True)
    assert evaluate(result, dataset.truth)["mcc"] > 0.6
    assert pairs_within(result.groups) <= result.flagged
    assert set().union(*result.groups) == set().union(*result.flagged)


def test_categories_are_compared_beside_a_continuous_variable(run):
    def pvalue(strength):
        rng = RNG(0)
        z, noise, more = rng.standard_normal((3, 3, 1000))
        colour = np.array([1, 0, 2])[np.digitize(z + noise, [-0.6, 0.6])]
        colour[1] = rng.permutation(colour[1])
        size = (colour == 1) + strength * z + more
        size[2] = rng.permutation(size[2])
        blocks = dict(zip("ocs", np.stack([colour, size], axis=2), strict=True))
        data = MultiContextData.from_arrays(blocks, "CS", [Kind.CATEGORICAL, Kind.CONTINUOUS])
        targets = {"c": {"C": "hard"}, "s": {"S": "hard"}}
        return run(Cnf1(), Dataset(data, Truth(Graph("CS"), frozenset()), targets)).findings[0].pvalue

    assert pvalue(2) < 1e-4 and pvalue(0) > 0.05


def test_the_papers_contexts_may_change_what_is_off_the_path(run):
    dataset = SmallGraph("G5", observe=("Z1",)).sample(RNG(0))
    also_z1 = {c: {**done, "Z1": "soft"} if "X" in done else done for c, done in dataset.targets.items()}
    dataset = replace(dataset, targets=also_z1)
    assert "No context intervenes on X alone" in run(Cnf1(), dataset, dag=True).findings[0].note
    assert run(Cnf1(contexts="off_path"), dataset, dag=True).findings[0].confounded


def test_soft_targets_are_used_with_a_caution(run):
    dataset = SmallGraph("G3").sample(RNG(0))
    soft = replace(dataset, targets={c: dict.fromkeys(done, "soft") for c, done in dataset.targets.items()})
    assert "Soft shifts" in run(Cnf1(), soft).notes[0]
    assert not run(Cnf1(), dataset).notes


@pytest.mark.parametrize(
    ("method", "generator", "reason"),
    [
        (Cnf1(), SmallGraph(design="shifts", n_contexts=3), "No context is observational"),
        (Cnf2(), SmallGraph(design="shifts", n_contexts=4), "Only 4 contexts .* 5 are needed"),
        (Cnf3(), Eq3(n_contexts=7), "Only 7 contexts .* 8 are needed"),
        (Cnf2(contexts="both_shifted"), BinaryErdosRenyi(5, 50), "Only 0 contexts"),
        (Cnf1Soft(shifts="own"), Eq3(observed_shifts=0), "No two contexts differ"),
    ],
)
def test_abstentions_give_their_reason(run, method, generator, reason):
    for finding in run(method, generator.sample(RNG(0)), dag=True).findings:
        assert re.search(reason, finding.note)
        assert (finding.score, finding.pvalue, finding.confounded) == (0, 1, False)


def test_cnf1_abstains_where_the_intervention_leaves_the_observed_range(run):
    blocks = RNG(0).random((3, 300, 2))
    blocks[1, :, 0] += 1
    data = MultiContextData.from_arrays(dict(zip("oxy", blocks, strict=True)), "XY")
    dataset = Dataset(data, Truth(Graph("XY"), frozenset()), {"x": {"X": "hard"}, "y": {"Y": "hard"}})
    assert "hardly overlap" in run(Cnf1(), dataset).findings[0].note


@settings(derandomize=True, max_examples=20, deadline=None)
@given(seed=st.integers(0, 1000), rows=st.integers(3, 60), levels=st.integers(2, 5))
def test_adjusted_means_equal_a_loop_over_padded_cells(seed, rows, levels):
    blocks = RNG(seed).integers(0, levels, (4, rows, 3)).astype(float)
    data = MultiContextData.from_arrays(dict(zip("1234", blocks, strict=True)), "yvw")
    expected = np.zeros(4)
    for cell in np.unique(data.values[:, 1:], axis=0):
        inside = (blocks[:, :, 1:] == cell).all(axis=2)
        padded_sums = (blocks[:, :, 0] * inside).sum(axis=1) + blocks[:, :, 0][inside].mean()
        expected += inside.mean() * padded_sums / (inside.sum(axis=1) + 1)

    summaries = Summaries(data, None, RNG(0), parts=1, spread=True)

    assert summaries.of("y", ("v", "w")).ravel() == pytest.approx(expected)


def test_small_contexts_among_large_ones_raise_no_alarm():
    rng = RNG(0)

    def share_flagged(shared_shift):
        blocks = {
            str(context): rng.standard_normal((rows, 10)) + shared_shift * rng.standard_normal()
            for context, rows in enumerate([20] * 3 + [600] * 9)
        }
        data = MultiContextData.from_arrays(blocks, "abcdefghij")
        return len(Cnf2(permutations=199).detect(data, Knowledge(), rng=rng).flagged) / 45

    assert np.mean([share_flagged(0) for _ in range(5)]) < 0.1
    assert share_flagged(1) > 0.9


def test_many_small_cells_raise_no_alarm():
    def pvalue(rng):
        blocks = {context: rng.integers(0, [2, 2, 10, 10, 5], (800, 5)) for context in ("seen", "done")}
        design = Design(MultiContextData.from_arrays(blocks, "TYuvw"), {"done": {"T": "hard"}})
        return design.comparison("T").directed_information("Y", "uvw", 0.5).pvalue

    assert np.mean([pvalue(RNG(seed)) <= 0.05 for seed in range(60)]) <= 0.08


@pytest.mark.parametrize("method", [Cnf1, Cnf3])
def test_parents_are_adjusted_for_only_when_the_question_is_about_hidden_ones(run, method):
    common = BinaryErdosRenyi(5, 200, edge_probability=0.8).sample(RNG(0))
    hidden = replace(common, truth=replace(common.truth, meaning="hidden_parent"))
    plain, adjusted = (run(method(adjust=adjust), common, dag=True).findings for adjust in (False, True))
    assert plain != adjusted
    assert run(method(), common, dag=True).findings == plain
    assert run(method(), hidden, dag=True).findings == adjusted
