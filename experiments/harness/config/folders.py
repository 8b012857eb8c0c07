"""The folders that hold a user's modules and YAML files. They come after ours, so none can shadow them."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import extend_path

from coco.errors import InputError

PACKAGES = ("baselines", "coco", "conf", "experiments", "synth")
PROJECT = Path(__file__).resolve().parents[3]  # the folder that holds them


def import_from(folders: Iterable[str]) -> None:
    """Make these folders importable. A user's `experiments/mine.py` becomes `experiments.mine`."""
    packages = [import_module(name) for name in PACKAGES]
    sys.path.extend(folder for folder in dict.fromkeys(folders) if folder not in sys.path)
    for package in packages:
        package.__path__ = extend_path(package.__path__, package.__name__)


def config_folders(extra: Path | None = None) -> tuple[Path, ...]:
    """Return the packaged `conf`, then `--config-dir`, then `./conf`."""
    folders = (PROJECT / "conf", extra, Path("conf"))
    return tuple(dict.fromkeys(folder.resolve() for folder in folders if folder and folder.is_dir()))


def config_files(group: str, folders: Sequence[Path]) -> dict[str, Path]:
    """Return the YAML files of one config group, such as `method`, by name."""
    paths = (path for folder in reversed(folders) for path in (folder / group).glob("*.yaml"))
    return dict(sorted({path.stem: path for path in paths}.items()))


def add_config_dir(parser: ArgumentParser) -> None:
    """Give a command the option --config-dir."""
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your YAML files (./conf)")


def use_folders(config_dir: Path | None) -> tuple[Path, ...]:
    """Return the config folders, and make modules in them, beside them and in this folder importable."""
    if config_dir and not config_dir.is_dir():
        raise InputError(f"--config-dir {config_dir} is not a folder.")
    folders = config_folders(config_dir)
    own = folders[1:]
    import_from(map(str, [Path.cwd(), *own, *(folder.parent for folder in own)]))
    return folders


def search_path() -> list[str]:
    """Return the folders with which another process finds the modules that this one does."""
    return [str(Path(folder).resolve()) for folder in sys.path]
