"""A table of texts as Markdown and as LaTeX."""

import re
import unicodedata
from typing import Any

import pandas as pd

from coco.outputs.escape import for_latex, for_markdown

Cells = list[list[str]]  # the header comes first

SYMBOLS = {"−": "-", "×": r"\times", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "±": r"\pm", "≠": r"\neq"}
SYMBOLS |= {"→": r"\to", "←": r"\gets", "↔": r"\leftrightarrow", "²": "^2", "³": "^3", "∈": r"\in"}
SYMBOLS |= {
    letter: "\\" + (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1])
    for letter in "αβγδεζηθκμνξπρστφχψωΓΔΘΞΠΣΦΨΩ"
} | {"λ": r"\lambda", "Λ": r"\Lambda"}


def cells_of(table: pd.DataFrame) -> Cells:
    return [
        [str(name) for name in table.columns],
        *([_text(cell) for cell in row] for row in table.itertuples(False)),
    ]


def markdown(cells: Cells) -> str:
    lines = ["| " + " | ".join(map(_markdown, row)) + " |" for row in cells]
    return "\n".join([lines[0], "|" + "---|" * len(cells[0]), *lines[1:], ""])


def latex(cells: Cells) -> str:
    """A tabular for the booktabs package, which pdfLaTeX can set."""
    header, *body = (" & ".join(map(_latex, row)) + r" \\" for row in cells)
    opening = rf"\begin{{tabular}}{{{'l' * len(cells[0])}}}"
    return "\n".join([opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _text(cell: Any) -> str:
    if pd.isna(cell) is True:
        return "–"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:z.3g}"
    return str(cell)


def _markdown(text: str) -> str:
    """An interval's brackets need no escape, and read better without."""
    return re.sub(r"\\\[([-+\d.e]+, [-+\d.e]+)\\\](?!\()", r"[\1]", for_markdown(text))


def _latex(text: str) -> str:
    signed = re.sub(r"(?<![\w.])-(?=\d)", "−", text)
    return "".join(f"${SYMBOLS[letter]}$" if letter in SYMBOLS else letter for letter in for_latex(signed))
