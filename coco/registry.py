"""The built-in methods by name. The packaged files in conf/method are the only list of them."""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from coco.errors import require_choice

# Found by its place beside this package, since a user's own `conf` package may come first on the path.
FOLDER = Path(__file__).parents[1] / "conf" / "method"


def method_names() -> list[str]:
    """Return the names of the built-in methods."""
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def built_in_method(name: str) -> Any:
    """Return the built-in method of this name. Only now is its module imported."""
    require_choice("method", name, method_names())
    settings = _settings(name)
    method_class = resolve_name(settings["_target_"])
    parameters = inspect.signature(method_class).parameters
    # The other keys, such as the label and the colour, are for reports.
    return method_class(**{key: value for key, value in settings.items() if key in parameters})


def _settings(name: str) -> dict[str, Any]:
    import yaml

    settings = yaml.safe_load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))
    return _settings(settings.pop("use")) | settings if "use" in settings else settings
