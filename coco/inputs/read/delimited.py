"""Reading CSV and its relatives. Cells stay text, so that labels such as 01 and NA survive."""

import csv
import gzip
import io
import json
import re
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import clevercsv
import pandas as pd
from bs4 import UnicodeDammit

from coco.errors import InputError
from coco.inputs.names import Lookup, label
from coco.inputs.read.cells import ROWS_SEARCHED, SourceTable, find_header, is_blank, named_cells
from coco.inputs.read.choice import ColumnChoice
from coco.inputs.read.layout import Layout
from coco.limits import MAX_ROWS

BLOCK = 1 << 20
LEGACY = "windows-1252"  # a table has too few letters to tell the older encodings apart
_DECIMAL_POINT = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")  # no thousands separator looks like this


def read_text(path: Path, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """Return the text of a file, and a note if its encoding is a guess."""
    content = _read_bytes(path) or b"\n"
    allowed = [encoding] if encoding else [json.detect_encoding(content), LEGACY]
    decoded = UnicodeDammit(content, user_encodings=allowed)
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    if used not in (*map(decoded.find_codec, allowed), decoded.detector.sniffed_encoding) or "\0" in text:
        raise InputError(
            f"It is not a text table in {encoding or 'Unicode or Windows-1252'}. "
            "Name its encoding with --encoding, or save it as UTF-8 CSV, Excel or Parquet."
        )
    guess = f"{path.name} is not Unicode and was read as Windows-1252. If names look wrong, give --encoding."
    notes = (guess,) if used == LEGACY and not encoding else ()
    return text.replace("\r\n", "\n").replace("\r", "\n"), notes


def _read_bytes(path: Path) -> bytes:
    """Return the content of a file, but stop as soon as it has too many lines."""
    blocks, lines = [], 0
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        for block in iter(lambda: stream.read(BLOCK), b""):
            blocks.append(block)
            lines += block.count(b"\n")
            if lines > MAX_ROWS + ROWS_SEARCHED:
                raise InputError(f"It has too many rows; the limit is {MAX_ROWS:,}.")
    return b"".join(blocks)


def read_delimited(path: Path, choice: ColumnChoice, layout: Layout) -> SourceTable:
    """Return the table in a text file."""
    text, notes = read_text(path, layout.encoding)
    # Only the beginning is searched, so that vast rows are refused soon.
    lines = list(islice(io.StringIO(text[: 4 * BLOCK]), ROWS_SEARCHED))
    separator = layout.separator or _separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records = [(row, reader.line_num) for row in reader]  # a quoted cell may span lines
    top = [row for row, _ in records]
    header_row = find_header(top, choice.expected, layout)
    first_rows = top[header_row + 1 :]
    header = _header(top[header_row], first_rows)
    chosen = choice.positions(header, rows=text.count("\n") - header_row - 1)

    # As text, numbers take seven times as long. One such column stays text, to show the decimal mark.
    labels = Lookup("column", choice.expected)
    plain = [p for p in chosen if header[p] not in labels and _has_decimal_point(first_rows, p)]
    numeric = plain[1:] if layout.decimal != "," else []
    width = max(map(len, [header, *first_rows]))
    # Empty lines stand for those above the rows, so that the parser's messages count as the file does.
    skipped = records[header_row][1]
    stream = io.BytesIO(b"\n" * skipped + text[len("".join(lines[:skipped])) :].encode())
    del text
    body = _parse(stream, separator, skipped, width, numeric)
    _check_rows(body, header_row, len(header), separator)
    return SourceTable(named_cells(body, header_row, header, chosen), header, notes)


def _parse(stream: io.BytesIO, separator: str, skipped: int, width: int, numeric: list[int]) -> pd.DataFrame:
    """Return the rows below the skipped lines. Only the columns at the `numeric` positions become numbers."""
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):  # words among numbers
            return pd.read_csv(
                stream,
                sep=separator,
                names=range(width),
                skiprows=skipped,
                dtype=dict.fromkeys(set(range(width)).difference(numeric), "str"),
                na_values={position: [""] for position in numeric},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        unclosed = re.search(r"inside string starting at row (\d+)", str(error))
        if unclosed:
            raise _stray_quote(int(unclosed[1]) + 1) from None
        raise


def _stray_quote(line: int) -> InputError:
    return InputError(
        f'A quote (") in line {line} is not closed in its row, as happens with ditto marks. '
        "Remove it, or put its cell in quotes and double it."
    )


def _separator(lines: Sequence[str]) -> str:
    """Return the character between the cells, judged by the beginnings of the first lines."""
    sample = "".join(line[:1000].rstrip("\n") + "\n" for line in lines[:40])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t| "))
    return (dialect and dialect.delimiter) or ","


def _header(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the column names. R writes one name too few, because its first column holds the row names."""
    header = [label(name) for name in names]
    filled = [row for row in rows[:-1] or rows if any(row)]  # the last row may have been cut short
    if all(len(row) == len(names) + 1 for row in filled) and any(row[-1] for row in filled):
        return ["", *header]
    return header


def _has_decimal_point(rows: Sequence[Sequence[str]], position: int) -> bool:
    return any(_DECIMAL_POINT.fullmatch(row[position]) for row in rows if position < len(row))


def _check_rows(body: pd.DataFrame, header_row: int, width: int, separator: str) -> None:
    """Refuse a row that is longer than the header, and a stray quote that has swallowed the rows below it."""
    mark = re.escape(separator)
    swallowed_rows = rf"^{mark}.*\n|^\n.*{mark}|\n(?:[^\n{mark}]*{mark}){{{min(width, 1000) - 1}}}"
    for position, cells in body.select_dtypes(exclude="number").astype("str").items():
        if position >= width and not is_blank(cells).all():
            raise InputError(
                f"Row {is_blank(cells).idxmin() + header_row + 2} has more cells than the header has names. "
                f"Put a value that holds {separator!r} in quotes."
            )
        open_quotes = cells.str.contains(swallowed_rows)
        if open_quotes.any():
            raise _stray_quote(open_quotes.idxmax() + header_row + 2)
