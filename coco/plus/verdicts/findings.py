"""From an analysis to a verdict, in words, on each pair."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from coco.data import MultiContextData
from coco.detection import Explanation, Finding
from coco.plus.analysis import Account, Addition, Analysis
from coco.plus.models.residuals import Residuals
from coco.wording import listed

FEW_ROWS = 100  # with fewer, even a correlation of 0.3 is mostly missed
MOSTLY_MISFIT = 0.25

CONSTANT = "One of the two does not vary within any context, or is fixed by its parents."
DETERMINED = "One of the two follows its parents too closely for its noise to be told from the fit's error."
TOO_FEW = "There are too few rows to rule out a hidden cause."
SIDE_EFFECT = "The two are dependent beyond the graph, but another finding can account for that."
RANDOMISED = "The two are dependent beyond the graph, but one is randomised, so an edge must be missing."
LOOK_ALIKES = {
    "missing_edge": "a missing edge {0} → {1}",
    "reversed_edge": "a reversed edge, {0} → {1},",
    "selection": "selection of the rows on {all}",
    "noisy_parent": "a noisy parent, {0} measured with error,",
}


def explanations(data: MultiContextData, analysis: Analysis) -> tuple[Explanation, ...]:
    """Return the accounts with the variables' names."""

    def named(addition: Addition, account: Account) -> Explanation:
        return Explanation(addition[0], tuple(data.variables[v] for v in addition[1]), account.seen)

    return tuple(
        replace(
            named(account.addition, account),
            rivals=tuple(named(rival, account) for rival in account.rivals),
            witnesses=tuple(
                replace(testimony.witness, variable=data.variables[variable])
                for variable, testimony in account.testimonies.items()
            ),
        )
        for account in analysis.accounts
    )


def findings(
    data: MultiContextData, analysis: Analysis, residuals: Residuals, randomised: Sequence[str]
) -> tuple[Finding, ...]:
    """Return the verdict on every pair. Its p-value is that of its own tests, or None if it has none."""
    names, evidence = data.variables, analysis.evidence
    notes = _notes(data, analysis, residuals, np.isin(names, randomised)).tolist()
    pvalues = np.where(evidence.tested, np.exp(evidence.log_pvalues), None).tolist()  # type: ignore[call-overload]
    if analysis.answer is not None:  # an instrument's test counts for the pair
        a, b = sorted(map(data.index, (analysis.answer.treatment, analysis.answer.outcome)))
        pvalues = np.full(evidence.tested.shape, None).tolist()
        pvalues[a][b] = analysis.answer.pvalue
    z = evidence.z if analysis.hints is None else np.maximum(evidence.z, analysis.hints)
    scores = (z / (1 + z)).tolist()  # below one, so that every confounded pair ranks higher
    found = {
        (a, b): Finding(names[a], names[b], scores[a][b], pvalues[a][b], False, notes[a][b])
        for a, b in combinations(range(len(names)), 2)
    }
    for account in analysis.accounts:
        if account.addition[0] != "hidden_cause":
            continue
        for a, b in combinations(sorted(account.addition[1]), 2):
            first, second = account.testimonies[a], account.testimonies[b]
            weaker = max(first.witness.pvalue, second.witness.pvalue)
            mutual = first.witness.others == (names[b],) and second.witness.others == (names[a],)
            found[a, b] = Finding(
                names[a],
                names[b],
                1 + scores[a][b] - np.log10(weaker + 1e-300),
                pvalues[a][b],
                True,
                evidence=" ".join(
                    dict.fromkeys([first.witness.text, second.witness.text][: 1 if mutual else 2])
                ),
                contexts=tuple(first.contexts & second.contexts),
            )
    return tuple(found.values())


def _notes(
    data: MultiContextData, analysis: Analysis, residuals: Residuals, randomised: np.ndarray
) -> np.ndarray:
    """Return variables × variables: why the pair cannot be judged, or None. Later reasons take precedence."""
    evidence, names = analysis.evidence, data.variables
    notes = np.full(evidence.tested.shape, None, dtype=object)
    if analysis.answer is not None:
        a, b = data.index(analysis.answer.treatment), data.index(analysis.answer.outcome)
        notes[:] = analysis.untested
        notes[a, b] = notes[b, a] = (
            analysis.answer.reason if analysis.answer.verdict == "cannot_tell" else None
        )
        return notes

    families = [residuals.of(*family) for family in enumerate(analysis.evidence.within.parents)]
    if residuals.table.rows - len(residuals.table.sizes) < FEW_ROWS:
        notes[:] = TOO_FEW
    notes[_either(np.array([family.misfit[0] > MOSTLY_MISFIT for family in families]))] = DETERMINED
    notes[~(evidence.tested if analysis.cleared is None else evidence.tested | analysis.cleared)] = (
        analysis.untested
    )
    notes[_either(np.array([not family.features.any() for family in families])) & ~evidence.tested] = CONSTANT
    notes[_either(randomised)] = None
    notes[evidence.failed] = SIDE_EFFECT
    if not analysis.accounts:
        notes[evidence.failed & _either(randomised)] = RANDOMISED
    for account in analysis.accounts:
        kind, variables = account.addition
        if kind in LOOK_ALIKES:
            own = [names[variable] for variable in variables]
            reason = LOOK_ALIKES[kind].format(*own, all=listed(own))
            notes[account.failed] = (
                f"The two are dependent beyond the graph, but {reason} explains that better."
            )
    return notes


def _either(chosen: np.ndarray) -> np.ndarray:
    """Return the pairs of which at least one variable is chosen."""
    return chosen[:, None] | chosen
