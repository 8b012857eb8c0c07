"""Read the options of `coco report`, and refuse bad ones before any file is written."""

from pathlib import Path
from typing import Any

import matplotlib

from coco.errors import InputError, require_choice
from coco.metrics import METRICS
from experiments.harness.config.factory import locate
from experiments.harness.store import MEASURES
from experiments.report.drawing import INCHES, FigureOptions

LEAST_INCHES, MOST_INCHES = 1, 40


def figure_options(style: Path | None, size: str | None) -> FigureOptions:
    """Return the options that a style file and a size such as "5.5x3" stand for."""
    lengths = _inches(size) if size else []
    return FigureOptions(_read_style(style) if style else {}, *lengths)


def metric_names(text: str | None) -> list[str] | None:
    """Return the names in a text such as "f1,module.function"."""
    if text is None:
        return None
    names = [name.strip() for name in text.strip("[]").split(",")]
    for name in names:
        if "." in name:
            locate(name)
        else:
            require_choice("metric", name, (*METRICS, *MEASURES))
    return names


def _read_style(path: Path) -> dict[str, Any]:
    try:
        style = matplotlib.rc_params_from_file(
            path.expanduser().absolute(), fail_on_error=True, use_default_template=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the style file {path}: {error}") from error
    if style.get("text.usetex"):
        raise InputError(
            f"{path} sets text.usetex, under which LaTeX would run the names of methods as commands. "
            "Remove that line; `font.family` chooses a font without it."
        )
    return {str(key): value for key, value in style.items()}


def _inches(size: str) -> list[float]:
    """Return the width, and the height if the size has one."""
    try:
        lengths = [INCHES.get(part) or float(part) for part in size.split("x", 1)]
    except ValueError:
        lengths = [0]
    if not all(LEAST_INCHES <= length <= MOST_INCHES for length in lengths):
        raise InputError(
            f"--size must be column, page, WIDTH or WIDTHxHEIGHT, from {LEAST_INCHES} to {MOST_INCHES} "
            f"inches, not {size!r}."
        )
    return lengths
