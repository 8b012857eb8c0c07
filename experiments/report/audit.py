"""What a reader needs to trust a report: the runs that failed, and what produced the others."""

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
    for name, layout in results.layouts.items():
        runs = results.runs(name)
        for run in runs[runs["status"] != "ok"].to_dict("records"):
            setting = ", ".join(f"{axis}={value_text(run[axis])}" for axis in layout["axes"][run["panel"]])
            rows.append(run | {"setting": setting})
        outcomes = results.outcomes([step["run"] for step in layout["computed"]]).to_dict("records")
        for step, outcome in zip(layout["computed"], outcomes, strict=True):
            if outcome["status"] != "ok":
                rows.append(outcome | step | {"experiment": name, "method": step["name"], "setting": ""})
    table = pd.DataFrame(rows, columns=[*FAILURE, "run"]).astype(object).fillna("")
    groups = table.groupby(FAILURE, sort=False).agg(runs=("run", "size"), log=("run", "first")).reset_index()
    return groups.assign(log=groups["log"].map(results.store.logs()))  # of the group's first run


def tuning(layout: dict[str, Any]) -> pd.DataFrame:
    """Return a row for each set of parameters that was tried on the tuning seeds."""
    return pd.DataFrame([row["columns"] | row for row in layout["tuning"]]).drop(columns="columns")


def provenance(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table with a row for each experiment, and one with a row for each library."""
    experiments, codes = [], set()
    for name, layout in results.layouts.items():
        keys = [*results.runs(name)["run"], *(step["run"] for step in layout["computed"])]
        rows = results.outcomes(list(dict.fromkeys(keys)))
        codes.update(rows["code"].dropna())
        experiments.append(
            {
                "Experiment": name,
                "Size": layout["size"],
                "Runs finished": f"{(rows['status'] == 'ok').sum():,} of {len(rows):,}",
                "CPU seconds": float(rows["cpu_seconds"].sum()),
                "Limits": f"{layout['time_limit']:g} s, {layout['memory_limit']:g} GB",
                "Last run (UTC)": max(rows["finished"].dropna(), default=""),
                "Source hashes": " ".join(sorted({code[:8] for code in rows["code"].dropna()})),
                "Command": layout["command"],
            }
        )
    versions = defaultdict(set)
    for layout in results.layouts.values():
        versions["coco-confounding"].add(layout["release"])
    for key, text in results.store.select("SELECT key, versions FROM code"):
        for library, version in json.loads(text).items() if key in codes else ():
            versions[library].add(version)
    libraries = [(library, ", ".join(sorted(found))) for library, found in sorted(versions.items())]
    return pd.DataFrame(experiments), pd.DataFrame(libraries, columns=["Package", "Version"])
