import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from baselines.chance import AllPairs, Random
from coco.data import MultiContextData
from coco.detection import Detection, Explanation, Finding
from coco.detector import run_detector
from coco.graph import Graph
from coco.knowledge import Knowledge, Truth, pairs_within
from coco.metrics import METRICS, evaluate

NAMES = "abcde"
PAIRS = list(combinations(NAMES, 2))
NEED_MORE_THAN_PAIRS = {"edge_f1", "set_agreement", "look_alike_named", "look_alike_false"}


def flagging(*sets, **fields):
    flagged = pairs_within(sets)
    return Detection(tuple(Finding(*p, confounded=frozenset(p) in flagged) for p in PAIRS), **fields)


def truth_of(*sets, edges=()):
    return Truth(Graph(NAMES, edges), pairs_within(sets), latents={f"Z{s}": tuple(s) for s in sets})


def undefined(scores):
    return {key for key, value in scores.items() if math.isnan(value)} - NEED_MORE_THAN_PAIRS


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 3)), min_size=8, max_size=8))
def test_metrics_equal_scikit_learn_also_with_tied_scores(drawn):
    true, flagged, scores = zip(*drawn, (True, True, 1), (False, False, 2), strict=True)
    findings = (Finding(*p, s, confounded=f) for p, s, f in zip(PAIRS, scores, flagged, strict=True))
    truth = Truth(Graph(NAMES), pairs_within(p for p, t in zip(PAIRS, true, strict=True) if t))

    ours = evaluate(Detection(tuple(findings)), truth)

    assert tuple(ours) == METRICS
    assert ours["precision"] == pytest.approx(sk.precision_score(true, flagged))
    assert ours["recall"] == pytest.approx(sk.recall_score(true, flagged))
    assert ours["fpr"] == pytest.approx(1 - sk.recall_score(true, flagged, pos_label=False))
    assert ours["f1"] == pytest.approx(sk.f1_score(true, flagged))
    assert ours["mcc"] == pytest.approx(sk.matthews_corrcoef(true, flagged))
    assert ours["auroc"] == pytest.approx(sk.roc_auc_score(true, scores))
    assert ours["average_precision"] == pytest.approx(sk.average_precision_score(true, scores))


def test_silence_about_true_pairs_scores_zero_and_stays_in_the_average():
    scores = evaluate(flagging(), truth_of("abc"))
    assert undefined(scores) == {"precision"}
    assert [scores[key] for key in ("recall", "f1", "mcc", "alarm", "auroc")] == [0, 0, 0, 0, 0.5]


def test_without_true_pairs_only_the_false_alarms_are_scored():
    needs_positives = {"recall", "f1", "mcc", "auroc", "average_precision"}
    assert undefined(evaluate(flagging(), truth_of())) == needs_positives | {"precision"}
    scores = evaluate(flagging("ab"), truth_of())
    assert undefined(scores) == needs_positives
    assert (scores["fpr"], scores["alarm"]) == (0.1, 1)


def test_without_unconfounded_pairs_nothing_is_said_of_false_alarms():
    assert undefined(evaluate(flagging("ab"), truth_of(NAMES))) == {"fpr", "mcc", "auroc"}


def test_a_pair_without_a_score_ranks_last_and_a_note_is_an_abstention():
    findings = (Finding("a", "b", note="why"), *(Finding(*pair, -5.0) for pair in PAIRS[1:]))
    scores = evaluate(Detection(findings), truth_of("ab"))
    assert (scores["auroc"], scores["abstention_rate"]) == (0, 0.1)


def test_only_rightly_directed_edges_count():
    truth = truth_of(edges=["ab", "bc", "cd"])
    right_reversed_undirected = Graph(NAMES, ["ab", "cb", "cd", "dc"])
    assert evaluate(flagging(graph=right_reversed_undirected), truth)["edge_f1"] == 2 / (2 + 3)
    assert evaluate(flagging(graph=Graph(NAMES)), truth)["edge_f1"] == 0
    assert math.isnan(evaluate(flagging(), truth)["edge_f1"])
    assert math.isnan(evaluate(flagging(graph=Graph(NAMES)), truth_of())["edge_f1"])


@pytest.mark.parametrize(
    ("groups", "expected"),
    [(("cde", "abc"), 1), (("abcde",), 0.6), (("abc",), 0.8), ((), 0), (None, math.nan)],
)
def test_set_agreement_of_overlapping_sets(groups, expected):
    found = evaluate(flagging(groups=groups), truth_of("abc", "cde"))["set_agreement"]
    assert found == pytest.approx(expected, nan_ok=True)


def test_chance_baselines_sit_at_the_floor():
    rng = np.random.default_rng(0)
    data, truth = MultiContextData.from_arrays({"only": rng.random((3, 5))}, NAMES), truth_of("abc")

    def scores(method):
        return evaluate(run_detector(method, data, Knowledge(), rng=rng), truth)

    everything = scores(AllPairs())
    assert [everything[key] for key in ("precision", "recall", "mcc", "auroc")] == [0.3, 1, 0, 0.5]
    runs = [scores(Random(flag_rate=0.2)) for _ in range(200)]
    assert np.mean([run["fpr"] for run in runs]) == pytest.approx(0.2, abs=0.04)
    assert np.mean([run["auroc"] for run in runs]) == pytest.approx(0.5, abs=0.05)


def test_only_the_known_pairs_are_scored():
    truth = replace(truth_of("ab"), known=pairs_within(["ab", "ac"]))
    scores = evaluate(flagging("ab", "de"), truth)
    assert (scores["precision"], scores["fpr"], scores["mcc"], scores["auroc"]) == (1, 0, 1, 1)
    assert evaluate(flagging("de"), truth)["alarm"] == 0
    assert evaluate(flagging("ac"), truth)["fpr"] == 1


@pytest.mark.parametrize(
    ("explanations", "named", "in_error"),
    [
        (None, 0, 0),
        ((Explanation("selection", ("b", "a")),), 1, 1),
        ((Explanation("hidden_cause", tuple("abc"), rivals=(Explanation("selection", ("a", "b")),)),), 1, 1),
        ((Explanation("selection", ("a", "c")),), 0, 1),
        ((Explanation("missing_edge", ("a", "b")),), 0, 0),
    ],
)
def test_a_look_alike_is_named_by_kind_and_variables_also_as_a_rival(explanations, named, in_error):
    detection = flagging(explanations=explanations)
    selected = evaluate(detection, replace(truth_of(), look_alike=("selection", ("a", "b"))))
    hidden = evaluate(detection, truth_of("abc"))
    assert (selected["look_alike_named"], hidden["look_alike_false"]) == (named, in_error)
    assert math.isnan(selected["look_alike_false"]) and math.isnan(hidden["look_alike_named"])
