"""Predictions and truths as JSON text. This is part of the store's format."""

import json
from typing import Any

from coco.detection import Detection, Finding
from coco.graph import Graph
from coco.knowledge import Truth

FINDING = ("a", "b", "score", "pvalue", "confounded", "note")


def prediction_text(detection: Detection) -> str:
    """Without the sentences of evidence, which would be most of the store."""
    return _text(
        findings=[[getattr(finding, name) for name in FINDING] for finding in detection.findings],
        groups=detection.groups,
        partitions=detection.partitions,
        graph=detection.graph and _graph(detection.graph),
        notes=detection.notes,
    )


def read_prediction(text: str) -> Detection:
    stored = _tuples(json.loads(text))
    return Detection(
        tuple(Finding(**dict(zip(FINDING, values, strict=True))) for values in stored["findings"]),
        stored["groups"],
        stored["partitions"],
        stored["graph"] and Graph(**stored["graph"]),
        stored["notes"],
    )


def truth_text(truth: Truth) -> str:
    return _text(
        graph=_graph(truth.graph),
        confounded=sorted(map(sorted, truth.confounded)),
        meaning=truth.meaning,
        latents=truth.latents,
        own_partitions=truth.own_partitions,
        oracle_partitions=truth.oracle_partitions,
    )


def read_truth(text: str) -> Truth:
    stored = _tuples(json.loads(text))
    graph, pairs = Graph(**stored.pop("graph")), frozenset(map(frozenset, stored.pop("confounded")))
    return Truth(graph, pairs, **stored)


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
