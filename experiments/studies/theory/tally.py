"""Count how often a statement holds on random models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

Outcomes = Mapping[str, bool]  # for each case, whether the statement held in one draw


def tally(draw: Callable[[], Outcomes], draws: int) -> pd.DataFrame:
    """Return for each case the number of draws (`trials`), and of those in which it held (`hits`)."""
    outcomes = [(case, bool(held)) for _ in range(draws) for case, held in draw().items()]
    table = pd.DataFrame(outcomes, columns=["case", "held"])
    return table.groupby("case", sort=False)["held"].agg(hits="sum", trials="size").reset_index()


def tally_over_contexts(draw: Callable[[int], Outcomes], contexts: Sequence[int], draws: int) -> pd.DataFrame:
    """Return `tally` for each number of contexts."""
    tables = (tally(partial(draw, count), draws).assign(n_contexts=count) for count in contexts)
    return pd.concat(tables, ignore_index=True)
