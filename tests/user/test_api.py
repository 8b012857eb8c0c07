"""coco.detect and coco.shift_pvalues."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import coco
from baselines.chance import Random
from coco.data import MultiContextData
from coco.inputs.methods import built_in_method, method_names
from coco.shift import pairwise_pvalues
from experiments.harness.config.catalogue import Catalogue, load_method

GRAPH = [("a", "b"), ("d", "e")]


@pytest.mark.parametrize("method", ["coco", "coco_plus"])
def test_the_planted_cause_is_found(method, confounded):
    result = coco.detect(confounded, context="site", graph=GRAPH, method=method)
    pairs = result.pairs
    assert list(pairs.columns) == ["a", "b", "score", "pvalue", "confounded", "note"]
    assert list(zip(pairs.a, pairs.b, strict=True)) == list(combinations("abcde", 2))
    assert pairs.loc[pairs.confounded, ["a", "b"]].to_numpy().tolist() == result.groups == [["b", "c"]]
    assert result.method == method
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize(("budget", "names"), [(None, "abcde"), (140, "bc")])
def test_shifts_are_added_for_a_method_that_tests_none(budget, names, confounded, monkeypatch):
    if budget:
        monkeypatch.setattr("coco.shift.locate.MAX_TESTS", budget)
        monkeypatch.setattr("coco.shift.locate.MAX_ROWS_TESTED", budget * 2 * 150)
    result = coco.detect(confounded, context="site", graph=GRAPH)
    assert list(result.partitions) == list(names)
    assert result.shifts.loc["c"].tolist() == [1, 0, 0] * 4
    assert ("only for the confounded" in " ".join(result.notes)) == bool(budget)


def test_the_default_needs_no_graph(confounded):
    result = coco.detect(confounded, context="site")
    assert result.method == "coco_plus"
    assert result.corrected  # or else the summary would correct its p-values again


@pytest.mark.parametrize("method", ["coco", "coco_plus"])
def test_order_names_units_and_jobs_change_nothing(method, confounded):
    def verdicts(table, graph, **options):
        pairs = coco.detect(table, context="site", graph=graph, method=method, **options).pairs
        pairs.index = ["".join(sorted(pair.lower())) for pair in pairs.a + pairs.b]
        return pairs.sort_index()[["score", "pvalue", "confounded"]]

    other = confounded.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=str.upper)
    other = other.assign(B=other.B * 1000 + 5, SITE="lab " + other.SITE.str[::-1])
    expected = verdicts(confounded, GRAPH)
    pd.testing.assert_frame_equal(verdicts(other, GRAPH, jobs=2), expected, rtol=1e-4, atol=1e-9)


def test_python_and_the_command_know_the_same_methods(frame, monkeypatch):
    monkeypatch.setattr("coco.third_party.find_spec", lambda name: name)  # building a rival needs no package
    assert method_names() == list(Catalogue().files("method"))
    for name in method_names():
        assert built_in_method(name) == load_method(name)
    assert coco.detect(frame, "site", method="all_pairs").pairs.confounded.all()


def test_a_detector_object_gets_the_seed(frame):
    first, again, other = (coco.detect(frame, "site", method=Random(), seed=seed) for seed in (1, 1, 2))
    assert first.to_dict() == again.to_dict() != other.to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cocoa"}, "Did you mean 'coco'"),
        ({"method": Random}, r"Random\(\), not as a class"),
        ({"method": 3}, "is not a method"),
        ({"seed": -1}, "seed"),
        ({"jobs": 0}, "jobs"),
        ({"context": ["p"] * 180, "exclude": "site", "method": "coco", "graph": []}, "two or more contexts"),
        ({"context": ["p", "q"]}, "2 context labels for 180 rows"),
        ({"context": None}, "--context"),
    ],
)
def test_bad_arguments(options, message, frame):
    with pytest.raises(coco.InputError, match=message):
        coco.detect(frame, **{"context": "site"} | options)


def test_shift_pvalues_are_labelled_and_show_the_shifts(confounded):
    pvalues = coco.shift_pvalues(confounded, context="site", target="b", parents=["a"])
    assert list(pvalues.index) == list(pvalues.columns) == [f"s{number}" for number in range(12)]
    raised = np.arange(12) % 3 == 0
    np.testing.assert_array_equal(pvalues < 1e-6, raised[:, None] != raised)


@pytest.mark.parametrize("test", ["fast", "kci"])
def test_every_route_to_shift_pvalues_gives_those_of_the_test(test, frame, tmp_path):
    blocks = {site: part[["b", "a"]] for site, part in frame.groupby("site")}
    data = MultiContextData.from_arrays(blocks, ["b", "a"])
    expected = pairwise_pvalues(data, "b", ["a"], test=test, rng=np.random.default_rng(0))
    frame.to_csv(tmp_path / "t.csv", index=False)
    interleaved = frame.iloc[np.arange(180).reshape(3, 60).T.ravel()]
    for table in (frame, interleaved, frame.astype(object), frame.set_index("site"), tmp_path / "t.csv"):
        pvalues = coco.shift_pvalues(table, context="site", target="b", parents="a", test=test)
        np.testing.assert_allclose(pvalues, expected)


def test_shift_pvalues_keep_numeric_labels_and_warn_of_what_was_done(frame):
    table = frame.assign(site=np.repeat([7, 3, 5], 60))
    assert list(coco.shift_pvalues(table, "site", "a").index) == [7, 3, 5]
    with pytest.warns(UserWarning, match="1 row with missing"):
        gap = coco.shift_pvalues(table.assign(a=table.a.mask(table.index == 0)), "site", "a")
    pd.testing.assert_frame_equal(gap, coco.shift_pvalues(table[1:], "site", "a"))
    with pytest.warns(UserWarning, match="copied between contexts '7' and '3'"):
        coco.shift_pvalues(table.assign(a=np.r_[table.a[:60], table.a[:120]]), "site", "a")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "aa"}, "Did you mean 'a'"),
        ({"target": None}, "target="),
        ({"parents": ["a"]}, "its own parent"),
        ({"parents": ["site"]}, "context column"),
        ({"parents": ["when"]}, "'when' cannot be used.*dates"),
        ({"test": "kcj"}, "Did you mean 'kci'"),
        ({"context": "one"}, "two or more contexts"),
    ],
)
def test_bad_arguments_of_shift_pvalues(options, message, frame):
    table = frame.assign(when=["01/02/2020", "03/09/2020"] * 90, one="x")
    with pytest.raises(coco.InputError, match=message):
        coco.shift_pvalues(table, **{"context": "site", "target": "a"} | options)
