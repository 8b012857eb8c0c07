"""Where a user's modules and YAML files are looked for: after ours, so that none can shadow them."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from coco.errors import InputError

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


def add_config_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your YAML files (./conf)")


def use_folders(config_dir: Path | None) -> tuple[Path, ...]:
    """The config folders. Modules in the working folder and beside a config folder become importable."""
    if config_dir and not config_dir.is_dir():
        raise InputError(f"--config-dir {config_dir} is not a folder.")
    folders = config_folders(config_dir)
    import_from(
        str(place) for place in (Path.cwd(), *folders[1:], *(folder.parent for folder in folders[1:]))
    )
    return folders


def search_path() -> list[str]:
    """For another process, so that it finds the modules that this one does."""
    return [str(Path(folder).resolve()) for folder in sys.path]
