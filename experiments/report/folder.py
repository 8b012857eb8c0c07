"""Write a report's files into a folder that may also hold files of the user."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coco.errors import InputError
from coco.outputs.folder import replace_files
from coco.wording import listed

WRITTEN = ".written"  # lists the files that reports wrote, which alone may be replaced or removed


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make two commands take turns, so that all the files show one state of the store."""
    with (folder / WRITTEN).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def write_own_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write the files, each whole or not at all. Refuse if one would replace a file that no report wrote."""
    written = _written_before(folder)
    new = [name for name in files if name not in written]
    in_the_way = [name for name in new if (folder / name).exists()]
    if in_the_way:
        raise InputError(
            f"The report would overwrite {listed(in_the_way)} in {folder}, which {WRITTEN} there does not "
            "list as written by a report. The results are safe: move what is in the way, and run "
            "`coco report`."
        )
    with (folder / WRITTEN).open("a", encoding="utf-8") as record:  # first, in case we are interrupted
        record.writelines(f"\n{name}" for name in new)
    replace_files(folder, files)


def remove_outdated(folder: Path, current: set[str]) -> None:
    """Remove the files of earlier reports that are not among the current ones."""
    for name in _written_before(folder) - current:
        path = folder / name
        if path.is_file() and folder.resolve() in path.resolve().parents:
            path.unlink()
    (folder / WRITTEN).write_text("\n".join(sorted(current)), encoding="utf-8")


def _written_before(folder: Path) -> set[str]:
    """Return the files that reports wrote here. Release 0.1.0 did not list results.csv."""
    names = set((folder / WRITTEN).read_text(encoding="utf-8").splitlines())
    return names | {"results.csv"} if names else names
