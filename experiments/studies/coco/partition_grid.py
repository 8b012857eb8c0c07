"""Partitions of the contexts as a coloured grid."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from coco.outputs.colours import shift_colour, shift_mark


def partition_grid(ax: Axes, mechanisms: pd.DataFrame, shades: np.ndarray | None = None) -> None:
    """Draw a letter for each mechanism, in a table of variables × contexts where 0 is the most common one.

    A cell's colour follows its mechanism, or else its number in `shades`.
    """
    numbers = mechanisms.to_numpy(int)
    shades = numbers if shades is None else shades
    colours = np.array([[to_rgb(shift_colour(number)) for number in row] for row in shades])
    ax.pcolormesh(colours, edgecolors="white", linewidth=1)
    for row, column in np.argwhere(numbers):
        ax.text(
            column + 0.5, row + 0.5, shift_mark(numbers[row, column]), ha="center", va="center", size="small"
        )
    ax.set_xticks(np.arange(numbers.shape[1]) + 0.5, mechanisms.columns)
    ax.set_yticks(np.arange(numbers.shape[0]) + 0.5, mechanisms.index)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.set_frame_on(False)
