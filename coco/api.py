"""The two calls that take a user's own data."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

import coco
from coco.detector import Detector, run_detector
from coco.errors import InputError, require_count, unknown_name
from coco.inputs.mechanism import load_mechanism
from coco.inputs.names import Names
from coco.inputs.read.sheet import Layout
from coco.inputs.study import load_study
from coco.outputs.shifts import with_shifts
from coco.outputs.ticker import ticking
from coco.parallel import threads
from coco.result import Result
from coco.shift import pairwise_pvalues

METHODS = {"coco_plus": "CoCoPlus", "coco": "CoCo"}


def detect(
    table: Any,
    context: Any = None,
    graph: Any = None,
    method: str | Detector = "coco_plus",
    *,
    targets: Any = None,
    columns: Names | None = None,
    exclude: Names = (),
    hide: Names = (),
    keep: Names = (),
    categorical: Names = (),
    layout: Layout | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Result:
    """Find the variables that share a hidden cause. Bad input raises `coco.InputError`.

    Args:
        table: A DataFrame, an array or a path; or a list or dictionary with one of them for each context.
        context: The name of the column that holds each row's context, or the labels themselves.
        graph: (source, target) pairs, a file or DataFrame of them, an adjacency DataFrame, or a networkx
            or causal-learn graph. An edge given both ways is undirected. None means that the graph is
            unknown, and an empty list that it has no edges.
        method: "coco_plus", "coco", or a detector such as `coco.CoCo(alpha=0.01)` or one from `baselines`.
        targets: What each context intervenes on: {context: variables}, or a table of context,target.
        columns: Read only these columns.
        exclude: Leave these columns out. Causal paths through them stay in the graph.
        hide: Drop these variables from data and graph, as if they had never been measured.
        keep: Use these columns even if they look like an index or a design, or have many gaps.
        categorical: Columns whose values are labels, even if they are numbers.
        layout: The sheet, header row, separator, decimal mark or encoding of an ambiguous file.
        seed: The same seed gives the same result.
        jobs: The number of threads, or -1 for all cores. It does not change the result.
    """
    detector = _detector(method)
    require_count("seed", seed, 0)
    if jobs != -1:
        require_count("jobs (or -1, for all cores)", jobs, 1)
    with ticking("Reading the data"):
        data, knowledge = load_study(
            table,
            context=context,
            graph=graph,
            targets=targets,
            columns=columns,
            exclude=exclude,
            hide=hide,
            keep=keep,
            categorical=categorical,
            layout=layout,
            allow_gaps=getattr(detector, "allows_gaps", False),
        )
    with threads(jobs), ticking(f"Running {detector.name}"):
        detection = run_detector(detector, data, knowledge, rng=np.random.default_rng(seed))
        detection = with_shifts(detection, data)
    return Result.of(detector, data, knowledge, detection, seed)


def shift_pvalues(
    table: Any,
    context: Any = None,
    target: Any = None,
    parents: Names = (),
    *,
    test: str = "fast",
    categorical: Names = (),
    layout: Layout | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """For each two contexts, the p-value of "the target depends on its parents in the same way in both".

    The p-values are not corrected for their number. `test="kci"` selects the exact kernel tests. The other
    arguments are those of `detect`. Whatever had to be done to the table is reported as a warning.
    """
    require_count("seed", seed, 0)
    if target is None:
        raise InputError("Name the variable to test with target=.")
    data, contexts = load_mechanism(table, context, target, parents, categorical, layout)
    if data.notes:
        warnings.warn(" ".join(data.notes), stacklevel=2)
    name, *causes = data.variables
    pvalues = pairwise_pvalues(data, name, causes, test=test, rng=np.random.default_rng(seed))
    return pd.DataFrame(pvalues, index=contexts, columns=contexts, copy=False)


def _detector(method: str | Detector) -> Detector:
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(
                f"{unknown_name('method', method, METHODS)} "
                "Other methods are passed as objects, such as baselines.fci.JciFci()."
            )
        return getattr(coco, METHODS[method])()
    if isinstance(method, type):
        raise InputError(f"Pass the method as an object, {method.__name__}(), not as a class.")
    if not isinstance(method, Detector):
        raise InputError(f"{method!r:.60} is not a method: it needs `name`, `needs` and `detect`.")
    return method
