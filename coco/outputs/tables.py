"""A detection as tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from coco.detection import Detection
from coco.partitions import labelled

PAIR_COLUMNS = ("a", "b", "score", "pvalue", "confounded", "note")


def pair_records(detection: Detection, *, evidence: bool = False) -> list[dict[str, Any]]:
    return [
        {column: getattr(finding, column) for column in PAIR_COLUMNS}
        | ({"evidence": finding.evidence, "contexts": list(finding.contexts)} if evidence else {})
        for finding in detection.findings
    ]


def pair_table(detection: Detection, *, evidence: bool = False) -> pd.DataFrame:
    table = pd.DataFrame(pair_records(detection, evidence=evidence), dtype=object)
    if evidence:
        table["contexts"] = table["contexts"].map("; ".join)
    return table.astype({"a": "str", "b": "str", "score": float, "pvalue": float, "confounded": bool})


def shift_table(detection: Detection, contexts: Sequence[str]) -> pd.DataFrame:
    """Mechanisms are numbered from the most common one. There is no row where a method gives no partition."""
    partitions = detection.partitions or {}
    rows = [
        labelled(tuple(sorted(groups, key=len, reverse=True)), contexts) for groups in partitions.values()
    ]
    return pd.DataFrame(rows, index=pd.Index(list(partitions), name="variable"), columns=list(contexts))
