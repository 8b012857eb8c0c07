"""Constant, copied and collinear columns, on which a test of independence means nothing."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.detection import Finding

LEAST_OWN_VARIANCE = 1e-9  # as a share of the column's; less is rounding error


def dummies(codes: np.ndarray) -> Floats:
    """Return a 0/1 column for each value but the first."""
    return (codes[:, None] == np.unique(codes)[1:]).astype(np.float64)


def design(data: MultiContextData, name: str) -> Floats:
    """Return a variable as the columns of a linear model, with dummies for categories."""
    column = data.column(name)
    return dummies(column) if data.kind(name) is Kind.CATEGORICAL else column[:, None]


def redundant_columns(data: MultiContextData) -> dict[str, str]:
    """Return the variables that add nothing to the context and those before them, with the reasons."""
    reasons = {}
    starts = [rows.start for rows in data.slices]
    varies = np.maximum.reduceat(data.values, starts) > np.minimum.reduceat(data.values, starts)
    for name, by_context in zip(data.variables, varies.T, strict=True):
        if not by_context.any():
            where = " within every context" if len(starts) > 1 else ""
            reasons[name] = f"{name} is constant{where}."
    for ranked in (False, True):  # ranks show copies that are not linear, such as a logarithm
        blocks = {
            name: data.ranks(name)[:, None] if ranked and kind is Kind.CONTINUOUS else design(data, name)
            for name, kind in zip(data.variables, data.kinds, strict=True)
            if name not in reasons
        }
        for name in _collinear(blocks, data.slices):
            reasons[name] = f"{name} is a copy of, or collinear with, other columns."
        if Kind.CONTINUOUS not in data.kinds:
            break
    return reasons


def _collinear(blocks: Mapping[str, Floats], contexts: Sequence[slice]) -> list[str]:
    """Return the blocks that meet a zero pivot in Gaussian elimination of the within-context covariance."""
    if not blocks:
        return []
    columns = np.hstack(list(blocks.values()))
    for rows in contexts:
        columns[rows] -= columns[rows].mean(axis=0)
    columns /= np.maximum(np.abs(columns).max(axis=0), np.finfo(float).tiny)  # so that no unit overflows
    left = columns.T @ columns  # the covariance that the blocks kept so far leave unexplained
    floors = LEAST_OWN_VARIANCE * left.diagonal()
    found = []
    for name, block in blocks.items():
        width, rest = block.shape[1], left
        for floor in floors[:width]:
            if rest[0, 0] <= floor:
                found.append(name)
                rest = left[width:, width:]
                break
            rest = rest[1:, 1:] - np.outer(rest[1:, 0], rest[0, 1:] / rest[0, 0])
        left, floors = rest, floors[width:]
    return found


def judge_pairs(
    variables: Sequence[str], redundant: Mapping[str, str], judge: Callable[[str, str], Finding]
) -> tuple[Finding, ...]:
    """Return `judge`'s finding for every pair, or "cannot tell" for those with a redundant column."""
    findings = []
    for a, b in combinations(variables, 2):
        reason = redundant.get(a) or redundant.get(b)
        findings.append(Finding(a, b, note=reason) if reason else judge(a, b))
    return tuple(findings)
