"""The pieces of CoCo+, each against a closed form, brute force or another library."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coco.data import MultiContextData
from coco.graphs.dags import ancestry, climb, moved, moves
from coco.plus.between.comovement import comovement_tests
from coco.plus.between.descriptions import Description, describe
from coco.plus.explain.d_separation import Implications
from coco.plus.models.additive import AdditiveModels, spacing_entropy
from coco.plus.models.factor import fit_factor, starts
from coco.plus.models.regression import Regression
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import BlockTable, normal_scores
from coco.plus.verdicts.context_effects import context_effects, pooling_effects
from coco.plus.within.independence import independence_tests


def rng(seed=0):
    return np.random.default_rng(seed)


def data_of(blocks):
    names = [f"v{index}" for index in range(blocks[0].shape[1])]
    return MultiContextData.from_arrays({f"c{index}": block for index, block in enumerate(blocks)}, names)


def table_of(blocks, most_rows=10**6):
    return BlockTable(data_of(blocks), most_rows)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 3000), min_size=1, max_size=8), st.integers(8, 6000))
def test_blocks_hold_distinct_rows_of_one_context_within_the_budget(sizes, most):
    numbers = np.arange(sum(sizes), dtype=float)[:, None]
    table = table_of(np.split(numbers, np.cumsum(sizes)[:-1]), most)
    rows = table.columns[0].astype(int)
    assert len(set(rows)) == len(rows) and min(most - len(sizes), sum(sizes)) <= len(rows) <= most
    assert np.array_equal(np.repeat(range(len(sizes)), sizes)[rows], np.repeat(table.contexts, table.sizes))
    assert set(table.contexts) == set(range(len(sizes)))


def test_normal_scores_are_scipys_with_ties_and_padding():
    table = table_of([rng(size).integers(6, size=(size, 1)) for size in (1, 7, 40)])
    values = table.spread(table.columns[0][None])[:, 0]
    for scores, block, size in zip(normal_scores(values, table.mask), values, table.sizes, strict=True):
        assert scores[:size] == pytest.approx(stats.norm.ppf((stats.rankdata(block[:size]) - 0.5) / size))
        assert not scores[size:].any()


@pytest.mark.parametrize("law", [stats.norm(0, 2), stats.uniform(0, 3), stats.laplace()])
def test_entropy_is_near_the_closed_form(law):
    table = table_of([law.rvs((size, 1), random_state=size) for size in (3000, 4000)])
    values = table.spread(table.columns[0][None])[:, 0]
    assert spacing_entropy(table, values) / table.rows == pytest.approx(law.entropy(), abs=0.04)


def test_regression_is_least_squares_with_own_and_shared_coefficients():
    table = table_of([rng(size).normal(size=(size, 3)) for size in (40, 90, 300)])
    regression, target = Regression(table, (0, 1), table.mask), table.terms(2)[:, :1]
    basis = regression.basis.swapaxes(1, 2)[table.mask]
    block = np.repeat(range(3), table.sizes)[:, None]
    design = np.hstack([basis, *(basis[:, : size // 8] * (block == b) for b, size in enumerate(table.sizes))])
    values = target[:, 0][table.mask]
    expected = values - design @ np.linalg.lstsq(design, values)[0]
    assert regression.residuals(target)[:, 0][table.mask] == pytest.approx(
        expected, abs=0.02
    )  # it has a ridge
    assert regression.used @ table.sizes == pytest.approx(np.linalg.matrix_rank(design), abs=1)


def test_the_product_test_keeps_its_level_under_shared_heteroscedastic_parents():
    draw, blocks = rng(), []
    for centre in (-1, 0, 1):
        parent = draw.normal(centre, 1, (300, 1))
        noise = draw.standard_t(4, (300, 60)) * (0.5 + np.abs(parent))
        blocks.append(np.hstack([parent, np.sin(2 * parent) + noise]))
    residuals = Residuals(table_of(blocks))
    found = independence_tests(residuals, ((), *[(0,)] * 60))
    pvalues = np.exp(found.log_pvalues)[1:, 1:][np.triu_indices(60, 1)]
    assert 0.01 < np.mean(pvalues < 0.05) < 0.065  # 1,770 pairs
    assert np.mean(pvalues < 0.001) < 0.004


@pytest.mark.parametrize("signs", [(1, 1), (1, -1)])
@pytest.mark.parametrize("link", [lambda z: z, np.square])
def test_the_product_test_sees_uncorrelated_and_opposite_dependence(signs, link):
    draw, blocks = rng(), []
    for sign in signs:
        hidden = draw.normal(size=400)
        blocks.append(np.column_stack([hidden, sign * link(hidden)]) + draw.normal(size=(400, 2)))
    residuals = Residuals(table_of(blocks))
    assert independence_tests(residuals, ((), ())).log_pvalues[0, 1] < np.log(1e-5)


@pytest.mark.parametrize(("first", "second", "both"), [(20, 100, 6), (50, 250, 0), (30, 30, 3), (5, 5, 2)])
def test_rare_events_get_about_the_pvalue_of_the_exact_test(first, second, both):
    table = [[both, first - both], [second - both, 5000 - first - second + both]]
    rows = np.repeat([[1.0, 1], [1, 0], [0, 1], [0, 0]], np.ravel(table), axis=0)
    found = independence_tests(Residuals(table_of([rows])), ((), ())).log_pvalues[0, 1]
    exact = np.log(stats.fisher_exact(table).pvalue)
    assert exact - 1 < found < exact / 2 + 0.1


def test_tests_taken_over_equal_fresh_ones():
    residuals = Residuals(table_of([rng().normal(size=(300, 4))]))
    before, after = ((), (0,), (1,), ()), ((), (0,), (1,), (2,))
    updated = independence_tests(residuals, after, independence_tests(residuals, before))
    assert updated.z == pytest.approx(independence_tests(residuals, after).z, abs=0.05)


def test_misfit_is_the_share_that_the_regression_cannot_follow():
    parent, noise = rng().uniform(size=(2, 3000))
    residuals = Residuals(
        table_of([np.column_stack([parent, np.sin(150 * parent) + 0.1 * noise, parent + noise])])
    )
    assert residuals.of(1, (0,)).misfit[0] > 0.8
    assert residuals.of(2, (0,)).misfit[0] < 0.02


def test_an_additive_fit_recovers_weights_and_noise():
    draw, blocks = rng(), []
    for weight, scale in ((1, 0.5), (-2, 1), (3, 1.5)):
        parent = draw.uniform(-2, 2, 4000)
        blocks.append(np.column_stack([parent, weight * np.cos(parent) + scale * draw.normal(size=4000)]))
    models = AdditiveModels(table_of(blocks), rng())
    fit, variances = models.mechanism(1, (0,)), models.residual(1, (0,)).var(axis=1)
    assert fit.weights[:, 0] / fit.weights[0, 0] == pytest.approx([1, -2, 3], rel=0.1)
    assert variances / variances[0] == pytest.approx([1, 4, 9], rel=0.1)


def best_factor(columns):
    table = table_of([columns])
    scores = np.stack([normal_scores(column[None], table.mask) for column in table.columns], axis=1)
    return table, max(
        (fit_factor(table, scores, start) for start in starts(table, scores)), key=lambda f: f.gain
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
        assert {moved(dag, move) for move in moves(dag, [range(len(dag))] * len(dag))} == near
        closure = nx.transitive_closure(nx.DiGraph(edges_of(dag)))
        assert {(a, b) for b, a in np.argwhere(ancestry(dag)) if a != b} == set(closure.edges)


def test_climbing_directs_a_nonlinear_chain():
    a, first, second = rng().normal(size=(3, 2000))
    b = a**2 + first
    moments = AdditiveModels(table_of([np.column_stack([3 * np.sin(b) + second, a, b])]), rng())
    assert climb(((), (), ()), moments.score, range(3)) == ((2,), (), (1,))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**6))
def test_the_tests_that_may_fail_are_those_that_fail_in_a_linear_model(seed):
    draw, count = rng(seed), 6
    weights = np.tril(draw.uniform(0.5, 1.5, (count, count)) * (draw.random((count, count)) < 0.4), -1)
    parents = tuple(tuple(np.flatnonzero(row).tolist()) for row in weights)
    causes = [frozenset(draw.choice(count, draw.integers(2, 4), replace=False).tolist()) for _ in range(2)]
    loadings = np.array([[draw.uniform(0.5, 1.5) * (v in each) for each in causes] for v in range(count)])
    values = np.linalg.solve(np.eye(count) - weights, np.hstack([np.eye(count), loadings]))
    left = np.array(
        [
            own - values[list(given)].T @ np.linalg.lstsq(values[list(given)].T, own)[0]
            for own, given in zip(values, parents, strict=True)
        ]
    )
    may_fail = Implications(parents).may_fail(causes)
    for a, b in combinations(range(count), 2):
        if not (a in parents[b] and set(parents[a]) <= set(parents[b])):
            fails = abs(left[a] @ left[b]) > 1e-10
            # Between children of different causes, the pattern may allow a failure that cannot happen.
            assert may_fail[a, b] >= fails if {a, b} <= causes[0] | causes[1] else may_fail[a, b] == fails


def test_a_description_holds_the_aspects_that_shift_and_follows_them():
    draw = rng()
    levels, slopes, centres = draw.normal(size=(3, 40))
    blocks = []
    for level, slope, centre in zip(levels, slopes, centres, strict=True):
        parent = draw.normal(centre - centres.mean(), 1, 150)
        effects = [level + slope * parent, np.sin(2 * parent) + parent**2]
        blocks.append(np.column_stack([parent, *(effects + draw.normal(size=(2, 150)))]))
    residuals = Residuals(table_of(blocks))
    shifting = describe(residuals, 1, (0,))
    assert shifting.aspects == ("level", 0)
    assert np.corrcoef(shifting.scores[0], levels)[0, 1] > 0.95
    assert np.corrcoef(shifting.scores[1], slopes)[0, 1] > 0.95
    assert describe(residuals, 2, (0,)).aspects == ()  # only its parent moves


def comovement_pvalue(first, second, seed=0):
    descriptions = {
        index: Description(("level",), stats.zscore(levels)[None], np.array([0.99]))
        for index, levels in enumerate((first, second))
    }
    return comovement_tests(descriptions, np.ones((2, 2), dtype=bool), rng(seed)).pvalues[0, 1]


def test_a_common_split_of_the_contexts_has_its_exact_pvalue():
    split = np.array([0.0, 0, 0, 0, 1, 1])
    exact = np.mean([order == tuple(split) for order in permutations(split)])
    assert comovement_pvalue(split, split) == pytest.approx(exact, abs=0.015)


def test_comovement_keeps_its_level_when_single_contexts_stand_out():
    pvalues = [comovement_pvalue(*rng(seed).standard_cauchy((2, 15)), seed) for seed in range(200)]
    assert stats.binomtest(int(np.sum(np.less(pvalues, 0.05))), 200, 0.05).pvalue > 0.001


def test_context_effects_are_the_adjusted_r_squared_of_an_analysis_of_variance():
    blocks = [rng(size).normal(size / 40, 1, (size, 2)) for size in (20, 50, 90)]
    f = stats.f_oneway(*(block[:, 0] for block in blocks)).statistic
    assert context_effects(data_of(blocks), [0])["v0"] == pytest.approx(2 * (f - 1) / (2 * f + 157))


def test_pooling_effects_list_a_correlation_that_only_the_contexts_make():
    blocks = [rng(level).normal([level, level, 0], 1, (200, 3)) for level in range(5)]
    (effect,) = pooling_effects(data_of(blocks), table_of(blocks), [0, 1])
    centred = np.vstack([block - block.mean(axis=0) for block in blocks])
    assert (effect.a, effect.b) == ("v0", "v1")
    assert effect.pooled == pytest.approx(np.corrcoef(np.vstack(blocks).T)[0, 1])
    assert effect.within == pytest.approx(np.corrcoef(centred.T)[0, 1])
