"""Search for the DAG with the best score."""

from collections.abc import Callable, Sequence

Score = Callable[[int, frozenset[int]], float]


def climb(start: Sequence[Sequence[int]], score: Score) -> list[tuple[int, ...]]:
    """Add, drop or reverse one edge at a time while the score rises."""
    parents = [frozenset(each) for each in start]
    nodes = range(len(parents))

    def gain(child: int, parent: int) -> float:
        return score(child, parents[child] ^ {parent}) - score(child, parents[child])

    def reaches(source: int, targets: frozenset[int]) -> bool:
        seen = set(targets)
        while targets and source not in seen:
            targets = frozenset(p for node in targets for p in parents[node]) - seen
            seen |= targets
        return source in seen

    while True:
        moves = []
        for child in nodes:
            for parent in nodes:
                if parent in parents[child]:
                    moves.append((gain(child, parent), [(child, parent)]))
                    if not reaches(parent, parents[child] - {parent}):
                        moves.append(
                            (gain(child, parent) + gain(parent, child), [(child, parent), (parent, child)])
                        )
                elif not reaches(child, frozenset({parent})):
                    moves.append((gain(child, parent), [(child, parent)]))
        best, toggles = max(moves)
        if best < 1e-6:
            return [tuple(sorted(each)) for each in parents]
        for child, parent in toggles:
            parents[child] ^= {parent}
