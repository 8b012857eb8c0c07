"""One experiment's layout from those of several stores, such that no mean mixes different settings."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

Layout = dict[str, Any]
Columns = Mapping[str, Any]

NOT_AXES = ("panel", "method", "parameters", "knowledge", "oracle", "seed")


def combined_layout(versions: Mapping[str, Layout]) -> Layout:
    """Return all but the entries. In `versions`, which are by source, methods that clash are renamed."""
    layouts = list(versions.values())
    axes = _axes(layouts)
    _rename_variants(versions, axes)
    first = layouts[0]
    shared_notes = [note for note in first["notes"] if all(note in layout["notes"] for layout in layouts)]
    own_notes = [
        f"In {source}: {note}"
        for source, layout in versions.items()
        for note in layout["notes"]
        if note not in shared_notes
    ]
    methods: dict[str, Any] = {}
    for layout in layouts:
        methods |= {name: shown for name, shown in layout["methods"].items() if name not in methods}
    has_added_axes = any(axes[panel] != names for panel, names in first["axes"].items())
    return first | {
        "report": None if has_added_axes else first["report"],  # its own report would average over them
        "command": "; ".join(_distinct(layout["command"] for layout in layouts)),
        "release": ", ".join(_distinct(layout["release"] for layout in layouts)),
        "metrics": _distinct(metric for layout in layouts for metric in layout["metrics"]),
        "tuning": _distinct(row for layout in layouts for row in layout.get("tuning", ())),
        "notes": shared_notes + own_notes,
        "axes": axes,
        "methods": methods,
    }


def point_of(columns: Columns, axes: Mapping[str, list[str]]) -> tuple[str, ...]:
    """Return an entry's panel and its value on each axis."""
    return (columns["panel"], *(f"{axis}={columns.get(axis)}" for axis in axes[columns["panel"]]))


def _axes(layouts: list[Layout]) -> dict[str, list[str]]:
    """Return each panel's axes, with a new one for each parameter on which the sources differ."""
    axes: dict[str, list[str]] = {}
    for layout in layouts:
        for panel, names in layout["axes"].items():
            axes[panel] = _distinct([*axes.get(panel, ()), *names])
    settings = [entry["columns"] for layout in layouts for entry in layout["entries"]]
    for name in _distinct(name for columns in settings for name in columns if name not in NOT_AXES):
        values = defaultdict(set)
        for columns in settings:
            if name in columns:
                values[point_of(columns, axes)].add(columns[name])
        for panel in {point[0] for point, found in values.items() if len(found) > 1}:
            axes[panel].append(name)
    return axes


def _rename_variants(versions: Mapping[str, Layout], axes: Mapping[str, list[str]]) -> None:
    """Where one name stands for other parameters or knowledge in a later source, add the source's name."""
    earlier: dict[tuple[Any, ...], Columns] = {}
    for source, layout in versions.items():
        settings = [entry["columns"] for entry in layout["entries"]]
        clashing = {
            columns["method"]
            for columns in settings
            if _differ(earlier.get((point_of(columns, axes), columns["method"]), columns), columns)
        }
        for name in sorted(clashing):
            shown = layout["methods"].pop(name)
            layout["methods"][f"{name} ({source})"] = shown | {"label": f"{shown['label']} ({source})"}
        for columns in settings:
            if columns["method"] in clashing:
                columns["method"] += f" ({source})"
            earlier.setdefault((point_of(columns, axes), columns["method"]), columns)


def _differ(first: Columns, second: Columns) -> bool:
    """A parameter that only one release has is no difference."""
    ours, theirs = (json.loads(columns["parameters"]) for columns in (first, second))
    changed = any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())
    return changed or first["knowledge"] != second["knowledge"]


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
