"""Names of columns and contexts: how a cell becomes one, and how a typed name finds its match."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from coco.arrays import Ints
from coco.errors import InputError, unknown_name
from coco.wording import quoted

Names = str | Iterable[Any]  # one name, or several


def label(cell: object) -> str:
    """Return a cell as a name: "" if it is empty, and "1" for a spreadsheet's 1.0. "NA" stays."""
    if not isinstance(cell, str) and pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def labels(names: Names) -> list[str]:
    """Return one name, or several, as a list of labels."""
    return [label(name) for name in (names if pd.api.types.is_list_like(names) else [names])]


def key(name: str) -> str:
    """Return a form in which letter case, and variants of a character such as µ and μ, do not matter."""
    return unicodedata.normalize("NFKC", name).casefold()


def code_labels(cells: pd.Series) -> tuple[Ints, dict[str, Any]]:
    """Return for each cell the position of its label, or -1 if it is empty; and a cell for each label."""
    codes, values = cells.array.factorize()
    distinct = values.tolist()
    names = [label(cell) for cell in distinct]
    cell_of = {name: cell for name, cell in zip(names, distinct, strict=True) if name}
    position = {name: code for code, name in enumerate(cell_of)}
    return np.array([position.get(name, -1) for name in [*names, ""]])[codes], cell_of


class Lookup:
    """A set of names, in which a typed name finds itself, or else the only one with the same `key`."""

    def __init__(self, what: str, known: Iterable[str]) -> None:
        self.what, self.names = what, tuple(dict.fromkeys(known))
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in self.names:
            self._by_key[key(name)].append(name)

    def __contains__(self, name: object) -> bool:
        return key(label(name)) in self._by_key

    def find(self, typed: object, what: str | None = None) -> str:
        """Return the known name, or raise an InputError that suggests the nearest."""
        name = label(typed)
        matches = self._by_key.get(key(name), [])
        if name in matches:
            return name
        if len(matches) > 1:
            raise InputError(f"{name!r} could be {quoted(matches)}. Give it in the exact letter case.")
        if not matches:
            raise unknown_name(what or self.what, name, self.names)
        return matches[0]

    def find_all(self, typed: Names) -> list[str]:
        """Return the known name of each typed one, once."""
        return list(dict.fromkeys(map(self.find, labels(typed))))

    def find_present(self, typed: Names) -> list[str]:
        """Return the known name of each typed one, and skip those that are unknown."""
        return [self.find(name) for name in labels(typed) if name in self]
