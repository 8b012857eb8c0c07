"""An experiment's manifest: the settings and runs that its report shows, stored as JSON beside the runs."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from experiments.harness.config.catalogue import Method
from experiments.harness.config.experiment import Experiment
from experiments.harness.config.factory import Factory, cell
from experiments.harness.config.points import Point
from experiments.harness.config.setting import flatten
from experiments.harness.store import RESULT_COLUMNS, Manifest

COPIED = ("title", "description", "size", "metrics", "reference", "options", "time_limit", "memory_limit")
NOT_AXES = ("experiment", "methods", "repetitions", "only", "jobs", "time_limit", "memory_limit")


def new_manifest(experiment: Experiment, command: str) -> Manifest:
    """Return a manifest that lists no run yet."""
    # An experiment's own report would average over axes that the command line added, so it gives way.
    has_added_axes = experiment.has_grid_override or swept_columns(experiment)
    manifest: Manifest = {key: getattr(experiment, key) for key in COPIED} | {
        "report": None if has_added_axes else experiment.report,
        "command": command,
        "release": version("coco-confounding"),
        "notes": [],
        "axes": {},
        "methods": {},
        "entries": [],
        "computed": [],
        "tuning": [],
    }
    parameters = experiment.fixed_parameters
    fixed = [f"{key}={value}" for key, value in parameters.items() if key not in experiment.swept]
    if fixed:
        add_notes(manifest, [f"Set on the command line, and so in all that follows: {', '.join(fixed)}."])
    return manifest


def add_notes(manifest: Manifest, notes: Iterable[str]) -> None:
    """Add the notes that the manifest does not have yet."""
    manifest["notes"] = list(dict.fromkeys([*manifest["notes"], *map(str, notes)]))


def add_point(manifest: Manifest, experiment: Experiment, point: Point, generator: Factory) -> dict[str, Any]:
    """Record the axes of the point's panel, and return the point's columns of results.csv."""
    varied = {_column(key): cell(point.setting[key]) for key in point.varied} | swept_columns(experiment)
    axes = list(varied) if point.case is None else ["case", *varied]
    manifest["axes"][point.panel] = list(dict.fromkeys([*manifest["axes"].get(point.panel, ()), *axes]))
    columns = {"panel": point.panel, "case": point.case, "generator": point.setting["generator.use"]}
    parameters = {_column(f"generator.{key}"): value for key, value in generator.setting().items()}
    return columns | varied | parameters


def method_columns(experiment: Experiment, method: Method) -> dict[str, Any]:
    """Return a method's columns of results.csv."""
    return {
        "method": method.name,
        "parameters": json.dumps(method.factory.setting(), ensure_ascii=False),
        "knowledge": method.knowledge,
        "oracle": method.oracle,
        "seed": experiment.seed,
    }


def swept_columns(experiment: Experiment) -> dict[str, Any]:
    """Return this experiment's values of the keys that `-m` varies."""
    swept = {key: experiment.overrides[key] for key in experiment.swept if key in experiment.overrides}
    return {_column(key): cell(value) for key, value in flatten(swept).items() if key not in NOT_AXES}


def _column(key: str) -> str:
    """Return the name in results.csv of a setting's key."""
    if key == "generator.use":
        return "generator"
    bare = key.removeprefix("generator.").removesuffix(".use")
    return key if bare in RESULT_COLUMNS else bare
