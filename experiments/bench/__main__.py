"""Measure speed, memory, level and power, and print each table. `make bench` runs this."""

import argparse
import re
import time
from pathlib import Path
from pkgutil import resolve_name

from coco.parallel import one_blas_thread
from experiments.report.tables import cells_of, markdown

TABLES = {
    "speed": "shift_speed:measure",
    "mint": "rivals:with_question",
    "rivals": "rivals:without_graph",
    "commands": "commands:measure",
    "limits": "growth:at_the_limits",
    "growth": "growth:measure",
    "baselines": "baselines:measure",
    "harness": "harness:measure",
    "level": "calibration:level",
    "power": "calibration:power",
    "series": "dependent:noticing",
    "dependent": "dependent:measure",
    "paper": "commands:paper",
}


def main() -> None:
    """Measure the tables that the command line picks, and print and save each one."""
    parser = argparse.ArgumentParser(prog="python -m experiments.bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES), help="the tables to make")
    parser.add_argument("--skip", nargs="+", choices=TABLES, default=[], help="the tables to leave out")
    parser.add_argument("--out", type=Path, default=Path("results/bench"), help="a folder for the tables")
    parser.add_argument("--docs", type=Path, help="also replace the tables in this folder's pages")
    parser.add_argument("--paper", type=Path, help="a new folder for the paper suite (default: one in OUT)")
    options = parser.parse_args()
    paper = options.paper or options.out / time.strftime("paper-%Y%m%d-%H%M%S")
    if paper.exists():
        parser.error(f"{paper} exists, and stored runs would not be timed. Name a new folder.")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        if name in options.skip:
            continue
        measure = resolve_name(f"experiments.bench.{TABLES[name]}")
        with one_blas_thread():
            text = markdown(cells_of(measure(paper) if name == "paper" else measure()))
        (options.out / f"{name}.md").write_text(text, encoding="utf-8")
        print(f"## {name}\n\n{text}", flush=True)
        if options.docs:
            replace_table(options.docs, name, text)


def replace_table(folder: Path, name: str, table: str) -> None:
    """Put the table in place of the one that follows `<!-- bench: NAME -->` in the folder's pages."""
    marker = f"<!-- bench: {name} -->\n"
    for page in folder.glob("*.md"):
        before, found, after = page.read_text(encoding="utf-8").partition(marker)
        if found:
            page.write_text(before + marker + table + re.sub(r"\A(\|.*\n)*", "", after), encoding="utf-8")


if __name__ == "__main__":
    main()
