"""CoCo+ gives a consistent answer on any small table, whatever it is told."""

from dataclasses import replace

import numpy as np
import pytest

from coco.data import Kind, MultiContextData
from coco.graphs.equivalence import equivalence_class
from coco.knowledge import Question, pairs_within
from synth.structure import erdos_renyi
from tests.plus.tables import detect, rng


def random_table(draw):
    names = list("abcdef")[: draw.integers(2, 7)]
    sizes = draw.choice([1, 2, 5, 30, 200], draw.choice([1, 2, 6, 12]))
    graph, contexts = erdos_renyi(names, 0.4, draw), np.repeat(range(len(sizes)), sizes)
    hidden = draw.normal(size=(2, sizes.sum())) + draw.normal(size=(2, len(sizes)))[:, contexts]
    columns, kinds = {}, {}
    for name in graph.causal_order():
        total = sum(map(columns.get, graph.parents(name)), draw.choice([0, 1, 2], 2) @ hidden)
        total = total + draw.choice([0, 0.01, 1, 1]) * draw.normal(size=len(total))
        forms = [
            (Kind.CONTINUOUS, total),
            (Kind.CONTINUOUS, np.maximum(total, 0)),
            (Kind.CONTINUOUS, 1.0 * contexts),
            (Kind.DISCRETE, np.clip(np.round(total), -2, 2)),
            (Kind.DISCRETE, 1.0 * (total > 2)),
            (Kind.CATEGORICAL, np.round(total) % 4),
        ]
        kinds[name], columns[name] = forms[draw.choice([0, 0, 0, 0, 1, 2, 3, 4, 5])]
    values = np.column_stack([columns[name] for name in names])
    values[draw.random(values.shape) < draw.choice([0, 0, 0.1, 0.6])] = np.nan
    labels = tuple(map(str, range(len(sizes))))
    data = MultiContextData(
        values, tuple(names), labels, tuple(sizes.tolist()), tuple(map(kinds.get, names)), has_gaps=True
    )
    rows = np.arange(len(values))
    return replace(data, **[{}, {}, {"clusters": rows // 4}, {"times": 1.0 * rows}][draw.integers(4)]), graph


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(120))
def test_the_parts_of_an_answer_agree(seed):
    data, graph = random_table(rng(seed))
    order = graph.causal_order()
    instrument = order[0] if len(order) > 2 and seed % 12 > 5 else None
    edges, knowledge = [
        (graph, {}),
        (equivalence_class(graph), {}),
        (graph, {"randomised": order[:1]}),
        (None, {}),
        (graph.directed[:1], {"partial": True, "tiers": (order[:1], order[1:])}),
        (None, {"question": Question(*order[-2:], order[1:-2], instrument)}),
    ][seed % 6]
    detection = detect(data, edges, **knowledge)
    assert detection.flagged == pairs_within(detection.groups)
    assert not any(set(group) & set(knowledge.get("randomised", ())) for group in detection.groups)
    for explanation in detection.explanations:
        assert all(0 <= witness.pvalue < 0.05 for witness in explanation.witnesses)
        assert all(np.isfinite([w.correlation, *np.ravel(w.points)]).all() for w in explanation.witnesses)
        if explanation.kind == "hidden_cause":
            assert tuple(witness.variable for witness in explanation.witnesses) == explanation.variables
