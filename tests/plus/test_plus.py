"""CoCo+ as a user meets it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from coco.data import Kind, MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.graphs.equivalence import equivalence_class
from coco.inputs.load import load_inputs
from coco.knowledge import pairs_within
from coco.metrics import evaluate
from coco.plus import CoCoPlus
from coco.plus.verdicts import findings
from coco.plus.with_graph import BEHIND_EDGE
from coco.plus.without_graph import MAY_BE_EDGE
from synth.eq3 import Eq3
from synth.families import FAMILIES, Family
from tests.plus.tables import SHARED, detect, finding, is_rare, rng, table

LIGHT_TUNNEL = SHARED / "light_tunnel"


def three_children(noise, _):
    hidden = noise()
    a = hidden + noise()
    return {
        "a": a,
        "b": hidden + noise(),
        "c": 2 * np.tanh(a) + noise(),
        "d": hidden**2 + noise(),
        "e": noise(),
    }


@pytest.mark.parametrize("sizes", [(600, 600, 600), (1500,), (12,) * 150, (1, 3, 20, 4000), (15_000, 15_000)])
def test_finds_the_children_whatever_the_contexts(sizes):
    detection = detect(table(three_children, sizes), ["ac"])
    assert detection.groups == (("a", "b", "d"),)
    assert detection.flagged == pairs_within(detection.groups)


def test_verdicts_pvalues_scores_and_evidence_agree():
    detection = detect(table(three_children), ["ac"])
    flagged = [each for each in detection.findings if each.confounded]
    others = [each for each in detection.findings if not each.confounded]
    assert all(each.pvalue < 0.05 and each.contexts for each in flagged)
    assert all(each.note or each.pvalue >= 0.05 for each in others)
    assert min(each.score for each in flagged) > max(each.score for each in others)
    assert re.match(r"a and b still correlate at 0.[45]\d within", finding(detection, "ab").evidence)
    assert finding(detection, "ac").note == BEHIND_EDGE
    assert finding(detection, "ae").note is None


def test_names_the_contexts_in_which_the_cause_acts():
    def make(noise, context):
        hidden = noise() * (context == 1)
        return {"a": hidden + noise(), "b": hidden + noise()}

    pair = finding(detect(table(make), []), "ab")
    assert pair.confounded and pair.contexts == ("c1",) and "in context c1" in pair.evidence


def test_a_collider_does_not_bring_its_other_parent_into_the_set():
    def make(noise, _):
        hidden, p = noise(), noise()
        a = p + hidden + 0.5 * noise()
        return {"p": p, "a": a, "b": a + hidden + noise(), "c": hidden + noise(), "d": hidden + noise()}

    data = table(make)
    assert detect(data, ["pa", "ab"]).groups == (("a", "b", "c", "d"),)


def test_a_parent_that_scales_the_noise_is_not_taken_for_a_child():
    def make(noise, _):
        p, hidden = noise(), noise()
        return {"p": p} | {name: p + hidden + np.exp(p / 2) * noise() for name in "abc"}

    assert detect(table(make, (2000, 2000)), ["pa", "pb", "pc"]).groups == (("a", "b", "c"),)


def test_two_causes_stay_apart():
    def make(noise, _):
        y, z = noise(), noise()
        c = y + noise()
        return {
            "a": y + noise(),
            "b": y + noise(),
            "c": c,
            "d": c + z + noise(),
            "e": z + noise(),
            "f": z + noise(),
        }

    assert detect(table(make), ["cd"]).groups == (("a", "b", "c"), ("d", "e", "f"))


def test_directs_an_equivalence_class():
    def make(noise, context):
        columns = three_children(noise, context)
        return columns | {"c": columns["a"] ** 2 + noise()}

    data = table(make)
    detection = detect(data, equivalence_class(Graph(data.variables, [("a", "c")])))
    assert detection.groups == (("a", "b", "d"),)
    assert detection.graph.edges == {("a", "c")}


def chain(noise, _):
    a = noise()
    b = a**2 + noise()
    return {"a": a, "b": b, "c": 3 * np.tanh(b - 1) + noise(), "d": noise()}


@pytest.mark.parametrize(("edges", "kind"), [(["ab"], "missing_edge"), (["ab", "cb"], "reversed_edge")])
def test_a_fault_in_the_graph_is_not_called_a_hidden_cause(edges, kind):
    data = table(chain, (1500,) * 3)
    detection = detect(data, edges, alpha=0.001)
    assert not detection.flagged
    assert detection.graph.edges == {("a", "b"), ("b", "c")}
    assert [(each.kind, each.variables) for each in detection.explanations] == [(kind, ("b", "c"))]
    assert "b → c" in finding(detection, "ac").note


def test_an_extra_edge_raises_no_alarm():
    assert not detect(table(chain), ["ab", "bc", "dc"]).flagged


def test_with_no_graph_finds_a_cause_and_the_edges_beside_it():
    def make(noise, context):
        hidden = noise() * (1 + context / 4)
        effects = [hidden, -hidden, 2 * np.tanh(hidden), np.abs(hidden), hidden]
        columns = {name: effect + noise() for name, effect in zip("abcde", effects, strict=True)}
        return columns | {"f": columns["a"] ** 2 + noise(), "g": noise()}

    detection = detect(table(make, (1200,) * 3), None)
    assert detection.groups == (tuple("abcde"),)
    assert detection.graph.edges == {("a", "f")}


def test_with_no_graph_a_linear_cause_wins_by_needing_fewer_edges():
    def make(noise, _):
        hidden = noise()
        return {name: hidden + noise() for name in "abcdef"} | {"g": noise()}

    assert detect(table(make), None).groups == (tuple("abcdef"),)


def test_with_no_graph_a_dependent_pair_cannot_be_told():
    detection = detect(table(three_children).select("abe"), None)
    assert not detection.flagged
    assert [each.note for each in detection.findings] == [MAY_BE_EDGE, None, None]


@pytest.mark.parametrize("family", FAMILIES)
def test_false_alarms_are_rare_in_each_family(family):
    generator = Family(family=family, n_variables=4, n_contexts=6, n_rows=200, n_latents=0)
    datasets = (generator.sample(rng(seed)) for seed in range(20))
    assert is_rare(detect(each.data, each.truth.graph).flagged for each in datasets)


def test_false_alarms_are_rare_with_no_graph():
    datasets = (Family(family=name, n_contexts=5, n_rows=300, n_latents=0).sample(rng()) for name in FAMILIES)
    assert is_rare((detect(each.data, None).flagged for each in datasets), 0.02)


def test_beats_calling_every_pair_confounded_on_eq3():
    datasets = [Eq3(n_variables=8).sample(rng(seed)) for seed in range(20)]
    scores = [evaluate(detect(each.data, each.truth.graph), each.truth) for each in datasets]
    assert np.mean([score["f1"] for score in scores]) > 0.65  # all pairs get 0.55, and CoCo+ 0.88 ± 0.07
    assert np.median([score["mcc"] for score in scores if not np.isnan(score["mcc"])]) > 0.7


def test_an_error_shared_by_two_regressions_raises_no_alarm():
    def make(noise, _):
        p = noise()
        return {"p": p, "a": np.sin(20 * p) + 0.1 * noise(), "b": np.sin(20 * p) + 0.1 * noise()}

    data = table(make)
    assert finding(detect(data, ["pa", "pb"]), "ab").note == findings.DETERMINED


@pytest.mark.parametrize("confounded", [True, False])
def test_categorical_parents_and_children(confounded):
    effects = rng(1).normal(size=(30, 2))

    def make(noise, _):
        hidden, site = noise() * confounded, (np.abs(noise()) * 1000).astype(int) % 30
        a, b = effects[site].T + hidden + [noise(), noise()]
        return {
            "s": site,
            "a": a,
            "b": b,
            "k": np.array([1, 2, 0])[np.digitize(hidden + noise(), [-0.5, 0.5])],
        }

    kinds = (Kind.CATEGORICAL, Kind.CONTINUOUS, Kind.CONTINUOUS, Kind.CATEGORICAL)
    found = (detect(replace(table(make, seed=seed), kinds=kinds), ["sa", "sb"]) for seed in range(8))
    assert is_rare(each.groups != ((("a", "b", "k"),) if confounded else ()) for each in found)


def test_binary_columns_in_very_unequal_contexts_are_judged_like_any():
    def make(noise, _):
        p = noise() > 0
        return {"p": p, "a": p + noise() > 0.5, "b": p + noise() > 0.5}

    pair = finding(detect(table(make, (6000, 30, 30, 30, 30)), ["pa", "pb"]), "ab")
    assert not pair.confounded and pair.note is None


def test_a_column_that_is_constant_in_one_context_still_counts():
    def make(noise, context):
        columns = three_children(noise, context)
        return columns | {"b": columns["b"] * (context > 0), "e": 0 * columns["e"] + context}

    detection = detect(table(make), ["ac"])
    assert detection.groups == (("a", "b", "d"),)
    assert finding(detection, "ae").note == findings.CONSTANT


@pytest.mark.parametrize("edges", [[], None])
@pytest.mark.parametrize("sizes", [(2,), (1,) * 30, (10, 10)])
def test_with_hardly_any_rows_nothing_is_ruled_out(sizes, edges):
    detection = detect(table(lambda noise, _: {name: noise() for name in "abc"}, sizes), edges)
    assert all(each.note for each in detection.findings)


def test_copied_contexts_count_once():
    block = table(chain, (200,)).values
    data = MultiContextData.from_arrays({f"c{index}": block for index in range(20)}, list("abcd"))
    detection = detect(data, ["ab", "bc"])
    assert not detection.flagged
    assert any("row for row" in note for note in detection.notes)


@pytest.mark.parametrize("told", [True, False])
def test_order_names_and_units_change_nothing(told):
    dataset = Eq3(n_variables=6, n_contexts=4).sample(rng(5))
    data, renamed = dataset.data, {name: f"new {9 - int(name[1:])}" for name in dataset.data.variables}
    units = 10.0 ** np.arange(-3, 3)
    blocks = {
        f"k{9 - i}": rng().permutation(data.values[rows] * units + 7)[:, ::-1]
        for i, rows in enumerate(data.slices)
    }
    other = MultiContextData.from_arrays(dict(reversed(blocks.items())), list(renamed.values())[::-1])
    edges = list(dataset.truth.graph.edges)
    first = detect(data, edges if told else None)
    second = detect(other, [(renamed[a], renamed[b]) for a, b in edges] if told else None)
    assert first.flagged or not told
    for each in first.findings:
        twin = finding(second, (renamed[each.a], renamed[each.b]))
        assert (twin.confounded, twin.note) == (each.confounded, each.note)
        assert twin.score == pytest.approx(each.score, rel=0.02, abs=0.02)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="alpha must lie"):
        CoCoPlus(alpha=1)
    with pytest.raises(InputError, match="at most 60 variables"):
        detect(table(lambda noise, _: {f"v{index}": noise() for index in range(61)}, (5,)), None)


@pytest.mark.skipif(
    not LIGHT_TUNNEL.exists(), reason="the light tunnel's data does not ship with the project"
)
def test_light_tunnel_with_red_hidden():
    data, knowledge = load_inputs(
        LIGHT_TUNNEL / "data.csv", context="context", graph=LIGHT_TUNNEL / "edges.csv"
    )
    kept = [name for name in data.variables if name != "red"]
    detection = detect(data.select(kept), knowledge.graph.over(kept))
    assert detection.flagged == pairs_within([knowledge.graph.children("red")])
