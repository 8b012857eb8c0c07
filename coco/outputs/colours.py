"""The colours of the plots and the page, and the letters that mark a variable's mechanisms."""

from string import ascii_uppercase

import pandas as pd

HIDDEN_COLOUR, NODE_COLOUR = "#c2410c", "#33506b"
USUAL_COLOUR, RARE_COLOUR = "#f1f3f5", "#9aa3ab"
SHIFT_COLOURS = ("#8ecae6", "#f4c06a", "#9bd3ae", "#d9a8d0", "#f0e68c", "#f2a48b", "#aab4e8", "#c9b79c")


def shift_legend(shifts: pd.DataFrame) -> str:
    """Return the sentences that explain the colours in this table of shifts."""
    legend = "Within a row, one colour is one mechanism, and the palest is the most common."
    if (shifts > len(SHIFT_COLOURS)).any(axis=None):
        legend += " Dark grey stands for all rarer ones."
    return legend


def shift_colour(mechanism: int) -> str:
    """Return the colour of a variable's n-th most common mechanism, counted from 0."""
    return (USUAL_COLOUR, *SHIFT_COLOURS)[mechanism] if mechanism <= len(SHIFT_COLOURS) else RARE_COLOUR


def shift_mark(mechanism: int) -> str:
    """Return the letter of a mechanism, since not everyone tells colours apart. The most common has none."""
    return ("", *ascii_uppercase)[mechanism] if mechanism <= len(ascii_uppercase) else str(mechanism)
