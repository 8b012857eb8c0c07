"""The built-in methods by name. The packaged files in conf/method are the only list of them."""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import yaml

from coco.errors import InputError, require_choice

if TYPE_CHECKING:
    from coco.detector import Detector

# Found by its place beside this package, since a user's own `conf` package may come first on the path.
FOLDER = Path(__file__).parents[2] / "conf" / "method"


def method_names() -> list[str]:
    """Return the names of the built-in methods."""
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def as_detector(method: "str | Detector") -> "Detector":
    """Return the detector that a user named or passed."""
    from coco.detector import Detector  # imported late, so that `coco detect --help` answers at once

    if isinstance(method, str):
        return built_in_method(method)
    if isinstance(method, type):
        raise InputError(f"Pass the method as an object, {method.__name__}(), not as a class.")
    if not isinstance(method, Detector):
        raise InputError(f"{method!r:.60} is not a method: it needs `name`, `needs` and `detect`.")
    return method


def built_in_method(name: str) -> "Detector":
    """Return the built-in method of this name. Only now is its module imported."""
    require_choice("method", name, method_names())
    settings = yaml.safe_load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))
    method_class = resolve_name(settings["_target_"])
    parameters = inspect.signature(method_class).parameters
    # The other keys, such as the label and the colour, are for reports.
    return method_class(**{key: value for key, value in settings.items() if key in parameters})
