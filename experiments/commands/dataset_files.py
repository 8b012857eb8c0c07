"""The files in which `coco simulate` writes a data set."""

import json
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from coco.outputs.escape import csv_text
from synth.dataset import Dataset

DATASET_FILES = ("data.csv", "graph.csv", "truth.json")


def dataset_texts(dataset: Dataset, origin: Mapping[str, Any]) -> dict[str, str]:
    """Return the text of each file by its name. `origin` says how to draw the same data again."""
    data, truth = dataset.data, dataset.truth
    known = {
        **origin,
        "variables": data.variables,
        "contexts": data.contexts,
        "confounded": [pair for pair in combinations(data.variables, 2) if set(pair) in truth.confounded],
        "meaning": truth.meaning,
        "latents": dict(truth.latents),
        "graph": sorted(truth.graph.edges),
        "equivalence_class": sorted(truth.equivalence_class.edges),
        "own_partitions": truth.own_partitions and dict(truth.own_partitions),
        "oracle_partitions": truth.oracle_partitions and dict(truth.oracle_partitions),
    }
    contents = (
        csv_text(data.to_frame(), bulk=True),
        csv_text(pd.DataFrame(sorted(truth.graph.edges), columns=["source", "target"])),
        json.dumps(known, indent=1) + "\n",
    )
    texts = dict(zip(DATASET_FILES, contents, strict=True))
    if dataset.targets is not None:
        rows = [(context, *target) for context, named in dataset.targets.items() for target in named.items()]
        texts["targets.csv"] = csv_text(pd.DataFrame(rows, columns=["context", "target", "kind"]))
    return texts
