"""From a store to results.csv, figures, tables and report.html."""

import base64
import fcntl
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader
from joblib import Parallel, delayed

from coco.errors import InputError
from coco.outputs.escape import csv_text, for_terminal
from coco.wording import listed
from experiments.harness.config.factory import locate
from experiments.harness.store import Store
from experiments.harness.worker.server import described
from experiments.report.audit import failures, provenance, tuning
from experiments.report.drawing import DEFAULT_OPTIONS, FigureOptions, house_style
from experiments.report.results import Results
from experiments.report.section import Block, Section, file_name
from experiments.report.standard import standard
from experiments.report.tables import Bold, cells_of

SECTIONS_WORTH_A_PROCESS = 3  # each process imports pandas and matplotlib anew
MOST_ROWS_ON_THE_PAGE = 400
WRITTEN = ".written"  # our files in the folder, so that outdated ones can go and a user's own stay
# A store names the function that draws each experiment. These modules have moved since release 0.1.0.
MOVED_MODULES = {
    "experiments.paper.reports.claims": "experiments.studies.claims.overview",
    "experiments.paper.reports.cnf": "experiments.studies.cnf.figures",
    "experiments.paper.reports.kci": "experiments.studies.coco.kci",
    "experiments.paper.reports.sachs": "experiments.studies.coco.sachs.figures",
    "experiments.paper.reports.switches": "experiments.studies.coco.switches",
    "experiments.paper.reports.synthetic": "experiments.studies.coco.synthetic",
    "experiments.paper.reports.theory": "experiments.studies.theory.shares",
    "experiments.report.plus": "experiments.studies.plus.tables",
}


@dataclass(frozen=True)
class Drawn:
    """One experiment's finished part of the page."""

    name: str
    blocks: list[Block]
    problem: str | None = None
    summary: str = ""


@dataclass(frozen=True)
class Report:
    page: Path
    sections: list[Drawn]
    lacking: int  # runs that failed or are still to come


def write_report(
    store: Store,
    workers: int = 1,
    options: FigureOptions = DEFAULT_OPTIONS,
    metrics: Sequence[str] | None = None,
) -> Report:
    """Write all files of the report into the store's folder. `metrics` replaces those of the experiments."""
    with _alone_in(store.folder):
        results = Results(store, metrics)
        _write_own(store.folder, {"results.csv": csv_text(results.all_runs()).encode()})
        workers = max(1, min(workers, len(results.layouts) // SECTIONS_WORTH_A_PROCESS))
        sections = Parallel(workers, batch_size=1)(
            delayed(draw)(results, name, options) for name in results.layouts
        )
        files = {
            f"{file_name(section.name)}/{block.name}.{suffix}": content
            for section in sections
            for block in section.blocks
            for suffix, content in block.files.items()
        }
        failed = failures(results)
        if not failed.empty:
            files["failures.csv"] = csv_text(failed).encode()
        experiments, versions = provenance(results)
        environment = Environment(
            loader=PackageLoader("experiments.report", ""), autoescape=True, trim_blocks=True
        )
        environment.filters |= {
            "base64": lambda data: base64.b64encode(data).decode(),
            "file_name": file_name,
        }
        environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
        page = environment.get_template("report.html.jinja").render(
            sections=sections,
            layouts=results.layouts,
            run_counts={name: results.runs(name)["run"].nunique() for name in results.layouts},
            lacking=failed.groupby("experiment")["runs"].sum().to_dict(),
            failures=cells_of(failed.drop(columns="log")),
            provenance=cells_of(experiments),
            versions=cells_of(versions),
            most_rows=MOST_ROWS_ON_THE_PAGE,
        )
        files["report.html"] = page.encode()
        _write_own(store.folder, files)
        _remove_outdated(store.folder, {"results.csv", *files})
    for section in sections:
        if section.problem:
            print(for_terminal(f"{section.name}: {section.problem}"), file=sys.stderr)
    return Report(store.folder / "report.html", sections, int(failed["runs"].sum()))


def draw(results: Results, name: str, options: FigureOptions = DEFAULT_OPTIONS) -> Drawn:
    """Draw one experiment. If its own report fails or is gone, the standard one shows its results."""
    section, problems = Section(results, name), list(results.problems.get(name, ()))
    hook = section.layout["report"]
    with house_style(options):
        if hook:
            try:
                find_hook(hook)(section)
            except Exception as error:
                problems.append(f"{hook} failed, so the standard report is shown. {described(error)}")
                section, hook = Section(results, name), None
        if not hook:
            standard(section)
    if section.layout.get("tuning"):
        section.table("tuning", tuning(section.layout), "Each candidate's score on the tuning seeds.")
    return Drawn(name, section.blocks, " ".join(problems) or None, section.summary)


def find_hook(name: str) -> Callable[[Section], None]:
    """Return the drawing function that a store names, from where it is today."""
    module, _, function = name.rpartition(".")
    return locate(f"{MOVED_MODULES.get(module, module)}.{function}")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Make two commands take turns, so that all the files show one state of the store."""
    with (folder / WRITTEN).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _own_files(folder: Path) -> set[str]:
    """Return the files that reports wrote here. Release 0.1.0 did not list results.csv."""
    names = set((folder / WRITTEN).read_text(encoding="utf-8").splitlines())
    return names | {"results.csv"} if names else names


def _write_own(folder: Path, files: dict[str, bytes]) -> None:
    """Write the files, unless one would replace a file that no report wrote."""
    own = _own_files(folder)
    foreign = [name for name in files if name not in own and (folder / name).exists()]
    if foreign:
        raise InputError(
            f"The report would overwrite {listed(foreign)} in {folder}, which {WRITTEN} there does not list "
            "as written by a report. The results are safe: move what is in the way, and run `coco report`."
        )
    with (folder / WRITTEN).open("a", encoding="utf-8") as record:  # first, in case we are interrupted
        record.writelines(f"\n{name}" for name in files if name not in own)
    for name, content in files.items():
        _write(folder / name, content)


def _remove_outdated(folder: Path, current: set[str]) -> None:
    for path in (folder / name for name in _own_files(folder) - current):
        if path.is_file() and folder.resolve() in path.resolve().parents:
            path.unlink()
    (folder / WRITTEN).write_text("\n".join(sorted(current)), encoding="utf-8")


def _write(path: Path, content: bytes) -> None:
    """Write the file whole or not at all."""
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
