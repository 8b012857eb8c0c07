"""Numbers as people write them: 1,5 and 1,234.5 and (3) and 12 kg."""

import re
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coco.arrays import Floats
from coco.errors import InputError

_OTHER = {".": ",", ",": "."}
_EXPONENT = r"(?:[eE][-+]?[0-9]+)"
_DIGITS = rf"[-+]?[0-9.,]*[0-9][.,]?{_EXPONENT}?"
_NUMBER = rf"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}?|(?i:[-+]?inf(?:inity)?)"
_WITH_UNIT = rf"^(?P<before>[$€£¥]?) ?(?P<digits>{_DIGITS}) ?(?P<after>[^-+0-9.,:/ ][^0-9]*[23]?)?$"
_RESPELLINGS = (
    (r"^(?i:true)$", "1"),
    (r"^(?i:false)$", "0"),
    (r"[−–]", "-"),
    (r"^\(([0-9].*)\)$", r"-\1"),  # (3)
    (r"^([0-9][0-9., ]*)-$", r"-\1"),  # 3-
    (r"^-([$€£¥])", r"\1-"),  # -$3
    (r"([0-9])[ '’]([0-9]{3})(?:[ '’]([0-9]{3}))?(?:[ '’]([0-9]{3}))?\b", r"\1\2\3\4"),  # 1 234
)


def read_numbers(cells: Mapping[str, pd.Series], decimal: str | None) -> dict[str, Floats]:
    """Return every column as numbers, with NaN for each cell that holds none."""
    numbers, texts = {}, {}
    for name, column in cells.items():
        numbers[name], text = _split(column)
        if text is not None and len(text):
            texts[name] = text
    plain = {name: _plain_numbers(text) for name, text in texts.items()}
    texts = {name: _respelt(text) if plain[name] is None else text for name, text in texts.items()}
    for name, text in texts.items():
        values = plain[name]
        marks = ".," if values is None else "."
        thousands = [mark for mark in marks if _groups_thousands(name, mark, texts, decimal)]
        if values is None or thousands:
            values = _convert(text, thousands)
        numbers[name] = np.where(np.isnan(numbers[name]), values, numbers[name])
    return numbers


def _split(column: pd.Series) -> tuple[Floats, pa.ChunkedArray | None]:
    """Return the cells that are stored as numbers, and those stored as text."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan), None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _split(column.astype(column.cat.categories.dtype if column.notna().all() else object))
    if pd.api.types.is_timedelta64_dtype(column):
        return _split(column.dt.total_seconds())
    numbers = np.full(len(column), np.nan)
    if column.dtype == object:
        column = column.map(lambda cell: cell.total_seconds() if isinstance(cell, timedelta) else cell)
        stored = np.array([isinstance(cell, Real | Decimal | np.bool_) for cell in column], dtype=bool)
        numbers[stored] = column[stored].to_numpy(np.float64)
        column = column.mask(stored)
    return numbers, pa.chunked_array(pa.array(column.astype("str")))


def _plain_numbers(text: pa.ChunkedArray) -> Floats | None:
    """Return the numbers if every cell is a plain number or empty, and else None."""
    try:
        for part in (text[:100], text):  # failing late is slow
            numbers = pc.if_else(pc.equal(part, ""), None, part).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy()


def _respelt(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the cells with plain digits and signs, and without a unit that every number carries."""
    cells = text.combine_chunks()
    odd = pc.invert(_matches(_DIGITS, cells)).fill_null(False)
    coded = cells.filter(odd).dictionary_encode()
    words = pc.utf8_trim_whitespace(pc.utf8_normalize(coded.dictionary, "NFKC"))
    for pattern, replacement in _RESPELLINGS:
        words = pc.replace_substring_regex(words, pattern, replacement)
    parts = pc.extract_regex(words, _WITH_UNIT)
    before, digits, after = parts.flatten()
    bare = pc.any(pc.and_(pc.invert(odd), cells.is_valid())).as_py()
    if not bare and pc.count_distinct(before).as_py() == pc.count_distinct(after).as_py() == 1:
        words = pc.coalesce(digits, words)
    return pa.chunked_array([pc.replace_with_mask(cells, odd, words.take(coded.indices))])


def _groups_thousands(
    name: str, mark: str, texts: Mapping[str, pa.ChunkedArray], decimal: str | None
) -> bool:
    """Return whether the mark groups thousands here. The column's cells decide, or else the other columns."""
    if decimal:
        return mark != decimal
    text = texts[name]
    if _shows_decimal(text, mark) or not _any_matches(_grouped_pattern(mark), text, mark):
        return False
    if _shows_decimal(text, _OTHER[mark]) or _any_matches(_grouped_pattern(mark, least=2), text, mark):
        return True
    shown = [m for m in _OTHER if any(_shows_decimal(other, m) for other in texts.values())]
    if len(shown) == 1:
        return shown != [mark]
    if not _any_matches("[-+]?0*[1-9][0-9]*", text, ""):
        return False  # every number has the mark, so the two readings differ only in their unit
    example = text.filter(_matches(_grouped_pattern(mark), text))[0].as_py()
    raise InputError(
        f"In column {name!r}, {example} could have a decimal mark or a thousands separator. "
        "Name the decimal mark with --decimal . or --decimal ,"
    )


def _grouped_pattern(mark: str, least: int = 1) -> str:
    """Return a pattern for numbers in which the mark sets off at least so many groups of three digits."""
    return rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}}){{{least},}}(?:[{_OTHER[mark]}][0-9]*)?"


def _shows_decimal(text: pa.ChunkedArray, mark: str) -> bool:
    """Return whether some cell, such as 0,123 or 1,5 or 1.234,567, can only have this as its decimal mark."""
    m, other = re.escape(mark), re.escape(_OTHER[mark])
    forms = (
        rf"[0-9]*{m}(?:[0-9]{{1,2}}|[0-9]{{4,}}|[0-9]*{_EXPONENT})",
        rf"(?:0?|[0-9]{{4,}}){m}[0-9]+",
        rf"[0-9]{{1,3}}(?:{other}[0-9]{{3}})+{m}[0-9]+",
    )
    return _any_matches(f"[-+]?(?:{'|'.join(forms)})", text, mark)


def _convert(text: pa.ChunkedArray, thousands: list[str]) -> Floats:
    """Return the numbers, where the `thousands` marks group digits and any other is the decimal mark."""
    for mark in thousands:
        text = pc.if_else(_matches(_grouped_pattern(mark), text), pc.replace_substring(text, mark, ""), text)
    text = pc.replace_substring(text, ",", ".")
    numbers = _plain_numbers(text)
    if numbers is None:
        numbers = pc.if_else(_matches(_NUMBER, text), text, None).cast(pa.float64()).to_numpy()
    return numbers


def _matches(pattern: str, text: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def _any_matches(pattern: str, text: pa.ChunkedArray, containing: str) -> bool:
    """Return whether a cell matches. The first rows nearly always settle it."""
    parts = (part.filter(pc.match_substring(part, containing)) for part in (text[:100], text))
    return any(pc.any(_matches(pattern, part)).as_py() for part in parts)
