"""Combining the manifests that several stores have of one experiment, so that no mean mixes settings."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from experiments.harness.store.database import Manifest

Columns = Mapping[str, Any]

NOT_AXES = ("panel", "method", "parameters", "knowledge", "oracle", "seed")


def combined_manifest(versions: Mapping[str, Manifest]) -> Manifest:
    """Return the combined manifest, but for its entries.

    `versions` holds the manifests by their source folders. Methods whose names clash are renamed in it.
    """
    manifests = list(versions.values())
    axes = _axes(manifests)
    _rename_variants(versions, axes)
    first = manifests[0]
    shared_notes = [
        note for note in first["notes"] if all(note in manifest["notes"] for manifest in manifests)
    ]
    own_notes = [
        f"In {source}: {note}"
        for source, manifest in versions.items()
        for note in manifest["notes"]
        if note not in shared_notes
    ]
    methods: dict[str, Any] = {}
    for manifest in manifests:
        methods |= {name: style for name, style in manifest["methods"].items() if name not in methods}
    has_added_axes = any(axes[panel] != names for panel, names in first["axes"].items())
    return first | {
        "report": None if has_added_axes else first["report"],  # its own report would average over them
        "command": "; ".join(_distinct(manifest["command"] for manifest in manifests)),
        "release": ", ".join(_distinct(manifest["release"] for manifest in manifests)),
        "metrics": _distinct(metric for manifest in manifests for metric in manifest["metrics"]),
        "tuning": _distinct(row for manifest in manifests for row in manifest.get("tuning", ())),
        "notes": shared_notes + own_notes,
        "axes": axes,
        "methods": methods,
    }


def point_of(columns: Columns, axes: Mapping[str, list[str]]) -> tuple[str, ...]:
    """Return an entry's panel and its value on each axis."""
    return (columns["panel"], *(f"{axis}={columns.get(axis)}" for axis in axes[columns["panel"]]))


def _axes(manifests: list[Manifest]) -> dict[str, list[str]]:
    """Return each panel's axes, with a new one for each parameter on which the sources differ."""
    axes: dict[str, list[str]] = {}
    for manifest in manifests:
        for panel, names in manifest["axes"].items():
            axes[panel] = _distinct([*axes.get(panel, ()), *names])
    settings = [entry["columns"] for manifest in manifests for entry in manifest["entries"]]
    for name in _distinct(name for columns in settings for name in columns if name not in NOT_AXES):
        values = defaultdict(set)
        for columns in settings:
            if name in columns:
                values[point_of(columns, axes)].add(columns[name])
        for panel in {point[0] for point, found in values.items() if len(found) > 1}:
            axes[panel].append(name)
    return axes


def _rename_variants(versions: Mapping[str, Manifest], axes: Mapping[str, list[str]]) -> None:
    """Where one name stands for other parameters or knowledge in a later source, add the source's name."""
    earlier: dict[tuple[Any, ...], Columns] = {}
    for source, manifest in versions.items():
        settings = [entry["columns"] for entry in manifest["entries"]]
        clashing = {
            columns["method"]
            for columns in settings
            if _differ(earlier.get((point_of(columns, axes), columns["method"]), columns), columns)
        }
        for name in sorted(clashing):
            style = manifest["methods"].pop(name)
            manifest["methods"][f"{name} ({source})"] = style | {"label": f"{style['label']} ({source})"}
        for columns in settings:
            if columns["method"] in clashing:
                columns["method"] += f" ({source})"
            earlier.setdefault((point_of(columns, axes), columns["method"]), columns)


def _differ(first: Columns, second: Columns) -> bool:
    """Return whether two methods differ. A parameter that only one release has is no difference."""
    ours, theirs = (json.loads(columns["parameters"]) for columns in (first, second))
    changed = any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())
    return changed or first["knowledge"] != second["knowledge"]


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
