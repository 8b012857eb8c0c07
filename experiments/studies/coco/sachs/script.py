"""Fig. 3 in the setting of the authors' script, and with each of its differences from the paper alone.

The script is experiments/reproduce_fig3.py in github.com/srhmm/coco, at commit 17bae4c. Its graph has cycles,
so it cannot be given to a method. CoCo-G* needs only each variable's parents, and is put together here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.published.mechanisms import Mechanisms
from coco.published.method import CoCo
from experiments.harness.sachs import Sachs

HIDDEN = "PKC"
SCRIPT_ROWS = 707  # as many as the smallest condition has
SCRIPT_CHILDREN = {
    "PKC": ("Raf", "PKA", "P38", "Jnk"),
    "PIP3": ("Mek", "Akt", "PKA", "P38", "Jnk"),
    "Plcg": ("PIP2", "PKA"),
    "Erk": ("PIP2", "Akt"),
    "Raf": ("Mek",),
    "Mek": ("Erk",),
    "PKA": ("Erk",),
    "PIP2": ("PKC",),
}
SCRIPT_EDGES = [(parent, child) for parent, children in SCRIPT_CHILDREN.items() for child in children]


@dataclass(frozen=True)
class Differences:
    """The ways in which the authors' script differs from our Fig. 3. The script has all of them."""

    pkc_as_parent: bool = False
    own_graph: bool = False
    first_rows: bool = False
    one_set: bool = False  # it then holds every molecule of a flagged pair
    own_tests: bool = False  # uncorrected shift tests and a two-sided Z-test


CASES = {
    "as in our Fig. 3": Differences(),
    "+ PKC stays a parent": Differences(pkc_as_parent=True),
    "+ the script's graph": Differences(own_graph=True),
    "+ the first 707 rows": Differences(first_rows=True),
    "+ one set": Differences(one_set=True),
    "+ the script's tests": Differences(own_tests=True),
    "the script": Differences(True, True, True, True, True),
}


def confounded_set(
    *, rng: Generator, test: str = "fast", cases: Sequence[str] = tuple(CASES)
) -> pd.DataFrame:
    """Return for each case the set that holds most of PKC's children, and how many it holds."""
    sachs = Sachs(hide=None).sample(rng)
    seed = int(rng.integers(2**63))

    @cache
    def mechanisms(first_rows: bool, own_tests: bool) -> Mechanisms:
        rows = [np.arange(part.start, part.start + SCRIPT_ROWS) for part in sachs.data.slices]
        data = sachs.data.take(np.concatenate(rows)) if first_rows else sachs.data
        return Mechanisms(data, test, 0.05, "none" if own_tests else "holm", seed)

    results = []
    for case in cases:
        differences = CASES[case]
        edges = SCRIPT_EDGES if differences.own_graph else sachs.truth.graph.directed
        used = [edge for edge in edges if differences.pkc_as_parent or HIDDEN not in edge]
        shifts = mechanisms(differences.first_rows, differences.own_tests)
        labels = {
            name: shifts.labels(name, tuple(parent for parent, child in used if child == name))
            for name in sachs.data.variables
            if name != HIDDEN
        }
        method = CoCo(agreement="two_sided" if differences.own_tests else "z")
        found = method.from_partitions(labels, sachs.data.contexts, np.random.default_rng(seed))
        sets = [set(group) for group in found.groups or ()]
        if differences.one_set:
            sets = [set().union(*found.flagged)]
        children = {child for parent, child in edges if parent == HIDDEN}
        best = max(sets, key=lambda members: len(members & children), default=set())
        results.append(
            {
                "case": case,
                "set": ", ".join(sorted(best)),
                "children": len(children),
                "found": len(best & children),
                "others": len(best - children),
                "raf_mek": frozenset(("Raf", "Mek")) in found.flagged,
            }
        )
    return pd.DataFrame(results)
