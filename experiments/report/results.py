"""A store's rows as tables."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coco.metrics import METRICS
from experiments.harness.store import MEASURES, Store

MISSING = "missing"  # the status of a run that was planned but has no row yet


class Results:
    """What the latest command of each experiment asked for, joined with what is stored."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.layouts = store.layouts()
        self._runs: dict[str, pd.DataFrame] = {}

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every stored run, by its key, without its prediction."""
        names = ["run", "status", "message", *MEASURES, "code", "finished", "scores"]
        rows = pd.DataFrame(self.store.select(f"SELECT key, {', '.join(names[1:])} FROM runs"), columns=names)
        texts = rows.pop("scores").fillna("{}")
        scores = pd.DataFrame(json.loads(f"[{','.join(texts)}]"), index=rows.index, columns=list(METRICS))
        return rows.astype(dict.fromkeys(MEASURES, float)).join(scores.astype(float)).set_index("run")

    @cached_property
    def _truths(self) -> pd.DataFrame:
        counts = "json_array_length(truth, '$.confounded'), json_array_length(truth, '$.graph.nodes')"
        rows = self.store.select(f"SELECT key, {counts} FROM datasets")
        pairs = [(key, confounded, nodes * (nodes - 1) // 2) for key, confounded, nodes in rows]
        return pd.DataFrame(pairs, columns=["dataset", "true_pairs", "pairs"]).set_index("dataset")

    def outcomes(self, keys: list[str]) -> pd.DataFrame:
        return self.rows.reindex(keys).fillna({"status": MISSING}).reset_index(drop=True)

    def runs(self, name: str) -> pd.DataFrame:
        """A row for each planned run of one experiment."""
        if name not in self._runs:
            self._runs[name] = self._joined(name, self.layouts[name]["entries"])
        return self._runs[name]

    def all_runs(self) -> pd.DataFrame:
        """As results.csv has them: the settings of all experiments first, then the outcomes."""
        tables = [self.runs(name) for name, layout in self.layouts.items() if layout["entries"]]
        if not tables:
            return self._joined("", [])
        # Otherwise a parameter that some experiment lacks would turn from 10 into 10.0.
        whole = [table.astype(dict.fromkeys(table.select_dtypes("int"), "Int64")) for table in tables]
        table = pd.concat(whole, ignore_index=True)
        last = tables[0].loc[:, "method":].columns
        return table[[*table.columns.difference(last, sort=False), *last]]

    def _joined(self, name: str, entries: list[dict[str, Any]]) -> pd.DataFrame:
        last = ["method", "parameters", "knowledge", "oracle", "seed"]
        given = dict.fromkeys(["panel", "case", *(key for entry in entries for key in entry["columns"])])
        settings = pd.DataFrame(
            [entry["columns"] for entry in entries],
            columns=[*(key for key in given if key not in last), *last],
        )
        settings.insert(0, "experiment", name)
        counts = [len(entry["runs"]) for entry in entries]
        keys = [key for entry in entries for key in entry["runs"]]
        datasets = [key for entry in entries for key in entry["datasets"]]
        return pd.concat(
            [
                settings.iloc[np.repeat(range(len(counts)), counts)].reset_index(drop=True),
                pd.DataFrame({"repetition": [index for count in counts for index in range(count)]}),
                self.outcomes(keys)[["status", "message", *METRICS, *MEASURES]],
                self._truths.reindex(datasets).reset_index(drop=True),
                pd.DataFrame({"dataset": datasets, "run": keys}),
            ],
            axis=1,
        ).drop_duplicates([*settings, "run"], ignore_index=True)  # as from -m repetitions=2,5
