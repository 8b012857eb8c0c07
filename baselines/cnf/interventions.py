"""The rows that setting 1 compares, chosen by known targets or by the mechanism shifts between contexts."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.random import Generator

from baselines.cnf.directed_information import Comparison
from baselines.cnf.sample import rows_of
from baselines.cnf.verdict import CannotTell
from coco.arrays import Bools
from coco.data import MultiContextData
from coco.knowledge import Targets


class Design:
    """The contexts, indexed by their intervention targets. The last comparison is kept for the next pair."""

    def __init__(self, data: MultiContextData, targets: Targets) -> None:
        self.data = data
        self.targets = [targets.get(context, {}) for context in data.contexts]
        self.observational = [c for c, targeted in enumerate(self.targets) if not targeted]
        self.treating: dict[str, list[int]] = {name: [] for name in data.variables}
        for context, targeted in enumerate(self.targets):
            for name in targeted:
                self.treating.setdefault(name, []).append(context)
        self.used_soft = False
        self._last: tuple[object, Comparison] | None = None

    def comparison(self, treatments: Sequence[str], allowed: Collection[str] = ()) -> Comparison:
        """Return the observational rows and those of contexts that set all the `treatments`.

        Those contexts may change `allowed` variables too, and no others.
        [ours] Where there is no hard intervention, soft ones stand in.
        """
        if not self.observational:
            raise CannotTell("No context is observational: every one has a target.")
        wanted, tolerated = set(treatments), {*treatments, *allowed}
        usable = [c for c in self.treating[treatments[0]] if wanted <= self.targets[c].keys() <= tolerated]
        hard = [c for c in usable if all(self.targets[c][name] == "hard" for name in treatments)]
        if not usable:
            raise CannotTell(f"No context intervenes on {' and '.join(treatments)} alone.")
        self.used_soft |= not hard
        key = (tuple(treatments), hard or usable)
        if self._last is None or self._last[0] != key:
            rows = rows_of(self.data, self.observational), rows_of(self.data, hard or usable)
            self._last = key, Comparison(self.data, treatments, *rows)
        return self._last[1]


def shift_comparison(
    data: MultiContextData, treatment: str, outcome: str, partners: Bools, rng: Generator
) -> Comparison:
    """Return the context with most `partners`, and as many rows drawn from those partners. [ours]"""
    reference = int(partners.sum(axis=1).argmax())
    if not partners[reference].any():
        raise CannotTell(f"No two contexts differ in the mechanism of {treatment} but not that of {outcome}.")
    pooled = rng.permutation(rows_of(data, np.flatnonzero(partners[reference])))
    return Comparison(data, [treatment], rows_of(data, [reference]), pooled[: data.sizes[reference]])
