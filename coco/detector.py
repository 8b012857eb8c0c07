"""The interface of a method, and the one way to run it."""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import combinations
from typing import Protocol, runtime_checkable

from numpy.random import Generator

from coco.canonical import canonical
from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.errors import InputError
from coco.knowledge import Knowledge, Need
from coco.limits import check_class_size
from coco.parallel import one_blas_thread


@runtime_checkable
class Detector(Protocol):
    """A method. Usually a frozen dataclass whose fields are its parameters."""

    @property
    def name(self) -> str: ...

    @property
    def needs(self) -> Set[Need]: ...

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection: ...


class ContractError(RuntimeError):
    """A method returned something that the interface does not allow."""


def run_detector(
    detector: Detector, data: MultiContextData, knowledge: Knowledge, *, rng: Generator
) -> Detection:
    """Check the method's needs, run it on the data in canonical order, and check its answer.

    The answer comes back in the order of `data`. The truth is withheld unless the method declares it.
    """
    check_needs(detector, data, knowledge)
    ordered = canonical(data if getattr(detector, "allows_gaps", False) else data.complete_rows)
    truth = knowledge.truth if Need.TRUTH in detector.needs else None
    told = replace(
        knowledge,
        graph=knowledge.graph and knowledge.graph.over(ordered.variables),
        truth=truth and replace(truth, graph=truth.graph.over(ordered.variables)),
        meaning=knowledge.truth.meaning if knowledge.truth else knowledge.meaning,
    )
    with one_blas_thread():
        detection = detector.detect(ordered, told, rng=rng)
    _check_answer(detector.name, detection, data)
    return _in_order_of(data, detection)


def check_needs(detector: Detector, data: MultiContextData, knowledge: Knowledge) -> None:
    graph, edges = knowledge.graph, "--graph EDGES (a table with columns source,target) or graph= in Python"
    if graph:
        check_class_size(graph.edges)
    unmet = {
        Need.CONTEXTS: len(data.contexts) < 2
        and f"two or more contexts, and the data has only {data.contexts[0]!r}. Check the context column.",
        Need.CLASS: graph is None and f"a DAG or an equivalence class. Supply one with {edges}.",
        Need.DAG: (graph is None or not graph.is_dag) and f"a DAG, with no undirected edge. Supply {edges}.",
        Need.TIERS: knowledge.tiers is None
        and "a causal order. Supply --tiers 'a,b < c' or tiers= in Python.",
        Need.QUESTION: knowledge.question is None
        and "a treatment and an outcome. Supply --treatment and --outcome, or treatment= and outcome=.",
        Need.TARGETS: knowledge.targets is None
        and "intervention targets. Supply --targets FILE (columns context,target) or targets= in Python.",
        Need.TRUTH: knowledge.truth is None
        and "the truth, which only experiments have. Run it with: coco run experiment=NAME methods=[…]",
    }
    for need, problem in unmet.items():
        if problem and need in detector.needs:
            raise InputError(f"Method {detector.name!r} needs {problem}")
    if len(data.variables) < 2:
        raise InputError(f"Confounding needs two or more variables; the data has only {data.variables[0]!r}.")


def _check_answer(method: str, detection: Detection, data: MultiContextData) -> None:
    if not isinstance(detection, Detection):
        raise ContractError(f"{method} returned {type(detection).__name__}, not a Detection.")
    expected = set(map(frozenset, combinations(data.variables, 2)))
    if len(detection.findings) != len(expected) or {f.pair for f in detection.findings} != expected:
        raise ContractError(f"{method} must give one finding for each unordered pair of variables.")
    for finding in detection.findings:
        where = f"{method}, pair {finding.a} and {finding.b}"
        if finding.score is not None and not math.isfinite(finding.score):
            raise ContractError(f"{where}: the score is {finding.score}; give a finite number or None.")
        if finding.pvalue is not None and not 0 <= finding.pvalue <= 1:
            raise ContractError(f"{where}: the p-value is {finding.pvalue}; give one in [0, 1] or None.")
        if finding.confounded and finding.note:
            raise ContractError(f"{where}: a note means 'cannot tell', so the pair cannot be confounded.")


def _in_order_of(data: MultiContextData, detection: Detection) -> Detection:
    by_pair = {finding.pair: finding for finding in detection.findings}
    partitions = detection.partitions and {
        name: _sorted_sets(detection.partitions[name], data.contexts)
        for name in data.variables
        if name in detection.partitions
    }
    return replace(
        detection,
        findings=tuple(
            _plain(by_pair[frozenset(pair)], *pair, data.contexts) for pair in combinations(data.variables, 2)
        ),
        groups=None if detection.groups is None else _sorted_sets(detection.groups, data.variables),
        partitions=partitions,
        graph=detection.graph and detection.graph.over(data.variables),
    )


def _plain(finding: Finding, a: str, b: str, contexts: Sequence[str]) -> Finding:
    """With Python's own number types, so that it can be stored as JSON."""
    return Finding(
        a,
        b,
        None if finding.score is None else float(finding.score),
        None if finding.pvalue is None else float(finding.pvalue),
        bool(finding.confounded),
        finding.note,
        finding.evidence,
        tuple(sorted(finding.contexts, key=contexts.index)),
    )


def _sorted_sets(sets: Iterable[Iterable[str]], order: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    position = {name: index for index, name in enumerate(order)}
    indices = sorted(sorted(position[name] for name in members) for members in sets)
    return tuple(tuple(order[index] for index in members) for members in indices)
