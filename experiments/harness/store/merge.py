"""Combining stores. It reads only what is stored, so it needs none of the code that made them.

Keys cover code and library versions, and so differ between machines. Rows are therefore matched by what they
mean: a data set by its generator, seed and content, and a run by its method's name and its data set.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from coco.wording import counted
from experiments.harness.fingerprint.hashing import digest
from experiments.harness.store.database import Manifest, Store
from experiments.harness.store.merged_manifest import combined_manifest, point_of
from experiments.harness.store.records import read_truth

Row = dict[str, Any]

RELATIVE_TOLERANCE = 1e-6  # scores differ in their last digits between machines


@dataclass(frozen=True)
class Conflict:
    """A row of a later source that disagrees with an earlier one."""

    experiment: str
    method: str
    setting: str
    source: str
    problem: str

    def __str__(self) -> str:
        return f"{self.source}, {self.experiment}, {self.method}, {self.setting}: {self.problem}"


class Merger:
    """The rows of all sources, and one manifest for each experiment. An earlier source wins a conflict."""

    def __init__(self, sources: Sequence[Store]) -> None:
        self.tables: dict[str, dict[str, Row]] = {"code": {}, "datasets": {}, "runs": {}}
        self.conflicts: list[Conflict] = []
        self._draws: dict[str, list[str]] = defaultdict(list)  # generator and seed → distinct data sets
        self._first_copy: dict[str, str] = {}  # a data set's key → that of the first with the same data
        versions: dict[str, dict[str, Manifest]] = defaultdict(dict)
        for source in sources:
            for name, manifest in self._read(source).items():
                versions[name][str(source.folder)] = manifest
        self.manifests = {name: self._merge(name, manifests) for name, manifests in versions.items()}

    def write_to(self, store: Store) -> None:
        """Copy every row, also those that no report shows."""
        store.save((table, row) for table, rows in self.tables.items() for row in rows.values())
        store.save_manifests(self.manifests, ())

    def _read(self, source: Store) -> dict[str, Manifest]:
        """Take over a source's rows, and return its manifests with the keys that the rows have here."""
        self.tables["code"] |= source.rows("code")
        datasets, runs = self.tables["datasets"], self.tables["runs"]
        renamed: dict[str, str] = {}  # where one key stands for different things
        for key, row in source.rows("datasets").items():
            if key in datasets and not _same_data(datasets[key], row):
                renamed[key] = digest(key, row["truth"], row.get("checksum"))
            self._add_dataset(row | {"key": renamed.get(key, key)})
        for key, row in source.rows("runs").items():
            if row["dataset"] in renamed or _results_differ(runs.get(key), row):
                renamed[key] = digest(key, renamed.get(row["dataset"]), row["output"])
            row |= {"key": renamed.get(key, key), "dataset": renamed.get(row["dataset"], row["dataset"])}
            if not _is_result(runs.get(row["key"])):
                runs[row["key"]] = row
        manifests = source.manifests()
        for manifest in manifests.values():
            for entry in manifest["entries"]:
                entry["datasets"] = [renamed.get(key, key) for key in entry["datasets"]]
                entry["runs"] = [renamed.get(key, key) for key in entry["runs"]]
            for step in manifest["computed"]:
                step["run"] = renamed.get(step["run"], step["run"])
        return manifests

    def _add_dataset(self, row: Row) -> None:
        datasets, key = self.tables["datasets"], row["key"]
        if key in datasets:
            return
        datasets[key] = row
        earlier = self._draws[_draw_of(row)]
        self._first_copy[key] = next((other for other in earlier if _same_data(datasets[other], row)), key)
        if self._first_copy[key] == key:
            earlier.append(key)

    def _merge(self, name: str, versions: dict[str, Manifest]) -> Manifest:
        """Return the manifest that shows each method, setting and repetition of the versions once."""
        manifest = combined_manifest(versions)
        manifest["entries"] = self._merge_entries(name, versions, manifest["axes"])
        manifest["computed"] = self._merge_tables(name, versions)
        count = sum(conflict.experiment == name for conflict in self.conflicts)
        if count:
            note = f"The merged folders have {counted(count, 'conflict')}; see conflicts.csv."
            manifest["notes"].append(note)
        return manifest

    def _merge_entries(self, name: str, versions: dict[str, Manifest], axes: dict[str, Any]) -> list[Row]:
        entries: dict[tuple[Any, ...], Row] = {}
        shown_data: dict[tuple[Any, ...], str] = {}  # by point and repetition
        for source, version in versions.items():
            for entry in version["entries"]:
                columns = entry["columns"]
                point = (*point_of(columns, axes), f"seed={columns['seed']}")
                merged = entries.setdefault((point, columns["method"]), entry | {"datasets": [], "runs": []})
                for repetition, (key, run) in enumerate(zip(entry["datasets"], entry["runs"], strict=True)):
                    dataset, problem = self._first_copy.get(key, key), None
                    was_drawn = key in self._first_copy
                    if was_drawn and shown_data.setdefault((point, repetition), dataset) != dataset:
                        problem = "The same seed gave other data, which is not paired with the earlier."
                    if repetition == len(merged["runs"]):
                        merged["datasets"].append(dataset)
                        merged["runs"].append(run)
                    elif self._improves_on(merged["runs"][repetition], run):
                        merged["datasets"][repetition], merged["runs"][repetition] = dataset, run
                    elif not problem and self._disagree(merged["runs"][repetition], run):
                        problem = "The method gave another answer on the same data. The earlier is shown."
                    if problem:
                        setting = ", ".join([*point, f"repetition {repetition}"])
                        self.conflicts.append(Conflict(name, columns["method"], setting, source, problem))
        return list(entries.values())

    def _merge_tables(self, name: str, versions: dict[str, Manifest]) -> list[Row]:
        tables: dict[str, Row] = {}
        for source, version in versions.items():
            for table in version["computed"]:
                merged = tables.setdefault(digest(table["name"], table["columns"]), dict(table))
                if self._improves_on(merged["run"], table["run"]):
                    merged["run"] = table["run"]
                elif self._disagree(merged["run"], table["run"]):
                    problem = "The computed table differs. The earlier is shown."
                    self.conflicts.append(Conflict(name, table["name"], "", source, problem))
        return list(tables.values())

    def _improves_on(self, shown: str, run: str) -> bool:
        """Return whether a run is stored, and the one that is shown so far has no result."""
        runs = self.tables["runs"]
        return run in runs and not _is_result(runs.get(shown))

    def _disagree(self, shown: str, run: str) -> bool:
        return _results_differ(self.tables["runs"].get(shown), self.tables["runs"].get(run))


