"""One experiment's configuration, checked, and the settings that its panels span."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coco.errors import InputError, require_choice, require_count, require_probability
from coco.metrics import METRICS
from experiments.harness.config.factory import Factory, conform, locate
from experiments.harness.store import MEASURES

Setting = dict[str, Any]  # generator.n_rows → 100, method.coco.alpha → 0.01; later keys win
Lister = Callable[[Setting, str], list[Any]]


@dataclass(frozen=True)
class Panel:
    """A part of an experiment, whose settings are the product set × cases × zip × grid."""

    set: dict = field(default_factory=dict)
    cases: dict = field(default_factory=dict)
    zip: dict = field(default_factory=dict)
    grid: dict = field(default_factory=dict)
    methods: tuple | None = None
    repetitions: int | None = None


@dataclass(frozen=True)
class Limits:
    """The time and memory that one run may take."""

    seconds: float
    gigabytes: float

    def __post_init__(self) -> None:
        for name, value in (("time_limit", self.seconds), ("memory_limit", self.gigabytes)):
            if not value > 0:
                raise InputError(f"{name} must be above 0, not {value:g}.")

    @property
    def megabytes(self) -> float:
        return self.gigabytes * 1024


@dataclass(frozen=True)
class Tuning:
    """How the values under a method's `tune` key are compared."""

    metric: str
    repetitions: int  # data sets for each setting; with 0, nothing is tuned
    panels: tuple  # the panels to tune on; empty means all
    false_alarms: float  # the share of clean data sets on which a candidate may raise an alarm

    def __post_init__(self) -> None:
        require_choice("metric for tuning", self.metric, METRICS)
        require_count("tuning.repetitions", self.repetitions, 0)
        require_probability("tuning.false_alarms", self.false_alarms)


@dataclass(frozen=True)
class Point:
    """One setting of a panel, with the methods that run there."""

    panel: str
    case: str | None
    setting: Setting
    varied: tuple[str, ...]  # keys of the setting, the x axis first
    methods: tuple[str, ...]
    repetitions: int


