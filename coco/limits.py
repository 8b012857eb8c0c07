"""The largest input that is accepted. docs/limits.md gives the reasons."""

from collections.abc import Set

from coco.errors import InputError

MAX_ROWS = 20_000_000
MAX_VARIABLES = 1_000
MAX_CONTEXTS = 1_000
MAX_CELLS = 200_000_000
MAX_UNDIRECTED_EDGES = 1_000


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


def check_class_size(edges: Set[tuple[str, str]]) -> None:
    """Refuse a graph with too many undirected edges."""
    count = sum((b, a) in edges for a, b in edges) // 2
    if count > MAX_UNDIRECTED_EDGES:
        raise InputError(
            f"The graph has {count:,} undirected edges; the limit is {MAX_UNDIRECTED_EDGES:,}. "
            "An edge listed both ways is undirected."
        )
