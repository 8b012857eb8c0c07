import os
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.utils.cit import CIT
from scipy.stats import f as f_distribution

from baselines.fci import FciBestContext, FciPooled, JciFci
from baselines.fci.fisher_z import FisherZ
from baselines.fci.nonparametric import ResidualTest, context_shift_pvalue
from baselines.fci.pag import find_pag
from baselines.fci.reading import ARROW, CIRCLE, TAIL, causal_edges, read_pairs
from baselines.redundancy import dummies
from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Truth, pairs_within
from experiments.bench.baselines import stock_jci_pag
from synth.dataset import Dataset
from synth.eq3 import Eq3

RNG = np.random.default_rng


def as_data(columns):
    """From a contexts × rows array for each variable."""
    blocks = np.stack(list(columns.values()), axis=2)
    return MultiContextData.from_arrays({f"c{c}": block for c, block in enumerate(blocks)}, list(columns))


@pytest.mark.parametrize("n_context", [1, 3])
def test_with_an_oracle_jci_gives_the_skeleton_and_no_wrong_arrowhead(n_context):
    bidirected = 0
    for rng in map(RNG, range(25)):
        n_system = int(rng.integers(4, 7))
        system, observed = range(n_system), range(n_system + n_context)
        dag = nx.empty_graph(observed, nx.DiGraph)
        dag.add_edges_from(edge for edge in combinations(rng.permutation(n_system), 2) if rng.random() < 0.3)
        for context in observed[n_system:]:
            dag.add_edges_from([("regime", context), *((context, v) for v in system if rng.random() < 0.3)])
        for latent in ("z1", "z2"):
            dag.add_edges_from((latent, child) for child in rng.choice(n_system, 2, replace=False))

        def oracle(x, y, given, dag=dag):
            return float(nx.is_d_separator(dag, {x}, {y}, set(given)))

        marks = find_pag(oracle, n_system, n_context, alpha=0.5, depth=None)

        for a, b in ((a, b) for a in system for b in observed if a != b):
            # If any observed set separates two nodes, their observed ancestors do.
            ancestors = (nx.ancestors(dag, a) | nx.ancestors(dag, b)) & (set(observed) - {a, b})
            assert (marks[a, b] == 0) == oracle(a, b, ancestors)
            assert not (marks[a, b] == ARROW and nx.has_path(dag, a, b))
            assert b in system or (marks[b, a], marks[a, b]) in ((0, 0), (TAIL, ARROW))
        bidirected += np.sum((marks == ARROW) & (marks.T == ARROW)) // 2
    assert bidirected >= 5


def test_a_bounded_search_tries_every_subset_of_possible_d_sep():
    """Only the Possible-D-Sep stage separates A and E."""
    dag = nx.DiGraph(map(tuple, ("BE", "DA", "CB", "CD", "FA", "HE", "1A", "1B", "2D", "2E")))
    for rng in map(RNG, range(30)):
        names = rng.permutation(list("ABCDEFH")).tolist()

        def oracle(x, y, given, names=names):
            return float(nx.is_d_separator(dag, {names[x]}, {names[y]}, {names[node] for node in given}))

        assert find_pag(oracle, 7, alpha=0.5, depth=3)[names.index("A"), names.index("E")] == 0


def test_fisher_z_gives_causal_learns_pvalues_and_pag():
    for seed in range(4):
        values = Eq3(n_variables=7, n_rows=100).sample(RNG(seed)).data.values.copy()
        ours, stock = FisherZ(np.split(values, 7, axis=1)), CIT(values, "fisherz")
        for given in ((), (2,), (2, 4, 6)):
            assert ours(0, 1, given) == pytest.approx(stock(0, 1, given), abs=1e-12)
        expected = fci(values, show_progress=False)[0].graph
        assert (find_pag(ours, 7, alpha=0.05, depth=None) == expected).all()


def test_the_context_is_tested_as_categories_like_an_analysis_of_covariance():
    rng, context = RNG(0), np.repeat(np.arange(5), 100)
    x, noise = rng.standard_normal((2, 500, 1))
    y, indicators = x + noise + 0.3 * (context == 2)[:, None], dummies(context)  # no trend in the codes

    def unexplained(*columns):
        return np.linalg.lstsq(np.hstack([np.ones((500, 1)), *columns]), y)[1].item()

    f = (unexplained(x) / unexplained(x, indicators) - 1) * (500 - 6) / 4
    assert FisherZ([x, y, indicators])(1, 2, [0]) == pytest.approx(f_distribution.sf(f, 4, 494), rel=1e-3)


def test_two_categorical_variables_are_tested_at_their_level():
    rng = RNG(0)
    blocks = ([dummies(rng.integers(0, levels, 300)) for levels in (3, 4, 2)] for _ in range(400))
    assert 0.025 < np.mean([FisherZ(three)(0, 1, [2]) < 0.05 for three in blocks]) < 0.08


def test_the_nonparametric_test_keeps_its_level_and_sees_a_square():
    def pvalues(rng):
        s, t, *noise = rng.standard_normal((4, 3, 300))
        weight = np.array([[0.5], [1], [2]])
        x, y = weight * s**2 + s * t + noise[0], weight * np.abs(s) + s * t + (1 + np.abs(s)) * noise[1]
        test = ResidualTest(as_data({"x": x, "y": y, "s": s, "t": t}), context_node=True)
        return test(0, 1, (2, 3, 4)), test(2, 4, ()), test(0, 2, ()), test(0, 4, (2, 3))

    *nulls, square, shift = np.mean([np.array(pvalues(RNG(seed))) < 0.05 for seed in range(120)], axis=0)
    assert max(nulls) < 0.1 and min(square, shift) > 0.95


