"""The code behind a run: the source that it can import, and the versions of the libraries."""

import ast
import hashlib
import json
import platform
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import get_importer
from typing import Any

from coco.errors import InputError
from experiments.harness.config.folders import PACKAGES

ALWAYS = ("numpy", "pandas", "scipy")  # other libraries compute through these
DISTRIBUTIONS = {"causallearn": "causal-learn", "sklearn": "scikit-learn", "yaml": "PyYAML"}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Code:
    key: str
    sources: dict[str, str]  # module → digest
    versions: dict[str, str]  # library → version


@dataclass(frozen=True)
class Source:
    path: Path
    digest: str  # blind to comments, docstrings and layout
    imports: tuple[str, ...]  # wherever they stand; `from a import b` gives a.b


@dataclass
class Fingerprints:
    """Reads each file once. A new command makes a new one."""

    sources: dict[str, Source] = field(default_factory=dict)
    codes: dict[frozenset[str], Code] = field(default_factory=dict)
    _specs: dict[str, ModuleSpec | None] = field(default_factory=dict)

    def code(self, targets: Iterable[Any]) -> Code:
        """For these classes and functions, whose own packages count as source wherever they are installed."""
        roots = frozenset(target.__module__ for target in targets)
        if roots not in self.codes:
            self.codes[roots] = self._follow(roots)
        return self.codes[roots]

    def _follow(self, roots: frozenset[str]) -> Code:
        own = {*PACKAGES, *(root.partition(".")[0] for root in roots)}
        sources, libraries, waiting = {}, set(ALWAYS), list(roots)
        while waiting:
            name = waiting.pop()
            top = name.partition(".")[0]
            if name in sources or top in sys.stdlib_module_names or top == "__main__" or not self._spec(top):
                continue
            if top not in own and _installed(self._spec(top)):
                libraries.add(top)
                continue
            spec, parent = self._spec(name), name.rpartition(".")[0]
            if spec and spec.has_location:
                if name not in self.sources:
                    self.sources[name] = read_source(spec)
                sources[name] = self.sources[name].digest
                waiting += self.sources[name].imports
            # Our packages' __init__ files only re-export, so they count only where a name is taken from them.
            if parent and (spec is None or top not in PACKAGES):
                waiting.append(parent)
        if unread := roots.difference(sources):
            raise InputError(
                f"Workers cannot import {min(unread)}. Put the class in a Python file of its own."
            )
        versions = {name: version_of(name) for name in ("python", *sorted(libraries))}
        return Code(digest(sources, versions), sources, versions)

    def _spec(self, name: str) -> ModuleSpec | None:
        """As importlib.util.find_spec, but without running the parent packages."""
        if name not in self._specs:
            parent = name.rpartition(".")[0]
            if name in sys.modules or not parent:
                self._specs[name] = getattr(sys.modules.get(name), "__spec__", None) or find_spec(name)
            else:
                self._specs[name] = _child(name, self._spec(parent))
        return self._specs[name]


def read_source(spec: ModuleSpec) -> Source:
    path = Path(str(spec.origin))
    content = path.read_bytes()
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # compiled or broken
        return Source(path, hashlib.sha256(content).hexdigest(), ())
    imports: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node, False):
            del node.body[0]
        imports += _imported(node, spec.parent or "")
    return Source(path, digest(ast.dump(tree)), tuple(imports))


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module, names, level) if level <= len(package and package.split(".")):
            base = resolve_name("." * level + (module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in names)
        case ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(name)), *_],
        ) if not name.startswith("."):
            yield name


def _child(name: str, parent: ModuleSpec | None) -> ModuleSpec | None:
    if parent is None or parent.submodule_search_locations is None:
        return None
    finders = map(get_importer, parent.submodule_search_locations)
    return next(filter(None, (finder.find_spec(name) for finder in finders if finder)), None)


def _installed(spec: ModuleSpec | None) -> bool:
    places = spec and [spec.origin or "", *(spec.submodule_search_locations or ())]
    return any({"site-packages", "dist-packages"}.intersection(Path(place).parts) for place in places or ())


@cache
def version_of(library: str) -> str:
    if library == "python":
        return platform.python_version()
    try:
        return metadata.version(DISTRIBUTIONS.get(library, library))
    except metadata.PackageNotFoundError:  # the full search takes half a second
        return ", ".join(map(metadata.version, metadata.packages_distributions().get(library, ())))
