"""From a small table or a dictionary to intervention targets."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from coco.errors import InputError
from coco.inputs.names import Lookup, key, label, labels
from coco.inputs.read.files import is_frame, read_small_table
from coco.knowledge import Targets
from coco.wording import quoted

NO_TARGET = ("", "-", "none", "na", "n/a")


def load_targets(source: Any, contexts: Sequence[str], variables: Sequence[str]) -> Targets:
    """Return each context's targets. An intervention is hard unless it is said to be soft."""
    known_contexts = Lookup("context in the targets:", contexts)
    known_variables = Lookup("variable in the targets:", variables)
    targets: dict[str, dict[str, Literal["hard", "soft"]]] = {}
    for typed_context, typed_target, typed_kind in _rows(source):
        if key(typed_target) in NO_TARGET and typed_target not in known_variables:
            if typed_context:
                known_contexts.find(typed_context)
            continue
        context, target = known_contexts.find(typed_context), known_variables.find(typed_target)
        kind = Lookup("kind of intervention", ["hard", "soft"]).find(typed_kind or "hard")
        if targets.setdefault(context, {}).setdefault(target, "soft" if kind == "soft" else "hard") != kind:
            raise InputError(
                f"The intervention on {target!r} in {context!r} is listed as both hard and soft."
            )
    return targets


def _rows(source: Any) -> list[Sequence[str]]:
    if isinstance(source, Mapping):
        return [
            (label(context), label(target), label(kind))
            for context, named in source.items()
            for target, kind in (
                named if isinstance(named, Mapping) else dict.fromkeys(labels(named))
            ).items()
        ]
    if not (isinstance(source, str | os.PathLike) or is_frame(source)):
        raise InputError(
            "Give the targets as a table with columns context,target, or as {context: variables}."
        )
    table = read_small_table(source, ("context", "target"))
    header = Lookup("column", table.columns)
    if "context" not in header or "target" not in header or table.columns[table.columns != ""].has_duplicates:
        raise InputError(
            f"The targets need one column 'context' and one 'target', not {quoted(table.columns)}."
        )
    kinds = table[header.find("kind")] if "kind" in header else [""] * len(table)
    return list(zip(table[header.find("context")], table[header.find("target")], kinds, strict=True))