def test_the_shift_test_sees_a_change_of_scale_that_means_miss():
    x, noise = RNG(0).standard_normal((2, 3, 300))
    data = as_data({"x": x, "y": x + np.array([[1], [1], [2]]) * noise})
    linear = FisherZ([*np.split(data.values, 2, axis=1), dummies(data.context_index)])
    assert context_shift_pvalue(data, 1, [0]) < 1e-6
    assert min(linear(1, 2, [0]), context_shift_pvalue(data, 0, [])) > 0.05


@pytest.fixture(scope="module")
def hidden_cause():
    """a → b ← hidden → c ← d, and apart from them e and f, which the context shifts together."""
    z, a, b, c, d, e, f = RNG(1).standard_normal((7, 3, 600))
    shift = np.array([[0], [3], [1]])
    data = as_data({"a": a, "b": a + z + b, "c": d + z + c, "d": d, "e": e + shift, "f": f + shift})
    return Dataset(data, Truth(Graph("abcdef", ["ab", "dc"]), pairs_within(["bc"])))


@pytest.mark.parametrize("test", ["fisherz", "nonparametric"])
@pytest.mark.parametrize("context", ["variable", "shift_test", "indicators"])
def test_jci_finds_a_hidden_cause_and_does_not_take_the_context_for_one(run, hidden_cause, test, context):
    method = JciFci(alpha=0.001, test=test, reading="strict", context=context)
    result = run(method, hidden_cause)
    assert result.flagged == hidden_cause.truth.confounded
    assert result.findings[-1].score == 0


def test_pooled_fci_takes_the_context_for_a_possible_confounder_and_single_contexts_do_not(run, hidden_cause):
    assert frozenset("ef") in run(FciPooled(0.001, reading="possible"), hidden_cause).flagged
    assert run(FciBestContext(0.001, reading="possible"), hidden_cause).flagged == pairs_within(
        ["ab", "bc", "cd"]
    )


def test_a_known_class_keeps_its_edges_and_shows_the_edge_that_confounding_adds(run, hidden_cause):
    collider = Graph("abcdef", ["ab", "dc", "ae", "de"])  # the data supports neither edge into e
    dataset = Dataset(hidden_cause.data, Truth(collider, frozenset()))
    result = run(JciFci(0.001, reading="beyond_class", use_class=True), dataset, dag=True)
    assert result.flagged == pairs_within(["bc"])
    assert {("a", "e"), ("d", "e")} <= set(result.graph.directed)


@pytest.mark.parametrize(
    ("at_a", "at_b", "strict", "possible"),
    [
        (ARROW, ARROW, True, True),
        (CIRCLE, ARROW, None, True),
        (CIRCLE, CIRCLE, None, True),
        (TAIL, ARROW, False, False),
        (TAIL, TAIL, False, False),
        (0, 0, False, False),
    ],
)
def test_readings(at_a, at_b, strict, possible):
    for reading, expected in (("strict", strict), ("possible", possible)):
        (finding,) = read_pairs(np.array([[0, at_a], [at_b, 0]]), "ab", "ab", {}, reading, None)
        assert (None if finding.note else finding.confounded) == expected


def test_a_cycle_in_the_pag_is_left_undirected():
    edges = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 1], [0, 0, 0, 0]])
    graph = causal_edges(TAIL * edges + ARROW * edges.T, "abcd", "abcd")
    assert (graph.directed, len(graph.undirected)) == ((("c", "d"),), 3)


def test_depth_bounds_every_stage_of_the_search():
    sizes = set()

    def hub_of_colliders(x, y, given):
        sizes.add(len(given))
        return float(x > 0 and not given)

    find_pag(hub_of_colliders, 9, alpha=0.05, depth=2)
    assert max(sizes) == 2


@pytest.mark.parametrize(
    ("method", "generator", "message"),
    [
        (JciFci(context="indicators"), Eq3(n_contexts=13, n_rows=10), "limited to 12 contexts"),
        (JciFci(), Eq3(n_variables=61, n_rows=10, edge_probability=0), "limited to 60 variables"),
        (FciBestContext(), Eq3(n_rows=5), "at least 20 rows"),
    ],
)
def test_limits(run, method, generator, message):
    with pytest.raises(InputError, match=message):
        run(method, generator.sample(RNG(0)))


def test_importing_the_baselines_leaves_causal_learn_alone():
    code = "import sys, baselines.fci, baselines.cnf; sys.exit('causallearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_answer_does_not_depend_on_the_hash_seed():
    """Random verdicts of the test make the dense, contradictory graphs on which the order of sets matters."""
    code = """if True:
        import random
        from baselines.fci.pag import find_pag
        from causallearn.search.ConstraintBased import FCI

        children = FCI.find_possible_children
        def show(*args, **kwargs):
            found = children(*args, **kwargs)
            print([node.name for node in found])
            return found
        FCI.find_possible_children = show
        for seed in range(5):
            def test(x, y, given):
                return random.Random(hash((seed, x, y, given))).random() ** 40
            print(find_pag(test, 9, alpha=0.05, depth=1).tolist())
    """
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1 and b"', '" in outputs.pop()


def test_jci_with_indicators_gives_the_pag_of_causal_learn_as_it_comes():
    for seed in range(4):
        data = Eq3("offset", n_variables=5, n_contexts=4).sample(RNG(seed)).data
        columns = np.hstack([data.values, dummies(data.context_index)])
        ours = find_pag(FisherZ(np.hsplit(columns, 8)), 5, 3, alpha=0.05, depth=None)
        assert (ours == stock_jci_pag(columns, 5)).all()
