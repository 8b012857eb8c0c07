"""Read the rows of a store as pandas tables."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coco.detection import Detection
from coco.knowledge import Truth
from coco.metrics import METRICS
from experiments.harness.config.factory import locate
from experiments.harness.store import MEASURES, Store
from experiments.harness.store.records import read_prediction, read_truth
from experiments.harness.worker.server import error_summary
from experiments.report.statistics import HIGHER_IS_BETTER

MISSING = "missing"  # the status of a run that was planned but has no row yet


class Results:
    """The runs that the latest command of each experiment asked for, with their stored outcomes.

    `metrics`, if given, replaces the metrics that each experiment shows.
    """

    def __init__(self, store: Store, metrics: Sequence[str] | None = None) -> None:
        self.store = store
        self.manifests = store.manifests()
        if metrics:
            self.manifests = {
                name: manifest | {"metrics": list(metrics)} for name, manifest in self.manifests.items()
            }
        self.higher_is_better = dict(HIGHER_IS_BETTER)
        self.problems: dict[str, list[str]] = {}  # by experiment: why a user's metric was left out
        self._runs: dict[str, pd.DataFrame] = {}

    @cached_property
    def _stored(self) -> pd.DataFrame:
        """Return every stored run, indexed by its key, without its prediction."""
        names = ["run", "status", "message", *MEASURES, "code", "finished", "scores"]
        rows = pd.DataFrame(self.store.select(f"SELECT key, {', '.join(names[1:])} FROM runs"), columns=names)
        texts = rows.pop("scores").fillna("{}")
        scores = pd.DataFrame(json.loads(f"[{','.join(texts)}]"), index=rows.index, columns=list(METRICS))
        return rows.astype(dict.fromkeys(MEASURES, float)).join(scores.astype(float)).set_index("run")

    @cached_property
    def _truths(self) -> pd.DataFrame:
        """Return the number of confounded pairs and of all pairs in each data set."""
        counts = "json_array_length(truth, '$.confounded'), json_array_length(truth, '$.graph.nodes')"
        rows = self.store.select(f"SELECT key, {counts} FROM datasets")
        pairs = [(key, confounded, nodes * (nodes - 1) // 2) for key, confounded, nodes in rows]
        return pd.DataFrame(pairs, columns=["dataset", "true_pairs", "pairs"]).set_index("dataset")

    def outcomes(self, keys: list[str]) -> pd.DataFrame:
        """Return the stored row of each run, or a row with the status "missing"."""
        return self._stored.reindex(keys).fillna({"status": MISSING}).reset_index(drop=True)

    def output(self, run: str) -> str | None:
        """Return the JSON text that a run or a compute step gave, or None if it did not finish."""
        rows = self.store.select("SELECT output FROM runs WHERE key = ? AND status = 'ok'", run)
        return rows[0][0] if rows else None

    def prediction(self, run: str) -> Detection:
        """Return what the method answered in a finished run."""
        text = self.output(run)
        if text is None:
            raise KeyError(f"Run {run} has no prediction.")
        return read_prediction(text)

    def truth(self, dataset: str) -> Truth:
        """Return the truth of a data set."""
        return read_truth(self.store.select("SELECT truth FROM datasets WHERE key = ?", dataset)[0][0])

    def runs(self, name: str) -> pd.DataFrame:
        """Return a row for each planned run of one experiment, scored by the user's own metrics too."""
        if name not in self._runs:
            runs = self._joined(name, self.manifests[name]["entries"])
            for metric in dict.fromkeys(self.manifests[name]["metrics"]):
                if metric not in (*METRICS, *MEASURES):
                    try:
                        runs.insert(runs.columns.get_loc(MEASURES[0]), metric, self._scored(runs, metric))
                    except Exception as error:  # the user's code
                        problem = f"The metric {metric} is left out. {error_summary(error)}"
                        self.problems.setdefault(name, []).append(problem)
            self._runs[name] = runs
        return self._runs[name]

    def all_runs(self) -> pd.DataFrame:
        """Return the rows of results.csv: the settings of all experiments first, then the outcomes."""
        tables = [self.runs(name) for name, manifest in self.manifests.items() if manifest["entries"]]
        if not tables:
            return self._joined("", [])
        # Otherwise a parameter that some experiment lacks would turn from 10 into 10.0.
        whole = [table.astype(dict.fromkeys(table.select_dtypes("int"), "Int64")) for table in tables]
        table = pd.concat(whole, ignore_index=True)
        last = list(dict.fromkeys(column for part in tables for column in part.loc[:, "method":]))
        return table[[*table.columns.difference(last, sort=False), *last]]

    def _scored(self, runs: pd.DataFrame, metric: str) -> pd.Series:
        """Call `module.function(detection, truth)` on each finished run. None means undefined."""
        function = locate(metric)
        if hasattr(function, "higher_is_better"):
            self.higher_is_better[metric] = bool(function.higher_is_better)
        finished = runs.loc[runs["status"] == "ok", ["run", "dataset"]].drop_duplicates()
        scores = {}
        for run, dataset in finished.itertuples(index=False):
            score = function(self.prediction(run), self.truth(dataset))
            scores[run] = np.nan if score is None else float(score)
            if np.isinf(scores[run]):
                raise ValueError("It returned an infinite value, which has no mean.")
        return runs["run"].map(scores).astype(float)

    def _joined(self, name: str, entries: list[dict[str, Any]]) -> pd.DataFrame:
        """Return a row for each run of an experiment's entries: its setting, its outcome and its keys."""
        last = ["method", "parameters", "knowledge", "oracle", "seed"]
        names = dict.fromkeys(["panel", "case", *(key for entry in entries for key in entry["columns"])])
        first = [name for name in names if name not in last]
        settings = pd.DataFrame([entry["columns"] for entry in entries], columns=[*first, *last])
        settings.insert(0, "experiment", name)
        counts = [len(entry["runs"]) for entry in entries]
        keys = [key for entry in entries for key in entry["runs"]]
        datasets = [key for entry in entries for key in entry["datasets"]]
        parts = [
            settings.iloc[np.repeat(range(len(counts)), counts)].reset_index(drop=True),
            pd.DataFrame({"repetition": [index for count in counts for index in range(count)]}),
            self.outcomes(keys)[["status", "message", *METRICS, *MEASURES]],
            self._truths.reindex(datasets).reset_index(drop=True),
            pd.DataFrame({"dataset": datasets, "run": keys}),
        ]
        # A multirun such as `-m repetitions=2,5` plans some runs twice.
        return pd.concat(parts, axis=1).drop_duplicates([*settings, "run"], ignore_index=True)
