from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.detector import ContractError, run_detector
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Knowledge, Truth, pairs_within
from coco.limits import MAX_CONTEXTS, check_size
from coco.partitions import named
from coco.published.method import CoCo, CoCoOracleCount, CoCoOracleDag, CoCoOraclePartitions

NAMES = ("a", "b", "x", "y", "still")
CONTEXTS = tuple(f"c{k}" for k in range(12))
HIDDEN, OF_X, OF_Y = np.arange(12) // 8, np.arange(12) % 2, np.arange(12) // 2 % 2
LABELS = dict(zip(NAMES, (HIDDEN, HIDDEN, OF_X, OF_Y, 0 * HIDDEN), strict=True))
DAG, CLASS = Graph(NAMES, [("x", "y")]), Graph(NAMES, [("x", "y"), ("y", "x")])
TRUTH = Truth(
    DAG,
    pairs_within(["ab"]),
    latents={"z": ("a", "b")},
    oracle_partitions={name: named(labels, CONTEXTS) for name, labels in LABELS.items()},
)


@pytest.fixture(scope="module")
def data():
    """A hidden cause of a and b shifts in the last four contexts; x → y, and each shifts on its own."""
    rng, blocks = np.random.default_rng(0), {}
    for k, context in enumerate(CONTEXTS):
        z, a, b, x, y, still = rng.normal(size=(6, 200 + 10 * k))
        z, x = z + 2 * HIDDEN[k], x + OF_X[k]
        blocks[context] = np.c_[z + a, b - z, x, 1.5 * x + y * (1 + 2 * OF_Y[k]), still]
    return MultiContextData.from_arrays(blocks, NAMES)


def run(method, data, graph=DAG):
    method = replace(method, shift_alpha=0.001)  # at 0.05, chance splits are to be expected
    return run_detector(method, data, Knowledge(graph, truth=TRUTH), rng=np.random.default_rng(0))


@pytest.mark.parametrize(
    ("method", "graph"),
    [
        (CoCo(), DAG),
        (CoCo(agreement="exact"), DAG),
        (CoCo(agreement="two_sided"), DAG),
        (CoCo(), CLASS),
        (CoCo(directions="soft_mss"), CLASS),
        (CoCo(directions="total_correlation"), CLASS),
        (CoCoOracleCount(), CLASS),
        (CoCoOracleDag(), None),
        (CoCoOraclePartitions(), None),
    ],
)
def test_every_form_recovers_a_plain_case(data, method, graph):
    found = run(method, data, graph)
    assert found.flagged == TRUTH.confounded
    assert found.groups == (("a", "b"),)
    assert found.partitions == TRUTH.oracle_partitions
    assert found.graph == (None if isinstance(method, CoCoOraclePartitions) else DAG)
    assert found.findings[0].contexts == CONTEXTS[8:]
    assert all((finding.note is not None) == ("still" in finding.pair) for finding in found.findings)


def test_the_exact_pvalue_is_the_hand_count(data):
    assert run(CoCo(agreement="exact"), data).findings[0].pvalue == pytest.approx(1 / 495)  # C(12, 4)


@pytest.mark.parametrize("agreement", ["z", "exact"])
def test_too_few_contexts_cannot_tell(agreement):
    labels = {"a": np.array([0, 0, 1]), "b": np.array([0, 0, 1])}
    (finding,) = CoCo(agreement=agreement).from_partitions(labels, CONTEXTS[:3], rng=None).findings
    assert not finding.confounded
    assert "so few contexts" in finding.note


def test_order_names_and_units_do_not_matter(data):
    rng = np.random.default_rng(1)
    blocks = {
        f"other {k}": rng.permutation(data.values[data.slices[k], ::-1]) * 1e4 - 7
        for k in rng.permutation(12)
    }
    names = [name.upper() for name in reversed(NAMES)]
    other = run(CoCo(), MultiContextData.from_arrays(blocks, names), Graph(names, [("X", "Y"), ("Y", "X")]))
    scores = {frozenset(map(str.lower, finding.pair)): finding.score for finding in other.findings}
    assert scores == pytest.approx({f.pair: f.score for f in run(CoCo(), data, CLASS).findings})


def test_an_edge_that_the_shifts_do_not_decide_stays_undirected():
    rng = np.random.default_rng(2)
    data = MultiContextData.from_arrays({c: rng.normal(size=(100, 5)) for c in CONTEXTS[:4]}, NAMES)
    found = run(CoCo(), data, CLASS)
    assert found.graph == CLASS
    assert "disagree on 1 edge" in found.notes[0]


@pytest.mark.parametrize(
    "wrong", [{"alpha": 1}, {"shift_alpha": "low"}, {"test": "kcl"}, {"n_groups": 0}, {"directions": "ms"}]
)
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(InputError, match=str(*wrong.values())):
        CoCo(**wrong)


def test_a_missing_graph_says_how_to_supply_one(data):
    with pytest.raises(InputError, match="--graph"):
        run(CoCo(), data, None)


def test_the_truth_is_withheld_and_answers_are_checked(data):
    class Prying(CoCo):
        def detect(self, data, knowledge, *, rng):
            assert knowledge.truth is None
            return Detection((Finding("a", "b"),))

    with pytest.raises(ContractError, match="each unordered pair"):
        run(Prying(), data)


def test_the_data_type_names_what_is_wrong(data):
    values = data.values.copy()
    values[data.slices[3].start, 1] = np.inf
    with pytest.raises(InputError, match=r"'b' has a missing or infinite value in context 'c3'"):
        replace(data, values=values)
    with pytest.raises(InputError, match="'a' is used 2 times"):
        replace(data, variables=("a", "a", "x", "y", "still"))
    with pytest.raises(InputError, match="the limit is 1,000"):
        check_size(contexts=MAX_CONTEXTS + 1)


def test_a_vast_class_is_refused():
    names = [f"v{k}" for k in range(46)]
    data = MultiContextData.from_arrays({"c": np.eye(46), "d": np.eye(46)}, names)
    with pytest.raises(InputError, match="1,035 undirected edges; the limit is 1,000"):
        run(CoCo(), data, Graph(names, permutations(names, 2)))
