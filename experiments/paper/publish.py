"""Refresh the tables and figures of docs/reproduction.md from finished reports.

    python -m experiments.paper.publish docs/reproduction.md results/paper results/reference

In the page, a table stands between `<!-- table EXPERIMENT/NAME -->` and `<!-- end -->`, and a figure is a
link to PAGE/EXPERIMENT/NAME.png. The files behind both are copied into the folder PAGE beside it.
"""

import argparse
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from coco.errors import InputError
from experiments.harness.store import Store
from experiments.report.audit import failures
from experiments.report.results import Results

TABLE = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def publish(page: Path, folders: Sequence[Path]) -> None:
    """Nothing is written unless every table and figure is there, from complete runs at full size."""
    homes: dict[str, Path] = {}
    flaws: dict[str, str] = {}
    for folder in folders:
        results = Results(Store.open(folder))
        homes |= dict.fromkeys(results.layouts, folder)
        flaws |= _flaws(results)
    text = page.read_text(encoding="utf-8")

    def source(name: str) -> Path:
        experiment = name.partition("/")[0]
        if experiment not in homes or not (path := homes[experiment] / name).is_file():
            raise InputError(f"{page} shows {name}, which none of the folders holds.")
        # The claims draw on all the experiments in their folder.
        beside = [other for other, folder in homes.items() if folder == homes[experiment]]
        for used in beside if experiment == "claims" else [experiment]:
            if used in flaws:
                raise InputError(f"The experiment {used} in {homes[used]} {flaws[used]}.")
        return path

    figures = re.findall(rf"\]\({re.escape(page.stem)}/(\S+)\.png\)", text)
    names = [f"{name}.{suffix}" for name in figures for suffix in ("png", "csv")]
    copies = {name: source(name) for name in (*names, *(f"{match[2]}.csv" for match in TABLE.finditer(text)))}
    text = TABLE.sub(
        lambda match: f"{match[1]}\n{source(f'{match[2]}.md').read_text('utf-8')}\n{match[3]}", text
    )
    for name, path in copies.items():
        target = page.with_suffix("") / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    page.write_text(text, encoding="utf-8")


def _flaws(results: Results) -> dict[str, str]:
    small = [name for name, layout in results.layouts.items() if layout["size"] != "full"]
    incomplete = dict.fromkeys(failures(results)["experiment"], "has runs that failed or are missing")
    return incomplete | dict.fromkeys(small, "was run at the quick size")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    try:
        publish(arguments.page, arguments.folders)
    except (InputError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
