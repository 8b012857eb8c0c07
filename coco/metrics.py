"""How well a detection matches the truth.

An undefined metric is NaN, never a silent 0 or 1. Whether recall, F1, MCC and the rankings are defined
depends on the truth alone, so that all methods are averaged over the same data sets and none can leave an
average by staying silent.
"""

import math
from collections.abc import Collection, Iterable

import numpy as np

from coco.arrays import Bools, Floats
from coco.detection import Detection
from coco.graph import Graph
from coco.knowledge import Truth

METRICS = (
    "precision",
    "recall",
    "fpr",
    "f1",
    "mcc",
    "auroc",
    "average_precision",
    "edge_f1",
    "set_agreement",
    "abstention_rate",
    "alarm",
)


def evaluate(detection: Detection, truth: Truth) -> dict[str, float]:
    """Every metric of `METRICS`. An abstention counts as not flagged.

    | Metric | NaN when |
    |---|---|
    | precision | nothing is flagged |
    | recall, f1, average_precision | no pair is confounded (read fpr and alarm there) |
    | fpr | every pair is confounded |
    | mcc, auroc | no pair or every pair is confounded; flagging all or nothing has MCC 0 |
    | edge_f1 | the method returns no graph, or the true graph has no edge |
    | set_agreement | the method returns no sets, or no latent has two children |
    """
    findings = detection.findings
    true = np.array([finding.pair in truth.confounded for finding in findings])
    flagged = np.array([finding.confounded for finding in findings])
    positives, flags, hits = int(true.sum()), int(flagged.sum()), int((true & flagged).sum())
    negatives = len(true) - positives
    auroc, average_precision = _ranking(_scores(detection), true)
    return {
        "precision": _ratio(hits, flags),
        "recall": _ratio(hits, positives),
        "fpr": _ratio(flags - hits, negatives),
        "f1": _f1(hits, flags, positives),
        "mcc": _mcc(hits, flags, positives, len(true)),
        "auroc": auroc,
        "average_precision": average_precision,
        "edge_f1": _edge_f1(detection.graph, truth.graph),
        "set_agreement": _set_agreement(detection.groups, truth.latents.values()),
        "abstention_rate": sum(bool(finding.note) for finding in findings) / len(findings),
        "alarm": float(flags > 0),
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _f1(hits: int, found: int, true: int) -> float:
    return 2 * hits / (found + true) if true else math.nan


def _mcc(hits: int, flags: int, positives: int, pairs: int) -> float:
    if positives in (0, pairs):
        return math.nan
    spread = flags * (pairs - flags) * positives * (pairs - positives)
    return (pairs * hits - flags * positives) / math.sqrt(spread) if spread else 0.0


def _scores(detection: Detection) -> Floats:
    """A pair without a score ranks last. A method without scores is ranked by its verdicts."""
    if all(finding.score is None for finding in detection.findings):
        return np.array([finding.confounded for finding in detection.findings], dtype=np.float64)
    return np.array([-math.inf if finding.score is None else finding.score for finding in detection.findings])


def _ranking(scores: Floats, true: Bools) -> tuple[float, float]:
    """AUROC and average precision as scikit-learn defines them, whose input checks cost milliseconds."""
    _, level, pairs = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(level, true)
    misses, hits_so_far = pairs - hits, hits.cumsum()
    return (
        _ratio(float(misses @ (hits_so_far - hits / 2)), float(hits.sum() * misses.sum())),
        _ratio(float(hits @ (hits_so_far / pairs.cumsum())), float(hits.sum())),
    )


def _edge_f1(found: Graph | None, true: Graph) -> float:
    """Of directed edges: a reversed edge is false and missed, an undirected one is only missed."""
    if found is None:
        return math.nan
    return _f1(len(set(found.directed) & set(true.directed)), len(found.directed), len(true.directed))


def _set_agreement(groups: Iterable[Collection[str]] | None, children: Iterable[Collection[str]]) -> float:
    """Each set's Jaccard index with its best match on the other side, averaged over both sides.

    Unlike an index on clusterings, it allows for sets that overlap.
    """
    true = [set(members) for members in children if len(members) > 1]
    if groups is None or not true:
        return math.nan
    jaccard = np.array([[len(t.intersection(g)) / len(t.union(g)) for t in true] for g in groups])
    return float(jaccard.max(axis=0).mean() + jaccard.max(axis=1).mean()) / 2 if jaccard.size else 0.0
