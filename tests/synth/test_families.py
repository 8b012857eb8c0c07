import numpy as np
import pytest
from scipy import stats

from coco.data import Kind
from coco.errors import InputError
from synth.families import FAMILIES, Family
from synth.structure import erdos_renyi, scale_free


def rng(seed=0):
    return np.random.default_rng(seed)


def chain(family, variables=2, seed=0):
    """The columns, in causal order, of a complete graph in one large context."""
    setting = Family(
        family=family,
        n_variables=variables,
        n_latents=0,
        n_contexts=1,
        n_rows=20_000,
        observed_shifts=0,
        edge_probability=1,
    )
    dataset = setting.sample(rng(seed))
    return [dataset.data.column(name) for name in dataset.truth.graph.causal_order()]


def in_slices(cause, effect):
    """The effect in 100 narrow slices of the cause, but for the outer ones, where the slope may be steep."""
    return effect[np.argsort(cause)].reshape(100, -1)[10:-10]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_fixes_the_data_and_its_truth(family):
    first, again = (Family(family=family, n_rows=30).sample(rng()) for _ in range(2))
    assert np.array_equal(first.data.values, again.data.values)
    assert first.truth == again.truth and first.truth.confounded
    assert first.truth.graph.nodes == first.data.variables


@pytest.mark.parametrize(
    ("family", "follows"),
    [("heteroscedastic", True), ("non_additive", True), ("linear", False), ("smooth", False)],
)
def test_where_the_noise_scale_follows_the_parent(family, follows):
    assert (stats.levene(*in_slices(*chain(family))).pvalue < 1e-4) == follows


def test_linear_leaves_gaussian_noise_around_a_line():
    cause, effect = chain("linear")
    assert stats.normaltest(effect - np.polyval(np.polyfit(cause, effect, 1), cause)).pvalue > 0.001


def test_smooth_bends():
    cause, effect = chain("smooth")
    line, curve = (np.var(effect - np.polyval(np.polyfit(cause, effect, d), cause)) for d in (1, 7))
    assert curve < 0.95 * line


@pytest.mark.parametrize(("family", "interacts"), [("interacting", True), ("scale_free", False)])
def test_only_interacting_parents_need_a_product(family, interacts):
    setting = Family(
        family=family,
        n_variables=3,
        n_latents=0,
        n_contexts=1,
        n_rows=5000,
        observed_shifts=0,
        edge_probability=1,
    )
    dataset = next(d for d in (setting.sample(rng(s)) for s in range(20)) if len(d.truth.graph.edges) == 3)
    a, b, c = (stats.zscore(dataset.data.column(name)) for name in dataset.truth.graph.causal_order())
    additive = np.column_stack(
        [f(x) for x in (a, b) for f in (np.ones_like, np.square, np.tanh, np.sinc, lambda x: x**3)]
    )
    errors = [
        np.var(c - basis @ np.linalg.lstsq(basis, c)[0])
        for basis in (additive, np.column_stack([additive, a * np.tanh(b), b * np.tanh(a)]))
    ]
    assert (errors[1] < 0.98 * errors[0]) == interacts


def test_heavy_tails_are_students():
    (root,) = chain("heavy_tailed", 1)
    assert stats.t.fit(root)[0] == pytest.approx(3, abs=0.3)


def test_precise_noise_is_a_tenth_of_the_usual():
    assert 0.1 <= np.median(in_slices(*chain("precise")).std(axis=1)) <= 0.33


def test_discrete_mixes_the_three_kinds():
    data = Family(family="discrete", n_variables=6).sample(rng()).data
    assert set(data.kinds) == set(Kind)
    for name in data.variables:
        assert (len(np.unique(data.column(name))) <= 5) == (data.kind(name) is not Kind.CONTINUOUS)


def test_unequal_contexts_span_their_range():
    sizes = Family(family="unequal", n_contexts=100, n_rows=100).sample(rng()).data.sizes
    assert 10 <= min(sizes) < 15 and 200 < max(sizes) <= 300


def test_overlapping_latents_share_children():
    sets = [Family(family="overlapping", n_latents=2).draw(rng(seed)).truth.latents for seed in range(10)]
    assert any(set(latents["Z1"]) & set(latents["Z2"]) for latents in sets)


def test_scale_free_graphs_have_hubs_but_as_many_edges():
    nodes = [f"X{index}" for index in range(300)]
    hubs, even = (draw(nodes, 0.02, rng()).to_networkx() for draw in (scale_free, erdos_renyi))
    assert len(hubs.edges) == pytest.approx(len(even.edges), rel=0.2)
    assert max(dict(hubs.degree).values()) > 2 * max(dict(even.degree).values())


def test_an_unknown_family_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'heavy_tailed'"):
        Family(family="heavy")
