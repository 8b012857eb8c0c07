"""The two functions that take a user's own table: `detect` and `shift_pvalues`."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.random import default_rng

from coco.data import MultiContextData
from coco.dependent_rows.series import notice_series
from coco.detection import Detection
from coco.detector import Detector, run_detector
from coco.errors import InputError, require_count
from coco.inputs.background import Background
from coco.inputs.load import load_inputs
from coco.inputs.mechanism import load_mechanism
from coco.inputs.methods import as_detector
from coco.inputs.names import Names
from coco.inputs.read.layout import Layout
from coco.knowledge import Knowledge, Need
from coco.outputs.ticker import ticking
from coco.parallel import threads
from coco.result import Result
from coco.shift import pairwise_pvalues
from coco.shift.locate import with_shifts
from coco.wording import counted, listed, quoted


def detect(
    table: Any,
    context: Any = None,
    graph: Any = None,
    method: str | Detector = "coco_plus",
    *,
    treatment: Any = None,
    outcome: Any = None,
    adjust: Names | None = None,
    instrument: Any = None,
    randomised: Names = (),
    tiers: Iterable[Names] | None = None,
    partial: bool = False,
    targets: Any = None,
    cluster: Any = None,
    time: Any = None,
    independent: bool = False,
    columns: Names | None = None,
    exclude: Names = (),
    hide: Names = (),
    keep: Names = (),
    categorical: Names = (),
    missing: Names = (),
    layout: Layout | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Result:
    """Find the variables that share a hidden cause, or ask whether a treatment and an outcome do.

    Parameters
    ----------
    table : DataFrame, array or path
        The data. A list or dictionary gives one table for each context.
    context : str or array, optional
        The column that holds each row's context, or the labels themselves.
    graph : list, DataFrame, graph, str or path, optional
        (source, target) pairs, an adjacency table, a networkx or causal-learn graph, or dagitty or DOT text.
        An edge given both ways is undirected. None means unknown, and [] means no edges.
    method : str or detector
        A built-in name, such as "coco", or an object, such as `coco.CoCoPlus(alpha=0.01)`.
    treatment, outcome : str, optional
        Test this pair alone.
    adjust : list of str, optional
        The covariates, which must precede the treatment. By default they follow from the tiers and the graph.
    instrument : str, optional
        A randomised column that acts on the outcome only through the treatment.
    randomised : list of str
        Columns that were assigned at random within contexts, and so have no hidden cause.
    tiers : list of lists of str, optional
        The earliest first. Nothing causes a variable of an earlier tier; one in no tier is unconstrained.
    partial : bool
        The graph's edges exist, and others may.
    targets : dict or table, optional
        What each context intervenes on: {context: variables}, or a table of context,target.
    cluster, time : str, optional
        Rows with the same value of `cluster`, or near in `time`, may depend on each other.
    independent : bool
        The order of the rows means nothing, though it may look like a series.
    columns : list of str, optional
        Read only these columns.
    exclude : list of str
        Leave these columns out. Causal paths through them stay in the graph.
    hide : list of str
        Drop these variables from data and graph, as if they had never been measured.
    keep : list of str
        Use these columns as they are, even if they look like an ID, remarks or copies.
    categorical : list of str
        Columns whose values are labels, even if they are numbers.
    missing : list
        Values that mean "missing", such as -99.
    layout : Layout, optional
        How to read an ambiguous file.
    seed : int
        The same seed gives the same result.
    jobs : int
        The number of threads, or -1 for all cores. It does not change the result.

    Returns
    -------
    Result
        The verdict on each pair, with its evidence.

    Raises
    ------
    InputError
        If the table cannot be read, or the options contradict each other.

    Examples
    --------
    A hidden cause of b and c varies within and between twenty sites. Later examples use this table.

    >>> import coco, numpy, pandas
    >>> rng = numpy.random.default_rng(0)
    >>> site = numpy.repeat(range(20), 100)
    >>> hidden, a, b, c = rng.normal(size=(4, 2000))
    >>> hidden += site / 4
    >>> table = pandas.DataFrame({"site": site, "a": a, "b": a + hidden + b, "c": hidden + c})
    >>> coco.detect(table, context="site", graph=[("a", "b")]).groups
    [['b', 'c']]
    """
    detector = as_detector(method)
    require_count("seed", seed, 0)
    if jobs != -1:
        require_count("jobs (or -1, for all cores)", jobs, 1)
    if partial and not {Need.CLASS, Need.DAG}.isdisjoint(detector.needs):
        raise InputError(
            f"Method {detector.name!r} needs the whole graph, and would take an edge that --partial "
            "leaves open for a hidden cause. Use coco_plus."
        )
    background = Background(context, treatment, outcome, adjust, instrument, randomised, tiers, partial)
    with ticking("Reading the data"):
        data, knowledge = load_inputs(
            table,
            context=context,
            graph=graph,
            targets=targets,
            columns=columns,
            exclude=exclude,
            hide=hide,
            keep=keep,
            categorical=categorical,
            missing=missing,
            cluster=cluster,
            time=time,
            independent=independent,
            layout=layout,
            variables=background.names,
            choose=background.choose,
            allow_gaps=getattr(detector, "allows_gaps", False),
        )
        data = notice_series(data)
    knowledge = background.knowledge(data, knowledge)
    with threads(jobs), ticking(f"Running {detector.name}"):
        detection = background.enforce(run_detector(detector, data, knowledge, rng=default_rng(seed)))
        notes = [*detection.notes, *_unused_knowledge(detector, knowledge, detection)]
        if isinstance(table, MultiContextData):
            cluster = table.clusters if cluster is None else cluster
            time = table.times if time is None else time
        clusters = None if cluster is None else data.clusters
        times = None if time is None else data.times
        noticed = clusters is not data.clusters or times is not data.times
        if noticed and getattr(detector, "allows_dependent_rows", False):
            # The user did not ask for this allowance, so find out what it changed.
            as_stated = replace(data, clusters=clusters, times=times, independent=True)
            without = background.enforce(run_detector(detector, as_stated, knowledge, rng=default_rng(seed)))
            notes = [*_effect_of_allowance(detection, without), *notes]
        detection = with_shifts(replace(detection, notes=tuple(notes)), data)
    has_own_repr = type(detector).__repr__ is not object.__repr__
    return Result(
        method=detector.name,
        settings=repr(detector) if has_own_repr else type(detector).__name__,
        seed=int(seed),
        variables=list(data.variables),
        rows=dict(zip(data.contexts, data.sizes, strict=True)),
        detection=detection,
        knowledge=knowledge,
        data_notes=data.notes,
        corrected=getattr(detector, "corrects_pvalues", False),
    )


def shift_pvalues(
    table: Any,
    context: Any = None,
    target: Any = None,
    parents: Names = (),
    *,
    test: str = "fast",
    cluster: Any = None,
    time: Any = None,
    independent: bool = False,
    keep: Names = (),
    categorical: Names = (),
    missing: Names = (),
    layout: Layout | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Test, for each two contexts, whether the target depends on its parents in the same way in both.

    Whatever had to be done to the table is reported as a warning.

    Parameters
    ----------
    table, context
        As for `detect`.
    target : str
        The variable whose mechanism is tested.
    parents : list of str
        Its direct causes.
    test : str
        "fast", or "kci" for the exact kernel tests.
    cluster, time, independent, keep, categorical, missing, layout, seed
        As for `detect`.

    Returns
    -------
    DataFrame
        Contexts × contexts. The p-values are not corrected for their number.

    Examples
    --------
    >>> pvalues = coco.shift_pvalues(table, context="site", target="b", parents=["a"])
    >>> bool(pvalues.loc[0, 19] < 0.001)
    True
    """
    require_count("seed", seed, 0)
    if target is None:
        raise InputError("Name the variable to test with target=.")
    data, contexts = load_mechanism(
        table,
        context,
        target,
        parents,
        categorical,
        layout,
        keep=keep,
        missing=missing,
        cluster=cluster,
        time=time,
        independent=independent,
    )
    data = notice_series(data)
    if data.notes:
        warnings.warn(" ".join(data.notes), stacklevel=2)
    name, *causes = data.variables
    pvalues = pairwise_pvalues(data, name, causes, test=test, rng=default_rng(seed))
    return pd.DataFrame(pvalues, index=contexts, columns=contexts, copy=False)


