"""From a command line to the experiments that it asks for, through Hydra's grammar and composition."""

import math
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any

from hydra import compose
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, ValueType
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from coco.errors import InputError, require_choice, unknown_name
from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.experiment import Experiment, Tuning
from experiments.harness.config.factory import Factory, conform, parameters
from experiments.harness.config.groups import as_input_error, packaged_configs, plain, quoted, searchpath

MAX_POINTS = 10_000
KEYS = [key for key in parameters(Experiment) if key not in ("name", "typed", "swept")]
OPEN = ("generator", "method", "grid", "panels", "compute", "quick")  # checked later, against the classes
WORD = re.compile(r"""\s*(?:'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^][{}(),:'"]+)""")  # a value, or an item in one


def for_hydra(overrides: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """Return the overrides in Hydra's spelling, so that users need no `+` and no quotes round a path."""
    spelt = []
    for override in overrides:
        key, equals, value = override.partition("=")
        name = key.lstrip("+~")
        if not equals and not key.startswith("~"):
            raise InputError(f"Write {override!r} as key=value, such as experiment=sweep.")
        if name.partition(".")[0] in OPEN and not key.startswith("~"):
            key = "++generator.use" if name == "generator" and not value.startswith("{") else f"++{name}"
        if name in ("out", "data", "graph", "targets", "context") and not value.startswith(("'", '"')):
            value = value if value == "null" else quoted(value)
        value = WORD.sub(_quoted_if_foreign, value)
        spelt.append(f"{key}{equals}{value}")
    return [*spelt, *searchpath(folders)]


def _quoted_if_foreign(match: re.Match[str]) -> str:
    """Hydra's grammar takes letters beyond ASCII only in quotes."""
    word = match[0].strip()
    return match[0] if word.isascii() or word.startswith(("'", '"')) else quoted(word)


def show_config(overrides: Sequence[str], part: str) -> None:
    """Print the composed configuration: `job`, `hydra` or `all`."""
    with as_input_error(), packaged_configs():
        GlobalHydra.instance().hydra.show_cfg("config", list(overrides), part, None)  # type: ignore[union-attr]


def launcher_config(overrides: Sequence[str]) -> dict[str, Any]:
    """Return the launcher's keys. Refuse a launcher that is not installed, and a key that it lacks."""
    lines = [line for line in overrides if line.lstrip("+").startswith("hydra")]
    with as_input_error(), packaged_configs():
        config = compose("config", ["~experiment", *lines], return_hydra_config=True)
    return dict(config.hydra.launcher.items_ex(resolve=False))


def experiments_of(overrides: Sequence[str], multirun: bool, catalogue: Catalogue) -> list[Experiment]:
    """Return an experiment for each point of a sweep and part of a suite, from `for_hydra`'s overrides."""
    with as_input_error(), packaged_configs():
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        parsed = parser.parse_overrides(list(overrides))
        swept = tuple(override.key_or_group for override in parsed if override.is_sweep_override())
        if swept and not multirun:
            advice = "Add -m to sweep them, or write a list as [a,b]."
            raise InputError(f"{swept[0]} has several values. {advice}")
        choices = [list(islice(_lines(override), MAX_POINTS + 1)) for override in parsed]
        if math.prod(map(len, choices)) > MAX_POINTS:
            raise InputError(
                f"The sweep has more than the limit of {MAX_POINTS:,} points. Write it as a grid."
            )
        sweep = Sweep(parser, swept, list(catalogue.files("experiment")))
        return [found for point in product(*choices) for found in sweep.experiments(point)]


@dataclass
class Sweep:
    """Composes the experiments at the points of one command line."""

    parser: OverridesParser
    swept: tuple[str, ...]
    known: list[str]
    _composed: dict[tuple[str, ...], DictConfig] = field(default_factory=dict)

    def experiments(self, point: Sequence[str], suites: tuple[str, ...] = ()) -> Iterator[Experiment]:
        """Yield the experiment that a point names, or each of its parts."""
        others = [line for line in point if key_of(line) != "experiment"]
        name = next((line.partition("=")[2] for line in reversed(point) if line not in others), None)
        if name is None:
            raise InputError(
                f"Name an experiment, as in experiment=sweep. Choose from {', '.join(self.known)}."
            )
        require_choice("experiment", name, self.known)
        if name in suites:
            raise InputError(f"The experiment {name!r} is a part of itself.")
        lines = [line for line in others if not is_for_launcher(line)]
        config = self._config(name, lines)
        if not config.parts:
            yield _experiment(config, name, lines, self.swept)
        inherited = ["size=quick"] if config.size == "quick" else []
        for part in config.parts:
            yield from self.experiments([f"experiment={part}", *inherited, *others], (*suites, name))

    def _config(self, name: str, lines: list[str]) -> DictConfig:
        """Hydra takes 0.1 s to compose, so points that differ only in plain values share one composition."""
        swept = {
            line: self.parser.parse_override(line).value() for line in lines if key_of(line) in self.swept
        }
        values = {key_of(line): value for line, value in swept.items() if not isinstance(value, dict)}
        shape = (name, *(key_of(line) if key_of(line) in values else line for line in lines))
        if shape not in self._composed:
            self._composed[shape] = _compose(name, lines)
        config = deepcopy(self._composed[shape])
        for key, value in values.items():
            OmegaConf.update(config, key, value, force_add=True)
        return config


def key_of(override: str) -> str:
    """Return the key that an override sets."""
    return override.partition("=")[0].lstrip("+")


def is_for_launcher(override: str) -> bool:
    """Return whether an override chooses or configures a launcher."""
    return key_of(override).startswith(("hydra/launcher", "hydra.launcher"))


def _lines(override: Override) -> Iterator[str]:
    if override.value_type is ValueType.GLOB_CHOICE_SWEEP and override.key_or_group != "experiment":
        raise InputError("glob() works only for experiment=. List the names, as in generator=eq3,family.")
    if override.is_sweep_override():
        yield from (f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator())
    else:
        yield str(override.input_line)


def _compose(name: str, lines: list[str]) -> DictConfig:
    try:
        return compose("config", [f"experiment={name}", *lines])
    except HydraException:  # for a misspelt key, Hydra would advise adding it with a +
        bare = compose(
            "config", [f"experiment={name}", *(line for line in lines if line.startswith("hydra."))]
        )
        for key in (
            key_of(line).partition(".")[0] for line in lines if not line.startswith(("+", "~", "hydra"))
        ):
            if key not in bare:
                hint = f"A parameter is written generator.{key} or method.{key}."
                raise InputError(f"{unknown_name('key', key, map(str, bare))} {hint}") from None
        raise


def _experiment(config: DictConfig, name: str, lines: Sequence[str], swept: tuple[str, ...]) -> Experiment:
    OmegaConf.set_struct(config, False)
    if "experiment" in config:
        raise InputError(f"The file of experiment {name!r} must start with the line: # @package _global_")
    keys = [key for key in map(key_of, lines) if not key.startswith(("~", "hydra"))]
    typed = {key: plain(OmegaConf.select(config, key)) for key in keys}
    if config.size == "quick":
        repetitions = config.repetitions
        config.merge_with(config.quick)
        if isinstance(repetitions, int):
            config.repetitions = min(config.repetitions, repetitions)
        for key, value in typed.items():
            OmegaConf.update(config, key, value, merge=False)
    inputs = config.pop("inputs", None) or []
    for key in map(str, config):
        if key not in inputs:
            require_choice(f"key in experiment {name}:", key, KEYS)
        elif OmegaConf.is_missing(config, key):
            raise InputError(f"Experiment {name} needs {key}=…")
    values = {key: value for key, value in plain(config).items() if key in KEYS}
    for key in ("methods", "metrics", "only"):
        if isinstance(values.get(key), str):
            values[key] = [values[key]]
    values["tuning"] = Factory.checked(Tuning, conform("tuning", values["tuning"], dict)).build()
    return Factory.checked(Experiment, values | {"name": name, "typed": typed, "swept": swept}).build()
