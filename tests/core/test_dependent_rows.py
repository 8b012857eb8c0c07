from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pytest
from scipy.signal import lfilter

from coco.canonical import canonical
from coco.data import Kind, MultiContextData
from coco.dependent_rows.clusters import cluster_codes
from coco.dependent_rows.series import SERIES_NOTE, notice_series
from coco.dependent_rows.thinning import nearly_independent_rows
from coco.detection import Detection, Explanation, Finding
from coco.detector import run_detector
from coco.knowledge import Knowledge, Question

KINDS = (Kind.CONTINUOUS,) * 3 + (Kind.DISCRETE, Kind.CATEGORICAL)


def table(seed, memory=0.0, contexts=4, rows=200, arrange=lambda block: block):
    rng = np.random.default_rng(seed)
    blocks = {}
    for context in range(contexts):
        a, b, c, d, e = lfilter([1], [1, -memory], rng.normal(size=(5, rows)))
        a += context
        d, e = np.digitize(a + d, [0, 1, 2]), np.digitize(a + e, [0, 1, 2])
        columns = [a, a**3 + 0.3 * b, np.sin(2 * a) + d + e + 0.2 * c, d, (3 * e + 1) % 4]
        blocks[f"c{context}"] = arrange(np.column_stack(columns))
    return MultiContextData.from_arrays(blocks, list("abcde"), KINDS)


def with_gaps(data):
    gaps = np.random.default_rng(0).random(data.values.shape) < 0.15
    return replace(data, values=np.where(gaps, np.nan, data.values), has_gaps=True)


def sorted_by(*columns, sign=1):
    return lambda block: block[np.lexsort(sign * block[:, columns[::-1]].T)]


def is_series(data):
    return notice_series(data).times is not None


@pytest.mark.parametrize("shape", [(1, 300), (4, 200), (100, 6)])
@pytest.mark.parametrize("memory", [0.7, 1.0])
def test_a_series_is_noticed_once(shape, memory):
    for data in (table(0, memory, *shape), with_gaps(table(1, memory, *shape))):
        noticed = notice_series(data)
        assert noticed.notes == (SERIES_NOTE,)
        assert noticed.times[: shape[1]].tolist() == list(range(shape[1]))
        assert notice_series(noticed) is noticed
        assert not is_series(replace(data, independent=True))


@pytest.mark.parametrize(
    "arrange",
    [
        lambda block: block,
        sorted_by(0),
        sorted_by(1, sign=-1),
        sorted_by(3),
        sorted_by(4),
        sorted_by(3, 4, 0),
    ],
)
def test_independent_rows_are_no_series_however_they_are_sorted(arrange):
    assert not any(is_series(table(seed, arrange=arrange)) for seed in range(20))
    assert not is_series(table(0, rows=10_000, arrange=arrange))


def test_gaps_and_copied_contexts_make_no_series():
    for seed in range(20):
        assert not is_series(with_gaps(table(seed)))
        block = table(seed, contexts=1).values
        assert not is_series(MultiContextData.from_arrays(dict.fromkeys("ABCDEFGHIJ", block), list("abcde")))


@pytest.mark.parametrize("rows_at_a_time", [1, 2, 5, 50])
@pytest.mark.parametrize("memory", [0.6, 1.0])
def test_a_column_of_times_does_not_hide_a_series(rows_at_a_time, memory):
    data = table(0, memory)
    values = np.array(data.values)
    values[:, 1] = np.tile(np.arange(200) // rows_at_a_time, 4)
    assert is_series(replace(data, values=values))


def test_clusters_account_for_repeated_measures():
    data = table(0, arrange=lambda block: np.repeat(block[:40], 5, axis=0))
    assert is_series(data)
    assert not is_series(replace(data, clusters=np.arange(800) // 5))


def test_rows_without_a_label_join_no_cluster():
    assert cluster_codes(np.array([np.nan, -1, -1, np.nan, -4])).tolist() == [0, 1, 1, 2, 3]


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_thinning_follows_the_design_effect_of_a_product(share):
    rng, clusters = np.random.default_rng(0), np.arange(20_000) // 10
    values = share**0.5 * rng.normal(size=2000)[clusters] + (1 - share) ** 0.5 * rng.normal(size=20_000)
    data = replace(MultiContextData.from_arrays({"one": values[:, None]}, ["a"]), clusters=clusters)
    spearman = 6 / np.pi * np.arcsin(share / 2)  # between two rows of a cluster
    assert 20_000 / nearly_independent_rows(data).sizes[0] == pytest.approx(1 + 9 * spearman**2, rel=0.1)


def test_thinning_keeps_one_row_of_each_cluster_of_identical_rows():
    values = np.random.default_rng(0).normal(size=(50, 1))
    data = MultiContextData.from_arrays({"one": np.repeat(values, 6, axis=0)}, ["a"])
    thinned = nearly_independent_rows(replace(data, clusters=np.arange(300) // 6))
    np.testing.assert_array_equal(thinned.values, values)


def test_kinds_may_be_given_as_words():
    data = MultiContextData.from_arrays({"one": [[0], [1]]}, ["a"], ["categorical"])
    assert data.kind("a") is Kind.CATEGORICAL


def test_canonical_order_keeps_gaps_and_follows_time():
    data = notice_series(with_gaps(table(0, 0.8)))
    ordered = canonical(data)
    assert ordered.times.tolist() == data.times.tolist()
    rows = ordered.slices[ordered.contexts.index("c0")]
    np.testing.assert_array_equal(ordered.column("a")[rows], data.column("a")[:200])
    np.testing.assert_array_equal(np.isnan(ordered.column("e")[rows]), np.isnan(data.column("e")[:200]))


@dataclass
class FlagsAll:
    allows_dependent_rows: bool = False
    name = "flags_all"
    needs = frozenset()

    def detect(self, data, knowledge, *, rng):
        self.knowledge, names = knowledge, data.variables
        return Detection(
            tuple(Finding(a, b, 1.0, 0.0, True) for a, b in combinations(names, 2)),
            groups=(names,),
            explanations=(Explanation("missing_edge", ("e", "b")), Explanation("hidden_cause", names)),
            context_effects=dict.fromkeys(names, 0.5),
        )


def run(method, data, knowledge=None):
    return run_detector(method, data, knowledge or Knowledge(), rng=np.random.default_rng(0))


def test_a_method_that_needs_independent_rows_gives_no_verdict_on_a_series():
    series = table(0, 0.8)
    found = run(FlagsAll(), series)
    assert not found.flagged and not found.groups and all(finding.note for finding in found.findings)
    assert len(run(FlagsAll(), replace(series, independent=True)).flagged) == 10
    allowed = run(FlagsAll(allows_dependent_rows=True), series)
    assert len(allowed.flagged) == 10 and allowed.notes == (SERIES_NOTE,)
    assert run(FlagsAll(allows_dependent_rows=True), notice_series(series)).notes == ()


def test_knowledge_goes_in_canonical_order_and_answers_come_in_the_users():
    received = []
    for names in ("abcde", "edcba"):
        method, some = FlagsAll(), tuple(name for name in names if name in "abc")
        knowledge = Knowledge(tiers=(some, ("d",)), randomised=some, question=Question("d", "e", some))
        found = run(method, table(0).select(names), knowledge)
        received.append(method.knowledge)
        assert {each.variables for each in found.explanations} == {tuple(names), ("e", "b")}
        assert tuple(found.context_effects) == tuple(names)
    assert received[0] == received[1]
