"""A result in plain words. The terminal and the page both show these."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

from coco.detection import Detection, Finding
from coco.outputs.escape import for_terminal
from coco.wording import counted, listed

if TYPE_CHECKING:
    from coco.result import Result

STRONG, MODERATE = 0.001, 0.05  # bounds on a p-value times the number of pairs
MOST_SETS, MOST_REASONS, MOST_NOTES = 10, 4, 20  # in the terminal
WIDTH = 100


@dataclass(frozen=True)
class HiddenCause:
    """A group, or a flagged pair that lies in no group."""

    name: str | None  # only groups have one
    members: tuple[str, ...]
    findings: tuple[Finding, ...]  # its flagged pairs, the strongest first
    strength: str
    contexts: tuple[str, ...]  # that the method points to
    shifted: tuple[str, ...]  # contexts in which every member leaves its most common mechanism


def by_evidence(findings: Iterable[Finding]) -> list[Finding]:
    """Flagged pairs first, then by falling score."""
    return sorted(
        findings,
        key=lambda f: (not f.confounded, f.score is None, -(f.score or 0), f.pvalue is None, f.pvalue or 0),
    )


def hidden_causes(result: "Result") -> list[HiddenCause]:
    detection = result.detection
    flagged = by_evidence(finding for finding in detection.findings if finding.confounded)
    sets: list[tuple[str | None, tuple[str, ...], list[Finding]]] = []
    for number, group in enumerate(detection.groups or (), 1):
        members = set(group)
        sets.append((f"H{number}", group, [f for f in flagged if f.a in members and f.b in members]))
    grouped = {finding for _, _, findings in sets for finding in findings}
    sets += [(None, (f.a, f.b), [f]) for f in flagged if f not in grouped]
    contexts = result.contexts
    unusual = {name: set(compress(contexts, row)) for name, row in result.shifts.iterrows()}
    causes = []
    for name, group, own in sets:
        common = set(contexts).intersection(*(unusual.get(member, ()) for member in group))
        shifted = tuple(context for context in contexts if context in common)
        causes.append(
            HiddenCause(name, group, tuple(own), _strength(own, result), _contexts(own, contexts), shifted)
        )
    return causes


def where(cause: HiddenCause, result: "Result", most: int) -> list[str]:
    """Sentences on the contexts. The shifts are named only if they add something."""
    everywhere = len(cause.contexts) == len(result.rows) > 2
    seen = "all contexts" if everywhere else listed(cause.contexts, most)
    sentences = [f"Seen in: {seen}."] if seen else []
    if cause.shifted and cause.shifted != cause.contexts:
        sentences.append(f"Shift together in: {listed(cause.shifted, most)}.")
    return sentences


def _strength(findings: Sequence[Finding], result: "Result") -> str:
    pvalues = [finding.pvalue for finding in findings if finding.pvalue is not None]
    if not pvalues:
        scores = [finding.score for finding in findings if finding.score is not None]
        score = f"score {max(scores):.3g}; " if scores else ""
        return f"of unknown strength ({score}the method gives no p-value)"
    least, most = min(pvalues), max(pvalues)
    pairs = 1 if result.corrected else len(result.detection.findings)
    span = p_text(least)
    if p_text(most) != span:
        span += f" for the best pair, {p_text(most)} for the weakest"
    if least * pairs <= MODERATE:
        return f"{'strong' if least * pairs <= STRONG else 'moderate'} ({span})"
    return (
        f"weak ({span}; among {pairs:,} pairs, chance alone can give this)" if pairs > 1 else f"weak ({span})"
    )


def p_text(pvalue: float) -> str:
    """No test is accurate far out in its tail."""
    return "p < 1e-12" if pvalue < 1e-12 else f"p = {pvalue:.2g}"


def _contexts(findings: Sequence[Finding], order: Sequence[str]) -> tuple[str, ...]:
    """Those that at least half as many pairs point to as to the most cited one."""
    cited = Counter(context for finding in findings for context in finding.contexts)
    most = max(cited.values(), default=1)
    return tuple(context for context in order if 2 * cited[context] >= most)


def undecided(detection: Detection) -> dict[str, list[Finding]]:
    """The pairs that could not be judged, by reason, the most common reason first."""
    reasons = defaultdict(list)
    for finding in detection.findings:
        if finding.note:
            reasons[finding.note].append(finding)
    return dict(sorted(reasons.items(), key=lambda item: -len(item[1])))


def pair_list(findings: Sequence[Finding], most: int) -> str:
    return f"{counted(len(findings), 'pair')}: {listed((f'({f.a}, {f.b})' for f in findings), most)}"


def scope(result: "Result") -> str:
    return (
        f"Method {result.method} on {counted(len(result.variables), 'variable')} in "
        f"{counted(len(result.rows), 'context')} ({counted(sum(result.rows.values()), 'row')})."
    )


def verdict(detection: Detection) -> str:
    total, flagged = len(detection.findings), len(detection.flagged)
    unjudged = sum(bool(finding.note) for finding in detection.findings)
    if unjudged == total:
        return "No pair could be judged, so a hidden cause is neither shown nor ruled out."
    parts = [f"{flagged:,} seem{'s' * (flagged == 1)} confounded"] if flagged else []
    if clear := total - flagged - unjudged:
        parts.append(f"{clear:,} show{'s' * (clear == 1)} no sign of confounding")
    if unjudged:
        parts.append(f"{unjudged:,} could not be judged")
    return f"{'' if flagged else 'No hidden cause was found. '}Of {counted(total, 'pair')}, {listed(parts)}."


def as_text(result: "Result") -> str:
    causes = [_cause_text(cause, result) for cause in hidden_causes(result)]
    reasons = [
        f"{reason}\n{pair_list(findings, 5)}" for reason, findings in undecided(result.detection).items()
    ]
    sections = [
        f"{scope(result)}\n{verdict(result.detection)}",
        _section("Seem to share a hidden cause", causes, MOST_SETS),
        _section("Could not be judged", reasons, MOST_REASONS),
        caveats(result),
    ]
    return for_terminal("\n\n".join(filter(None, sections)))


def caveats(result: "Result") -> str:
    sections = [
        _section("Done to the data", result.data_notes, MOST_NOTES),
        _section("Notes", result.detection.notes, MOST_NOTES),
        _section("Assumed", result.assumptions, MOST_NOTES),
    ]
    return for_terminal("\n\n".join(filter(None, sections)))


def _cause_text(cause: HiddenCause, result: "Result") -> str:
    lines = [f"{cause.name}: " * bool(cause.name) + listed(cause.members, 20), f"Evidence: {cause.strength}."]
    lines += where(cause, result, 10)
    if not cause.contexts and cause.findings and cause.findings[0].evidence:
        lines.append(cause.findings[0].evidence)
    return "\n".join(lines)


def _section(title: str, items: Sequence[str], most: int) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"… and {len(items) - most + 1:,} more, which the saved report lists."]
    lines = [
        textwrap.fill(
            line,
            WIDTH,
            initial_indent="    " if position else "  - ",
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for item in items
        for position, line in enumerate(item.split("\n"))
    ]
    return "\n".join([title, *lines]) if lines else ""
