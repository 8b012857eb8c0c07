"""The data behind CoCo's Figs. 1 and 6, and the values that the Sachs data repeats."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.detector import run_detector
from coco.knowledge import Knowledge
from coco.partitions import labelled
from coco.published.method import CoCo
from coco.shift import pairwise_pvalues
from experiments.harness.sachs import Sachs
from synth.eq3 import Eq3
from synth.models.additive import Model

SHOWN_ROWS = 120
NAMES = {"X1": "X", "X2": "Y", "Z1": "Z"}
CONTROL, INHIBITED = "cd3cd28", "u0126"


def cause_and_confounder(*, rng: Generator, protocol: str = "offset") -> pd.DataFrame:
    """Return the data of the paper's Fig. 1: X → Y without and with a hidden Z.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of randomness.
    protocol : str
        The protocol of the generator `eq3`. Under "offset" every shift moves a mean.

    Returns
    -------
    DataFrame
        Each `system`, "causal" or "confounded", has three values of `layer`. "rows" has some rows of X
        and Y, and "true" and "found" have the `mechanism` of each `variable` in each `context`.

    Examples
    --------
    >>> table = cause_and_confounder(rng=np.random.default_rng(0))
    >>> table["layer"].unique().tolist()
    ['true', 'found', 'rows']
    """
    tables = []
    for system, latents in (("causal", 0), ("confounded", 1)):
        setting = Eq3(protocol, 5, 2, latents, latent_shifts=1, edge_probability=1)
        model = _with_separate_shifts(setting, rng)
        data = model.simulate(rng)
        found = run_detector(CoCo(), data, Knowledge(model.truth.graph), rng=rng)
        for layer, partitions in (("true", model.truth.own_partitions), ("found", found.partitions)):
            for name, groups in sorted((partitions or {}).items()):
                labels = labelled(tuple(sorted(groups, key=len, reverse=True)), data.contexts)
                row = {"variable": NAMES[name], "context": data.contexts, "mechanism": labels}
                tables.append(pd.DataFrame({"system": system, "layer": layer} | row))
        rows = data.to_frame().groupby("context").head(SHOWN_ROWS).rename(columns=NAMES)
        tables.append(rows.assign(system=system, layer="rows"))
    return pd.concat(tables, ignore_index=True)


def _with_separate_shifts(setting: Eq3, rng: Generator) -> Model:
    """Draw models until X causes Y and each variable shifts in contexts of its own, as in the paper."""
    while True:
        model = setting.draw(rng)
        own = (model.truth.own_partitions or {}).values()
        shifted = [sorted(groups, key=len)[0] for groups in own if len(groups) > 1]
        if model.truth.graph.parents("X2") and len(set(shifted)) == len(own):
            return model


def raf_and_mek(*, rng: Generator) -> pd.DataFrame:
    """Return Raf and Mek in the control and under the Mek inhibitor."""
    cells = Sachs(hide=None).sample(rng).data.to_frame()
    return cells.loc[cells["context"].isin([CONTROL, INHIBITED]), ["context", "Raf", "Mek"]]


def shifts_under_u0126(*, rng: Generator) -> pd.DataFrame:
    """Return each molecule's shift test given its parents, between the control and the Mek inhibitor."""
    study = Sachs(hide=None).sample(rng)
    data, rows = study.data, []
    place = data.contexts.index(CONTROL), data.contexts.index(INHIBITED)
    for name in data.variables:
        parents = study.truth.graph.parents(name)
        pvalue = pairwise_pvalues(data, name, parents, rng=rng)[place]
        rows.append({"variable": name, "parents": ", ".join(parents), "pvalue": pvalue})
    return pd.DataFrame(rows)


def repeated_values(*, rng: Generator) -> pd.DataFrame:
    """Return the columns that two conditions of the Sachs data share, row for row, in most rows."""
    data, rows = Sachs(hide=None).sample(rng).data, []
    for name in data.variables:
        columns = [data.column(name)[part] for part in data.slices]
        for (a, first), (b, second) in combinations(zip(data.contexts, columns, strict=True), 2):
            count = min(len(first), len(second))
            equal = int(np.sum(first[:count] == second[:count]))
            if equal > count / 2:
                rows.append(
                    {"Variable": name, "Conditions": f"{a}, {b}", "Equal values": equal, "Rows": count}
                )
    return pd.DataFrame(rows)
