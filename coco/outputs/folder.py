"""Writing files into a folder without losing any that are there."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.errors import InputError
from coco.wording import listed

RESULT_FILES = ("pairs.csv", "shifts.csv", "result.json", "report.html", "graph.dot", "graph.dagitty")


def check_free(folder: Path, names: Iterable[str], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise an InputError if writing these files would replace an input, or any file without `overwrite`."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write into {folder}: {nearest} is not a folder that you may write to.")
    taken = [folder / name for name in names if os.path.lexists(folder / name)]
    sources = {path.resolve() for path in inputs}
    for path in taken:
        if path.is_dir() or path.resolve() in sources:
            what = "a folder" if path.is_dir() else "one of the input files"
            raise InputError(f"{path} is {what}, and will not be replaced. Choose another folder.")
    if taken and not overwrite:
        raise InputError(
            f"{folder} already holds {listed(path.name for path in taken)}. "
            "Choose another folder, or allow replacing with --overwrite (overwrite=True in Python)."
        )


def write_files(folder: Path, texts: Mapping[str, str], *, overwrite: bool) -> None:
    """Write the texts as UTF-8, unless that would replace a file without `overwrite`."""
    check_free(folder, texts, overwrite=overwrite)
    replace_files(folder, {name: text.encode() for name, text in texts.items()})


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files. None is replaced until all are written, so a full disk leaves the old ones whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
        staged = {name: Path(staging, str(number)) for number, name in enumerate(files)}
        for name, path in staged.items():
            path.write_bytes(files[name])
        for name, path in staged.items():
            (folder / name).parent.mkdir(exist_ok=True)
            path.replace(folder / name)
