"""Hashes of values, and of the content of files and folders."""

import hashlib
import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from coco.errors import InputError

MAX_FILES = 100_000
# A folder that holds one of these is a result store, an environment or a cache, and is nobody's input.
MARKERS = {"results.sqlite", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}


def digest(*parts: Any) -> str:
    """Return a short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def content_digest(path: Path) -> str:
    """Return the hash of a file, or of a folder's files and their names. It is empty if there is neither."""
    if path.is_dir():
        inside = [(str(file.relative_to(path)), content_digest(file)) for file in files_under(path)]
        return hashlib.sha256(repr(inside).encode()).hexdigest()
    if not path.is_file() or not os.access(path, os.R_OK):
        return ""
    status = path.stat()
    return _file_digest(path.resolve(), status.st_size, status.st_ctime_ns)


def files_under(root: Path) -> Iterator[Path]:
    """Yield a folder's files in a fixed order, without hidden folders, stores, environments and caches."""
    seen, count = set(), 0
    for folder, subfolders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or (folder != str(root) and MARKERS.intersection(subfolders + files)):
            subfolders.clear()
            continue
        seen.add(real)
        count += len(files)
        if count > MAX_FILES:
            raise InputError(
                f"Results depend on the folder {root}, which is past the limit of {MAX_FILES:,} files. "
                "Give your code and its inputs a folder of their own."
            )
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__pycache__")))
        yield from (Path(folder, name) for name in sorted(files))


@cache
def _file_digest(path: Path, size: int, changed: int) -> str:
    """Return the hash of a file. Its size and time of change only tell the cache when to read it again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
