"""CoCo+ on one treatment and one outcome, with all of the level spent on that pair."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from coco.arrays import Bools
from coco.data import MultiContextData
from coco.detection import Answer, Explanation
from coco.knowledge import Knowledge
from coco.plus.analysis import Analysis
from coco.plus.between.comovement import FEWEST_CONTEXTS, STATISTICS, comovement_tests
from coco.plus.between.descriptions import describe
from coco.plus.evidence import Evidence
from coco.plus.models.residuals import Residuals
from coco.plus.verdicts.witnesses import Witnesses
from coco.plus.within.independence import IndependenceTests, independence_tests

POWER = 0.8  # at which "no sign" states the co-movement that would have shown

NOT_ASKED = "The question is about another pair."
ASSUMPTION = "The covariates precede the treatment, and the treatment precedes the outcome."
INSTRUMENT_ASSUMPTION = "The instrument is randomised, and acts on the outcome only through the treatment."
REMEDY = "or an instrument (a randomised nudge towards the treatment), would make the pair testable."


def analyse_question(
    data: MultiContextData, knowledge: Knowledge, residuals: Residuals, alpha: float, rng: Generator
) -> Analysis:
    """Test whether the two mechanisms move together, and whether an instrument reaches the outcome."""
    assert knowledge.question is not None
    question, count = knowledge.question, len(data.variables)
    treatment, outcome = data.index(question.treatment), data.index(question.outcome)
    covariates = tuple(sorted(map(data.index, question.adjust)))
    instruments = () if question.instrument is None else (data.index(question.instrument),)
    families = {treatment: (*covariates, *instruments), outcome: (*covariates, treatment)}
    parents = tuple(tuple(sorted(families.get(variable, ()))) for variable in range(count))

    pair = _only_pair(count, treatment, outcome) & (question.treatment not in knowledge.randomised)
    descriptions = {variable: describe(residuals, variable, parents[variable]) for variable in families}
    within = IndependenceTests.untested(parents)
    if instruments and pair.any():
        within = independence_tests(residuals, parents).only(_only_pair(count, instruments[0], outcome))
    evidence = Evidence(within, comovement_tests(descriptions, pair, rng), alpha)

    explanations = []
    if evidence.failed.any():
        # The outcome failed its test against the treatment or against the instrument.
        witnesses, other = Witnesses(data, residuals), int(np.argmin(evidence.log_pvalues[outcome]))
        both = (
            replace(witnesses.of_pair(evidence, other, outcome), variable=question.treatment),
            witnesses.of_pair(evidence, outcome, other),
        )
        names, seen = (question.treatment, question.outcome), evidence.where_seen(evidence.failed)
        explanations = [Explanation("hidden_cause", names, seen, witnesses=both)]

    answer = _answer(data, knowledge, evidence, explanations)
    assumptions = [ASSUMPTION, INSTRUMENT_ASSUMPTION] if instruments else [ASSUMPTION]
    return Analysis(evidence, explanations, None, NOT_ASKED, assumptions, answer=answer)


def _only_pair(count: int, a: int, b: int) -> Bools:
    """Return the symmetric mask that marks one pair."""
    pair = np.zeros((count, count), dtype=bool)
    pair[a, b] = pair[b, a] = True
    return pair


def _answer(
    data: MultiContextData, knowledge: Knowledge, evidence: Evidence, explanations: list[Explanation]
) -> Answer:
    """Return the verdict with its witness, with what could have been seen, or with what is missing."""
    assert knowledge.question is not None
    treatment, outcome = knowledge.question.treatment, knowledge.question.outcome
    pair, contexts = (data.index(treatment), data.index(outcome)), len(data.contexts)
    pvalue = float(np.exp(evidence.log_pvalues.min()))
    if explanations:
        return Answer(treatment, outcome, "confounded", pvalue, explanations[0].witnesses[1].text)
    if treatment in knowledge.randomised:
        return Answer(
            treatment, outcome, "no_sign", None, f"{treatment} was randomised, so it has no hidden cause."
        )

    reasons = []
    if evidence.within.tested.any():
        reasons.append(
            f"{knowledge.question.instrument} was not seen to predict {outcome} beyond {treatment}."
        )
    if evidence.between.tested[pair]:
        level = evidence.alpha * evidence.between_share / STATISTICS
        detectable = np.tanh((ndtri(POWER) - ndtri(level / 2)) / np.sqrt(contexts - 3))  # Fisher's z
        reasons.append(
            f"The two mechanisms were not seen to move together. In {contexts} contexts, a correlation of "
            f"about {detectable:.2f} between their estimated shifts would have shown {POWER:.0%} of the time."
        )
    if reasons:
        return Answer(treatment, outcome, "no_sign", pvalue, " ".join(reasons))
    if contexts < FEWEST_CONTEXTS:
        reason = f"At least {FEWEST_CONTEXTS} contexts, better 20, {REMEDY}"
    else:
        steady = outcome if evidence.between.descriptions[pair[0]].aspects else treatment
        reason = (
            f"The mechanism of {steady} is the same in all contexts, as far as these rows show, so nothing "
            f"can move with it. Contexts that differ more, {REMEDY}"
        )
        if steady == treatment:
            reason += " If the treatment was randomised, say so with --randomised."
    return Answer(treatment, outcome, "cannot_tell", None, reason)
