"""Tables of text: their cells, the layout of a summary, and Markdown."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from coco.outputs.escape import for_markdown
from experiments.harness.store import MEASURES
from experiments.report.statistics import ESTIMATE
from experiments.report.styles import Style, title, value_text

Cells = list[list[str]]  # the header comes first

COUNT = "n"  # the last of the columns that name a row
INTERVAL = r"[-+\d.e]+, [-+\d.e]+"


class Bold(str):
    """A cell that is set in bold. Its table must have the dtype `object`."""


def cells_of(table: pd.DataFrame) -> Cells:
    """Return the header and the rows as texts."""
    return [
        [str(name) for name in table.columns],
        *([_text(cell) for cell in row] for row in table.itertuples(False)),
    ]


def markdown(cells: Cells) -> str:
    """Return the table in GitHub's Markdown."""
    lines = ["| " + " | ".join(map(_markdown, row)) + " |" for row in cells]
    return "\n".join([lines[0], "|" + "---|" * len(cells[0]), *lines[1:], ""])


def interval_text(mean: float, low: float, high: float, digits: str = "z.2f") -> str:
    """Return a text such as "0.50 [0.25, 0.75]"."""
    if np.isnan(mean):
        return "–"
    return f"{mean:{digits}}" if np.isnan(low) else f"{mean:{digits}} [{low:{digits}}, {high:{digits}}]"


def wide(summary: pd.DataFrame, styles: Mapping[str, Style], across: str = "metric") -> pd.DataFrame:
    """Return a summary as texts for reading, with a column for each value of `across`.

    The table says what each method was given. Its column n holds the largest count of a row, and a cell
    that rests on fewer runs gives its own. Cells that `mark_best` marked are bold.
    """
    keys = [name for name in summary.columns if name not in (*ESTIMATE, "best", across)]
    if across != "metric" and summary["metric"].nunique() == 1 and len(keys) > 1:
        keys.remove("metric")
    given = {style.label: style.given for style in styles.values() if style.given}

    def text(key: str, value: Any) -> str:
        if key == "method" and value in styles:
            return styles[value].label
        return title(value) if key == "metric" else value_text(value)

    estimates: dict[tuple[str, ...], dict[str, Any]] = {}
    for row in summary.to_dict("records"):
        place = tuple(text(key, row[key]) for key in keys)
        estimates.setdefault(place, {})[text(across, row[across])] = row
    columns = list(dict.fromkeys(column for cells in estimates.values() for column in cells))
    rows = []
    for place, cells in estimates.items():
        count = max(cell["n"] for cell in cells.values())
        rows.append(
            [*place, count, *(_cell(cells[name], count) if name in cells else "" for name in columns)]
        )
    if given and across == "method":
        rows.insert(0, ["Given", *[""] * len(keys), *(given.get(name, "") for name in columns)])
    table = pd.DataFrame(rows, columns=[*map(title, keys), COUNT, *columns], dtype=object)
    if given and "method" in keys:
        position = keys.index("method")
        table.insert(position + 1, "Given", [given.get(row[position], "") for row in rows], True)
    return table


def _cell(estimate: Mapping[str, Any], usual_count: int) -> str:
    """Return an estimate as text, with its failed runs or its own count where it has fewer than usual."""
    metric, count, failed = estimate["metric"], estimate["n"], estimate["failed"]
    digits = "z.0f" if metric == "peak_mb" else "z.3f" if metric in MEASURES else "z.2f"
    text = interval_text(estimate["mean"], estimate["low"], estimate["high"], digits)
    if failed:
        text += f" ({failed} of {failed + count} failed)"
    elif 0 < count < usual_count:
        text += f" (n={count})"
    return Bold(text) if estimate.get("best") else text


def _text(cell: Any) -> str:
    if isinstance(cell, Bold):
        return cell
    if pd.isna(cell) is True:
        return "–"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:z.3g}"
    return str(cell)


def _markdown(cell: str) -> str:
    """Escape a cell. An interval's brackets need no escape, and read better without."""
    text = re.sub(rf"\\\[({INTERVAL})\\\](?!\()", r"[\1]", for_markdown(cell))
    return f"**{text}**" if isinstance(cell, Bold) else text
