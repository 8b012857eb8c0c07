"""A detection as tables, and as the plain lists and dictionaries of the JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from coco.detection import Detection, Explanation
from coco.partitions import labelled

PAIR_COLUMNS = ("a", "b", "score", "pvalue", "confounded", "note")


def pair_records(detection: Detection, *, evidence: bool = False) -> list[dict[str, Any]]:
    """Return a dictionary for each pair."""
    return [
        {column: getattr(finding, column) for column in PAIR_COLUMNS}
        | ({"evidence": finding.evidence, "contexts": list(finding.contexts)} if evidence else {})
        for finding in detection.findings
    ]


def pair_table(detection: Detection, *, evidence: bool = False) -> pd.DataFrame:
    """Return a row for each pair."""
    table = pd.DataFrame(pair_records(detection, evidence=evidence), dtype=object)
    if evidence:
        table["contexts"] = table["contexts"].map("; ".join)
    return table.astype({"a": "str", "b": "str", "score": float, "pvalue": float, "confounded": bool})


def shift_table(detection: Detection, contexts: Sequence[str]) -> pd.DataFrame:
    """Return variables × contexts, with each variable's mechanisms numbered from its most common one."""
    partitions = detection.partitions or {}
    rows = [
        labelled(tuple(sorted(groups, key=len, reverse=True)), contexts) for groups in partitions.values()
    ]
    return pd.DataFrame(rows, index=pd.Index(list(partitions), name="variable"), columns=list(contexts))


def explanation_record(explanation: Explanation, *, evidence: bool) -> dict[str, Any]:
    """Return an explanation with its rivals, and with its witnesses if `evidence` is set."""
    record = {
        "kind": explanation.kind,
        "variables": list(explanation.variables),
        "seen": explanation.seen,
        "rivals": [{"kind": rival.kind, "variables": list(rival.variables)} for rival in explanation.rivals],
    }
    return record | {"witnesses": list(map(asdict, explanation.witnesses))} if evidence else record
