"""Find hidden confounders in data from several contexts.

Start with `coco.detect`. Names are imported on first use, so that `import coco` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coco.api import detect, shift_pvalues
    from coco.errors import InputError
    from coco.inputs.read.layout import Layout
    from coco.plus import CoCoPlus
    from coco.published.method import CoCo
    from coco.result import Result

__all__ = ["CoCo", "CoCoPlus", "InputError", "Layout", "Result", "detect", "shift_pvalues"]

_HOMES = {
    "CoCo": "coco.published.method",
    "CoCoPlus": "coco.plus",
    "InputError": "coco.errors",
    "Layout": "coco.inputs.read.layout",
    "Result": "coco.result",
    "detect": "coco.api",
    "shift_pvalues": "coco.api",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("coco-confounding")
    if name not in _HOMES:
        raise AttributeError(f"module 'coco' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
