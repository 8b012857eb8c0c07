"""The settings that an experiment's panels span."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from coco.errors import InputError, require_count
from experiments.harness.config.experiment import Experiment
from experiments.harness.config.factory import build_checked, convert
from experiments.harness.config.setting import Setting, flatten

# Returns the values of an axis that names an attribute of the generator, as in `grid: {hide: hideable}`.
AxisLookup = Callable[[Setting, str], list[Any]]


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
class Point:
    """One setting of a panel, with the methods that run there."""

    panel: str
    case: str | None
    setting: Setting
    varied: tuple[str, ...]  # keys of the setting, the x axis first
    methods: tuple[str, ...]
    repetitions: int


def points_of(experiment: Experiment, look_up: AxisLookup) -> Iterator[Point]:
    """Yield the points of every panel. What the command line sets wins over what a panel sets."""
    overrides, fixed = experiment.overrides, experiment.fixed_parameters
    for key in _full_keys(experiment.grid):
        if key in overrides and f"grid.{key.removeprefix('generator.')}" in overrides:
            raise InputError(f"{key} is given both one value and a grid.")
    base = flatten({"generator": experiment.generator, "method": experiment.method})
    for name, given in (experiment.panels or {"main": {}}).items():
        if given is None or (experiment.only and name not in experiment.only):
            continue
        panel: Panel = build_checked(Panel, convert(f"Panel {name}", given, dict))
        methods = experiment.methods if panel.methods is None or "methods" in overrides else panel.methods
        methods = tuple(dict.fromkeys(map(str, methods)))
        axes, repetitions = _axes(experiment, panel), _repetitions(experiment, panel)
        for case, changes in (panel.cases or {None: {}}).items():
            if changes is None:
                continue
            changes = _full_keys(convert(f"Case {case}", changes, dict))
            start = _merged(base, _full_keys(panel.set), changes)
            for varied in _product(experiment, axes, start | fixed, look_up):
                setting = _merged(start, varied, fixed)
                case_name = None if case is None else _case_name(str(case), changes, setting)
                yield Point(str(name), case_name, setting, tuple(varied), methods, repetitions)


def _axes(experiment: Experiment, panel: Panel) -> list[Setting]:
    """Return the axes, each of lists that move together. One value on the command line replaces its list."""
    fixed = experiment.fixed_parameters
    grid = _full_keys(panel.grid) | _full_keys(experiment.grid)
    zipped = {key: values for key, values in _full_keys(panel.zip).items() if key not in grid}
    axes = [zipped] if zipped else []
    axes += [{key: values} for key, values in grid.items()]
    for axis in axes:
        lengths = [len(v) for key, v in axis.items() if key not in fixed and isinstance(v, list)]
        for key in axis.keys() & fixed.keys():
            axis[key] = [fixed[key]] * max(lengths, default=1)
    return axes


def _product(
    experiment: Experiment, axes: list[Setting], setting: Setting, look_up: AxisLookup
) -> Iterator[Setting]:
    """Yield the product of the axes. A list that the generator gives depends on the axes before it."""
    if not axes:
        yield {}
        return
    lists = {key: look_up(setting, v) if isinstance(v, str) else v for key, v in axes[0].items()}
    for key, values in lists.items():
        if not isinstance(values, list | tuple) or not values:
            raise InputError(f"{key} needs a list of values to vary over, such as [1,2], not {values!r}.")
    if len(set(map(len, lists.values()))) > 1:
        raise InputError(f"The lists of {' and '.join(lists)} go together and must be equally long.")
    steps = [flatten(dict(zip(lists, values, strict=True))) for values in zip(*lists.values(), strict=True)]
    steps = list({repr(step): step for step in steps}.values())
    is_from_command_line = experiment.has_grid_override and lists.keys() & _full_keys(experiment.grid)
    for step in steps if is_from_command_line else _thinned(steps, experiment.points):
        for rest in _product(experiment, axes[1:], setting | step, look_up):
            yield _merged(step, rest)


def _thinned(steps: list[Setting], count: int | None) -> list[Setting]:
    """Return at most `count` steps, evenly spread from the first to the last."""
    if count is None or len(steps) <= count:
        return steps
    return [steps[round(index * (len(steps) - 1) / max(count - 1, 1))] for index in range(count)]


def _repetitions(experiment: Experiment, panel: Panel) -> int:
    if panel.repetitions is None or "repetitions" in experiment.overrides:
        return experiment.repetitions
    require_count("repetitions", panel.repetitions, 1)
    return min(panel.repetitions, experiment.repetitions) if experiment.size == "quick" else panel.repetitions


def _full_keys(given: Mapping[str, Any]) -> Setting:
    """Return a panel's values by their full keys. A bare key is a parameter of the generator."""

    def full(key: str) -> str:
        if key == "generator":
            return "generator.use"
        return key if key.startswith(("generator.", "method.")) else f"generator.{key}"

    return {full(key): value for key, value in flatten(given).items()}


def _merged(*settings: Setting) -> Setting:
    """Return the settings merged, where later ones win and their keys come last."""
    result: Setting = {}
    for setting in settings:
        result = {key: value for key, value in result.items() if key not in setting} | setting
    return result


def _case_name(name: str, changes: Setting, setting: Setting) -> str:
    """Return the name of a case, followed by those of its values that were overridden."""
    overridden = [f"{key}={setting[key]}" for key, value in changes.items() if setting[key] != value]
    return f"{name}, but {', '.join(overridden)}" if overridden else name
