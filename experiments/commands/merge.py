"""`coco merge`: combine several stores in a new one, and write its report."""

import argparse
import sys
from pathlib import Path

from coco.errors import InputError
from coco.wording import counted
from experiments.cli import FAILED

CONFLICTS = "conflicts.csv"
MOST_CONFLICTS_SHOWN = 10


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    arguments = _parser().parse_args(argv)
    # Imported late, so that help and usage errors come at once.
    import pandas as pd

    from coco.outputs.escape import csv_text, for_terminal
    from experiments.harness.run.pool import worker_count
    from experiments.harness.store import Store
    from experiments.harness.store.merge import Merger
    from experiments.report.build import write_report
    from experiments.report.section import file_name

    out, workers = arguments.out.expanduser(), worker_count(arguments.jobs)
    if Store(out).path.exists():
        raise InputError(f"{out} already holds results. Name a new folder first, and then those to merge.")
    merger = Merger([Store.open(folder.expanduser()) for folder in dict.fromkeys(arguments.folders)])
    store = Store.create(out, [CONFLICTS, *map(file_name, merger.manifests)])
    merger.write_to(store)
    if merger.conflicts:
        (out / CONFLICTS).write_text(csv_text(pd.DataFrame(merger.conflicts)), encoding="utf-8", newline="")
        for conflict in merger.conflicts[:MOST_CONFLICTS_SHOWN]:
            print(for_terminal(f"conflict: {conflict}"), file=sys.stderr)
        print(f"{counted(len(merger.conflicts), 'conflict')}; see {out / CONFLICTS}.", file=sys.stderr)
    report = write_report(store, workers)
    print(f"Wrote {report.page}")
    return FAILED if merger.conflicts or any(section.problem for section in report.sections) else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coco merge",
        description="Combine result folders in a new one, and write its report. The sources are only read.",
        epilog="Where two folders disagree on a run, the report shows the earlier one's.",
    )
    parser.add_argument("out", type=Path, metavar="OUT", help="the new folder")
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="the out= folder of a coco run")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes that draw (default: all cores)")
    return parser
