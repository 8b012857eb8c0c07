"""Write a table as LaTeX that fits the page."""

import math
import re
import textwrap
import unicodedata

from coco.outputs.escape import for_latex
from experiments.report.tables import COUNT, INTERVAL, Bold, Cells

SYMBOLS = {"−": "-", "×": r"\times", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "±": r"\pm", "≠": r"\neq"}
SYMBOLS |= {"→": r"\to", "←": r"\gets", "↔": r"\leftrightarrow", "²": "^2", "³": "^3", "∈": r"\in"}
SYMBOLS |= {"λ": r"\lambda", "Λ": r"\Lambda"}  # Unicode spells its name "lamda"
for letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
    name = unicodedata.name(letter).split()[-1]
    SYMBOLS[letter] = "\\" + (name.title() if letter.isupper() else name.lower())

# LaTeX tables are laid out in 8 pt Computer Modern, for a text block of 6.5 by 8.5 inches.
PAGE_POINTS, PAGE_LINES = 460, 60
GAP_POINTS = 7
LINE_LETTERS = (90, 70, 55, 45, 38, 32, 27, 23, 19, 16, 13, 10)  # tried in turn, until the table fits
# A page that is narrower still gets the table scaled down, if the document loads graphicx.
TABULAR = r"""\noindent\begingroup\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{3.5pt}%%
\providecommand{\resizebox}[3]{#3}\def\cell#1{\begin{tabular}[t]{@{}l@{}}#1\end{tabular}}%%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{@{}%(columns)s@{}}
\toprule
%(header)s \\
\midrule
%(body)s
\bottomrule
\end{tabular}}\endgroup
"""


def latex(cells: Cells) -> str:
    """Return the table for the booktabs package. What does not fit one page goes on in further tabulars."""
    tabulars = []
    for part in _split_columns(cells):
        letters = next((count for count in LINE_LETTERS if _fits(part, count)), LINE_LETTERS[-1])
        header, *body = part
        for rows in _split_rows(body, letters):
            tabulars.append(_tabular(header, rows, letters))
    return "\n\\medskip\n".join(tabulars)


def _split_columns(cells: Cells) -> list[Cells]:
    """Return as few parts as fit the page. Each repeats the columns that name a row."""
    header = cells[0]
    repeated = header.index(COUNT) + 1 if COUNT in header else 1
    others = len(header) - repeated
    parts = [cells]
    for count in range(2, others + 1):
        if all(_fits(part, LINE_LETTERS[-1]) for part in parts):
            break
        size = math.ceil(others / count)
        starts = range(repeated, len(header), size)
        parts = [[row[:repeated] + row[start : start + size] for row in cells] for start in starts]
    return parts


def _split_rows(rows: Cells, letters: int) -> list[Cells]:
    """Return the rows of each page."""
    pages: list[Cells] = [[]]
    used = 0.0
    for row in rows:
        height = max(len(_lines(cell, letters)) for cell in row) + 0.3  # with the space below it
        if pages[-1] and used + height > PAGE_LINES - 6:  # the header and rules take the rest
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return pages


def _fits(cells: Cells, letters: int) -> bool:
    """Return whether the table fits the page's width if its cells wrap at so many letters."""
    widths = [
        max(_points(line) for cell in set(column) for line in _lines(cell, letters))
        for column in zip(*cells, strict=True)
    ]
    return sum(widths) + GAP_POINTS * (len(widths) - 1) <= PAGE_POINTS


def _lines(cell: str, letters: int) -> list[str]:
    """Break a cell at spaces, but not inside an interval."""
    joined = re.sub(rf"\[{INTERVAL}\]", lambda match: match[0].replace(" ", "\N{NO-BREAK SPACE}"), cell)
    lines = textwrap.wrap(joined, letters, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines] or [""]


def _points(line: str) -> float:
    """Estimate the printed width of a line, erring on the wide side."""
    narrow = sum(letter in " .,:;[]il" for letter in line)
    broad = sum(letter.isupper() or letter in "mw-+=%<>" or not letter.isascii() for letter in line)
    return 2.7 * narrow + 6.6 * broad + 4.4 * (len(line) - narrow - broad)


def _tabular(header: list[str], rows: Cells, letters: int) -> str:
    wrapped = any(len(_lines(cell, letters)) > 1 for row in rows for cell in row)
    ending = r" \\ \addlinespace[2.5pt]" if wrapped else r" \\"
    head, *body = (" & ".join(_latex_cell(cell, letters) for cell in row) for row in (header, *rows))
    separated = "\n".join(row + ending for row in body)
    return TABULAR % {"columns": "l" * len(header), "header": head, "body": separated}


def _latex_cell(cell: str, letters: int) -> str:
    lines = [_latex(line) for line in _lines(cell, letters)]
    if isinstance(cell, Bold):  # the mean alone, so that the column keeps its width
        mean, space, rest = lines[0].partition(" ")
        lines[0] = rf"\textbf{{{mean}}}{space}{rest}"
    return lines[0] if len(lines) == 1 else r"\cell{" + r"\\".join(lines) + "}"


def _latex(text: str) -> str:
    """Escape a text, and set minus signs and symbols as mathematics."""
    signed = re.sub(r"(?<![\w.])-(?=\d)", "−", text).replace('"', "”")  # the default font has no straight one
    return "".join(f"${SYMBOLS[letter]}$" if letter in SYMBOLS else letter for letter in for_latex(signed))
