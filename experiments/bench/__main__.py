"""`make bench`: prints each table, and writes it as Markdown."""

import argparse
from pathlib import Path
from pkgutil import resolve_name

from coco.parallel import one_blas_thread
from experiments.report.tables import cells_of, markdown

TABLES = {
    "speed": "shift_speed:measure",
    "level": "calibration:level",
    "power": "calibration:power",
    "cnf": "baselines:cnf_speed",
    "fci": "baselines:fci_speed",
    "growth": "growth:measure",
    "commands": "commands:measure",
    "harness": "harness:measure",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--out", type=Path, default=Path("results/bench"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        with one_blas_thread():
            cells = cells_of(resolve_name(f"experiments.bench.{TABLES[name]}")())
        text = markdown(cells)
        (options.out / f"{name}.md").write_text(text, encoding="utf-8")
        print(f"## {name}\n\n{text}", flush=True)


if __name__ == "__main__":
    main()
