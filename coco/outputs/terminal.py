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
    """Return the lines of one finding. If it has no witness, its strongest pair's evidence stands in."""
    tests = [witness_text(witness) for witness in entry.witnesses]
    if not tests:
        tests = [finding.evidence for finding in entry.findings[:1] if finding.evidence]
    return "\n".join([entry.title, *entry.evidence, *_shortened(tests, MOST_WITNESSES), *entry.advice])


def _section(title: str, items: Sequence[str], most: int) -> str:
    """Return a title with a bullet for each item, or nothing if there are no items."""
    lines = []
    for item in _shortened(items, most):
        first, *later = item.split("\n")
        indent = "      " if later else "    "
        lines.append(_wrapped(first, "  - ", indent))
        lines += [_wrapped(line, "    ", indent) for line in later]
    return "\n".join([title, *lines]) if lines else ""


def _shortened(items: Sequence[str], most: int) -> Sequence[str]:
    """Return at most `most` items. If there are more, the last one says how many."""
    if len(items) <= most:
        return items
    return [*items[: most - 1], f"… and {len(items) - most + 1:,} more, which the saved report lists."]


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    """Return the text broken into lines, with one indent for the first line and one for the later ones."""
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
