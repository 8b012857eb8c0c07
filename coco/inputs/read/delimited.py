"""Reading CSV and its relatives. Cells stay text, so that labels such as 01 and NA survive."""

import csv
import gzip
import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from coco.errors import InputError
from coco.inputs.clean.numbers import plain_decimals
from coco.inputs.names import Lookup, label
from coco.inputs.read.sheet import ROWS_SEARCHED, Layout, Pick, Table, find_header, is_blank, table_below
from coco.limits import MAX_ROWS, check_size

BLOCK = 1 << 20
LARGE = 50_000  # lines
NOT_TEXT = "It is not a text table. Save it as CSV, TSV, Excel or Parquet."
# A table has too few letters to tell the legacy encodings apart, so all but the commonest must be named.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_delimited(path: Path, wanted: Sequence[str], pick: Pick, layout: Layout) -> Table:
    line_count, sample = _scan(path)
    encoding = (
        layout.encoding
        or chardet.detect(sample, max_bytes=2 * BLOCK, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(NOT_TEXT)
    with io.TextIOWrapper(_open(path), encoding) as text:
        lines = list(islice(text, ROWS_SEARCHED))
    if any("\0" in line for line in lines):
        raise InputError(f"It holds NUL characters. {NOT_TEXT}")
    lines = lines[: max(10, BLOCK // max(map(len, lines), default=1))]  # so that vast rows are refused soon
    separator = layout.separator or _separator(lines)
    top = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    header_row = find_header(top, wanted, layout)
    header = _header(top[header_row], top[header_row + 1 :])
    picked = pick(header)
    check_size(rows=line_count - header_row - 1, variables=len(picked) - len(wanted))

    padded = separator == " " or any(f'{separator} "' in line for line in lines)
    body = None
    if not padded:
        read = partial(_read_regular, path, encoding, separator, header_row + 1, len(header), picked)
        if line_count > LARGE and layout.decimal != ",":  # as text, numbers take three times the memory
            measured = [position for position in picked if header[position] not in Lookup("column", wanted)]
            # One stays text, to show the table's decimal mark to the columns that leave it open.
            body = read(plain_decimals(top[header_row + 1 :], measured)[1:])
        body = read(()) if body is None else body
    if body is None or len(body) != line_count - header_row - 1:
        body = _read_ragged(path, encoding, separator, max(map(len, [header, *top]))).iloc[header_row + 1 :]
        if (beyond := ~body.iloc[:, len(header) :].apply(is_blank)).any(axis=None):
            raise InputError(
                f"Row {beyond.any(axis=1).idxmax() + 1} has more cells than the header has names. "
                f"Put a value that holds {separator!r} in quotes."
            )
    table = table_below(body, header_row, header, picked)
    if encoding == "Windows-1252" and not layout.encoding:
        guess = (
            f"{path.name} is not Unicode and was read as {encoding}. If names look wrong, give --encoding."
        )
        return replace(table, notes=(guess, *table.notes))
    return table


def _open(path: Path) -> io.BufferedReader | gzip.GzipFile:
    return gzip.GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _scan(path: Path) -> tuple[int, bytes]:
    """The number of lines, and the first block that is not plain ASCII."""
    count, sample = 0, b""
    with _open(path) as stream:
        while block := stream.read(BLOCK) + stream.readline(BLOCK):
            count += block.count(b"\n") + (not block.endswith(b"\n"))
            if count > MAX_ROWS + ROWS_SEARCHED:
                raise InputError(f"It has too many rows; the limit is {MAX_ROWS:,}.")
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
    return count, sample


def _separator(lines: Sequence[str]) -> str:
    sample = "".join(line[:1000].rstrip("\n") + "\n" for line in lines[:40])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t| "))
    return (dialect and dialect.delimiter) or ","


def _header(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """R writes one name too few, because its first column holds the row names."""
    filled = [row for row in rows[:-1] or rows if any(row)]
    row_names = (
        filled and all(len(row) == len(names) + 1 for row in filled) and any(row[-1] for row in filled)
    )
    return [""] * bool(row_names) + [label(name) for name in names]


def _read_regular(
    path: Path,
    encoding: str,
    separator: str,
    skip: int,
    width: int,
    picked: Sequence[int],
    numeric: Sequence[int],
) -> pd.DataFrame | None:
    """Arrow is four times as fast as pandas, but reads only rows of equal length."""
    names = [str(position) for position in range(width)]
    try:
        with _open(path) as stream:
            cells = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names, skip_rows=skip, encoding=encoding.replace("ascii", "utf8")
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.large_string())
                    | {names[p]: pa.float64() for p in numeric},
                    include_columns=[names[position] for position in picked],
                ),
            )
    except pa.ArrowInvalid:
        return None
    return cells.to_pandas(split_blocks=True, self_destruct=True).set_axis(picked, axis=1)


def _read_ragged(path: Path, encoding: str, separator: str, width: int) -> pd.DataFrame:
    with io.TextIOWrapper(_open(path), encoding) as text:
        return pd.read_csv(
            text,
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
