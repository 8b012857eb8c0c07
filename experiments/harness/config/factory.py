"""A class or function with checked arguments, as a configuration describes it.

Hydra's `instantiate` checks no types: it builds `Sachs(values="lgo", bridge="no")`. Nor does it convert them,
and a data set's seed is a hash of the arguments, so 1 must become 1.0 and a list a tuple. OmegaConf's
structured configs do both, but reject annotations such as `Literal["a", "b"]` and `str | tuple`.
"""

import inspect
import math
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from coco.errors import InputError, unknown_name
from experiments.harness.config.folders import import_from

PLAIN_TYPES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    tuple: "a list",
    dict: "a mapping",
    NoneType: "null",
}


@dataclass(frozen=True)
class Factory:
    """A class or function, with the arguments that it is to be called with."""

    target: Callable[..., Any]
    arguments: Mapping[str, Any]  # only those that differ from their defaults; some are factories

    @classmethod
    def checked(cls, target: Callable[..., Any], arguments: Mapping[str, Any]) -> "Factory":
        """Return the factory, or refuse a misspelt, missing or ill-typed argument."""
        known, changed = parameters(target), {}
        for name, value in sorted(arguments.items()):
            if name not in known:
                problem = unknown_name(f"parameter of {target.__name__}:", name, known)
                raise problem if known else InputError(f"{target.__name__} takes no parameter {name!r}.")
            value = convert(name, value, known[name].annotation)
            if type(value) is not type(known[name].default) or value != known[name].default:
                changed[name] = value
        for name, parameter in known.items():
            if parameter.default is parameter.empty and name not in changed:
                raise InputError(f"{target.__name__} needs a value for {name!r}.")
        return cls(target, changed)

    def keywords(self) -> dict[str, Any]:
        """Return the arguments, with nested factories built."""
        return {name: v.build() if isinstance(v, Factory) else v for name, v in self.arguments.items()}

    def build(self) -> Any:
        """Call the target, and turn whatever it raises into an InputError."""
        try:
            with chdir("."):  # relative paths must keep their meaning, whatever a user's code does
                return self.target(**self.keywords())
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.target.__name__} refused its parameters: {error!r}") from error

    def identity(self) -> dict[str, Any]:
        """Return the values from which seeds and keys are made. They do not say where a file lies."""
        arguments = {name: _identity(value) for name, value in self.arguments.items()}
        return {"_target_": self.target.__qualname__} | arguments

    def setting(self) -> dict[str, Any]:
        """Return every argument, defaults included, as one cell of a table each."""
        cells: dict[str, Any] = {}
        for name, parameter in parameters(self.target).items():
            value = self.arguments.get(name, parameter.default)
            if isinstance(value, Factory):
                cells |= {f"{name}.{key}": inner for key, inner in value.setting().items()}
            cells[name] = cell(value)
        return cells

    def paths(self) -> list[Path]:
        """Return the files and folders that the parameters name, also by their defaults."""
        values = [
            inner.arguments.get(name, parameter.default)
            for inner in self.nested()
            for name, parameter in parameters(inner.target).items()
            if get_origin(parameter.annotation) is not Literal
        ]
        return list(_paths_in(values))

    def nested(self) -> Iterator["Factory"]:
        """Yield this factory and all those among its arguments."""
        yield self
        for value in self.arguments.values():
            if isinstance(value, Factory):
                yield from value.nested()


def build_checked(target: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Return the result of calling the target, after its arguments are checked."""
    return Factory.checked(target, arguments).build()


def locate(path: str) -> Callable[..., Any]:
    """Return the class or function named `module.name`, also from the working folder."""
    if str(Path.cwd()) not in sys.path:
        import_from([str(Path.cwd())])
    try:
        with chdir("."):
            target = resolve_name(path)
    except Exception as error:
        raise InputError(f"Cannot import {path!r} as module.Name: {type(error).__name__}: {error}") from error
    if not callable(target):
        raise InputError(f"{path!r} is not a class or a function. Name one as module.Name.")
    return target


@cache
def parameters(target: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return the parameters that a configuration can set. The harness itself passes `rng`."""
    try:
        signature = inspect.signature(target, eval_str=True)
    except NameError:  # annotations imported only for type checkers
        signature = inspect.signature(target)
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if name != "rng" and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def convert(name: str, value: Any, annotation: Any) -> Any:
    """Return the value as its annotation wants it. Annotations other than plain types are not checked."""
    if isinstance(value, list):
        value = tuple(convert(name, item, Any) for item in value)
    if isinstance(value, float) and math.isnan(value):
        raise InputError(f"{name} must not be NaN.")
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    kinds = [get_origin(option) or option for option in options]
    choices = [choice for option in options if get_origin(option) is Literal for choice in get_args(option)]
    if type(value) in kinds or value in choices:
        return value
    if float in kinds and type(value) is int:
        return float(value)
    if Path in kinds and isinstance(value, str):
        return Path(value).expanduser()
    if any(kind not in PLAIN_TYPES and kind is not Literal for kind in kinds):
        return value
    wanted = [*map(repr, choices), *(PLAIN_TYPES[kind] for kind in kinds if kind is not Literal)]
    hint = " Put a name in quotes if it reads as a number, a truth value or null." if str in kinds else ""
    raise InputError(f"{name} must be {' or '.join(wanted)}, not {value!r}.{hint}")


def cell(value: Any) -> bool | int | float | str | None:
    """Return a value as a table shows it."""
    if isinstance(value, Factory):
        return value.target.__name__
    if isinstance(value, tuple | list):
        return ", ".join(str(cell(item)) for item in value)
    return value if isinstance(value, bool | int | float | str | None) else str(value)


def _paths_in(value: Any) -> Iterator[Path]:
    """Yield the paths in a value. Any text may be one, or be a command line whose words are paths."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
    elif isinstance(value, str):
        words = [value]
        with suppress(ValueError):  # an open quote
            words += [word.rpartition("=")[2] for word in shlex.split(value)]
        for word in dict.fromkeys(words):
            if word.strip("/") and os.path.exists(word):  # noqa: PTH110  # Path raises on long text
                yield Path(word)


def _identity(value: Any) -> Any:
    if isinstance(value, Factory):
        return value.identity()
    if isinstance(value, Path):
        return "(file)" if value.exists() else str(value)
    return value
