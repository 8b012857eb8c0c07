"""The code behind a run. It is covered coarsely, because computing again is safer than a stale result."""

import platform
import shutil
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from baselines.program import Program
from coco.errors import InputError
from experiments.harness.config.factory import Factory
from experiments.harness.config.folders import PACKAGES, PROJECT
from experiments.harness.fingerprint.hashing import content_digest, digest, files_under

CODE_SUFFIXES = {
    *(".py", ".pyx", ".r", ".jl", ".m", ".pl", ".pm", ".rb", ".js", ".lua", ".sh", ".stan"),
    *(".c", ".cc", ".cpp", ".h", ".hpp", ".f90", ".go", ".rs", ".java", ".jar", ".so", ".dylib"),
}
NOT_USED_BY_RUNS = ("experiments/bench/", "experiments/commands/", "experiments/report/")


@dataclass(frozen=True)
class Code:
    """The source files and library versions that a run's key covers."""

    key: str
    sources: dict[str, str]  # a file's name within its folder → its hash
    versions: dict[str, str]  # every installed distribution → its version
    files: dict[str, str]  # the sources by their absolute paths
    scripts: dict[str, str]  # those that a parameter names, by the path that it gives
    users_files: dict[str, Path]  # the sources that are not the project's, by name


@dataclass
class Fingerprints:
    """The code behind the generators and methods of one command, each hashed once.

    A user's metric or drawing function changes no run, so its file stays out of the keys, unless the store
    already has runs whose key covers it. Should a method load that file, the worker records it.
    """

    report_files: Collection[Path] = ()
    stored_keys: Collection[str] = ()
    codes: dict[tuple[Path, ...], Code] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._project = project_files()
        self._versions = installed_versions()

    def code(self, factory: Factory) -> Code:
        """Return the project's code, and for a user's class or program all code in the folders around it."""
        scripts = [path for path in factory.paths() if path.suffix.lower() in CODE_SUFFIXES]
        locations = [location for inner in factory.nested() for location in _code_locations(inner)]
        locations = list(dict.fromkeys([*locations, *(script.resolve().parent for script in scripts)]))
        own_files = [source_file(inner.target) for inner in factory.nested()] if locations else []
        left_out = [path for path in self.report_files if path not in own_files]
        cache_key = (*locations, *scripts, *left_out)
        if cache_key not in self.codes:
            files = _code_under(locations)
            whole = self._code_of(files, scripts, ())
            stored = whole.key in self.stored_keys
            self.codes[cache_key] = whole if stored else self._code_of(files, scripts, left_out)
        return self.codes[cache_key]

    def _code_of(self, users_files: dict[str, Path], scripts: list[Path], left_out: Collection[Path]) -> Code:
        paths = self._project | {name: path for name, path in users_files.items() if path not in left_out}
        sources = {name: content_digest(path) for name, path in paths.items()}
        return Code(
            digest(sources, self._versions),
            sources,
            self._versions,
            files={str(path): sources[name] for name, path in paths.items()},
            scripts={str(script): content_digest(script) for script in scripts},
            users_files=users_files,
        )


def source_file(target: Any) -> Path | None:
    """Return the file that defines a class or function, or None if it is built into Python."""
    file = getattr(sys.modules.get(target.__module__), "__file__", None)
    return Path(file).absolute() if file else None


def project_files() -> dict[str, Path]:
    """Return the project's own code that a run may use, by name."""
    files = (path for package in PACKAGES for path in files_under(PROJECT / package))
    named = {str(path.relative_to(PROJECT)): path for path in files if path.suffix.lower() in CODE_SUFFIXES}
    return {name: path for name, path in named.items() if not name.startswith(NOT_USED_BY_RUNS)}


@cache
def installed_versions() -> dict[str, str]:
    """Return the version of Python and of each distribution. Of two with one name, the first is imported."""
    records = [distribution.metadata for distribution in metadata.distributions()]
    versions = {record["Name"]: record["Version"] for record in reversed(records) if "Name" in record}
    return {"python": platform.python_version()} | dict(sorted(versions.items()))


def is_installed(path: Path) -> bool:
    """Return whether a file belongs to a library, whose version then stands for it."""
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _code_locations(factory: Factory) -> list[Path]:
    """Return the folders and files in which the code of this class or program is looked for."""
    if factory.target is Program:
        return [Path.cwd(), Path(str(shutil.which(factory.build().words[0]))).resolve()]
    module, path = factory.target.__module__, source_file(factory.target)
    if module == "__main__":
        raise InputError(
            f"Workers cannot import {factory.target.__name__}. Put it in a Python file of its own."
        )
    if path is None:
        return []
    root = path.parents[module.count(".") + (path.stem == "__init__")]
    if root.resolve() == PROJECT and module.partition(".")[0] in PACKAGES:
        return []
    return [root / path.relative_to(root).parts[0]] if is_installed(path) else [root, Path.cwd()]


def _code_under(locations: Iterable[Path]) -> dict[str, Path]:
    """Return the code files by names that do not depend on where the locations lie."""
    named: dict[str, Path] = {}
    for number, location in enumerate(locations):
        if location.is_file():
            named[f"{number}/{location.name}"] = location
        root = location.parent if is_installed(location) else location
        for path in files_under(location):
            if path.suffix.lower() in CODE_SUFFIXES:
                named[f"{number}/{path.relative_to(root)}"] = path
    return named