def _effect_of_allowance(detection: Detection, without: Detection) -> list[str]:
    """Return a note if other pairs are flagged without the allowance for dependent rows."""
    flagged = without.flagged
    changes = []
    for pairs, verb in ((flagged - detection.flagged, "would"), (detection.flagged - flagged, "would not")):
        names = [f"({f.a}, {f.b})" for f in detection.findings if f.pair in pairs]
        if names:
            changes.append(f"{listed(names, 4)} {verb} seem confounded")
    if not changes:
        return []
    changed = counted(len(flagged ^ detection.flagged), "pair")
    return [
        f"Allowing for dependent rows changed the verdict on {changed}. "
        f"Were the rows independent, {', and '.join(changes)}. Rows that are sorted by a hidden cause look "
        "dependent too: if their order means nothing, pass --independent (independent=True in Python)."
    ]


def _unused_knowledge(detector: Detector, knowledge: Knowledge, detection: Detection) -> list[str]:
    """Return notes on what the user said and the method's answer does not respect."""
    notes = []
    if knowledge.question and not detection.question:
        notes.append(
            f"Method {detector.name} does not answer a question about one pair, so it judged all pairs of "
            "the question's variables alike. Use coco_plus to test that pair alone."
        )
    flagged = {name for pair in detection.flagged for name in pair}
    impossible = [name for name in knowledge.randomised if name in flagged]
    if impossible:
        notes.append(
            f"Method {detector.name} does not use the knowledge that {quoted(impossible)} can have no "
            "hidden cause. Disregard those pairs."
        )
    return notes
