"""The interface of a method, and the one way to run it."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Protocol, runtime_checkable

from numpy.random import Generator

from coco.canonical import canonical
from coco.data import MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.dependent_rows.series import notice_series
from coco.detection import Detection, Explanation, Finding
from coco.errors import InputError
from coco.knowledge import Knowledge, Need
from coco.limits import check_class_size
from coco.parallel import one_blas_thread
from coco.wording import counted

_GRAPH_OPTION = "--graph EDGES (a table with columns source,target) or graph= in Python"
_ADVICE = {
    Need.CONTEXTS: "two or more contexts, and the data has only {context!r}. Check the context column.",
    Need.CLASS: f"a DAG or an equivalence class. Supply one with {_GRAPH_OPTION}.",
    Need.DAG: f"a DAG, with no undirected edge. Supply {_GRAPH_OPTION}.",
    Need.TIERS: "a causal order. Supply --tiers 'a,b < c' or tiers= in Python.",
    Need.QUESTION: "a treatment and an outcome. Supply --treatment and --outcome, "
    "or treatment= and outcome=.",
    Need.TARGETS: "intervention targets. Supply --targets FILE (columns context,target) "
    "or targets= in Python.",
    Need.TRUTH: "the truth, which only experiments have. Run it with: coco run experiment=NAME methods=[…]",
}


@runtime_checkable
class Detector(Protocol):
    """The interface of a method, usually a frozen dataclass whose fields are its parameters.

    Its `detect(data, knowledge, *, rng)` returns a `Detection` with one finding for each pair of variables.

    Attributes
    ----------
    name : str
        The method's name in results and messages.
    needs : set of Need
        What it must be given, such as several contexts or a DAG.

    Examples
    --------
    >>> import coco
    >>> isinstance(coco.CoCo(), Detector)
    True
    """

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
    """Check a method's needs, run it, and check its answer.

    The method gets the data in canonical order, and the answer comes back in the order of `data`.
    The truth is withheld unless the method declares that it needs it.
    If the rows depend on each other and the method does not set `allows_dependent_rows`, its verdicts
    become "cannot tell". A series that is first noticed here is mentioned in the answer's notes.

    Parameters
    ----------
    detector : Detector
        The method.
    data : MultiContextData
        The values in each context.
    knowledge : Knowledge
        What is known besides, such as the graph.
    rng : Generator
        The source of all randomness.

    Returns
    -------
    Detection
        One finding for each pair of variables, and whatever else the method reports.

    Examples
    --------
    >>> import numpy as np
    >>> import coco
    >>> from synth.eq3 import Eq3
    >>> rng = np.random.default_rng(0)
    >>> dataset = Eq3(n_variables=4).sample(rng)
    >>> len(run_detector(coco.CoCo(), dataset.data, Knowledge(dataset.truth.graph), rng=rng).findings)
    6
    """
    check_needs(detector, data, knowledge)
    noticed = notice_series(data)
    ordered = canonical(noticed if getattr(detector, "allows_gaps", False) else noticed.complete_rows)
    with one_blas_thread():
        detection = detector.detect(ordered, _knowledge_for(detector, knowledge, ordered.variables), rng=rng)
    if not isinstance(detection, Detection):
        raise ContractError(f"{detector.name} returned {type(detection).__name__}, not a Detection.")
    detection = replace(
        _in_order_of(data, detection),
        findings=_checked_findings(detector.name, detection.findings, data),
        notes=(*noticed.notes[len(data.notes) :], *detection.notes),
    )
    if has_dependent_rows(noticed) and not getattr(detector, "allows_dependent_rows", False):
        return _without_verdicts(detector.name, detection)
    return detection


def check_needs(detector: Detector, data: MultiContextData, knowledge: Knowledge) -> None:
    """Raise an InputError that says what to supply, if the method lacks something that it needs."""
    graph = knowledge.graph
    if graph:
        check_class_size(graph.edges)
    is_met = {
        Need.CONTEXTS: len(data.contexts) > 1,
        Need.CLASS: graph is not None,
        Need.DAG: graph is not None and graph.is_dag,
        Need.TIERS: knowledge.tiers is not None,
        Need.QUESTION: knowledge.question is not None,
        Need.TARGETS: knowledge.targets is not None,
        Need.TRUTH: knowledge.truth is not None,
    }
    for need, advice in _ADVICE.items():
        if need in detector.needs and not is_met[need]:
            raise InputError(f"Method {detector.name!r} needs {advice.format(context=data.contexts[0])}")
    if len(data.variables) < 2:
        raise InputError(f"Confounding needs two or more variables; the data has only {data.variables[0]!r}.")


def _knowledge_for(detector: Detector, knowledge: Knowledge, variables: Sequence[str]) -> Knowledge:
    """Return what the method may know, with every set of variables in the given order."""

    def ordered(names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in variables if name in names)

    truth = knowledge.truth if Need.TRUTH in detector.needs else None
    question = knowledge.question
    return replace(
        knowledge,
        graph=knowledge.graph and knowledge.graph.over(variables),
        truth=truth and replace(truth, graph=truth.graph.over(variables)),
        meaning=knowledge.truth.meaning if knowledge.truth else knowledge.meaning,
        tiers=knowledge.tiers and tuple(map(ordered, knowledge.tiers)),
        randomised=ordered(knowledge.randomised),
        question=question and replace(question, adjust=ordered(question.adjust)),
    )


def _checked_findings(
    method: str, findings: Sequence[Finding], data: MultiContextData
) -> tuple[Finding, ...]:
    """Return the findings in the order of `data`, with Python's own number types, which JSON can store."""
    count, position = len(data.variables), _positions(data.variables)
    context_position = _positions(data.contexts)
    incomplete = ContractError(f"{method} must give one finding for each unordered pair of variables.")
    by_pair: dict[int, Finding] = {}
    for finding in findings:
        a, b = finding.a, finding.b
        if a == b or a not in position or b not in position:
            raise incomplete
        problem = _problem(finding)
        if problem:
            raise ContractError(f"{method}, pair {a} and {b}: {problem}")
        if position[a] > position[b]:
            a, b = b, a
        by_pair[position[a] * count + position[b]] = Finding(
            a,
            b,
            None if finding.score is None else float(finding.score),
            None if finding.pvalue is None else float(finding.pvalue),
            bool(finding.confounded),
            finding.note,
            finding.evidence,
            _in_order(finding.contexts, context_position),
        )
    if not len(findings) == len(by_pair) == math.comb(count, 2):
        raise incomplete
    return tuple(by_pair[key] for key in sorted(by_pair))


