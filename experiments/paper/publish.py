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
    homes = {name: folder for folder in folders for name in _finished_experiments(folder)}
    text = page.read_text(encoding="utf-8")

    def source(name: str) -> Path:
        experiment = name.partition("/")[0]
        if experiment not in homes or not (path := homes[experiment] / name).is_file():
            raise InputError(f"{page} shows {name}, which none of the folders holds.")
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


def _finished_experiments(folder: Path) -> list[str]:
    results = Results(Store.open(folder))
    if not failures(results).empty:
        raise InputError(f"Some runs in {folder} failed or are missing. Run its command again.")
    if any(layout["size"] != "full" for layout in results.layouts.values()):
        raise InputError(f"{folder} holds results at the quick size.")
    return list(results.layouts)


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
