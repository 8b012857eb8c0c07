"""The search for the simplest hidden causes that account for every failed test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from coco.arrays import Bools, Floats
from coco.plus.constants import CAUSE_COST
from coco.plus.dags import positions
from coco.plus.evidence import Evidence
from coco.plus.linear_model import LinearModel
from coco.plus.patterns import Children, Patterns
from coco.plus.residuals import Residuals

MAX_STEPS = 200  # each accounts for at least one failed test
MAX_SPLITS = 16  # common children that are tried, and cuts for each
EARLIER_DISCOUNT = 0.7  # a test across an edge is noisier than the test of the instrument behind it
TIE = CAUSE_COST / 2  # costs that differ by less are about the same

Causes = list[Children]


@dataclass(frozen=True)
class CauseSearch:
    evidence: Evidence
    residuals: Residuals
    eligible: Bools  # the variables that may have a hidden cause

    @cached_property
    def failed(self) -> Bools:
        """The failed tests that a hidden cause of the two variables themselves could account for."""
        return self.evidence.failed & np.outer(self.eligible, self.eligible)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.evidence.within.parents)

    @cached_property
    def _model(self) -> LinearModel:
        return LinearModel(self.residuals, self.evidence)

    def best(self) -> Causes:
        """Return causes that account for the failed tests, and that no small change makes cheaper."""
        causes = [part for children in self._cover() for part in self._by_trace(children)]
        for _ in range(MAX_STEPS):
            cheaper = min(self._neighbours(causes), key=self.cost, default=causes)
            if self.cost(cheaper) > self.cost(causes) - TIE:
                break
            causes = cheaper
        return causes

    def rivals(self, causes: Causes, index: int) -> list[Children]:
        """Return the sets that differ from one cause's in one child, and cost about the same."""
        swaps = (self._replaced(causes, index, children) for children in self._swaps(causes, index))
        limit, needed = self.cost(causes) + TIE, self.failed & self.patterns.may_fail(causes)
        return [swap[-1] for swap in swaps if self._is_valid(swap, needed) and self.cost(swap) < limit]

    def cost(self, causes: Sequence[Children]) -> float:
        """Return the cost in nats of the causes and their children, and of what speaks against them."""
        return self._pattern_cost(causes) + self._model.cost(causes)

    def _pattern_cost(self, causes: Sequence[Children]) -> float:
        return sum(
            CAUSE_COST * (1 + len(children)) + self._objections(sorted(children), sorted(children)).sum() / 2
            for children in causes
        )

    def _objections(self, candidates: Sequence[int], children: Sequence[int]) -> Floats:
        """Return candidates × children: the cost of each test that passed although a cause links the two.

        Under one linear cause, two children correlate at least as the product of their largest correlations
        with other children. Curved effects can give anything below that, so the cost is the log Bayes factor
        of "no dependence" against a z-score that is spread over this range.
        """
        pairs = np.ix_(candidates, children)
        largest = self._sizes[pairs].max(axis=1), self._sizes[np.ix_(children, children)].max(axis=1)
        predicted = np.outer(*largest) * self.evidence.z_per_correlation
        factor = np.log1p(predicted) - self.evidence.within.z[pairs] ** 2 / 2
        return np.maximum(factor, 0) * (self.evidence.within.tested[pairs] & ~self.evidence.failed[pairs])

    @cached_property
    def _sizes(self) -> Floats:
        """The size of each correlation that failed its test."""
        return np.abs(self.evidence.within.correlations) * self.evidence.failed_within

    def _cover(self) -> Causes:
        """Account for the clearest open test, by a new cause or a larger one, until none is left."""
        causes: Causes = []
        for _ in range(MAX_STEPS):
            unexplained = self.failed & ~self.patterns.may_fail(causes)
            if not unexplained.any():
                break
            pair = frozenset(divmod(int(np.argmax(self.evidence.z * unexplained)), len(unexplained)))
            causes = min(map(self._pruned, self._options(causes, pair)), key=self._pattern_cost)
        return causes

    def _by_trace(self, children: Children) -> list[Children]:
        """Part the children that fail within contexts from those that fail between, if only one does both."""
        within = _linked(children, self.evidence.failed_within)
        between = _linked(children, self.evidence.failed_between)
        return [within, between] if within and between and len(within & between) < 2 else [children]

    def _options(self, causes: Causes, pair: Children) -> Iterator[Causes]:
        new = self._grown(pair, causes)
        # Two causes with mostly the same children cannot be told from one whose effects are curved.
        if len(new) <= 2 or not any(2 * len(new & children) > len(new) for children in causes):
            yield [*causes, new]
        touched = [children for children in causes if children & new]
        for chosen in [[children] for children in touched] + ([touched] if len(touched) > 1 else []):
            others = [children for children in causes if children not in chosen]
            yield [*others, self._grown(pair.union(*chosen), others)]

    def _grown(self, children: Children, others: Causes) -> Children:
        """Add the variables whose failed tests with the children outweigh their passed ones."""
        open_tests = self.failed & ~self.patterns.siblings(others)
        members = sorted(children)
        while True:
            candidates = np.setdiff1d(np.flatnonzero(open_tests[members].any(axis=0)), members).tolist()
            if not candidates:
                return frozenset(members)
            gains = CAUSE_COST * open_tests[np.ix_(candidates, members)].sum(axis=1)
            gains -= self._objections(candidates, members).sum(axis=1)
            if gains.max() <= 0:
                return frozenset(members)
            members.append(candidates[int(np.argmax(gains))])

    def _pruned(self, causes: Causes) -> Causes:
        """Drop the children that no failed test needs, those with the least evidence first."""
        needed = self.failed & self.patterns.may_fail(causes)
        for index in range(len(causes)):
            for child in self._doubtful(causes, index):
                fewer = [*causes[:index], causes[index] - {child}, *causes[index + 1 :]]
                if self._accounts_for(fewer, needed, child):
                    causes = fewer
        linked = [_linked(children, self.failed) for children in causes]
        return [children for children in linked if children]

    def _accounts_for(self, causes: Causes, needed: Bools, dropped: int) -> bool:
        """Return whether the causes, which lack one child, still account for the needed tests."""
        siblings = set().union(*(children for children in causes if dropped in children))
        at_risk = sorted(
            positions(needed[dropped]) - siblings, key=lambda other: -self.evidence.z[dropped, other]
        )
        if not all(self.patterns.pair_may_fail(causes, dropped, other) for other in at_risk):
            return False
        linked = [_linked(children, self.failed) for children in causes]
        return not (needed & ~self.patterns.may_fail(linked)).any()

    def _doubtful(self, causes: Causes, index: int) -> list[int]:
        """Return the children of one cause whose failed tests might all have another reason."""
        members = sorted(causes[index])
        alone = ~np.isin(members, list(set().union(*causes[:index], *causes[index + 1 :])))
        clear = (self.failed & ~self.patterns.ancestors.T)[np.ix_(members, members)]
        firm = clear.any(axis=1) & alone
        doubtful = [child for child, is_firm in zip(members, firm, strict=True) if not is_firm]
        return sorted(doubtful, key=lambda child: self._support(child, members, doubtful))

    def _support(self, child: int, members: Sequence[int], doubtful: Sequence[int]) -> float:
        """Of two about equal candidates the later one stays, as an instrument and its treatment would tie."""
        is_earlier = self.patterns.ancestors[doubtful, child].any()
        return float(self.evidence.z[child, members].max()) * (EARLIER_DISCOUNT if is_earlier else 1)

    def _neighbours(self, causes: Causes) -> Iterator[Causes]:
        """Yield the valid explanations that differ in one child, or by splitting or joining causes."""
        misfits = self._model.cost(causes) > TIE  # otherwise the pruned children are the right ones
        options = []
        for index, children in enumerate(causes):
            changes: list[Children] = []
            if misfits:
                changes += [children | {other} for other in self._outsiders(children)]
                changes += self._swaps(causes, index)
                changes += [children - {child} for child in self._doubtful(causes, index)]
            if misfits or self._objections(sorted(children), sorted(children)).sum() / 2 > CAUSE_COST:
                options += [self._replaced(causes, index, *parts) for parts in self._splits(children)]
            options += [self._replaced(causes, index, changed) for changed in changes]
            for other in causes[:index]:
                if self.failed[np.ix_(sorted(children), sorted(other))].any():
                    options.append([*(c for c in causes if c not in (children, other)), children | other])
        # The cost of the pattern is the cheapest check, and rules out most options.
        limit = self.cost(causes) - TIE
        needed = self.failed & self.patterns.may_fail(causes)
        return (each for each in options if self._pattern_cost(each) < limit and self._is_valid(each, needed))

    def _outsiders(self, children: Children) -> list[int]:
        return sorted(positions(self.failed[sorted(children)].any(axis=0)) - children)

    def _swaps(self, causes: Causes, index: int) -> list[Children]:
        """Return the sets in which a doubtful child gives way to one of its ancestors or descendants."""
        children, ancestors = causes[index], self.patterns.ancestors
        outsiders = self._outsiders(children)
        return [
            children - {child} | {other}
            for child in self._doubtful(causes, index)
            for other in outsiders
            if ancestors[child, other] or ancestors[other, child]
        ]

    def _splits(self, children: Children) -> Iterator[tuple[Children, Children]]:
        """Yield two sets, of two or more children, that have at most one in common."""
        for common in [frozenset(), *(frozenset([child]) for child in sorted(children))][:MAX_SPLITS]:
            for half in self._halves(sorted(children - common)):
                parts = common | half, children - half
                if min(map(len, parts)) > 1:
                    yield parts

    def _halves(self, members: list[int]) -> list[Children]:
        """Return one side of every cut of a few variables, or of the cut that parts many most cleanly."""
        if 2 ** (len(members) - 1) <= MAX_SPLITS:
            others = (chosen for size in range(len(members)) for chosen in combinations(members[1:], size))
            return [frozenset({members[0], *chosen}) for chosen in others]
        # The leading eigenvector puts strong dependences on one side, and passed tests across.
        within, block = self.evidence.within, np.ix_(members, members)
        tested, strengths = within.tested[block], np.sqrt(within.z[block])
        links = (strengths - strengths.sum() / max(tested.sum(), 1)) * tested
        side = np.linalg.eigh(links)[1][:, -1] > 0
        return [frozenset(np.array(members)[side].tolist())]

    def _replaced(self, causes: Causes, index: int, *parts: Children) -> Causes:
        """Return the causes with one replaced by the parts, which come last."""
        return [*causes[:index], *causes[index + 1 :], *(part for part in parts if len(part) > 1)]

    def _is_valid(self, option: Causes, needed: Bools) -> bool:
        """Return whether every child has a failed test, and the needed tests are accounted for."""
        if any(
            _linked(children, self.failed) != children or len(self._by_trace(children)) > 1
            for children in option
        ):
            return False
        return not (needed & ~self.patterns.may_fail(option)).any()


def _linked(children: Children, failed: Bools) -> Children:
    """Return the children that fail a test with another one."""
    members = np.array(sorted(children), dtype=np.int64)
    return frozenset(members[failed[np.ix_(members, members)].any(axis=0)].tolist())
