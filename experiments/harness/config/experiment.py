"""One experiment's configuration, with its values checked."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coco.errors import InputError, require_choice, require_count, require_probability
from coco.metrics import METRICS
from experiments.harness.config.factory import locate
from experiments.harness.config.setting import Setting, flatten
from experiments.harness.store import MEASURES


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
class Experiment:
    """The keys of conf/config.yaml, and what the command line says about them."""

    name: str
    overrides: dict  # the command line's values by their dotted keys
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
        require_count("seed", self.seed, 0)
        require_count("repetitions", self.repetitions, 1)
        if self.points is not None:
            require_count("points", self.points, 1)
        Limits(self.time_limit, self.memory_limit)  # which checks them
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

    @property
    def fixed_parameters(self) -> Setting:
        """The parameters of the generator and the methods that the command line sets."""
        values = flatten(self.overrides)
        return {key: values[key] for key in values if key.startswith(("generator.", "method."))}

    @property
    def has_grid_override(self) -> bool:
        """Whether the command line gives a grid."""
        return any(key.partition(".")[0] == "grid" for key in self.overrides)
