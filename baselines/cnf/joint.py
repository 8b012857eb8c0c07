"""The paper's scores and criteria for sets of variables. They describe a set; they are not tests.

Each raises `CannotTell` where the contexts do not allow it.
"""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np
from numpy.random import Generator

from baselines.cnf.comovement import require_contexts, total_correlation
from baselines.cnf.interventions import Design
from baselines.cnf.setting1 import PSEUDOCOUNT
from baselines.cnf.summaries import Summaries
from baselines.cnf.verdict import Estimate
from coco.arrays import Floats
from coco.data import MultiContextData
from coco.errors import InputError
from coco.knowledge import Targets


def cnf1_set_score(
    data: MultiContextData,
    targets: Targets,
    members: Sequence[str],
    given: Sequence[str] = (),
    pseudocount: float = PSEUDOCOUNT,
) -> float:
    """Return the joint score of a set in setting 1.

    It needs joint interventions on each S - {i}. It can be positive with no confounder: a chain has 0.094.

    Parameters
    ----------
    data : MultiContextData
        The rows of all contexts.
    targets : dict
        The variables on which each context intervenes.
    members : sequence of str
        The set S, of two or more variables.
    given : sequence of str
        The variables to condition on.
    pseudocount : float
        What is added to each count of discrete data.

    Returns
    -------
    float
        Σ_i CNF-1(S - {i}, X_i), which lies in [0, |S|).

    Examples
    --------
    >>> from synth.small_graphs import SmallGraph
    >>> trial = SmallGraph("G3", 2000, "exact").sample(np.random.default_rng(0))
    >>> round(cnf1_set_score(trial.data, trial.targets, ["X", "Y"]), 2)
    0.25
    """
    _require_set(data, members, given, least=2)
    design, total = Design(data, targets), 0.0
    for name in members:
        rest = [other for other in members if other != name]
        onto_one = design.comparison(rest).directed_information(name, given, pseudocount).information
        onto_rest = sum(  # the chain rule
            design.comparison([name])
            .directed_information(other, [*given, *rest[:at]], pseudocount)
            .information
            for at, other in enumerate(rest)
        )
        total += Estimate(min(onto_one, onto_rest), 1.0).score
    return total


def cnf1_criterion(
    data: MultiContextData, targets: Targets, members: Sequence[str], pseudocount: float = PSEUDOCOUNT
) -> float:
    """Return the paper's criterion for a shared confounder in setting 1.

    By the chain rule the difference below is I(k → j), which concerns a pair. So the criterion cannot tell
    one shared confounder from three pairwise ones.

    Parameters
    ----------
    data : MultiContextData
        The rows of all contexts.
    targets : dict
        The variables on which each context intervenes.
    members : sequence of str
        The set S, of three or more variables.
    pseudocount : float
        What is added to each count of discrete data.

    Returns
    -------
    float
        The least I({i, k} → j) - I(i → j | k) over triples. The criterion holds if it is positive.

    Examples
    --------
    >>> from synth.small_graphs import SmallGraph
    >>> trial = SmallGraph("G3", 2000, "exact", observe=("H",)).sample(np.random.default_rng(0))
    >>> round(cnf1_criterion(trial.data, trial.targets, ["X", "Y", "H"]), 2)  # H has no cause
    0.0
    """
    _require_set(data, members, (), least=3)
    design = Design(data, targets)
    return min(
        design.comparison([j]).directed_information(k, (), pseudocount).information
        for j, k in permutations(members, 2)
    )


def cnf2_set_score(
    data: MultiContextData,
    members: Sequence[str],
    rng: Generator,
    given: Sequence[str] = (),
    targets: Targets | None = None,
) -> float:
    """Return the joint score of a set in settings 2 and 3.

    Parameters
    ----------
    data : MultiContextData
        The rows of all contexts.
    members : sequence of str
        The set S, of two or more variables.
    rng : Generator
        It splits the rows among the members.
    given : sequence of str
        The variables to condition on.
    targets : dict, optional
        The targets of each context. Those with a hard intervention on a member are left out.

    Returns
    -------
    float
        1 - exp(-TC), where TC is the total correlation of the members' means over the contexts.

    Examples
    --------
    >>> from synth.small_graphs import SmallGraph
    >>> rng = np.random.default_rng(0)
    >>> data = SmallGraph("G6", design="shifts", observe=("H",)).sample(rng).data
    >>> cnf2_set_score(data, ["X", "Y", "H"], rng) > 0.5
    True
    """
    _require_set(data, members, given, least=2)
    return Estimate(total_correlation(*_means(data, members, given, targets, rng)), 1.0).score


def cnf2_criterion(
    data: MultiContextData, members: Sequence[str], rng: Generator, targets: Targets | None = None
) -> float:
    """Return the paper's criterion for a shared confounder in settings 2 and 3.

    Parameters
    ----------
    data : MultiContextData
        The rows of all contexts.
    members : sequence of str
        The set S, of three or more variables.
    rng : Generator
        It splits the rows among the members.
    targets : dict, optional
        The targets of each context. Those with a hard intervention on a member are left out.

    Returns
    -------
    float
        The least MI(E_i; E_j) - MI(E_i; E_j | E_k) over triples. The criterion holds if it is positive.

    Examples
    --------
    >>> from synth.small_graphs import SmallGraph
    >>> rng = np.random.default_rng(0)
    >>> data = SmallGraph("G6", design="shifts", observe=("H",)).sample(rng).data
    >>> cnf2_criterion(data, ["X", "Y", "H"], rng) > 0
    True
    """
    _require_set(data, members, (), least=3)
    return min(
        sum(total_correlation(*pair) for pair in combinations(triple, 2)) - total_correlation(*triple)
        for triple in combinations(_means(data, members, (), targets, rng), 3)
    )


def _means(
    data: MultiContextData,
    members: Sequence[str],
    given: Sequence[str],
    targets: Targets | None,
    rng: Generator,
) -> list[Floats]:
    """Return each member's means, in the contexts that all of them can use."""
    summaries = Summaries(data, targets, rng, parts=len(members), spread=False)
    used = np.all([summaries.usable[name] for name in members], axis=0)
    require_contexts(int(used.sum()), len(members))
    return [summaries.of(name, tuple(given))[part, used] for part, name in enumerate(members)]


def _require_set(data: MultiContextData, members: Sequence[str], given: Sequence[str], least: int) -> None:
    positions = [data.index(name) for name in (*members, *given)]
    if len(members) < least or len(set(positions)) < len(positions):
        raise InputError(f"Name {least} or more different variables, none of which is also given.")
