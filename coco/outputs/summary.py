"""The answer as a whole, in words: its headline, the batch effect, and what could not be judged."""

from collections import defaultdict
from collections.abc import Sequence

from coco.detection import Answer, Detection, Finding
from coco.knowledge import Question
from coco.outputs.findings import described, p_text
from coco.outputs.result_data import ResultData
from coco.wording import counted, listed

LARGE_SHARE = 0.25  # of a variance; a correlation of 0.5 with the context, large by Cohen's convention
MOST_SHARES, MOST_POOLED = 8, 3  # variables and pairs that are named in words
VERDICTS = {
    "confounded": "Confounded: {} seem to share a hidden cause",
    "no_sign": "No sign that {} share a hidden cause",
    "cannot_tell": "Cannot tell whether {} share a hidden cause",
}


def headline(result: ResultData) -> list[str]:
    """Return the first sentences of the answer, the main finding first."""
    detection = result.detection
    if detection.question:
        return _question_verdict(detection.question, result)
    sentences = [_pair_verdict(detection)]
    if result.knowledge.question:
        sentences.insert(0, _verdict_among_all_pairs(result.knowledge.question, detection))
    others = [described(e) for e in detection.explanations or () if e.kind != "hidden_cause"]
    if others:
        sentences.append(f"The data also point to {listed(others, 3)}.")
    if batch_effect_leads(result):
        sentences.insert(0, f"The main finding is a batch effect: {_shares(detection)}")
    if undecided(detection) and not _has_knowledge(result):
        sentences.append(
            "Next: say what you know. With a graph (--graph), an order (--tiers) or one pair (--treatment "
            "and --outcome), coco_plus can often judge more."
        )
    return sentences


def scope(result: ResultData) -> str:
    """Return a sentence on the method and the size of the data."""
    return (
        f"Method {result.method} on {counted(len(result.variables), 'variable')} in "
        f"{counted(len(result.rows), 'context')} ({counted(sum(result.rows.values()), 'row')})."
    )


def _question_verdict(answer: Answer, result: ResultData) -> list[str]:
    """Return the verdict on the treatment and the outcome, its reason, and what was adjusted for."""
    pair = f"{answer.treatment} and {answer.outcome}"
    pvalue = "" if answer.pvalue is None else f" ({p_text(answer.pvalue)})"
    verdict = f"{VERDICTS[answer.verdict].format(pair)}{pvalue}."
    question = result.knowledge.question
    covariates = listed(question.adjust, 20) if question and question.adjust else "nothing but the context"
    instrument = f", with {question.instrument} as the instrument" if question and question.instrument else ""
    asked = f"Adjusted for {covariates}{instrument}. No other pair was tested."
    sentences = [sentence for sentence in (verdict, answer.reason, asked) if sentence]
    if answer.verdict == "no_sign" and answer.pvalue is not None:
        sentences.append(
            "Next: estimate the effect within contexts, with a sensitivity analysis, since a weak cause "
            "can pass this test, and so can one that is alike in all contexts."
        )
    return sentences


def _verdict_among_all_pairs(question: Question, detection: Detection) -> str:
    """Return the verdict on the pair in question, from a method that judges all pairs alike."""
    finding = next(f for f in detection.findings if f.pair == {question.treatment, question.outcome})
    verdict = "confounded" if finding.confounded else "no_sign"
    pair = f"{question.treatment} and {question.outcome}"
    return VERDICTS["cannot_tell" if finding.note else verdict].format(pair) + "."


def _pair_verdict(detection: Detection) -> str:
    """Return a sentence on how many pairs got each verdict."""
    total, flagged = len(detection.findings), len(detection.flagged)
    unjudged = sum(bool(finding.note) for finding in detection.findings)
    clear, pairs = total - flagged - unjudged, counted(total, "pair")
    if unjudged == total:
        return "No pair could be judged, so a hidden cause is neither shown nor ruled out."
    if not flagged and not unjudged:
        return f"No hidden cause was found in {f'any of the {pairs}' if total > 1 else 'the one pair'}."
    if not flagged:
        return (
            f"{unjudged:,} of {pairs} could not be judged. "
            f"The other {clear:,} {'shows' if clear == 1 else 'show'} no sign of a hidden cause."
        )
    parts = [f"{flagged:,} {'seems' if flagged == 1 else 'seem'} confounded"]
    if clear:
        parts.append(f"{clear:,} {'shows' if clear == 1 else 'show'} no sign of confounding")
    if unjudged:
        parts.append(f"{unjudged:,} could not be judged")
    return f"Of {pairs}, {listed(parts)}."


def batch_effect_leads(result: ResultData) -> bool:
    """Return whether large differences between contexts, which distort correlations, are the main finding.

    They are if the user brought no causal knowledge to test, and no hidden cause that was found within
    contexts accounts for a larger correlation than pooling them does.
    """
    detection = result.detection
    largest_share = max((detection.context_effects or {}).values(), default=0)
    if _has_knowledge(result) or largest_share < LARGE_SHARE or not detection.pooling_effects:
        return False
    by_pooling = max(abs(effect.pooled - effect.within) for effect in detection.pooling_effects)
    witnesses = (witness for e in detection.explanations or () for witness in e.witnesses)
    return by_pooling > max((abs(w.correlation) for w in witnesses if w.seen == "within"), default=0)


def _has_knowledge(result: ResultData) -> bool:
    """Return whether the user gave a graph, tiers or a question."""
    return bool(result.knowledge.graph or result.knowledge.tiers or result.knowledge.question)


def _shares(detection: Detection) -> str:
    """Return a clause on how much of the variables' variance lies between contexts."""
    shares = detection.context_effects or {}
    large = sum(share >= LARGE_SHARE for share in shares.values())
    return (
        f"up to {max(shares.values()):.0%} of a variable's variance lies between contexts, "
        f"and {LARGE_SHARE:.0%} or more in {large:,} of {counted(len(shares), 'variable')}."
    )


def batch_effect(result: ResultData) -> list[str]:
    """Return sentences on how contexts differ. With causal knowledge to test, only if pooling misleads."""
    shares, distorted = result.detection.context_effects, result.detection.pooling_effects
    if not shares or len(result.rows) < 2 or (_has_knowledge(result) and not distorted):
        return []
    ranked = sorted(shares, key=lambda name: -shares[name])
    named = listed((f"{name} {shares[name]:.0%}" for name in ranked), MOST_SHARES)
    between = f"Share of the variance that lies between contexts: {named}."
    if not distorted:
        return [between]
    lines = [f"Pooling the contexts changes the correlation of at least {counted(len(distorted), 'pair')}:"]
    for effect in distorted[:MOST_POOLED]:
        lines.append(
            f"{effect.a} and {effect.b}: {effect.pooled:.2f} pooled, {effect.within:.2f} within contexts"
        )
    advice = (
        "Next: compare rows within contexts, or adjust for the context, before you trust a correlation. "
        "The data cannot say whether the contexts differ by nature or by how they were measured."
    )
    return [between, "\n".join(lines), advice]


def undecided(detection: Detection) -> dict[str, list[Finding]]:
    """Return the pairs that could not be judged, by reason. After a question there are none to list."""
    reasons = defaultdict(list)
    for finding in detection.findings:
        if finding.note and not detection.question:
            reasons[finding.note].append(finding)
    return dict(sorted(reasons.items(), key=lambda item: -len(item[1])))


def pair_list(findings: Sequence[Finding], most: int) -> str:
    """Return the number of pairs, and the first of them."""
    return f"{counted(len(findings), 'pair')}: {listed((f'({f.a}, {f.b})' for f in findings), most)}"
