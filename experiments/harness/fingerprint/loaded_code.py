"""The code that a worker really runs, compared with what a run's key covers."""

import sys
import sysconfig
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

from experiments.harness.config.folders import PROJECT
from experiments.harness.fingerprint.code import Code, installed_versions, is_installed
from experiments.harness.fingerprint.hashing import content_digest

STANDARD_LIBRARY = sysconfig.get_path("stdlib")

_distributions_by_module = cache(packages_distributions)  # it takes half a second


class StaleCodeError(RuntimeError):
    """The worker runs other code than the key of the run stands for."""


class LoadedCode:
    """The Python files that this process has executed, however they were found, with their hashes."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        for module in list(sys.modules.values()):
            file = vars(module).get("__file__") or ""
            if file.startswith(str(PROJECT)):
                self._add(file)
        sys.addaudithook(self._on_event)

    def check(self, code: Code) -> None:
        """Raise StaleCodeError if a file was edited since the command started, or a library differs."""
        edited = [path for path, found in self.files.items() if code.files.get(path, found) != found]
        edited += [path for path, planned in code.scripts.items() if content_digest(Path(path)) != planned]
        if edited:
            raise StaleCodeError(f"{edited[0]} differs from when the command started. Run the command again.")
        if code.versions == installed_versions():
            return
        providers = _distributions_by_module()
        in_use = [name for module in providers.keys() & sys.modules.keys() for name in providers[module]]
        for name in ("python", *sorted(in_use)):
            here, planned = installed_versions().get(name), code.versions.get(name)
            if planned and here != planned:
                raise StaleCodeError(f"The worker has {name} {here}, the command {planned}.")

    def uncovered(self, code: Code) -> dict[str, str]:
        """Return the files that a user's code may have loaded from beyond the folders that its key covers."""
        if not code.users_files:
            return {}
        covered = set(code.sources.values())
        return {path: found for path, found in self.files.items() if found not in covered}

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._add(getattr(arguments[0], "co_filename", ""))

    def _add(self, file: str) -> None:
        if file.endswith(".py") and not file.startswith(STANDARD_LIBRARY) and not is_installed(Path(file)):
            self.files.setdefault(str(Path(file).absolute()), content_digest(Path(file)))
