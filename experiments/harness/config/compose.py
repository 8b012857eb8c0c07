"""Reading the experiments that a command line asks for, with Hydra's override parser and composition."""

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
from experiments.harness.config.factory import build_checked, convert, parameters
from experiments.harness.config.groups import as_input_error, packaged_configs, plain, quoted, searchpath

MAX_POINTS = 10_000
KEYS = [key for key in parameters(Experiment) if key not in ("name", "overrides", "swept")]
# Any key may be set under these without Hydra's `+`. It is checked later, against the class that takes it.
OPEN_KEYS = ("generator", "method", "grid", "panels", "compute", "quick")
TEXT_KEYS = ("out", "data", "graph", "targets", "context")  # their values are never lists or sweeps
WORD = re.compile(r"""\s*(?:'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^][{}(),:'"]+)""")  # a value, or an item in one


def for_hydra(overrides: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """Return the overrides in Hydra's spelling, so that users need no `+` and no quotes round a path."""
    spelt = []
    for override in overrides:
        key, equals, value = override.partition("=")
        name = key.lstrip("+~")
        if not equals and not key.startswith("~"):
            raise InputError(f"Write {override!r} as key=value, such as experiment=sweep.")
        if name.partition(".")[0] in OPEN_KEYS and not key.startswith("~"):
            key = "++generator.use" if name == "generator" and not value.startswith("{") else f"++{name}"
        if name in TEXT_KEYS and value != "null" and not value.startswith(("'", '"')):
            value = quoted(value)
        value = WORD.sub(_quoted_unless_ascii, value)
        spelt.append(f"{key}{equals}{value}")
    return [*spelt, *searchpath(folders)]


def _quoted_unless_ascii(match: re.Match[str]) -> str:
    """Return the word as Hydra's grammar takes it, which allows letters beyond ASCII only in quotes."""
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
            raise InputError(f"{swept[0]} has several values. Add -m to sweep, or write a list as [a,b].")
        choices = [list(islice(_alternatives(override), MAX_POINTS + 1)) for override in parsed]
        if math.prod(map(len, choices)) > MAX_POINTS:
            raise InputError(f"The sweep is past the limit of {MAX_POINTS:,} points. Write it as a grid.")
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
        others = [line for line in point if _key_of(line) != "experiment"]
        names = [line.partition("=")[2] for line in point if _key_of(line) == "experiment"]
        if not names:
            raise InputError(f"Give experiment=NAME. Choose from {', '.join(self.known)}.")
        name = names[-1]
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
        """Compose a point. That takes Hydra 0.1 s, so points that differ only in plain values share it."""
        values = {}
        for line in lines:
            if _key_of(line) in self.swept:
                value = self.parser.parse_override(line).value()
                if not isinstance(value, dict):
                    values[_key_of(line)] = value
        shape = (name, *(_key_of(line) if _key_of(line) in values else line for line in lines))
        if shape not in self._composed:
            self._composed[shape] = _compose(name, lines)
        config = deepcopy(self._composed[shape])
        for key, value in values.items():
            OmegaConf.update(config, key, value, force_add=True)
        return config


def _key_of(override: str) -> str:
    """Return the key that an override sets."""
    return override.partition("=")[0].lstrip("+")


def is_for_launcher(override: str) -> bool:
    """Return whether an override chooses or configures a launcher."""
    return _key_of(override).startswith(("hydra/launcher", "hydra.launcher"))


def _alternatives(override: Override) -> Iterator[str]:
    """Yield a plain override for each value of a sweep."""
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
        for_hydra_itself = [line for line in lines if line.startswith("hydra.")]
        bare = compose("config", [f"experiment={name}", *for_hydra_itself])
        for line in lines:
            key = _key_of(line).partition(".")[0]
            if key not in bare and not line.startswith(("+", "~", "hydra")):
                hint = f"A parameter is written generator.{key} or method.{key}."
                raise InputError(f"{unknown_name('key', key, map(str, bare))} {hint}") from None
        raise


def _experiment(config: DictConfig, name: str, lines: Sequence[str], swept: tuple[str, ...]) -> Experiment:
    """Return the checked experiment, with its `quick` block applied if its size asks for that."""
    OmegaConf.set_struct(config, False)
    if "experiment" in config:
        raise InputError(f"The file of experiment {name!r} must start with the line: # @package _global_")
    keys = [key for key in map(_key_of, lines) if not key.startswith(("~", "hydra"))]
    overrides = {key: plain(OmegaConf.select(config, key)) for key in keys}
    if config.size == "quick":
        repetitions = config.repetitions
        config.merge_with(config.quick)
        if isinstance(repetitions, int):
            config.repetitions = min(config.repetitions, repetitions)
        for key, value in overrides.items():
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
    values["tuning"] = build_checked(Tuning, convert("tuning", values["tuning"], dict))
    return build_checked(Experiment, values | {"name": name, "overrides": overrides, "swept": swept})
