"""Lists and counts as they are written in a sentence."""

from collections.abc import Iterable


def listed(items: Iterable[str], most: int = 8) -> str:
    """Return "a", "a and b" or "a, b and c", and past `most` items "a, b and 7 more"."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def quoted(names: Iterable[str], most: int = 8) -> str:
    """Return the names as `listed` does, each in quotes."""
    return listed(map(repr, names), most)


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
