"""Write the tables and figures of a page of the manual from finished reports.

    python -m experiments.paper.publish docs/reproduction.md results/paper results/reference

In the page, a table stands between `<!-- table EXPERIMENT/NAME -->` and `<!-- end -->`. With
`<!-- table EXPERIMENT/NAME: COLUMN, COLUMN -->` it has only those columns. A figure is a link to
PAGE/EXPERIMENT/NAME.png, and a long table one to PAGE/EXPERIMENT/NAME.md. The files behind them are copied
into the folder PAGE beside it. What comes from an experiment that none of the folders holds stays as it is.
"""

import argparse
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from coco.errors import InputError, require_choice
from experiments.harness.store import Store
from experiments.report.audit import failures
from experiments.report.results import Results

TABLE = re.compile(
    r"(?P<start><!-- table (?P<name>[^\s:]+)(: (?P<columns>[^\n]+))? -->\n).*?<!-- end -->", re.DOTALL
)


def publish(page: Path, folders: Sequence[Path], *, allow_failures: bool = False) -> None:
    """Refresh the page. Nothing is written unless all its sources are complete runs at full size.

    `allow_failures` is for a page whose tables count the failed runs themselves.
    """
    homes: dict[str, Path] = {}
    flaws: dict[str, str] = {}
    for folder in folders:
        results = Results(Store.open(folder))
        if not allow_failures:
            flaws |= dict.fromkeys(failures(results)["experiment"], "has runs that failed or are missing")
        for experiment, manifest in results.manifests.items():
            homes[experiment] = folder
            if manifest["size"] != "full":
                flaws[experiment] = "was run at the quick size"
    text, beside_page = page.read_text(encoding="utf-8"), page.with_suffix("")

    copies = {}
    for name in files_shown(page):
        experiment = name.partition("/")[0]
        if experiment not in homes and (beside_page / name).is_file():
            print(f"Kept {name}, since none of the folders holds the experiment {experiment}.")
            continue
        if experiment not in homes or not (homes[experiment] / name).is_file():
            raise InputError(f"{page} shows {name}, which none of the folders holds.")
        # The claims draw on all the experiments in their folder.
        neighbours = [other for other, folder in homes.items() if folder == homes[experiment]]
        for used in neighbours if experiment == "claims" else [experiment]:
            if used in flaws:
                raise InputError(f"The experiment {used} in {homes[used]} {flaws[used]}.")
        copies[name] = homes[experiment] / name

    def refreshed(match: re.Match[str]) -> str:
        rows = copies.get(f"{match['name']}.csv")
        if not rows:
            return match[0]
        table = rows.with_suffix(".md").read_text(encoding="utf-8")
        if match["columns"]:
            table = _with_columns(table, match["columns"].split(", "))
        return f"{match['start']}\n{table}\n<!-- end -->"

    text = TABLE.sub(refreshed, text)
    for name, path in copies.items():
        (beside_page / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, beside_page / name)
    page.write_text(text, encoding="utf-8")


def files_shown(page: Path) -> list[str]:
    """Return the files that a page links to, and the CSV file of each of its figures and tables."""
    text = page.read_text(encoding="utf-8")
    links = re.findall(rf"\]\({re.escape(page.stem)}/(\S+?)\.(png|md)\)", text)
    names = [name for name, _ in links] + [match["name"] for match in TABLE.finditer(text)]
    return sorted({f"{name}.{suffix}" for name, suffix in links} | {f"{name}.csv" for name in names})


def _with_columns(table: str, names: list[str]) -> str:
    """Return a Markdown table with only the named columns. A bar inside a cell has a backslash before it."""
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines()]
    header = [cell.strip() for cell in rows[0]]
    for name in names:
        require_choice("column", name, header)
    return "".join("|" + "|".join(row[header.index(name)] for name in names) + "|\n" for row in rows)


def main() -> None:
    """Run the command."""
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
