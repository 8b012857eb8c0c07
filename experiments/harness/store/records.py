"""Predictions and truths as JSON text. This is part of the store's format."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from coco.detection import Answer, Detection, Explanation, Finding
from coco.graph import Graph
from coco.knowledge import Question, Truth
from synth.dataset import Dataset

FINDING = ("a", "b", "score", "pvalue", "confounded", "note")


def prediction_text(detection: Detection) -> str:
    """Return a detection as JSON, without the sentences of evidence, which would be most of the store."""
    return _text(
        findings=[[getattr(finding, name) for name in FINDING] for finding in detection.findings],
        groups=detection.groups,
        partitions=detection.partitions,
        graph=detection.graph and _graph(detection.graph),
        notes=detection.notes,
        explanations=detection.explanations and list(map(_explanation, detection.explanations)),
        context_effects=detection.context_effects,
        question=detection.question and asdict(detection.question),
    )


def read_prediction(text: str) -> Detection:
    """Return the detection that `prediction_text` wrote."""
    stored = _tuples(json.loads(text))
    return Detection(
        tuple(Finding(**dict(zip(FINDING, values, strict=True))) for values in stored["findings"]),
        stored["groups"],
        stored["partitions"],
        stored["graph"] and Graph(**stored["graph"]),
        stored["notes"],
        explanations=stored.get("explanations") and tuple(map(_read_explanation, stored["explanations"])),
        context_effects=stored.get("context_effects"),
        question=stored.get("question") and Answer(**stored["question"]),
    )


def truth_text(truth: Truth) -> str:
    """Return a truth as JSON."""
    return _text(
        graph=_graph(truth.graph),
        confounded=sorted(map(sorted, truth.confounded)),
        meaning=truth.meaning,
        latents=truth.latents,
        own_partitions=truth.own_partitions,
        oracle_partitions=truth.oracle_partitions,
        known=None if truth.known is None else sorted(map(sorted, truth.known)),
        question=truth.question and asdict(truth.question),
        look_alike=truth.look_alike,
    )


def read_truth(text: str) -> Truth:
    """Return the truth that `truth_text` wrote."""
    stored = _tuples(json.loads(text))
    graph, pairs = Graph(**stored.pop("graph")), frozenset(map(frozenset, stored.pop("confounded")))
    if stored.get("known") is not None:
        stored["known"] = frozenset(map(frozenset, stored["known"]))
    if stored.get("question"):
        stored["question"] = Question(**stored["question"])
    return Truth(graph, pairs, **stored)


def checksum(dataset: Dataset) -> str:
    """Return a hash of a data set. Single precision leaves out the last digits, which vary by machine."""
    data = dataset.data
    with np.errstate(over="ignore"):
        values = data.values.astype("<f4") + np.float32(0)  # the sum turns -0.0 into 0.0
    edges, pairs = sorted(dataset.truth.graph.edges), sorted(map(sorted, dataset.truth.confounded))
    described = json.dumps([data.variables, data.contexts, list(map(int, data.sizes)), edges, pairs])
    return hashlib.sha256(described.encode() + values.tobytes(order="F")).hexdigest()[:16]


def _explanation(explanation: Explanation) -> list[Any]:
    rivals = list(map(_explanation, explanation.rivals))
    return [explanation.kind, explanation.variables, explanation.seen, rivals]


def _read_explanation(stored: tuple[Any, ...]) -> Explanation:
    kind, variables, seen, rivals = stored
    return Explanation(kind, variables, seen, tuple(map(_read_explanation, rivals)))


def _graph(graph: Graph) -> dict[str, Any]:
    return {"nodes": graph.nodes, "edges": sorted(graph.edges)}


def _text(**fields: Any) -> str:
    return json.dumps(fields, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    return dict(value) if hasattr(value, "keys") else sorted(value)


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(inner) for key, inner in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
