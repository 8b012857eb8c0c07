"""The options that say how a file is laid out."""

import codecs
from dataclasses import dataclass
from typing import Literal

from coco.errors import InputError


@dataclass(frozen=True)
class Layout:
    """Settings that say how to read an ambiguous file.

    A field that is None is found out from the file.

    Parameters
    ----------
    sheet : str, optional
        The sheet of a workbook.
    header_row : int, optional
        The row of column names, counted from 1.
    separator : str, optional
        The character between the cells of a text file.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Windows-1252.

    Examples
    --------
    >>> Layout(separator=";", decimal=",").decimal
    ','
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not (len(self.separator) == 1 and self.separator.isascii()):
            raise InputError(f"The separator must be one ASCII character, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Give one such as utf-8 or cp1251."
            ) from None
