"""What the plot and the page agree on: which variables have room, and the marks of mechanisms."""

from string import ascii_uppercase
from typing import TYPE_CHECKING

from coco.outputs.summary import by_evidence

if TYPE_CHECKING:
    from coco.result import Result

MAX_VARIABLES = 60
HIDDEN_COLOUR = "#c2410c"
USUAL_COLOUR = "#f1f3f5"
SHIFT_COLOURS = ("#8ecae6", "#f4c06a", "#9bd3ae", "#d9a8d0", "#f0e68c", "#f2a48b", "#aab4e8", "#c9b79c")


def shown_variables(result: "Result") -> list[str]:
    """The members of each group side by side, then the others. Past the limit, the least evidence goes."""
    ranked = dict.fromkeys(name for f in by_evidence(result.detection.findings) for name in (f.a, f.b))
    chosen = set(list(ranked)[:MAX_VARIABLES])
    grouped = [name for group in result.groups or () for name in group]
    return [name for name in dict.fromkeys([*grouped, *result.variables]) if name in chosen]


def selection_note(result: "Result") -> str:
    total = len(result.variables)
    return f"the {MAX_VARIABLES} of {total:,} variables with the most evidence" * (total > MAX_VARIABLES)


def shift_colour(mechanism: int) -> str:
    return SHIFT_COLOURS[(mechanism - 1) % len(SHIFT_COLOURS)] if mechanism else USUAL_COLOUR


def shift_mark(mechanism: int) -> str:
    """Colours repeat, and not everyone tells them apart."""
    return ("", *ascii_uppercase)[mechanism] if mechanism <= len(ascii_uppercase) else str(mechanism)
