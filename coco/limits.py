"""The largest input that is accepted. docs/limits.md gives the reasons."""

from coco.errors import InputError

MAX_ROWS = 20_000_000
MAX_VARIABLES = 1_000
MAX_CONTEXTS = 1_000
MAX_CELLS = 200_000_000


def check_size(*, rows: int = 0, variables: int = 0, contexts: int = 0) -> None:
    """Refuse a table past a limit. Pass the counts that are known so far."""
    for what, count, limit in (
        ("rows", rows, MAX_ROWS),
        ("variables", variables, MAX_VARIABLES),
        ("contexts", contexts, MAX_CONTEXTS),
        ("values (rows × variables)", rows * variables, MAX_CELLS),
    ):
        if count > limit:
            raise InputError(f"The data has {count:,} {what}; the limit is {limit:,}.")
