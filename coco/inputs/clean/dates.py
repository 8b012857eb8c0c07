"""Dates and times as numbers."""

import warnings

import numpy as np
import pandas as pd

from coco.arrays import Floats

_DATE = (
    r"\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d|\d{1,2}[- ]\w{3,9}[- ]\d{2,4}|\w{3,9} \d\d?, \d{4}).*"
)
_FORMATS = ("ISO8601", "%H:%M:%S", "%H:%M")


def are_dates(text: pd.Series) -> bool:
    """Return whether most of these cells are written as dates or times."""
    return bool(text.iloc[:1000].str.fullmatch(_DATE).mean() > 0.5)


def read_dates(text: pd.Series) -> Floats | None:
    """Return the cells in seconds, or None unless exactly one reading, day or month first, fits them all."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns where the day cannot come first
        guesses = [
            pd.tseries.api.guess_datetime_format(text.max(), dayfirst=first) for first in (False, True)
        ]
    readings = []
    for pattern in dict.fromkeys([*_FORMATS, *filter(None, guesses)]):
        if pd.to_datetime(text.iloc[:20], format=pattern, errors="coerce", utc=True).notna().all():
            dates = pd.to_datetime(text, format=pattern, errors="coerce", utc=True)
            if dates.notna().all():
                readings.append((dates - dates.min()).dt.total_seconds().to_numpy())
        if readings and pattern in _FORMATS:
            break
    return readings[0] if readings and np.array_equal(readings[0], readings[-1]) else None
