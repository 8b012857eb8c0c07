"""What every baseline owes any table: an answer, a note where there is none, and no noise on the terminal."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from baselines.cnf import Cnf1, Cnf1Soft, Cnf2, Cnf3
from baselines.fci import FciBestContext, FciPooled, JciFci
from coco.data import Kind, MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.load import load_inputs
from coco.knowledge import Truth, pairs_within
from experiments.harness.sachs import Sachs
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LIGHT_TUNNEL = Path(__file__).parents[3] / "shared" / "data" / "light_tunnel"
DEFAULTS = [JciFci(), FciPooled(), FciBestContext(), Cnf1(), Cnf1Soft(), Cnf2(), Cnf3()]
VARIANTS = [JciFci(test="nonparametric", depth=1), JciFci(context="indicators", depth=1)]
RNG = np.random.default_rng


def name_of(method):
    return method.name


@pytest.fixture(scope="module")
def small():
    base = Eq3(n_variables=3, n_contexts=9, n_rows=60, edge_probability=0.6)
    return HardInterventions(base).sample(RNG(0))


def with_column(dataset, column, kind=Kind.CONTINUOUS):
    data = dataset.data
    variables = (*data.variables, "extra")
    data = replace(
        data, values=np.column_stack([data.values, column]), variables=variables, kinds=(*data.kinds, kind)
    )
    graph = Graph(variables, [*dataset.truth.graph.edges, ("extra", "X3")])
    return Dataset(data, replace(dataset.truth, graph=graph), dataset.targets)


@pytest.mark.parametrize("method", DEFAULTS + VARIANTS, ids=name_of)
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda x: np.full(len(x), 0.1), "constant"),
        (lambda x: x[:, 0], "copy"),
        (lambda x: np.exp(x[:, 0] / 10), "copy"),
        (lambda x: 1e-9 * (x[:, 0] - 3 * x[:, 1]), "collinear"),
    ],
    ids=["constant", "copy", "exponential", "sum"],
)
def test_a_redundant_column_gives_notes_and_no_edge(run, small, capfd, method, make, reason):
    result = run(method, with_column(small, make(small.data.values)), dag=True)

    noted = [finding.pair for finding in result.findings if reason in (finding.note or "")]
    assert len(noted) == 3 and frozenset.intersection(*noted) <= {"extra", "X1", "X2"}
    assert any(reason in note for note in result.notes)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("method", DEFAULTS + VARIANTS, ids=name_of)
def test_the_labels_of_categories_and_the_units_do_not_matter(run, small, method):
    codes = np.digitize(small.data.values[:, 0] + RNG(0).normal(0, 2, 720), [-1, 1])
    plain = with_column(small, codes, Kind.CATEGORICAL)
    other = with_column(small, (codes + 1) % 3, Kind.CATEGORICAL)
    other = replace(other, data=replace(other.data, values=other.data.values * [1e12, 1e-12, 1, 1]))

    first, second = run(method, plain, dag=True), run(method, other, dag=True)

    assert [f.score for f in first.findings] == pytest.approx([f.score for f in second.findings], abs=1e-6)
    assert first.flagged == second.flagged


@pytest.mark.parametrize("method", DEFAULTS + VARIANTS, ids=name_of)
def test_tiny_contexts_and_a_column_that_only_names_the_context(run, method):
    rng = RNG(0)
    blocks = {
        f"c{rows}": np.column_stack([rng.random((rows, 2)), np.full(rows, rows)]) for rows in range(1, 10)
    }
    data = MultiContextData.from_arrays(blocks | {"big": rng.random((30, 3)) * [1, 1, 0]}, "abc")
    targets = {"c1": {"a": "hard"}, "c2": {"b": "hard"}}
    result = run(method, Dataset(data, Truth(Graph("abc", ["ab"]), frozenset()), targets), dag=True)
    assert method.name == "fci_pooled" or all("constant" in f.note for f in result.findings[1:])


@pytest.mark.parametrize(
    ("method", "hint"), [(Cnf1(), "--targets"), (Cnf1Soft(), "--graph"), (JciFci(use_class=True), "--graph")]
)
def test_a_missing_need_says_how_to_supply_it(run, small, method, hint):
    with pytest.raises(InputError, match=hint):
        run(method, replace(small, targets=None))


@pytest.fixture(scope="module", params=["sachs", "light_tunnel"])
def real(request):
    if request.param == "sachs":
        targets = {"aktinhib": "Akt", "psitect": "PIP2", "u0126": "Mek", "b2camp": "PKA"}
        dataset = Sachs(hide="PKC").sample(RNG(0))
        return replace(dataset, targets={context: {name: "soft"} for context, name in targets.items()})
    if not LIGHT_TUNNEL.exists():
        pytest.skip("the light tunnel data is absent")
    data, known = load_inputs(
        LIGHT_TUNNEL / "data.csv",
        context="context",
        graph=LIGHT_TUNNEL / "edges.csv",
        targets=LIGHT_TUNNEL / "interventions.csv",
    )
    kept = ["green", "pol_1", "current", "ir_1", "vis_2", "ir_3"]
    return Dataset(data.select(kept), Truth(known.graph.over(kept), pairs_within([kept[2:]])), known.targets)


@pytest.mark.parametrize("method", DEFAULTS, ids=name_of)
def test_real_data_gets_verdicts(run, real, capfd, method):
    result = run(method, real, dag=True)
    assert any(finding.note is None for finding in result.findings)
    assert capfd.readouterr().out == ""
