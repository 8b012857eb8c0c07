"""Users' names stay text wherever they are written. Pages rely on Jinja's autoescape."""

import io
import re
from pathlib import Path

import pandas as pd

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}  # after \\, these three would be read as its options
)


def for_plot(text: str) -> str:
    """Return text for Matplotlib, which reads $…$ as mathematics. SVG cannot hold control characters."""
    return for_terminal(text).replace("$", r"\$")


def for_terminal(text: str) -> str:
    """Return the text without control characters, which would move the cursor or change colours."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def for_latex(text: str) -> str:
    """Return the text with LaTeX's special characters escaped."""
    return text.translate(_LATEX)


def for_markdown(text: str) -> str:
    """Return the text on one line, with Markdown's special characters escaped."""
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text).replace("\n", " ")


def for_spreadsheet(cell: object) -> object:
    """Return the cell, with an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell


def csv_text(table: pd.DataFrame, *, bulk: bool = False) -> str:
    """Return the table as CSV without its index, with no cell that a spreadsheet would run.

    `bulk` writes numbers ten times as fast, but puts all text in quotes.
    """
    safe = table.rename(columns=for_spreadsheet)
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.astype(object).map(for_spreadsheet))
    text = (safe[:0] if bulk else safe).to_csv(index=False, lineterminator="\n")
    if bulk:
        import pyarrow.csv

        rows = io.BytesIO()
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pyarrow.Table.from_pandas(safe, preserve_index=False), rows, options)
        text += str(rows.getbuffer(), "utf-8")
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles other scripts


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the table to a file, as `csv_text` gives it."""
    path.write_text(csv_text(table), encoding="utf-8", newline="")
