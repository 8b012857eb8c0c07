"""Building the method or generator that a name in `conf`, or a user's `module.Class`, stands for."""

import pickle
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from coco.detector import Detector
from coco.errors import InputError, require_choice, unknown_name
from coco.knowledge import Need
from experiments.harness.config.factory import Factory, convert, locate, parameters
from experiments.harness.config.folders import config_files, config_folders
from experiments.harness.config.groups import as_input_error, group_option

Spec = dict[str, Any]  # `use` names another spec or a class; the other keys are arguments

PROGRAM = "baselines.program.Program"
# The keys of a method that are not its parameters.
RESERVED = {"label": str, "colour": str, "knowledge": str, "oracle": bool, "chance": bool, "tune": dict}
KNOWLEDGE = {  # from less to more, in words that follow "Given"
    "none": "no graph",
    "roles": "the treatment, the outcome and their covariates",
    "order": "a causal order",
    "class": "the equivalence class",
    "dag": "the DAG",
    "dag_missing_edge": "the DAG with an edge missing",
    "dag_extra_edge": "the DAG with an extra edge",
    "dag_reversed_edge": "the DAG with an edge reversed",
}
DAGS = [kind for kind in KNOWLEDGE if kind.startswith("dag")]
SUFFICIENT = {Need.QUESTION: ["roles"], Need.TIERS: ["order"], Need.CLASS: ["class", *DAGS], Need.DAG: DAGS}


class UnmetNeedError(InputError):
    """A method is given less background knowledge than it needs."""


@dataclass(frozen=True)
class Method:
    """A detector, with its background knowledge, its style in reports and the values that tuning tries."""

    name: str
    factory: Factory
    detector: Detector
    knowledge: str
    label: str
    oracle: bool
    chance: bool = False
    colour: str | None = None
    tune: dict[str, list[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Catalogue:
    """The methods, generators and experiments in the config folders."""

    folders: tuple[Path, ...] = field(default_factory=config_folders)
    _loaded: dict[tuple[str, str], Spec] = field(default_factory=dict)

    def files(self, kind: str) -> dict[str, Path]:
        """Return the YAML files of one config group, by name."""
        return config_files(kind, self.folders)

    def resolve(self, kind: str, spec: Mapping[str, Any], seen: tuple[str, ...] = ()) -> Spec:
        """Follow `use` until it names a class, and return the merged spec."""
        spec = {"use" if key == "_target_" else key: value for key, value in spec.items()}
        name = spec.pop("use", PROGRAM if "command" in spec else None)
        if not isinstance(name, str):
            culprit = seen[-1] if seen else spec
            raise InputError(f"The {kind} {culprit} needs `_target_: module.Name` or `use`.")
        if "." in name:
            return spec | {"use": name}
        if name in seen:
            raise InputError(f"The {kind} {name!r} uses itself.")
        inherited = self.resolve(kind, self._load(kind, name), (*seen, name))
        if seen:
            inherited.pop("label", None)  # a variant must not pass for the method that it varies
        with as_input_error():
            return OmegaConf.to_container(OmegaConf.merge(inherited, spec))  # type: ignore[return-value]

    def factory(self, kind: str, spec: Mapping[str, Any]) -> Factory:
        """Return the class or function that a spec names, with its checked arguments."""
        arguments = self.resolve(kind, spec)
        target = locate(arguments.pop("use"))
        for name, value in arguments.items():
            if isinstance(value, dict) and ("use" in value or "_target_" in value):
                arguments[name] = self.factory(kind, value)
        return Factory.checked(target, arguments)

    def method_keys(self, spec: Mapping[str, Any]) -> list[str]:
        """Return the keys that can be set on this method."""
        spec = self.resolve("method", spec)
        return [*RESERVED, *parameters(locate(spec.pop("use"))), *spec]

    def method(self, name: str, changes: Mapping[str, Any]) -> Method:
        """Build the method `name`, or the variant of that name if `changes` has the key `use`."""
        spec = self.resolve("method", {"use": name, **changes})
        if changes.get("use", name) != name and "label" not in changes:
            spec.pop("label", None)
        extras = {key: convert(key, spec.pop(key), kind) for key, kind in RESERVED.items() if key in spec}
        if not re.fullmatch("#[0-9a-fA-F]{6}", extras.get("colour", "#000000")):
            raise InputError(f"colour must be written as '#RRGGBB', not {extras['colour']!r}.")
        factory = self.factory("method", _program_spec(name, spec) if spec["use"] == PROGRAM else spec)
        detector = factory.build()
        if not isinstance(detector, Detector):
            raise InputError(f"{spec['use']} is not a method: it needs `name`, `needs` and `detect`.")
        try:
            pickle.dumps(detector)
        except Exception as error:
            raise InputError(f"{name} cannot be pickled, so no worker can get it: {error}") from error
        extras.setdefault("label", detector.name if "." in name else name)
        extras["knowledge"] = _knowledge(name, detector, extras.get("knowledge"))
        extras["oracle"] = extras.get("oracle", False) or Need.TRUTH in detector.needs
        return Method(name, factory, detector, **extras)

    def is_generator(self, name: str) -> bool:
        """Return whether a name, or `module.Class`, stands for a generator and not for a method."""
        if "." in name:
            return hasattr(locate(name), "sample") and not hasattr(locate(name), "detect")
        return name in self.files("generator") and name not in self.files("method")

    def generator(self, spec: Mapping[str, Any]) -> tuple[Factory, Any]:
        """Build a generator, and return it with its factory."""
        factory = self.factory("generator", spec)
        generator = factory.build()
        if not callable(getattr(generator, "sample", None)):
            raise InputError(f"{factory.target.__name__} is not a generator: it needs `sample(rng)`.")
        return factory, generator

    def _load(self, kind: str, name: str) -> Spec:
        if (kind, name) not in self._loaded:
            files = self.files(kind)
            if name not in files:
                raise unknown_name(kind, name, files)
            with as_input_error(f"Cannot read {files[name]}: "):
                spec = group_option(kind, name, self.folders)
                if "label" not in OmegaConf.load(files[name]):  # it came through `defaults`
                    spec.pop("label", None)
            self._loaded[kind, name] = spec
        return self._loaded[kind, name]


def _program_spec(name: str, spec: Spec) -> Spec:
    """Return a program's spec, with the values for its placeholders gathered under `parameters`."""
    own = {key: value for key, value in spec.items() if key in ("use", *parameters(locate(PROGRAM)))}
    values = {key: value for key, value in spec.items() if key not in own}
    return {"name": name} | own | {"parameters": own.get("parameters", {}) | values}


def _knowledge(name: str, detector: Detector, chosen: str | None) -> str:
    """Return the chosen kind of knowledge, or else the least that meets the method's needs."""
    enough = list(KNOWLEDGE)
    for need in detector.needs:
        require_choice(f"need of {name}:", need, (option.value for option in Need))
        enough = [kind for kind in enough if kind in SUFFICIENT.get(need, KNOWLEDGE)]
    if not enough:
        raise InputError(f"Method {name!r} may need a graph, a causal order or a question, but only one.")
    if chosen is None:
        return enough[0]
    require_choice("knowledge", chosen, KNOWLEDGE)
    if chosen not in enough:
        raise UnmetNeedError(f"Method {name!r} needs knowledge={enough[0]}, not {chosen}.")
    return chosen


def load_method(name: str, /, **arguments: Any) -> Detector:
    """Build the method that a name in conf/method, or `module.Class`, stands for."""
    return Catalogue().method(name, arguments).detector
