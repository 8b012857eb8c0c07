"""What the plots and the page agree on: which variables have room, and the marks of mechanisms."""

from string import ascii_uppercase

import pandas as pd

from coco.outputs.diagram import Diagram
from coco.outputs.findings import by_evidence, naturally_sorted
from coco.outputs.tables import shift_table
from coco.result_data import ResultData

MAX_VARIABLES = 60
MANY_CONTEXTS = 30  # past this, contexts are sorted by name, so that a reader can find one
HIDDEN_COLOUR, NODE_COLOUR = "#c2410c", "#33506b"
USUAL_COLOUR, RARE_COLOUR = "#f1f3f5", "#9aa3ab"
SHIFT_COLOURS = ("#8ecae6", "#f4c06a", "#9bd3ae", "#d9a8d0", "#f0e68c", "#f2a48b", "#aab4e8", "#c9b79c")
SHIFT_LEGEND = "Within a row, one colour is one mechanism, and the palest is the most common."
RARE_LEGEND = "Dark grey stands for all rarer ones."


def shown_variables(result: ResultData, diagram: Diagram) -> list[str]:
    """Return the variables in causal order. Past the limit, those with the least evidence are left out."""
    ranked = dict.fromkeys(name for f in by_evidence(result.detection.findings) for name in (f.a, f.b))
    chosen = set(list(ranked)[:MAX_VARIABLES])
    return [name for name in diagram.variables if name in chosen]


def shown_shifts(result: ResultData, names: list[str]) -> pd.DataFrame:
    """Return the rows of the table of shifts that these variables have."""
    shifts = shift_table(result.detection, result.contexts)
    many = len(result.contexts) > MANY_CONTEXTS
    contexts = naturally_sorted(result.contexts) if many else result.contexts
    return shifts.loc[[name for name in names if name in shifts.index], contexts]


def selection_note(result: ResultData) -> str:
    """Return which variables the pictures show, or nothing if they show all."""
    total = len(result.variables)
    return (
        f"the {MAX_VARIABLES} of {total:,} variables with the most evidence" if total > MAX_VARIABLES else ""
    )


def shift_legend(shifts: pd.DataFrame) -> list[str]:
    """Return the sentences that explain the colours."""
    return [SHIFT_LEGEND, RARE_LEGEND] if (shifts > len(SHIFT_COLOURS)).any(axis=None) else [SHIFT_LEGEND]


def shift_colour(mechanism: int) -> str:
    """Return the colour of a variable's n-th most common mechanism, counted from 0."""
    return (USUAL_COLOUR, *SHIFT_COLOURS)[mechanism] if mechanism <= len(SHIFT_COLOURS) else RARE_COLOUR


def shift_mark(mechanism: int) -> str:
    """Return its letter, since not everyone tells colours apart."""
    return ("", *ascii_uppercase)[mechanism] if mechanism <= len(ascii_uppercase) else str(mechanism)
