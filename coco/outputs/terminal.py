"""A result as plain text."""

import textwrap
from collections.abc import Sequence

from coco.outputs import summary
from coco.outputs.escape import for_terminal
from coco.outputs.findings import Entry, hidden_causes, other_explanations, witness_text
from coco.outputs.result_data import ResultData

MOST_ENTRIES, MOST_WITNESSES, MOST_REASONS, MOST_NOTES = 6, 6, 4, 20
WIDTH = 100


def as_text(result: ResultData) -> str:
    """Return the whole answer, with long lists cut short."""
    detection = result.detection
    opening = [_wrapped(sentence) for sentence in (*summary.headline(result), summary.scope(result))]
    reasons = [f"{why}\n{summary.pair_list(pairs, 5)}" for why, pairs in summary.undecided(detection).items()]
    sections = [
        _section("Seem to share a hidden cause", list(map(_entry, hidden_causes(result))), MOST_ENTRIES),
        _section("Other explanations", list(map(_entry, other_explanations(result))), MOST_ENTRIES),
        _section("Could not be judged", reasons, MOST_REASONS),
    ]
    batch = _section("Differences between contexts", summary.batch_effect(result), MOST_NOTES)
    sections.insert(0 if summary.batch_effect_leads(result) else len(sections), batch)
    return for_terminal("\n\n".join(filter(None, ["\n".join(opening), *sections, caveats(result)])))


def caveats(result: ResultData) -> str:
    """Return what was done to the data, the method's notes, and its assumptions."""
    sections = [
        _section("Done to the data", result.data_notes, MOST_NOTES),
        _section("Notes", result.detection.notes, MOST_NOTES),
        _section("Assumed", result.assumptions, MOST_NOTES),
    ]
    return for_terminal("\n\n".join(filter(None, sections)))


def _entry(entry: Entry) -> str:
    lines = [witness_text(*test) for test in entry.witnesses.items()][:MOST_WITNESSES]
    if len(entry.witnesses) > MOST_WITNESSES:
        lines.append(_the_rest(len(entry.witnesses) - MOST_WITNESSES))
    if not lines:
        lines = [finding.evidence for finding in entry.findings[:1] if finding.evidence]
    return "\n".join([entry.title, *entry.evidence, *lines, *entry.advice])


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