def _problem(finding: Finding) -> str | None:
    """Return what the interface does not allow in this finding, if anything."""
    if finding.score is not None and not math.isfinite(finding.score):
        return f"the score is {finding.score}; give a finite number or None."
    if finding.pvalue is not None and not 0 <= finding.pvalue <= 1:
        return f"the p-value is {finding.pvalue}; give one in [0, 1] or None."
    if finding.confounded and finding.note:
        return "a note means 'cannot tell', so the pair cannot be confounded."
    return None


def _without_verdicts(method: str, detection: Detection) -> Detection:
    """Return the detection with "cannot tell" for every pair. The scores stay, as a ranking."""
    reason = f"The rows depend on each other, and {method} cannot allow for that."
    advice = (
        f"{reason} Taking them as independent, it flags {counted(len(detection.flagged), 'pair')}. "
        "Use coco_plus, or pass --independent if the rows are independent."
    )
    question = detection.question
    return replace(
        detection,
        findings=tuple(Finding(f.a, f.b, f.score, note=reason) for f in detection.findings),
        groups=detection.groups and (),
        explanations=detection.explanations and (),
        question=question and replace(question, verdict="cannot_tell", pvalue=None, reason=reason),
        notes=(*detection.notes, advice),
    )


def _in_order_of(data: MultiContextData, detection: Detection) -> Detection:
    """Return the detection with everything but its findings in the order of `data`."""
    position, context_position = _positions(data.variables), _positions(data.contexts)
    partitions = detection.partitions and {
        name: _sorted_sets(detection.partitions[name], context_position)
        for name in _in_order(detection.partitions, position)
    }
    context_effects = detection.context_effects and {
        name: float(detection.context_effects[name])
        for name in _in_order(detection.context_effects, position)
    }
    pooling_effects = detection.pooling_effects and tuple(
        replace(effect, a=effect.b, b=effect.a) if position[effect.a] > position[effect.b] else effect
        for effect in detection.pooling_effects
    )
    explanations = detection.explanations and tuple(
        sorted(
            (_ordered_explanation(each, position, context_position) for each in detection.explanations),
            key=lambda explanation: [position[name] for name in explanation.variables],
        )
    )
    return replace(
        detection,
        groups=None if detection.groups is None else _sorted_sets(detection.groups, position),
        partitions=partitions,
        graph=detection.graph and detection.graph.over(data.variables),
        explanations=explanations,
        context_effects=context_effects,
        pooling_effects=pooling_effects,
    )


def _ordered_explanation(
    explanation: Explanation, position: Mapping[str, int], context_position: Mapping[str, int]
) -> Explanation:
    is_edge = explanation.kind in ("missing_edge", "reversed_edge")  # its source comes first
    witnesses = sorted(explanation.witnesses, key=lambda witness: position[witness.variable])
    return replace(
        explanation,
        variables=explanation.variables if is_edge else _in_order(explanation.variables, position),
        rivals=tuple(_ordered_explanation(rival, position, context_position) for rival in explanation.rivals),
        witnesses=tuple(
            replace(
                each,
                others=_in_order(each.others, position),
                contexts=_in_order(each.contexts, context_position),
            )
            for each in witnesses
        ),
    )


def _positions(names: Sequence[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def _in_order(names: Iterable[str], position: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(sorted(names, key=position.__getitem__))


def _sorted_sets(sets: Iterable[Iterable[str]], position: Mapping[str, int]) -> tuple[tuple[str, ...], ...]:
    ordered = (_in_order(members, position) for members in sets)
    return tuple(sorted(ordered, key=lambda members: [position[name] for name in members]))
