"""From a name in conf/method or conf/generator, or a user's `module.Class`, to an object."""

import pickle
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import OmegaConf

from coco.detector import Detector
from coco.errors import InputError, require_choice, unknown_name
from coco.knowledge import Need
from experiments.harness.config.folders import config_folders
from experiments.harness.config.recipe import Recipe, conform, locate

if TYPE_CHECKING:
    from synth.dataset import DataGenerator

Spec = dict[str, Any]  # `use` names another spec or a class; the other keys are arguments

RESERVED = {"label": str, "colour": str, "knowledge": str, "oracle": bool, "chance": bool}
KNOWLEDGE = {  # from less to more
    "none": "no graph",
    "class": "the equivalence class",
    "dag": "the DAG",
    "dag_missing_edge": "the DAG with an edge missing",
    "dag_extra_edge": "the DAG with an extra edge",
    "dag_reversed_edge": "the DAG with an edge reversed",
}


@dataclass(frozen=True)
class Method:
    """A detector, what it is told about the graph, and how it is shown."""

    recipe: Recipe
    detector: Detector
    knowledge: str
    label: str
    oracle: bool
    chance: bool = False
    colour: str | None = None


@dataclass(frozen=True)
class Catalogue:
    folders: tuple[Path, ...] = field(default_factory=config_folders)
    _read: dict[Path, Spec] = field(default_factory=dict)

    def files(self, kind: str) -> dict[str, Path]:
        found = (path for folder in reversed(self.folders) for path in (folder / kind).glob("*.yaml"))
        return dict(sorted({path.stem: path for path in found}.items()))

    def resolve(self, kind: str, spec: Mapping[str, Any], seen: tuple[str, ...] = ()) -> Spec:
        """Follow `use` until it names a class."""
        spec = {"use" if key == "_target_" else key: value for key, value in spec.items()}
        name = spec.pop("use", None)
        if not isinstance(name, str):
            raise InputError(
                f"The {kind} {seen[-1] if seen else spec} needs `_target_: module.Name` or `use`."
            )
        if "." in name:
            return spec | {"use": name}
        if name in seen:
            raise InputError(f"The {kind} {name!r} uses itself.")
        inherited = self.resolve(kind, self._load(kind, name), (*seen, name))
        if seen:
            inherited.pop("label", None)  # a variant must not pass for the method that it varies
        return merged(inherited, spec)

    def recipe(self, kind: str, spec: Mapping[str, Any]) -> Recipe:
        arguments = self.resolve(kind, spec)
        target = locate(arguments.pop("use"))
        for name, value in arguments.items():
            if isinstance(value, dict) and ("use" in value or "_target_" in value):
                arguments[name] = self.recipe(kind, value)
        return Recipe.checked(target, arguments)

    def method(self, name: str, changes: Mapping[str, Any]) -> Method:
        base = changes.get("use", name)
        spec = self.resolve("method", {"use": name, **changes})
        if base != name and "label" not in changes:
            spec.pop("label", None)
        shown = {key: conform(key, spec.pop(key), kind) for key, kind in RESERVED.items() if key in spec}
        if not re.fullmatch("#[0-9a-fA-F]{6}", shown.get("colour", "#000000")):
            raise InputError(f"colour must be written as '#RRGGBB', not {shown['colour']!r}.")
        recipe = self.recipe("method", spec)
        detector = recipe.build()
        if not isinstance(detector, Detector):
            raise InputError(f"{spec['use']} is not a method: it needs `name`, `needs` and `detect`.")
        try:
            pickle.dumps(detector)
        except Exception as error:
            raise InputError(f"{name} cannot be pickled, so no worker can get it: {error}") from error
        for need in detector.needs:
            require_choice(f"need of {name}:", need, (option.value for option in Need))
        least = "dag" if Need.DAG in detector.needs else "class" if Need.CLASS in detector.needs else "none"
        shown = {"knowledge": least, "label": detector.name if "." in name else name} | shown
        require_choice("knowledge", shown["knowledge"], KNOWLEDGE)
        if list(KNOWLEDGE).index(shown["knowledge"]) < list(KNOWLEDGE).index(least):
            raise InputError(f"Method {name!r} needs knowledge={least}, not {shown['knowledge']}.")
        shown["oracle"] = shown.get("oracle", False) or Need.TRUTH in detector.needs
        return Method(recipe, detector, **shown)

    def generator(self, spec: Mapping[str, Any]) -> tuple[Recipe, "DataGenerator"]:
        recipe = self.recipe("generator", spec)
        generator = recipe.build()
        if not callable(getattr(generator, "sample", None)):
            raise InputError(f"{recipe.target.__name__} is not a generator: it needs `sample(rng)`.")
        return recipe, generator

    def _load(self, kind: str, name: str) -> Spec:
        paths = (folder / kind / f"{name}.yaml" for folder in self.folders)
        path = next((path for path in paths if path.is_file()), None)
        if path is None:
            raise unknown_name(kind, name, self.files(kind))
        if path not in self._read:
            try:
                self._read[path] = dict(OmegaConf.to_container(OmegaConf.load(path), resolve=True))  # type: ignore[arg-type]
            except Exception as error:
                raise InputError(f"Cannot read {path}: {error}") from error
        return self._read[path]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Spec:
    """As OmegaConf.merge, which is a thousand times slower."""
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both else value
    return result


def names(kind: str) -> list[str]:
    return list(Catalogue().files(kind))


def load_method(name: str, /, **arguments: Any) -> Detector:
    return Catalogue().method(name, arguments).detector
