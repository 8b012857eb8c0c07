"""The error for bad input, and the checks of arguments that raise it."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """The input is wrong. The message names the cause; commands print it and exit with status 2.

    Examples
    --------
    >>> import coco
    >>> coco.detect("absent.csv")
    Traceback (most recent call last):
    coco.errors.InputError: There is no file absent.csv.
    """


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """Return an error for a name that is not among `known`, which suggests the nearest one."""
    names = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(str(name).casefold(), names, n=1, cutoff=0.5)
    if nearest:
        return InputError(f"Unknown {what} {name!r}. Did you mean {names[nearest[0]]!r}?")
    listed = ", ".join(map(repr, list(names.values())[:20]))
    return InputError(f"Unknown {what} {name!r}. Choose from {listed}{', …' if len(names) > 20 else '.'}")


def require_choice(what: str, name: str, known: Iterable[str]) -> None:
    """Raise an InputError unless the name is among `known`."""
    choices = list(known)
    if name not in choices:
        raise unknown_name(what, name, choices)


def require_level(what: str, alpha: float) -> None:
    """Raise an InputError unless a significance level lies strictly between 0 and 1.

    Parameters
    ----------
    what : str
        The parameter's name, for the message.
    alpha : float
        Its value.

    Examples
    --------
    >>> require_level("alpha", 5)
    Traceback (most recent call last):
    coco.errors.InputError: alpha must lie strictly between 0 and 1, not 5.
    """
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"{what} must lie strictly between 0 and 1, not {alpha!r}.")


def require_probability(what: str, value: float) -> None:
    """Raise an InputError unless the value is a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"{what} must lie between 0 and 1, not {value!r}.")


def require_count(what: str, value: int, least: int) -> None:
    """Raise an InputError unless the value is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
