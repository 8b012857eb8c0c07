"""What both searches, with a graph and without, come back with."""

from dataclasses import dataclass

from coco.arrays import Floats
from coco.plus.dependence import Dependence
from coco.plus.search import Move


@dataclass(frozen=True)
class SharedCause:
    children: tuple[int, ...]
    pvalue: float  # of the alarm that it began with
    membership: Floats  # for each variable a p-value, corrected for their number; below alpha for children
    by_block: Floats  # variables × blocks: p-values, each for itself


@dataclass(frozen=True)
class Explanation:
    dependence: Dependence  # under the final graph
    causes: tuple[SharedCause, ...]
    repairs: tuple[Move, ...] = ()  # of the given graph
    unsettled: frozenset[tuple[int, int]] = frozenset()  # dependent pairs that nothing accounts for

    @property
    def groups(self) -> list[tuple[int, ...]]:
        """Sets of children. One inside another is mostly what the first fit missed, and is left out."""
        sets = dict.fromkeys(cause.children for cause in self.causes)
        return [children for children in sets if not any({*children} < {*other} for other in sets)]
