"""Tables of how the results came about: failed runs, tuning, commands and library versions."""

import json
from collections import defaultdict
from typing import Any

import pandas as pd

from experiments.report.results import Results
from experiments.report.styles import value_text

FAILURE = ["experiment", "method", "setting", "status", "message"]


def failures(results: Results) -> pd.DataFrame:
    """Return the runs and compute steps without a result, counted by setting and cause."""
    rows = []
    for name, manifest in results.manifests.items():
        runs = results.runs(name)
        for run in runs[runs["status"] != "ok"].to_dict("records"):
            setting = ", ".join(f"{axis}={value_text(run[axis])}" for axis in manifest["axes"][run["panel"]])
            rows.append(run | {"setting": setting})
        outcomes = results.outcomes([step["run"] for step in manifest["computed"]]).to_dict("records")
        for step, outcome in zip(manifest["computed"], outcomes, strict=True):
            if outcome["status"] != "ok":
                rows.append(outcome | step | {"experiment": name, "method": step["name"], "setting": ""})
    table = pd.DataFrame(rows, columns=[*FAILURE, "run"]).astype(object).fillna("")
    groups = table.groupby(FAILURE, sort=False).agg(runs=("run", "size"), log=("run", "first")).reset_index()
    return groups.assign(log=groups["log"].map(results.store.logs()))  # of the group's first run


def tuning(manifest: dict[str, Any]) -> pd.DataFrame:
    """Return a row for each set of parameters that was tried on the tuning seeds."""
    return pd.DataFrame([row["columns"] | row for row in manifest["tuning"]]).drop(columns="columns")


def provenance(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table with a row for each experiment, and one with a row for each library."""
    experiments, codes = [], set()
    for name, manifest in results.manifests.items():
        keys = [*results.runs(name)["run"], *(step["run"] for step in manifest["computed"])]
        rows = results.outcomes(list(dict.fromkeys(keys)))
        codes.update(rows["code"].dropna())
        experiments.append(
            {
                "Experiment": name,
                "Size": manifest["size"],
                "Runs finished": f"{(rows['status'] == 'ok').sum():,} of {len(rows):,}",
                "CPU seconds": float(rows["cpu_seconds"].sum()),
                "Limits": f"{manifest['time_limit']:g} s, {manifest['memory_limit']:g} GB",
                "Last run (UTC)": max(rows["finished"].dropna(), default=""),
                "Source hashes": " ".join(sorted({code[:8] for code in rows["code"].dropna()})),
                "Command": manifest["command"],
            }
        )
    versions = defaultdict(set)
    for manifest in results.manifests.values():
        versions["coco-confounding"].add(manifest["release"])
    for key, text in results.store.select("SELECT key, versions FROM code"):
        if key in codes:
            for library, version in json.loads(text).items():
                versions[library].add(version)
    libraries = [(library, ", ".join(sorted(found))) for library, found in sorted(versions.items())]
    return pd.DataFrame(experiments), pd.DataFrame(libraries, columns=["Package", "Version"])
