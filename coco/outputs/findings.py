"""Each finding in words: its members, strength, size, contexts, rival explanations and next step."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from coco.detection import Explanation, Finding, Witness
from coco.knowledge import Question
from coco.outputs.result_data import ResultData
from coco.outputs.tables import shift_table
from coco.wording import counted, listed

STRONG, MODERATE = 0.001, 0.05  # bounds on a p-value that is corrected for the number of tests
MOST_NAMES = 10  # in one sentence
SEEN = {"within": "within contexts", "between": "between contexts", "both": "within and between contexts"}

UNTESTED_RIVALS = "Not ruled out: a missing edge, selection of rows, or a parent measured with error."


@dataclass(frozen=True)
class Entry:
    """One finding as a reader gets it: a group, a flagged pair in no group, or another explanation."""

    title: str
    evidence: list[str]  # sentences on its strength, size and contexts
    witnesses: list[Witness]  # each failed test once
    advice: list[str]  # sentences on its rivals and the next step
    findings: Sequence[Finding] = ()  # its flagged pairs, the strongest first


def by_evidence(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with flagged pairs first, and then by falling score."""
    return sorted(
        findings,
        key=lambda f: (not f.confounded, f.score is None, -(f.score or 0), f.pvalue is None, f.pvalue or 0),
    )


def named_groups(result: ResultData) -> dict[str, tuple[str, ...]]:
    """Return the groups under the names H1, H2 and so on, or HH1 and so on if a variable is named so."""
    groups = result.detection.groups or ()
    return dict(zip(new_names("H", len(groups), result.variables), groups, strict=True))


def new_names(letter: str, count: int, taken: Sequence[str]) -> list[str]:
    """Return numbered names that cannot be mistaken for any of those that are taken."""
    prefix = letter
    while any(re.fullmatch(rf"{prefix}\d+", name) for name in taken):
        prefix += letter
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def lone_pairs(result: ResultData) -> list[Finding]:
    """Return the flagged pairs that lie in no group, the strongest first."""
    groups = [set(group) for group in result.detection.groups or ()]
    flagged = (finding for finding in result.detection.findings if finding.confounded)
    return by_evidence(f for f in flagged if not any(f.pair <= group for group in groups))


def hidden_causes(result: ResultData) -> list[Entry]:
    """Return an entry for each group, and then for each flagged pair that lies in no group."""
    detection = result.detection
    flagged = by_evidence(finding for finding in detection.findings if finding.confounded)
    explained = {frozenset(e.variables): e for e in detection.explanations or () if e.kind == "hidden_cause"}
    shifts = shift_table(detection, result.contexts)
    unusual = {name: set(compress(result.contexts, row)) for name, row in shifts.iterrows()}

    def entry(prefix: str, members: tuple[str, ...], findings: Sequence[Finding]) -> Entry:
        title = prefix + listed(members, 2 * MOST_NAMES)
        explanation = explained.get(frozenset(members))
        witnesses = explanation.witnesses if explanation else ()
        evidence = [
            f"Evidence: {_strength(members, witnesses, findings, result)}.",
            *([_size(explanation)] if explanation else []),
            *_where(members, findings, unusual, result.contexts),
        ]
        question = result.knowledge.question
        if explanation is None:
            advice = [UNTESTED_RIVALS, *_advice(Explanation("hidden_cause", members))]
        elif question and question.instrument and explanation.seen != "between":
            advice = _instrument_advice(question)
        else:
            advice = _advice(explanation)
        return Entry(title, evidence, distinct_tests(witnesses), advice, findings)

    entries = []
    for name, group in named_groups(result).items():
        members = set(group)
        entries.append(entry(f"{name}: ", group, [f for f in flagged if f.pair <= members]))
    return entries + [entry("", (f.a, f.b), [f]) for f in lone_pairs(result)]


def other_explanations(result: ResultData) -> list[Entry]:
    """Return an entry for each explanation that is not a hidden cause."""
    entries = []
    for explanation in result.detection.explanations or ():
        if explanation.kind != "hidden_cause":
            phrase, witnesses = described(explanation), distinct_tests(explanation.witnesses)
            title = phrase[0].upper() + phrase[1:]
            entries.append(Entry(title, [_size(explanation)], witnesses, _advice(explanation)))
    return entries


def described(explanation: Explanation) -> str:
    """Return the explanation as a noun phrase."""
    names, edge = listed(explanation.variables, MOST_NAMES), " → ".join(explanation.variables)
    return {
        "hidden_cause": f"a hidden cause of {names}",
        "noisy_parent": f"error in the measurement of {names}",
        "selection": f"selection of the rows by {names}",
        "missing_edge": f"a missing edge {edge}",
        "reversed_edge": f"an edge that should point the other way, {edge}",
    }[explanation.kind]


def distinct_tests(witnesses: Iterable[Witness]) -> list[Witness]:
    """Return one witness for each failed test. The two members of a pair can rest on the same test."""
    return list({(each.seen, each.correlation, each.pvalue): each for each in witnesses}.values())


def witness_text(witness: Witness) -> str:
    """Return the sentence that reports a failed test."""
    return f"Witness ({p_text(witness.pvalue)}): {witness.text}"


def p_text(pvalue: float) -> str:
    """Return a p-value as text. No test is accurate far out in its tail, so tiny ones are only bounded."""
    return "p < 1e-12" if pvalue < 1e-12 else f"p = {pvalue:.2g}"


def _grade(corrected: float) -> str:
    """Return the word for a p-value that is corrected for the number of tests."""
    if corrected <= STRONG:
        return "strong"
    return "moderate" if corrected <= MODERATE else "weak"


