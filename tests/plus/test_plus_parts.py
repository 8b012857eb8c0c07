"""The pieces of CoCo+, each against a closed form, brute force or another library."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coco.data import MultiContextData
from coco.plus.additive import Moments
from coco.plus.copies import distinct_contexts
from coco.plus.dependence import Independences
from coco.plus.factor import fit_factor, starts
from coco.plus.panel import Panel
from coco.plus.products import Stack, product_tests
from coco.plus.regression import Regression
from coco.plus.residuals import Residuals
from coco.plus.search import ancestry, climb, moved, moves
from coco.plus.shifts import shift_agreement


def rng(seed=0):
    return np.random.default_rng(seed)


def data_of(blocks):
    names = [f"v{index}" for index in range(blocks[0].shape[1])]
    return MultiContextData.from_arrays({f"c{index}": block for index, block in enumerate(blocks)}, names)


def panel_of(blocks, most_rows=10**6):
    return Panel(data_of(blocks), range(len(blocks)), most_rows, rng())


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 3000), min_size=1, max_size=8), st.integers(8, 6000))
def test_blocks_hold_distinct_rows_of_one_context_within_the_budget(sizes, most):
    numbers = np.arange(sum(sizes), dtype=float)[:, None]
    panel = panel_of(np.split(numbers, np.cumsum(sizes)[:-1]), most)
    rows = panel.columns[0].astype(int)
    assert len(set(rows)) == len(rows) and min(most - len(sizes), sum(sizes)) <= len(rows) <= most
    assert np.array_equal(np.repeat(range(len(sizes)), sizes)[rows], np.repeat(panel.contexts, panel.sizes))
    assert set(panel.contexts) == set(range(len(sizes)))


def test_normal_scores_are_scipys_with_ties_and_padding():
    panel = panel_of([rng(size).integers(6, size=(size, 1)) for size in (1, 7, 40)])
    values = panel.spread(panel.columns[0][None])[:, 0]
    for scores, block, size in zip(panel.normal_scores(values), values, panel.sizes, strict=True):
        assert scores[:size] == pytest.approx(stats.norm.ppf((stats.rankdata(block[:size]) - 0.5) / size))
        assert not scores[size:].any()


@pytest.mark.parametrize("law", [stats.norm(0, 2), stats.uniform(0, 3), stats.laplace()])
def test_entropy_is_near_the_closed_form(law):
    panel = panel_of([law.rvs((size, 1), random_state=size) for size in (3000, 4000)])
    values = panel.spread(panel.columns[0][None])[:, 0]
    assert panel.entropy(values) / panel.rows == pytest.approx(law.entropy(), abs=0.04)


def test_regression_is_least_squares_with_own_and_shared_coefficients():
    panel = panel_of([rng(size).normal(size=(size, 3)) for size in (40, 90, 300)])
    regression, target = Regression(panel, (0, 1)), panel.terms(2)[:, :1]
    basis = regression.basis.swapaxes(1, 2)[panel.mask]
    block = np.repeat(range(3), panel.sizes)[:, None]
    design = np.hstack([basis, *(basis[:, : size // 8] * (block == b) for b, size in enumerate(panel.sizes))])
    values = target[:, 0][panel.mask]
    expected = values - design @ np.linalg.lstsq(design, values)[0]
    assert regression.residuals(target)[:, 0][panel.mask] == pytest.approx(
        expected, abs=0.02
    )  # it has a ridge
    assert regression.used @ panel.sizes == pytest.approx(np.linalg.matrix_rank(design), abs=1)


def test_the_product_test_keeps_its_level_under_shared_heteroscedastic_parents():
    draw, blocks = rng(), []
    for centre in (-1, 0, 1):
        parent = draw.normal(centre, 1, (300, 1))
        noise = draw.standard_t(4, (300, 60)) * (0.5 + np.abs(parent))
        blocks.append(np.hstack([parent, np.sin(2 * parent) + noise]))
    residuals = Residuals(panel_of(blocks))
    found = Independences(residuals, True, False).test(((), *[(0,)] * 60))
    pvalues = found.raw[1:, 1:][np.triu_indices(60, 1)]
    assert 0.01 < np.mean(pvalues < 0.05) < 0.065  # 1,770 pairs
    assert np.mean(pvalues < 0.001) < 0.004


@pytest.mark.parametrize("signs", [(1, 1), (1, -1)])
@pytest.mark.parametrize("link", [lambda z: z, np.square])
def test_the_product_test_sees_uncorrelated_and_opposite_dependence(signs, link):
    draw, blocks = rng(), []
    for sign in signs:
        hidden = draw.normal(size=400)
        blocks.append(np.column_stack([hidden, sign * link(hidden)]) + draw.normal(size=(400, 2)))
    residuals = Residuals(panel_of(blocks))
    first, second = (Stack.of([residuals.of(variable, ())]) for variable in (0, 1))
    assert product_tests(first, second, residuals.panel.sizes).pvalues[0] < 1e-5


def test_tests_taken_over_equal_fresh_ones():
    independences = Independences(Residuals(panel_of([rng().normal(size=(300, 4))])), True, True)
    before, after = ((), (0,), (1,), ()), ((), (0,), (1,), (2,))
    updated = independences.test(after, independences.test(before))
    assert updated.pvalues == pytest.approx(independences.test(after).pvalues, abs=1e-4)
    assert updated.raw[updated.tested] == pytest.approx(
        independences.test(after).raw[updated.tested], abs=1e-4
    )


def test_misfit_is_the_share_that_the_regression_cannot_follow():
    parent, noise = rng().uniform(size=(2, 3000))
    residuals = Residuals(
        panel_of([np.column_stack([parent, np.sin(150 * parent) + 0.1 * noise, parent + noise])])
    )
    assert residuals.misfit(1, (0,)) > 0.8
    assert residuals.misfit(2, (0,)) < 0.02


def test_an_additive_fit_recovers_weights_and_noise():
    draw, blocks = rng(), []
    for weight, scale in ((1, 0.5), (-2, 1), (3, 1.5)):
        parent = draw.uniform(-2, 2, 4000)
        blocks.append(np.column_stack([parent, weight * np.cos(parent) + scale * draw.normal(size=4000)]))
    fit = Moments(panel_of(blocks), rng()).mechanism(1, (0,))
    assert fit.weights[:, 0] / fit.weights[0, 0] == pytest.approx([1, -2, 3], rel=0.1)
    assert fit.variances / fit.variances[0] == pytest.approx([1, 4, 9], rel=0.1)


def best_factor(columns):
    panel = panel_of([columns])
    scores = np.stack([panel.normal_scores(column[None]) for column in panel.columns], axis=1)
    return panel, max(
        (fit_factor(panel, scores, start) for start in starts(panel, scores)), key=lambda f: f.gain
    )


def test_a_factor_gains_the_total_correlation_of_gaussians():
    covariance = 0.5 + 0.5 * np.eye(4)
    _, factor = best_factor(rng().multivariate_normal(np.zeros(4), covariance, 8000))
    assert factor.gain / 8000 == pytest.approx(-np.linalg.slogdet(covariance)[1] / 2, abs=0.03)


def test_a_factor_gains_nothing_from_shapes():
    draw = rng()
    columns = np.column_stack(
        [draw.uniform(size=4000), draw.exponential(size=4000), draw.standard_t(2, 4000)]
    )
    assert best_factor(columns)[1].gain < 30  # about its number of parameters


def dags(count):
    pairs = [(a, b) for a in range(count) for b in range(count) if a != b]
    for chosen in product([False, True], repeat=len(pairs)):
        edges = [pair for pair, present in zip(pairs, chosen, strict=True) if present]
        if nx.is_directed_acyclic_graph(nx.DiGraph(edges)):
            yield tuple(tuple(a for a, b in edges if b == child) for child in range(count))


def edges_of(parents):
    return {(a, b) for b, causes in enumerate(parents) for a in causes}


def test_moves_and_ancestry_equal_brute_force():
    every = list(dags(3))
    assert len(every) == 25
    for dag in every:
        differences = {other: edges_of(dag) ^ edges_of(other) for other in every}
        near = {other for other, changed in differences.items() if len({frozenset(e) for e in changed}) == 1}
        assert {moved(dag, move) for move in moves(dag)} == near
        closure = nx.transitive_closure(nx.DiGraph(edges_of(dag)))
        assert {(a, b) for b, a in np.argwhere(ancestry(dag)) if a != b} == set(closure.edges)


def test_climbing_directs_a_nonlinear_chain():
    a, first, second = rng().normal(size=(3, 2000))
    b = a**2 + first
    moments = Moments(panel_of([np.column_stack([3 * np.sin(b) + second, a, b])]), rng())
    assert climb(((), (), ()), moments.score, range(3)) == ((2,), (), (1,))


def test_only_contexts_that_copy_several_measured_columns_are_dropped():
    blocks = list(rng().normal(size=(4, 60, 5)))
    for block in blocks:
        block[:, 0], block[:, 1], block[:, 2] = (
            np.arange(60),
            np.arange(60) % 15,
            np.arange(60) % 12,
        )  # designs
    assert distinct_contexts(data_of(blocks)) == [0, 1, 2, 3]
    blocks[2][:, 3:] = blocks[0][::-1, 3:]
    assert distinct_contexts(data_of(blocks)) == [0, 1, 3]


def test_shifts_agree_only_where_they_coincide():
    draw = rng()
    shared, own = draw.normal(size=(2, 30))
    blocks = [draw.normal([s, -s, o], 1, (100, 3)) for s, o in zip(shared, own, strict=True)]
    agreement = shift_agreement(panel_of(blocks), ((), (), ()))
    assert agreement[0, 1] > 0.9 and abs(agreement[0, 2]) < 0.3
