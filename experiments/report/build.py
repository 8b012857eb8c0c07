"""Build results.csv, the figures, the tables and report.html from a store."""

import base64
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader
from joblib import Parallel, delayed

from coco.outputs.escape import csv_text, for_terminal
from experiments.harness.config.factory import locate
from experiments.harness.store import Store
from experiments.harness.worker.server import error_summary
from experiments.report.audit import failures, provenance, tuning
from experiments.report.drawing import DEFAULT_OPTIONS, FigureOptions, house_style
from experiments.report.folder import locked, remove_outdated, write_own_files
from experiments.report.results import Results
from experiments.report.section import Block, Section, file_name
from experiments.report.standard import standard
from experiments.report.tables import Bold, cells_of

SECTIONS_WORTH_A_PROCESS = 3  # each process imports pandas and matplotlib anew
MOST_ROWS_ON_THE_PAGE = 400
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
class DrawnSection:
    """What was drawn for one experiment, and the problem if a part could not be drawn."""

    name: str
    blocks: list[Block]
    problem: str
    summary: str


@dataclass(frozen=True)
class Report:
    """A report that has been written."""

    page: Path
    sections: list[DrawnSection]
    lacking: int  # runs that failed or are still to come


def write_report(
    store: Store,
    workers: int = 1,
    options: FigureOptions = DEFAULT_OPTIONS,
    metrics: Sequence[str] | None = None,
) -> Report:
    """Write all files of the report into the store's folder. `metrics` replaces those of the experiments."""
    with locked(store.folder):
        results = Results(store, metrics)
        write_own_files(store.folder, {"results.csv": csv_text(results.all_runs()).encode()})
        workers = max(1, min(workers, len(results.manifests) // SECTIONS_WORTH_A_PROCESS))
        sections = Parallel(workers, batch_size=1)(
            delayed(_draw)(results, name, options) for name in results.manifests
        )
        failed = failures(results)
        files = {
            f"{file_name(section.name)}/{block.name}.{suffix}": content
            for section in sections
            for block in section.blocks
            for suffix, content in block.files.items()
        }
        if not failed.empty:
            files["failures.csv"] = csv_text(failed).encode()
        files["report.html"] = _page(results, sections, failed).encode()
        write_own_files(store.folder, files)
        remove_outdated(store.folder, {"results.csv", *files})
    for section in sections:
        if section.problem:
            print(for_terminal(f"{section.name}: {section.problem}"), file=sys.stderr)
    return Report(store.folder / "report.html", sections, int(failed["runs"].sum()))


def report_function(name: str) -> Callable[[Section], None]:
    """Return the report function that a store names, from the module that holds it today."""
    module, _, function = name.rpartition(".")
    return locate(f"{MOVED_MODULES.get(module, module)}.{function}")


def _draw(results: Results, name: str, options: FigureOptions) -> DrawnSection:
    """Draw one experiment. If its report function fails or is gone, the standard one takes over."""
    section, problems = Section(results, name), list(results.problems.get(name, ()))
    function = section.manifest["report"]
    with house_style(options):
        if function:
            try:
                report_function(function)(section)
            except Exception as error:  # it may be the user's code
                problems.append(f"{function} failed, so the standard report is shown. {error_summary(error)}")
                section = Section(results, name)
                standard(section)
        else:
            standard(section)
    if section.manifest.get("tuning"):
        section.table("tuning", tuning(section.manifest), "Each candidate's score on the tuning seeds.")
    return DrawnSection(name, section.blocks, " ".join(problems), section.summary)


def _page(results: Results, sections: list[DrawnSection], failed: pd.DataFrame) -> str:
    """Return the text of report.html."""
    environment = Environment(
        loader=PackageLoader("experiments.report", ""), autoescape=True, trim_blocks=True
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["file_name"] = file_name
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    experiments, versions = provenance(results)
    return environment.get_template("report.html.jinja").render(
        sections=sections,
        manifests=results.manifests,
        run_counts={name: results.runs(name)["run"].nunique() for name in results.manifests},
        lacking=failed.groupby("experiment")["runs"].sum().to_dict(),
        failures=cells_of(failed.drop(columns="log")),
        provenance=cells_of(experiments),
        versions=cells_of(versions),
        most_rows=MOST_ROWS_ON_THE_PAGE,
    )
