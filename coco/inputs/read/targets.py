"""Reading intervention targets from a small table or a dictionary."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from coco.errors import InputError
from coco.inputs.names import Lookup, key, labels
from coco.inputs.read.files import is_frame, read_labels
from coco.knowledge import Targets
from coco.wording import quoted

NO_TARGET = ("", "-", "none", "na", "n/a")
_KINDS = Lookup("kind of intervention", ["hard", "soft"])


def load_targets(source: Any, contexts: Sequence[str], variables: Sequence[str]) -> Targets:
    """Return each context's targets. An intervention is hard unless it is said to be soft."""
    known_contexts = Lookup("context in the targets:", contexts)
    known_variables = Lookup("variable in the targets:", variables)
    targets: dict[str, dict[str, Any]] = {}
    for typed_context, typed_target, typed_kind in _rows(source):
        if key(typed_target) in NO_TARGET and typed_target not in known_variables:
            if typed_context:
                known_contexts.find(typed_context)
            continue
        context, target = known_contexts.find(typed_context), known_variables.find(typed_target)
        kind = _KINDS.find(typed_kind or "hard")
        if targets.setdefault(context, {}).setdefault(target, kind) != kind:
            raise InputError(
                f"The intervention on {target!r} in {context!r} is listed as both hard and soft."
            )
    return targets


def _rows(source: Any) -> list[Sequence[str]]:
    """Return the context, target and kind of each intervention, as they were typed."""
    if isinstance(source, Mapping):
        rows: list[Sequence[str]] = []
        for context, named in source.items():
            kind_of = named if isinstance(named, Mapping) else dict.fromkeys(labels(named))
            rows += [labels([context, target, kind]) for target, kind in kind_of.items()]
        return rows
    if not (isinstance(source, str | os.PathLike) or is_frame(source)):
        raise InputError(
            "Give the targets as a table with columns context,target, or as {context: variables}."
        )
    table = read_labels(source, ("context", "target"))
    header = Lookup("column", table.columns)
    if "context" not in header or "target" not in header:
        raise InputError(f"The targets need the columns 'context' and 'target', not {quoted(table.columns)}.")
    kinds = table[header.find("kind")] if "kind" in header else [""] * len(table)
    return list(zip(table[header.find("context")], table[header.find("target")], kinds, strict=True))
