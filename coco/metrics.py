"""How well a detection matches the truth.

An undefined metric is NaN, never a silent 0 or 1. Whether recall, F1, MCC and the rankings are defined
depends on the truth alone, so that all methods are averaged over the same data sets and none can leave an
average by staying silent.
"""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from coco.arrays import Bools, Floats
from coco.detection import Detection, Explanation, Finding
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
    "look_alike_named",
    "look_alike_false",
)
LOOK_ALIKES = ("selection", "noisy_parent")  # a missing edge is left out: it rivals every confounded pair


def evaluate(detection: Detection, truth: Truth) -> dict[str, float]:
    """Return the scores of a method's answer against the truth.

    An abstention counts as not flagged. Where `truth.known` is set, only those pairs are scored.

    Parameters
    ----------
    detection : Detection
        What the method answered.
    truth : Truth
        The truth of the data set.

    Returns
    -------
    dict of str to float
        Every metric of `METRICS`. docs/metrics.md describes them, and says when each is NaN.

    Examples
    --------
    >>> truth = Truth(Graph("abc", []), frozenset([frozenset("ab")]))
    >>> flags = Finding("a", "b", confounded=True), Finding("a", "c", confounded=True), Finding("b", "c")
    >>> scores = evaluate(Detection(flags), truth)
    >>> scores["precision"], scores["recall"]
    (0.5, 1.0)
    """
    findings = [each for each in detection.findings if truth.known is None or each.pair in truth.known]
    true = np.array([finding.pair in truth.confounded for finding in findings], dtype=bool)
    flagged = np.array([finding.confounded for finding in findings])
    positives, flags, hits = int(true.sum()), int(flagged.sum()), int((true & flagged).sum())
    negatives = len(true) - positives
    auroc, average_precision = _ranking(_scores(findings), true)
    return {
        "precision": _ratio(hits, flags),
        "recall": _ratio(hits, positives),
        "fpr": _ratio(flags - hits, negatives),
        "f1": _f1(hits, flags, positives),
        "mcc": matthews(hits, flags, positives, len(true)),
        "auroc": auroc,
        "average_precision": average_precision,
        "edge_f1": _edge_f1(detection.graph, truth.graph),
        "set_agreement": _set_agreement(detection.groups, truth.latents.values()),
        "abstention_rate": _ratio(sum(bool(finding.note) for finding in findings), len(findings)),
        "alarm": float(flags > 0),
        "look_alike_named": _look_alike_named(detection, truth),
        "look_alike_false": _look_alike_false(detection, truth),
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _f1(hits: int, found: int, true: int) -> float:
    return 2 * hits / (found + true) if true else math.nan


def matthews(hits: int, flags: int, positives: int, pairs: int) -> float:
    """Return the Matthews correlation of verdicts and truth, from these counts."""
    if positives in (0, pairs):
        return math.nan
    spread = flags * (pairs - flags) * positives * (pairs - positives)
    return (pairs * hits - flags * positives) / math.sqrt(spread) if spread else 0.0


def _scores(findings: Sequence[Finding]) -> Floats:
    """Return the scores, in which a missing one ranks last. Without any, return the verdicts."""
    if all(finding.score is None for finding in findings):
        return np.array([finding.confounded for finding in findings], dtype=np.float64)
    return np.array([-math.inf if finding.score is None else finding.score for finding in findings])


def _ranking(scores: Floats, true: Bools) -> tuple[float, float]:
    """Return AUROC and average precision as scikit-learn does, without its slow input checks."""
    _, level, pairs = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(level, true)
    misses, hits_so_far = pairs - hits, hits.cumsum()
    return (
        _ratio(float(misses @ (hits_so_far - hits / 2)), float(hits.sum() * misses.sum())),
        _ratio(float(hits @ (hits_so_far / pairs.cumsum())), float(hits.sum())),
    )


def _edge_f1(found: Graph | None, true: Graph) -> float:
    """Return the F1 of directed edges. A reversed edge is false and missed; an undirected one is missed."""
    if found is None:
        return math.nan
    return _f1(len(set(found.directed) & set(true.directed)), len(found.directed), len(true.directed))


def _set_agreement(groups: Iterable[Collection[str]] | None, children: Iterable[Collection[str]]) -> float:
    """Return each set's Jaccard index with its best match on the other side, averaged over both sides.

    Unlike an index on clusterings, it allows for sets that overlap.
    """
    true = [set(members) for members in children if len(members) > 1]
    if groups is None or not true:
        return math.nan
    jaccard = np.array([[len(t.intersection(g)) / len(t.union(g)) for t in true] for g in groups])
    return float(jaccard.max(axis=0).mean() + jaccard.max(axis=1).mean()) / 2 if jaccard.size else 0.0


def _look_alike_named(detection: Detection, truth: Truth) -> float:
    """Return whether the true kind is named with exactly its variables, as an explanation or a rival."""
    if truth.look_alike is None:
        return math.nan
    kind, variables = truth.look_alike
    return float(
        any(each.kind == kind and set(each.variables) == set(variables) for each in _named(detection))
    )


def _look_alike_false(detection: Detection, truth: Truth) -> float:
    """Return whether selection or a noisy parent is named, although a hidden cause of three is the truth."""
    if truth.look_alike or all(len(children) < 3 for children in truth.latents.values()):
        return math.nan
    return float(any(each.kind in LOOK_ALIKES for each in _named(detection)))


def _named(detection: Detection) -> list[Explanation]:
    """Return the explanations together with their rivals."""
    return [each for chosen in detection.explanations or () for each in (chosen, *chosen.rivals)]
