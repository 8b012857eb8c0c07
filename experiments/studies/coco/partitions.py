"""Partitions of the contexts as a coloured grid."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from coco.outputs.shown import shift_colour, shift_mark


def partition_grid(ax: Axes, mechanisms: pd.DataFrame) -> None:
    """`mechanisms` is variables × contexts, with 0 for each variable's most common one."""
    numbers = mechanisms.to_numpy(int)
    colours = np.array([[to_rgb(shift_colour(number)) for number in row] for row in numbers])
    ax.pcolormesh(colours, edgecolors="white", linewidth=1)
    for row, column in np.argwhere(numbers):
        ax.text(column + 0.5, row + 0.5, shift_mark(numbers[row, column]), ha="center", va="center", size=7)
    ax.set_xticks(np.arange(numbers.shape[1]) + 0.5, mechanisms.columns)
    ax.set_yticks(np.arange(numbers.shape[0]) + 0.5, mechanisms.index)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.set_frame_on(False)
