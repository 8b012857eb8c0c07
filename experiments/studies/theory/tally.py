"""Counting how often a statement holds on random models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

Outcomes = Mapping[str, Sequence[bool]]  # case → whether it held, for each instance that one draw gave


def tally(draw: Callable[[], Outcomes], draws: int) -> pd.DataFrame:
    """Return for each case the instances that held (`hits`) among all (`trials`)."""
    seen = pd.DataFrame(
        [(case, bool(held)) for _ in range(draws) for case, values in draw().items() for held in values],
        columns=["case", "held"],
    )
    return seen.groupby("case", sort=False).held.agg(hits="sum", trials="size").reset_index()


def tally_over_contexts(draw: Callable[[int], Outcomes], contexts: Sequence[int], draws: int) -> pd.DataFrame:
    """Return `tally` for each number of contexts."""
    tables = (tally(partial(draw, count), draws).assign(n_contexts=count) for count in contexts)
    return pd.concat(tables, ignore_index=True)
