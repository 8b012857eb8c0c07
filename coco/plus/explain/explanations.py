"""From failed tests to their simplest explanation: hidden causes, or something that looks like one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from coco.arrays import Bools
from coco.detection import Explanation, Seen, Witness
from coco.plus.explain.cost import Causes, CauseSearch
from coco.plus.explain.d_separation import Children
from coco.plus.explain.local_search import best_causes, rival_causes
from coco.plus.explain.look_alikes import LookAlikes
from coco.plus.explain.weak_children import WeakChild, with_weak_children
from coco.plus.models.additive import AdditiveModels
from coco.plus.verdicts.witnesses import Witnesses


def explain(search: CauseSearch, witnesses: Witnesses, additive: AdditiveModels) -> list[Explanation]:
    """Explain every failed test. Each connected set of failed tests has its own look-alikes."""
    evidence, found = search.evidence, best_causes(search)

    def hidden_cause(children: Children) -> Explanation:
        return Explanation("hidden_cause", witnesses.names(sorted(children)))

    explanations: list[Explanation] = []
    causes: Causes = []
    rivals: dict[Children, list[Explanation]] = {}
    for linked in _connected(evidence.failed):
        pairs = np.outer(linked, linked)
        own = [children for children in found if linked[min(children)]]
        look_alikes = LookAlikes(search, frozenset().union(*own), evidence.failed_within & pairs).fitting()
        named = [Explanation(each.kind, witnesses.names(each.variables)) for each in look_alikes]
        if look_alikes and (look_alikes[0].is_better or not own):
            best, *others = *named, *map(hidden_cause, own)
            failed = witnesses.clearest(evidence, pairs, preferred=pairs)
            explanations.append(_completed(best, evidence.where_seen(pairs), others, failed))
        else:
            causes += own
            rivals |= dict.fromkeys(own, named)
    for index, children in enumerate(causes):
        rivals[children] = [*map(hidden_cause, rival_causes(search, causes, index)), *rivals[children]]

    causes, weak_children = with_weak_children(search, causes, additive)
    for index, children in enumerate(causes):
        seen = evidence.where_seen(search.implications.siblings([children]))
        failed = _witnesses_of_cause(search, witnesses, causes, index, weak_children)
        # A cause that has gained children has no rivals, as those were found without these children.
        explanations.append(_completed(hidden_cause(children), seen, rivals.get(children, []), failed))
    return explanations


def _completed(
    best: Explanation, seen: Seen, rivals: Sequence[Explanation], witnesses: tuple[Witness, ...]
) -> Explanation:
    """Return the explanation with its witnesses and its rivals, which account for the same tests."""
    alike = tuple(replace(rival, seen=seen) for rival in rivals)
    return replace(best, seen=seen, rivals=alike, witnesses=witnesses)


def _connected(failed: Bools) -> Iterator[Bools]:
    """Yield each set of variables that failed tests link."""
    labels = connected_components(failed, directed=False)[1]
    return (labels == label for label in np.flatnonzero(np.bincount(labels) > 1))


def _witnesses_of_cause(
    search: CauseSearch, witnesses: Witnesses, causes: Causes, index: int, weak_children: list[WeakChild]
) -> tuple[Witness, ...]:
    """Return a failed test for each child of one cause."""
    implications, children = search.implications, causes[index]
    # A test against a descendant, or within another cause, could have failed without this child.
    preferred = ~implications.ancestors.T & ~implications.may_fail(causes[:index] + causes[index + 1 :])
    found = list(witnesses.clearest(search.evidence, implications.siblings([children]), preferred))
    for weak in weak_children:
        has_witness = witnesses.data.variables[weak.test.variable] in {each.variable for each in found}
        if not has_witness and children.issuperset({weak.test.variable, *weak.others}):
            found.append(witnesses.of_summary(weak.test, weak.others, weak.pvalue))
    return tuple(found)