def _strength(
    members: Sequence[str], witnesses: Sequence[Witness], findings: Sequence[Finding], result: ResultData
) -> str:
    """Return the strength of the evidence. Each member is judged by its own witness, or its best pair."""
    pairs = 1 if witnesses or result.corrected else len(result.detection.findings)
    if witnesses:
        tests = [(witness.variable, witness.pvalue) for witness in witnesses]
    else:
        tests = [(name, f.pvalue) for f in findings for name in (f.a, f.b) if f.pvalue is not None]
    if not tests:
        scores = [finding.score for finding in findings if finding.score is not None]
        score = f"score {max(scores):.3g}; " if scores else ""
        return f"of unknown strength ({score}the method gives no p-value)"
    best: dict[str, float] = {}
    for name, pvalue in sorted(tests, key=lambda test: test[1]):
        best.setdefault(name, pvalue)
    by_grade = defaultdict(list)
    for name, pvalue in best.items():
        by_grade[_grade(pvalue * pairs)].append(name)
    parts = []
    for grade, names in by_grade.items():
        detail = p_text(best[names[-1]])
        if detail != p_text(best[names[0]]):
            detail += " or less"
        if grade == "weak" and pairs > 1:
            detail += f"; among {pairs:,} pairs, chance alone can give this"
        who = listed((name for name in members if name in names), MOST_NAMES)
        parts.append(f"{grade} for {who} ({detail})" if len(by_grade) > 1 else f"{grade} ({detail})")
    return "; ".join(parts)


def _size(explanation: Explanation) -> str:
    """Return a sentence on the range of the witnesses' correlations, within and between contexts."""
    spans = []
    for seen in ("within", "between"):
        sizes = sorted(f"{abs(w.correlation):.2f}" for w in explanation.witnesses if w.seen == seen)
        if sizes:
            span = sizes[0] if sizes[0] == sizes[-1] else f"{sizes[0]} to {sizes[-1]}"
            spans.append(f"{span} {SEEN[seen]}")
    if not spans:
        return f"Seen {SEEN[explanation.seen]}."
    return f"Size: an unexplained correlation of {', and '.join(spans)}."


def _where(
    members: Sequence[str], findings: Sequence[Finding], unusual: Mapping[str, set[str]], contexts: list[str]
) -> list[str]:
    """Return sentences on the contexts that carry the evidence, and on those where all members shift."""
    cited = Counter(context for finding in findings for context in finding.contexts)
    most = max(cited.values(), default=1)
    seen = {context for context, count in cited.items() if 2 * count >= most}
    shifted = set(contexts).intersection(*(unusual.get(member, ()) for member in members))
    sentences = [f"Seen in: {_some_contexts(seen, contexts)}."] if seen else []
    if shifted and shifted != seen:
        sentences.append(f"Shift together in: {_some_contexts(shifted, contexts)}.")
    return sentences


def _some_contexts(chosen: set[str], contexts: Sequence[str]) -> str:
    """Return a short phrase for a set of contexts: its names, or its size and the names that it lacks."""
    if len(chosen) == len(contexts) > 2:
        return "all contexts"
    if len(chosen) <= MOST_NAMES:
        return listed(naturally_sorted(chosen), MOST_NAMES)
    share, rest = f"{len(chosen):,} of {counted(len(contexts), 'context')}", set(contexts) - chosen
    if len(rest) <= MOST_NAMES:
        return f"{share}, all but {listed(naturally_sorted(rest), MOST_NAMES)}"
    return f"{share} ({listed(naturally_sorted(chosen), MOST_NAMES)})"


def naturally_sorted(names: Iterable[str]) -> list[str]:
    """Return the names in the order in which a reader looks for them: c2 comes before c10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda run: run[0].zfill(20), name), name))


def _advice(explanation: Explanation) -> list[str]:
    """Return sentences on the rivals of an explanation, and on the next step."""
    next_step = f"Next: {_next_step(explanation)}"
    if not explanation.rivals:
        return [next_step]
    return [f"Fits about as well: {'; '.join(map(described, explanation.rivals))}.", next_step]


def _instrument_advice(question: Question) -> list[str]:
    """Return the rival and the next step for a hidden cause that the instrument revealed."""
    return [
        f"Not ruled out: a direct effect of {question.instrument} on {question.outcome}.",
        f"Next: estimate the effect of {question.treatment} through the instrument, as two-stage least "
        "squares does. Adjusting for the covariates is not enough.",
    ]


def _next_step(explanation: Explanation) -> str:
    """Return what the reader can do about this explanation."""
    names, edge = listed(explanation.variables, MOST_NAMES), " → ".join(explanation.variables)
    if explanation.kind == "hidden_cause" and explanation.seen == "between":
        return (
            f"ask what differs between the contexts and acts on {names}. Estimate effects within contexts, "
            "not pooled; that removes the bias only if the cause is constant within each context."
        )
    return {
        "hidden_cause": f"look for something unrecorded that acts on {names}, add it as a column, and run "
        "again. Until then, estimates of their effects on each other may be biased.",
        "noisy_parent": f"check how {names} was measured. Adjusting for it removes only part of its "
        "influence; a second measurement would show how much.",
        "selection": f"check whether rows were filtered or lost by their values of {names}.",
        "missing_edge": f"if {edge} is plausible, add it to the graph and run again. If other edges may be "
        "missing too, use --partial.",
        "reversed_edge": f"if {edge} is plausible, turn that edge round and run again.",
    }[explanation.kind]
