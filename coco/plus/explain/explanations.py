"""From failed tests to their simplest explanation: hidden causes, or something that looks like one."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from coco.arrays import Bools
from coco.plus.analysis import Account, Addition, clearest_tests, where_seen
from coco.plus.explain.cost import Causes, CauseSearch
from coco.plus.explain.d_separation import Children
from coco.plus.explain.local_search import best_causes, rival_causes
from coco.plus.explain.look_alikes import LookAlikes
from coco.plus.explain.weak_children import SummaryTest, with_weak_children
from coco.plus.models.additive import AdditiveModels
from coco.plus.verdicts.witnesses import Witnesses


def explain(search: CauseSearch, witnesses: Witnesses, additive: AdditiveModels) -> list[Account]:
    """Return an account of every failed test. Each connected set of failed tests has its own look-alikes."""
    evidence, found = search.evidence, best_causes(search)
    accounts: list[Account] = []
    causes: Causes = []
    rivals: dict[Children, list[Addition]] = {}
    for linked in _connected(evidence.failed):
        variables, pairs = np.flatnonzero(linked).tolist(), np.outer(linked, linked)
        own = [children for children in found if linked[min(children)]]
        look_alikes = LookAlikes(search, frozenset().union(*own), evidence.failed_within & pairs).fitting()
        if look_alikes and (look_alikes[0].is_better or not own):
            hidden: list[Addition] = [("hidden_cause", tuple(sorted(children))) for children in own]
            best, *others = ((each.kind, each.variables) for each in look_alikes)
            testimonies = clearest_tests(witnesses, evidence, variables, pairs, pairs)
            seen = where_seen(evidence, pairs)
            accounts.append(Account(best, seen, testimonies, others + hidden, evidence.failed & pairs))
        else:
            causes += own
            rivals |= {children: [(each.kind, each.variables) for each in look_alikes] for children in own}
    for index, children in enumerate(causes):
        rivals[children][:0] = [
            ("hidden_cause", tuple(sorted(each))) for each in rival_causes(search, causes, index)
        ]

    causes, summary_tests = with_weak_children(search, causes, additive)
    for index, children in enumerate(causes):
        # The rivals of a cause say nothing about the children that joined it later.
        accounts.append(
            _hidden_cause(search, witnesses, causes, index, summary_tests, rivals.get(children, []))
        )
    return accounts


def _connected(failed: Bools) -> Iterator[Bools]:
    """Yield each set of variables that failed tests link."""
    labels = connected_components(failed, directed=False)[1]
    return (labels == label for label in np.flatnonzero(np.bincount(labels) > 1))


def _hidden_cause(
    search: CauseSearch,
    witnesses: Witnesses,
    causes: Causes,
    index: int,
    summary_tests: list[SummaryTest],
    rivals: list[Addition],
) -> Account:
    """Return one cause with a witness for each child."""
    evidence, implications, children = search.evidence, search.implications, causes[index]
    siblings = implications.siblings([children])
    # A test against a descendant, or within another cause, could have failed without this child.
    preferred = ~implications.ancestors.T & ~implications.may_fail(causes[:index] + causes[index + 1 :])
    testimonies = clearest_tests(witnesses, evidence, sorted(children), siblings, preferred)
    for test in summary_tests:
        if test.variable in children - testimonies.keys() and children.issuperset(test.others):
            testimonies[test.variable] = witnesses.of_summary(test, implications.parents[test.variable])
    return Account(
        ("hidden_cause", tuple(sorted(children))), where_seen(evidence, siblings), testimonies, rivals
    )
