"""Input files count by their content, wherever they lie."""

import hashlib
from functools import cache
from pathlib import Path


def content_digest(path: Path) -> str:
    """Of a file, or of the files in a folder with their names. Empty if there is neither."""
    if path.is_dir():
        inside = [(str(file.relative_to(path)), content_digest(file)) for file in sorted(path.iterdir())]
        return hashlib.sha256(repr(inside).encode()).hexdigest()
    if not path.is_file():
        return ""
    status = path.stat()
    return _file_digest(path.resolve(), status.st_size, status.st_ctime_ns)


@cache
def _file_digest(path: Path, size: int, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