@dataclass(frozen=True)
class Experiment:
    """The keys of conf/config.yaml, and how the command line chose them."""

    name: str
    typed: dict  # the command line's values by dotted key; they win over panels
    swept: tuple  # those of its keys that take several values under -m
    out: Path | int | None
    seed: int
    repetitions: int
    size: str
    jobs: int | None
    dask: str | None
    time_limit: float
    memory_limit: float
    generator: dict
    methods: tuple
    method: dict
    tuning: Tuning
    grid: dict
    panels: dict
    only: tuple
    compute: dict
    parts: tuple
    title: str | None
    description: str | None
    metrics: tuple
    reference: str | None
    report: str | None
    options: dict
    points: int | None
    quick: dict

    def __post_init__(self) -> None:
        require_choice("size", self.size, ("full", "quick"))
        for name, least in (("seed", 0), ("repetitions", 1), ("points", 1)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise InputError(f"{name} must be at least {least}, not {value}.")
        Limits(self.time_limit, self.memory_limit)
        if self.jobs not in (None, -1):
            require_count("jobs", self.jobs, 1)
        if not self.metrics:
            raise InputError("metrics needs at least one name, such as [f1].")
        for metric in self.metrics:
            if "." not in str(metric):
                require_choice("metric", metric, (*METRICS, *MEASURES))
        for panel in (*self.only, *self.tuning.panels):
            require_choice("panel", panel, self.panels or ["main"])

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)

    @property
    def report_functions(self) -> list[Callable[..., Any]]:
        """The user's metrics and the drawing function, which only read stored results."""
        names = [str(metric) for metric in self.metrics if "." in str(metric)]
        return [locate(name) for name in filter(None, [*names, self.report])]

    def all_points(self, listed_by: Lister) -> Iterator[Point]:
        """Yield every panel's points. `listed_by` gives the values of an axis that the generator lists."""
        for key in qualified(self.grid) if self.typed_grid else ():
            if key in self.typed and f"grid.{key.removeprefix('generator.')}" in self.typed:
                raise InputError(f"{key} is given both one value and a grid.")
        base = flat({"generator": self.generator, "method": self.method})
        pinned = self.pinned
        for name, given in (self.panels or {"main": {}}).items():
            if given is None or (self.only and name not in self.only):
                continue
            panel: Panel = Factory.checked(Panel, conform(f"Panel {name}", given, dict)).build()
            methods = self.methods if panel.methods is None or "methods" in self.typed else panel.methods
            for case, changes in (panel.cases or {None: {}}).items():
                if changes is None:
                    continue
                changes = conform(f"Case {case}", changes, dict)
                start = layered(base, qualified(panel.set), qualified(changes))
                for steps in self._steps(self._axes(panel, pinned), start | pinned, listed_by):
                    setting = layered(start, *map(flat, steps), pinned)
                    yield Point(
                        str(name),
                        None if case is None else _case_name(str(case), qualified(changes), setting),
                        setting,
                        tuple(key for step in steps for key in flat(step)),
                        tuple(dict.fromkeys(map(str, methods))),
                        self._repetitions(panel),
                    )

    def _axes(self, panel: Panel, pinned: Setting) -> list[Setting]:
        """Return groups of lists that move together. One value on the command line replaces its list."""
        grid = qualified(panel.grid) | qualified(self.grid)
        linked = {key: values for key, values in qualified(panel.zip).items() if key not in grid}
        groups = (linked, *({key: values} for key, values in grid.items()))
        axes = []
        for group in filter(None, groups):
            lengths = [len(v) for key, v in group.items() if key not in pinned and isinstance(v, list)]
            axes.append(
                group | {key: [pinned[key]] * max(lengths, default=1) for key in group if key in pinned}
            )
        return axes

    def _steps(
        self, axes: list[Setting], setting: Setting, listed_by: Lister
    ) -> Iterator[tuple[Setting, ...]]:
        """Yield the product of the axes. A list that the generator gives depends on the axes before it."""
        if not axes:
            yield ()
            return
        lists = {key: listed_by(setting, v) if isinstance(v, str) else v for key, v in axes[0].items()}
        for key, values in lists.items():
            if not isinstance(values, list | tuple) or not values:
                raise InputError(f"{key} needs a list of values to vary over, such as [1,2], not {values!r}.")
        if len(set(map(len, lists.values()))) > 1:
            raise InputError(f"The lists of {' and '.join(lists)} go together and must be equally long.")
        steps = [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
        steps = list({repr(step): step for step in steps}.values())
        typed = self.typed_grid and any(key in qualified(self.grid) for key in lists)
        for step in steps if typed else thinned(steps, self.points):
            yield from ((step, *rest) for rest in self._steps(axes[1:], setting | flat(step), listed_by))

    @property
    def pinned(self) -> Setting:
        """The parameters of the generator and the methods that the command line sets."""
        return {key: v for key, v in flat(self.typed).items() if key.startswith(("generator.", "method."))}

    @property
    def typed_grid(self) -> bool:
        """Whether the command line gives a grid."""
        return any(key.partition(".")[0] == "grid" for key in self.typed)

    def _repetitions(self, panel: Panel) -> int:
        if panel.repetitions is None or "repetitions" in self.typed:
            return self.repetitions
        if panel.repetitions < 1:
            raise InputError(f"repetitions must be at least 1, not {panel.repetitions}.")
        return min(panel.repetitions, self.repetitions) if self.size == "quick" else panel.repetitions


def flat(nested: Mapping[str, Any], prefix: str = "") -> Setting:
    """Return nested values by dotted keys, with `_target_` spelt `use`."""
    result: Setting = {}
    for name, value in nested.items():
        key = re.sub(r"\b_target_$", "use", f"{prefix}{name}")
        result |= flat(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return result


def unflat(setting: Setting) -> dict[str, Any]:
    """Return values by dotted keys as nested dictionaries."""
    nested: dict[str, Any] = {}
    for key, value in setting.items():
        *path, last = key.split(".")
        level = nested
        for name in path:
            level = level.setdefault(name, {})
            if not isinstance(level, dict):
                raise InputError(f"{key} cannot be set, because {name} is {level!r}.")
        level[last] = value
    return nested


def under(prefix: str, setting: Setting) -> Setting:
    """Return the keys that start with the prefix, without it."""
    return {key.removeprefix(prefix): value for key, value in setting.items() if key.startswith(prefix)}


def qualified(given: Mapping[str, Any]) -> Setting:
    """Return a panel's values by their full keys. A bare key is a parameter of the generator."""

    def full(key: str) -> str:
        if key == "generator":
            return "generator.use"
        return key if key.startswith(("generator.", "method.")) else f"generator.{key}"

    return {full(key): value for key, value in flat(given).items()}


def layered(*layers: Setting) -> Setting:
    """Return the settings merged, where later ones win and their keys come last."""
    result: Setting = {}
    for layer in layers:
        result = {key: value for key, value in result.items() if key not in layer} | layer
    return result


def _case_name(name: str, own: Setting, setting: Setting) -> str:
    """A case whose values were overridden must not pass for what its name says."""
    overridden = [f"{key}={setting[key]}" for key, value in own.items() if setting[key] != value]
    return f"{name}, but {', '.join(overridden)}" if overridden else name


def thinned(steps: list[Setting], count: int | None) -> list[Setting]:
    """Return at most `count` steps, evenly spread from the first to the last."""
    if count is None or len(steps) <= count:
        return steps
    return [steps[round(index * (len(steps) - 1) / max(count - 1, 1))] for index in range(count)]
