"""`coco report` draws figures, tables and report.html from stored results."""

import argparse
import sys
from pathlib import Path

from coco.wording import counted

INCOMPLETE = 1


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="coco report",
        description="Rebuild figures, tables, results.csv and report.html from stored results.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the out= folder of a coco run")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes that draw (default: all cores)")
    parser.add_argument("--style", type=Path, metavar="FILE", help="a matplotlib style file for all figures")
    parser.add_argument(
        "--size",
        metavar="WIDTH[xHEIGHT]",
        help="the size of all figures in inches, as 5.5 or 5.5x3; or column (3.25) or page (6.75)",
    )
    parser.add_argument(
        "--metrics", metavar="A,B", help="show these: built-in names, or module.function(detection, truth)"
    )
    arguments = parser.parse_args(argv)

    # The imports wait, so that --help and a wrong folder are answered at once.
    from experiments.harness.store import Store

    store = Store.open(arguments.folder.expanduser())

    from experiments.harness.run.pool import worker_count
    from experiments.report.build import write_report
    from experiments.report.options import figure_options, metric_names

    options = figure_options(arguments.style, arguments.size)
    report = write_report(store, worker_count(arguments.jobs), options, metric_names(arguments.metrics))
    if report.lacking:
        print(f"{counted(report.lacking, 'run')} without a result; see failures.csv.", file=sys.stderr)
    print(f"Wrote {report.page}")
    return INCOMPLETE if any(section.problem for section in report.sections) else 0
