"""A result as plain text."""

import textwrap
from collections.abc import Sequence

from coco.analysis import Analysis
from coco.outputs import summary
from coco.outputs.escape import for_terminal
from coco.outputs.evidence import Account, hidden_causes, other_explanations, witness_text

MOST_ACCOUNTS, MOST_WITNESSES, MOST_REASONS, MOST_SHARES, MOST_NOTES = 6, 6, 4, 8, 20
WIDTH = 100


def as_text(analysis: Analysis) -> str:
    """Return the whole answer, with long lists cut short."""
    detection = analysis.detection
    opening = [_wrapped(sentence) for sentence in (*summary.headline(analysis), summary.scope(analysis))]
    reasons = [f"{why}\n{summary.pair_list(pairs, 5)}" for why, pairs in summary.undecided(detection).items()]
    sections = [
        _section("Seem to share a hidden cause", list(map(_account, hidden_causes(analysis))), MOST_ACCOUNTS),
        _section("Other explanations", list(map(_account, other_explanations(analysis))), MOST_ACCOUNTS),
        _section("Could not be judged", reasons, MOST_REASONS),
    ]
    batch = _section("Differences between contexts", summary.batch_effect(detection, MOST_SHARES), MOST_NOTES)
    sections.insert(0 if summary.batch_effect_leads(analysis) else len(sections), batch)
    return for_terminal("\n\n".join(filter(None, ["\n".join(opening), *sections, caveats(analysis)])))


def caveats(analysis: Analysis) -> str:
    """Return what was done to the data, the method's notes, and its assumptions."""
    sections = [
        _section("Done to the data", analysis.data_notes, MOST_NOTES),
        _section("Notes", analysis.detection.notes, MOST_NOTES),
        _section("Assumed", analysis.assumptions, MOST_NOTES),
    ]
    return for_terminal("\n\n".join(filter(None, sections)))


def _account(account: Account) -> str:
    lines = [witness_text(witness) for witness in account.witnesses[:MOST_WITNESSES]]
    if len(account.witnesses) > MOST_WITNESSES:
        lines.append(_the_rest(len(account.witnesses) - MOST_WITNESSES))
    if not lines:
        lines = [finding.evidence for finding in account.findings[:1] if finding.evidence]
    return "\n".join([account.title, *account.evidence, *lines, *account.advice])


def _section(title: str, items: Sequence[str], most: int) -> str:
    if len(items) > most:
        items = [*items[: most - 1], _the_rest(len(items) - most + 1)]
    lines = [
        _wrapped(line, "    " if position else "  - ", "      " if "\n" in item else "    ")
        for item in items
        for position, line in enumerate(item.split("\n"))
    ]
    return "\n".join([title, *lines]) if lines else ""


def _the_rest(count: int) -> str:
    return f"… and {count:,} more, which the saved report lists."


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
