"""Where a user's own modules and YAML files are looked for: always after ours, so that none can shadow them."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

PACKAGES = ("baselines", "coco", "conf", "experiments", "synth")


def import_from(folders: Iterable[str]) -> None:
    """Make these folders importable. A user's `experiments/mine.py` becomes `experiments.mine`."""
    packages = [import_module(name) for name in PACKAGES]
    for folder in folders:
        if folder not in sys.path:
            sys.path.append(folder)
        for package in packages:
            namesake = Path(folder, package.__name__)
            if namesake.is_dir() and str(namesake) not in package.__path__:
                package.__path__.append(str(namesake))


def config_folders(extra: Path | None = None) -> tuple[Path, ...]:
    """The packaged `conf`, then `--config-dir`, then `./conf`."""
    folders = (Path(next(iter(import_module("conf").__path__))), extra, Path("conf"))
    return tuple(dict.fromkeys(folder.resolve() for folder in folders if folder and folder.is_dir()))
