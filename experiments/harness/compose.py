"""From a command line to the experiments that it asks for, through Hydra's grammar and composition."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from coco.errors import InputError, require_choice, unknown_name
from experiments.harness.catalogue import Catalogue
from experiments.harness.experiment import Experiment
from experiments.harness.recipe import Recipe, parameters

KEYS = [key for key in parameters(Experiment) if key not in ("name", "typed", "swept")]
OPEN = ("generator", "method", "grid", "panels", "compute", "quick")  # checked later, against the classes


def for_hydra(overrides: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """The overrides in Hydra's spelling, so that users need no `+` and no quotes round a path."""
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
        spelt.append(f"{key}{equals}{value}")
    searchpath = ",".join(quoted(f"file://{folder}") for folder in folders[1:])
    return [*spelt, f"hydra.searchpath=[{searchpath}]"] if searchpath else spelt


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def launcher_config(overrides: Sequence[str]) -> dict[str, Any]:
    """Refuses a launcher that is not installed, and a key that it lacks."""
    lines = [line for line in overrides if line.lstrip("+").startswith("hydra")]
    with as_input_error(), initialize_config_module("conf", version_base="1.3"):
        return dict(
            compose("config", ["~experiment", *lines], return_hydra_config=True).hydra.launcher.items_ex(
                False
            )
        )


def experiments_of(overrides: Sequence[str], multirun: bool, catalogue: Catalogue) -> list[Experiment]:
    """One for each point of the sweep and each part of a suite. `overrides` come from `for_hydra`."""
    with as_input_error(), initialize_config_module("conf", version_base="1.3"):
        parsed = OverridesParser.create(GlobalHydra.instance().config_loader()).parse_overrides(
            list(overrides)
        )
        swept = tuple(override.key_or_group for override in parsed if override.is_sweep_override())
        if swept and not multirun:
            raise InputError(
                f"{swept[0]} has several values. Add -m to sweep them, or write a list as [a,b]."
            )
        choices = [
            [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
            if override.is_sweep_override()
            else [str(override.input_line)]
            for override in parsed
        ]
        return [found for job in product(*choices) for found in _expand(list(job), swept, catalogue, ())]


def experiment_from(
    config: DictConfig, name: str, overrides: Sequence[str], swept: tuple[str, ...]
) -> Experiment:
    OmegaConf.set_struct(config, False)
    if "experiment" in config:
        raise InputError(f"The file of experiment {name!r} must start with the line: # @package _global_")
    keys = [re.split("[=@]", line)[0].lstrip("+") for line in overrides if not line.startswith("~")]
    keys = [key for key in keys if not key.startswith(("hydra", "experiment"))]
    typed = {key: plain(OmegaConf.select(config, key)) for key in keys}
    if config.size == "quick":
        repetitions = config.repetitions
        config.merge_with(config.quick)
        config.repetitions = min(config.repetitions, repetitions)
        for key, value in typed.items():
            OmegaConf.update(config, key, value, merge=False)
    for key in config.get("inputs") or []:
        if OmegaConf.is_missing(config, key):
            raise InputError(f"Experiment {name} needs {key}=…")
    values = plain(config)
    inputs = values.pop("inputs", None) or []
    for key in values:
        if key not in inputs:
            require_choice(f"key in experiment {name}:", key, KEYS)
    values = {key: value for key, value in values.items() if key in KEYS}
    if isinstance(values.get("methods"), str):
        values["methods"] = [values["methods"]]
    return Recipe.checked(Experiment, values | {"name": name, "typed": typed, "swept": swept}).build()


def _expand(
    job: list[str], swept: tuple[str, ...], catalogue: Catalogue, within: tuple[str, ...]
) -> Iterator[Experiment]:
    others = [line for line in job if not line.lstrip("+").startswith("experiment=")]
    name = next((line.partition("=")[2] for line in reversed(job) if line not in others), None)
    known = catalogue.files("experiment")
    if name is None:
        raise InputError(f"Name an experiment, as in experiment=sweep. Choose from {', '.join(known)}.")
    require_choice("experiment", name, known)
    if name in within:
        raise InputError(f"The experiment {name!r} is a part of itself.")
    local = [line for line in others if not line.lstrip("+").startswith(("hydra/", "hydra.launcher"))]
    try:
        config = compose("config", [f"experiment={name}", *local])
    except HydraException:
        config = compose(
            "config", [f"experiment={name}", *(line for line in local if line.startswith("hydra."))]
        )
        for key in (re.split("[.=]", line)[0] for line in local if not line.startswith(("+", "~", "hydra"))):
            if key not in config:
                hint = f"A parameter is written generator.{key} or method.{key}."
                raise InputError(f"{unknown_name('key', key, map(str, config))} {hint}") from None
        raise
    if not config.parts:
        yield experiment_from(config, name, local, swept)
    inherited = ["size=quick"] if config.size == "quick" else []
    for part in config.parts:
        yield from _expand([f"experiment={part}", *inherited, *others], swept, catalogue, (*within, name))


def plain(value: Any) -> Any:
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
    return value


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(" ".join((str(error) or str(error.__cause__)).split())) from error
