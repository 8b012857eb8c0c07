"""A user's background knowledge: matched to the table's columns, checked, and handed to the method."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import pandas as pd

from coco.data import MultiContextData
from coco.detection import Detection
from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.names import Lookup, Names, label, labels
from coco.inputs.read.contexts import context_column
from coco.knowledge import Knowledge, Question
from coco.wording import listed, quoted


class Background:
    """The options of `coco.detect` that say what is known besides the graph.

    The loader calls `choose` once it has the table's header, and `knowledge` then gives the checked whole.
    """

    def __init__(
        self,
        context: Any,
        treatment: Any,
        outcome: Any,
        adjust: Names | None,
        instrument: Any,
        randomised: Names,
        tiers: Iterable[Names] | None,
        partial: bool,
    ) -> None:
        if (treatment is None) != (outcome is None):
            raise InputError("A question needs both --treatment and --outcome (treatment= and outcome=).")
        if treatment is None and (adjust is not None or instrument is not None):
            raise InputError("--adjust and --instrument belong to a question: add --treatment and --outcome.")
        if any(pd.api.types.is_list_like(name) for name in (treatment, outcome, instrument)):
            raise InputError("The treatment, the outcome and the instrument are one column each, by name.")
        if tiers is not None and (not pd.api.types.is_list_like(tiers, False) or isinstance(tiers, dict)):
            raise InputError("tiers= takes a list of lists, the earliest first, such as [['a', 'b'], ['c']].")
        question = None
        if treatment is not None:
            question = Question(
                label(treatment),
                label(outcome),
                () if adjust is None else tuple(name for name in labels(adjust) if name),
                None if instrument is None else label(instrument),
            )
        self._context_column = context_column(context)
        self._covariates_named = adjust is not None
        self._stated = Knowledge(
            tiers=None if tiers is None else tuple(tuple(labels(tier)) for tier in tiers),
            partial=partial,
            randomised=tuple(labels(randomised)),
            question=question,
        )

    @property
    def names(self) -> list[str]:
        """Return every name that the options mention."""
        stated = self._stated
        in_tiers = [name for tier in stated.tiers or () for name in tier]
        return [*in_tiers, *stated.randomised, *(_columns_of(stated.question) if stated.question else ())]

    def enforce(self, detection: Detection) -> Detection:
        """Return the detection without hidden causes of randomised variables, which some methods give."""
        randomised = set(self._stated.randomised)
        impossible = {pair for pair in detection.flagged if pair & randomised}
        if not impossible:
            return detection
        note = "The method flags this pair, but a randomised variable has no hidden cause."
        groups = [tuple(name for name in group if name not in randomised) for group in detection.groups or ()]
        return replace(
            detection,
            findings=tuple(
                replace(finding, confounded=False, note=note) if finding.pair in impossible else finding
                for finding in detection.findings
            ),
            groups=detection.groups and tuple(group for group in groups if len(group) > 1),
            explanations=detection.explanations
            and tuple(one for one in detection.explanations if randomised.isdisjoint(one.variables)),
        )

    def choose(self, header: Sequence[str], read: Sequence[str], graph: Graph | None) -> list[str] | None:
        """Match and check the names, and return the columns that a question uses, or None without one."""
        columns = Lookup("column", filter(None, [*header, self._context_column]))
        stated = _matched(replace(self._stated, graph=graph), columns)
        _check_order(stated)
        if stated.question:
            _check_roles(stated, stated.question, read)
            if not self._covariates_named:
                covariates = _covariates(stated, stated.question, read)
                stated = replace(stated, question=replace(stated.question, adjust=covariates))
        self._stated = stated
        return _columns_of(stated.question) if stated.question else None

    def knowledge(self, data: MultiContextData, loaded: Knowledge) -> Knowledge:
        """Return what the loader read together with what the options say, over the variables in use."""
        stated, question = self._stated, self._stated.question

        def in_use(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(name for name in dict.fromkeys(names) if name in data.variables)

        if question:
            for name in (question.treatment, question.outcome, question.instrument):
                if name is not None and name not in data.variables:
                    raise InputError(f"{name!r} cannot be used as a variable. {' '.join(data.notes)}")
            question = replace(question, adjust=in_use(question.adjust))
        # Nothing causes the counters and dates that the loader kept, so they come before every tier.
        first = [name for name in loaded.randomised if name not in _tier_of(stated)]
        tiers = [in_use(tier) for tier in (first, *(stated.tiers or ()))]
        return replace(
            loaded,
            tiers=stated.tiers and tuple(tier for tier in tiers if tier),
            partial=stated.partial,
            randomised=in_use([*stated.randomised, *loaded.randomised]),
            question=question,
        )


def _columns_of(question: Question) -> list[str]:
    """Return the covariates, instrument, treatment and outcome of a question."""
    instruments = [] if question.instrument is None else [question.instrument]
    return [*question.adjust, *instruments, question.treatment, question.outcome]


def _matched(stated: Knowledge, columns: Lookup) -> Knowledge:
    """Return the knowledge with names as the table spells them. An instrument counts as randomised."""
    randomised, question = columns.find_all(stated.randomised), stated.question
    if question:
        question = Question(
            columns.find(question.treatment),
            columns.find(question.outcome),
            tuple(columns.find_all(question.adjust)),
            None if question.instrument is None else columns.find(question.instrument),
        )
        if question.instrument is not None:
            randomised.append(question.instrument)
    tiers = stated.tiers and tuple(tuple(columns.find_all(tier)) for tier in stated.tiers)
    return replace(stated, tiers=tiers, randomised=tuple(randomised), question=question)


def _check_order(stated: Knowledge) -> None:
    """Refuse tiers, edges and randomised variables that contradict each other."""
    graph, tiers = stated.graph, stated.tiers
    if stated.partial and graph is None:
        raise InputError("--partial says that the graph lists only some edges, so it needs --graph (graph=).")
    if tiers is not None and not (tiers and all(tiers)):
        raise InputError("A tier is empty. Write tiers as --tiers 'a,b < c' or tiers=[['a', 'b'], ['c']].")
    counts = Counter(name for tier in tiers or () for name in tier)
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:
        raise InputError(f"A variable belongs to one tier only, but several hold {quoted(repeated)}.")
    if graph is None:
        return
    tier_of = _tier_of(stated)
    for name in graph.nodes:
        later = [cause for cause in graph.ancestors(name) if tier_of.get(cause, 0) > tier_of.get(name, inf)]
        if later:
            raise InputError(
                f"The graph says that {min(later)!r} causes {name!r}, but the tiers put {name!r} first."
            )
    for cause, effect in graph.directed:
        if effect in stated.randomised:
            raise InputError(
                f"{effect!r} is said to be randomised, but the graph has {cause} → {effect}. "
                "Remove that edge; if it was randomised within strata, make them the contexts."
            )


def _check_roles(stated: Knowledge, question: Question, read: Collection[str]) -> None:
    """Refuse a question that contradicts itself, the tiers or the graph."""
    treatment, outcome, instrument = question.treatment, question.outcome, question.instrument
    for name, count in Counter(_columns_of(question)).items():
        if count > 1:
            raise InputError(f"{name!r} can be only one of treatment, outcome, instrument and covariate.")
        if name not in read:
            raise InputError(
                f"The question uses {name!r}, but another option leaves it out, "
                "or makes it the context, cluster or time column."
            )
    if outcome in stated.randomised:
        raise InputError(f"The outcome {outcome!r} cannot be randomised: the treatment could not affect it.")
    if treatment in _later(stated, outcome):
        raise InputError(f"The tiers or the graph put the outcome {outcome!r} before the treatment.")
    after = _later(stated, treatment) | _later(stated, outcome)
    too_late = [name for name in question.adjust if name in after]
    if too_late:
        raise InputError(
            f"The tiers or the graph put {quoted(too_late)} after the treatment. "
            "Adjusting for a later variable creates false findings."
        )
    if instrument in after:
        raise InputError(f"The tiers or the graph put the instrument {instrument!r} after the treatment.")
    if stated.graph and instrument is not None:
        bypass = stated.graph.over(name for name in stated.graph.nodes if name != treatment)
        if instrument in bypass.ancestors(outcome):
            raise InputError(
                f"{instrument!r} is no instrument: in the graph it reaches {outcome!r} "
                f"by a path that avoids {treatment!r}."
            )


def _covariates(stated: Knowledge, question: Question, read: Sequence[str]) -> tuple[str, ...]:
    """Return the columns to adjust for, as the tiers and the graph imply them."""
    treatment, graph, tier_of = question.treatment, stated.graph, _tier_of(stated)
    others = [name for name in read if name not in _columns_of(question)]
    ask = "Name those that precede the treatment with --adjust (adjust= in Python); --adjust '' means none."
    if others and graph is None and treatment not in tier_of:
        lacking = (
            "the treatment is in no tier" if tier_of else "neither --tiers nor --graph says which came first"
        )
        raise InputError(
            f"The table also has {quoted(others)}, and {lacking}. "
            f"Adjusting for a later variable creates false findings. {ask}"
        )
    chosen = {name for name in tier_of if treatment in tier_of and tier_of[name] < tier_of[treatment]}
    if graph:
        unclear = [
            name
            for name in others
            if {(name, treatment), (treatment, name)} <= graph.edges
            and name not in chosen | _later(stated, treatment)
            and treatment not in stated.randomised
        ]
        if unclear:
            raise InputError(f"The graph leaves open whether {listed(unclear)} causes the treatment. {ask}")
        chosen |= {*graph.parents(treatment), *graph.parents(question.outcome)}
        chosen -= _later(stated, treatment)
    return tuple(name for name in others if name in chosen)


def _tier_of(stated: Knowledge) -> dict[str, int]:
    """Return the position of each variable's tier."""
    return {name: position for position, tier in enumerate(stated.tiers or ()) for name in tier}


def _later(stated: Knowledge, name: str) -> set[str]:
    """Return the variables that the tiers or the graph put after this one."""
    tier_of = _tier_of(stated)
    later = {other for other in tier_of if name in tier_of and tier_of[other] > tier_of[name]}
    graph = stated.graph
    descendants = {node for node in graph.nodes if name in graph.ancestors(node)} if graph else set()
    return later | descendants