def _draw_of(dataset: Row) -> str:
    setting = json.loads(dataset["setting"])
    return digest(setting["generator"], setting["seed"], setting["repetition"])


def _same_data(first: Row, second: Row) -> bool:
    """Compare two data sets of one draw. Those of release 0.1.0 have no checksum, so their truth must do."""
    if first.get("checksum") and second.get("checksum"):
        return first["checksum"] == second["checksum"]
    if first["key"] != second["key"] and '"(file)"' in first["setting"]:  # two files may share a truth
        return False
    return read_truth(first["truth"]) == read_truth(second["truth"])


def _is_result(run: Row | None) -> bool:
    return run is not None and run["status"] == "ok"


def _results_differ(first: Row | None, second: Row | None) -> bool:
    if not (first and second and _is_result(first) and _is_result(second)):
        return False
    outputs = [json.loads(run["output"]) for run in (first, second)]
    if first["dataset"]:  # a note is wording, and the other fields are not in every release
        outputs = [[finding[:-1] for finding in output["findings"]] for output in outputs]
    return not _close(*outputs)


def _close(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return _close(sorted(first.items()), sorted(second.items()))
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        both_undefined = math.isnan(first) and math.isnan(second)
        return both_undefined or math.isclose(first, second, rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12)
    return first == second
