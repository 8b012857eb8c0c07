"""Nested configuration as one dictionary with dotted keys, which a grid can vary one by one."""

import re
from collections.abc import Mapping
from typing import Any

from coco.errors import InputError

Setting = dict[str, Any]  # such as {"generator.n_rows": 100, "method.coco.alpha": 0.01}; later keys win


def flatten(nested: Mapping[str, Any], prefix: str = "") -> Setting:
    """Return nested values by dotted keys, with `_target_` spelt `use`."""
    result: Setting = {}
    for name, value in nested.items():
        key = re.sub(r"\b_target_$", "use", f"{prefix}{name}")
        result |= flatten(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return result


def unflatten(setting: Setting) -> dict[str, Any]:
    """Return values by dotted keys as nested dictionaries."""
    nested: dict[str, Any] = {}
    for key, value in setting.items():
        *path, last = key.split(".")
        level = nested
        for name in path:
            level = level.setdefault(name, {})
            if not isinstance(level, dict):
                raise InputError(f"{key} cannot be set, because {name} is {level!r}.")
        level[last] = value
    return nested


def under(prefix: str, setting: Setting) -> Setting:
    """Return the values whose keys start with the prefix, by the rest of their keys."""
    return {key.removeprefix(prefix): value for key, value in setting.items() if key.startswith(prefix)}
