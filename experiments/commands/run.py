"""`coco run`: check every setting, compute what the store lacks, and write the report."""

import argparse
import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from coco.errors import InputError
from coco.wording import counted
from experiments.cli import FAILED
from experiments.harness.config.folders import add_config_dir, config_files, config_folders, use_folders

if TYPE_CHECKING:
    from experiments.report.build import Report

USAGE = """\
Runs an experiment, or with -m a sweep over comma-separated values, and writes its report.
The same command again goes on where it stopped.

  out=DIR  methods=[a,b]  repetitions=N  seed=N  jobs=N  size=quick  only=[panel,...]
  generator=NAME  generator.PARAMETER=VALUE  method.NAME.PARAMETER=VALUE  grid.PARAMETER=[1,2]
  time_limit=SECONDS  memory_limit=GB  dask=ADDRESS  hydra/launcher=NAME

A method or generator is a name below, or module.Class from the working folder."""
MOST_LINES_SHOWN = 60
COLUMNS_OF_A_LOG = 160  # where the output is no terminal


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    arguments = _parser().parse_intermixed_args(argv)
    folders = use_folders(arguments.config_dir)
    # Imported late, so that help and usage errors come at once.
    from experiments.harness.config import compose
    from experiments.harness.config.catalogue import Catalogue
    from experiments.harness.plan.planner import plan_of
    from experiments.harness.run import launch
    from experiments.harness.run.pool import worker_count
    from experiments.harness.run.runner import compute
    from experiments.harness.store import Store
    from experiments.report.build import write_report
    from experiments.report.section import file_name

    catalogue, overrides = Catalogue(folders), compose.for_hydra(arguments.overrides, folders)
    if arguments.cfg:
        compose.show_config(overrides, arguments.cfg)
        return 0
    experiments = compose.experiments_of(overrides, arguments.multirun, catalogue)
    first = experiments[0]
    if "out" in first.swept:
        raise InputError("A sweep has one out= folder, where its points are combined.")
    folder = _default_folder(overrides) if first.out is None else Path(str(first.out))
    plan = plan_of(experiments, catalogue, shlex.join(["coco", "run", *argv]), Store(folder).code_keys())
    launcher = launch.chosen_launcher(overrides, arguments.multirun)
    store = Store.create(folder, [launch.LAUNCHER_FOLDER, *map(file_name, plan.manifests)])
    store.save_manifests(plan.manifests, plan.fingerprints.codes.values())
    if launcher:
        launch.through_launcher(launcher, overrides, plan, store)
        plan = plan.tuned(store)
    else:
        plan = compute(plan, store, jobs=first.jobs, dask=first.dask)
    store.save_manifests(plan.manifests, ())  # another command may have put its own there meanwhile

    report = write_report(store, worker_count(first.jobs))
    _print_summary(report, list(plan.manifests))
    lacking = len({key for job in plan.jobs.values() for key in job.runs} - store.finished())
    if lacking:
        advice = "The same command retries them."
        print(f"{counted(lacking, 'run')} failed; see failures.csv. {advice}", file=sys.stderr)
    print(f"Wrote {report.page}")
    undrawn = any(section.problem for section in report.sections if section.name in plan.manifests)
    return FAILED if lacking or undrawn else 0


def _parser() -> argparse.ArgumentParser:
    lists = []
    for kind in ("experiment", "method", "generator"):
        names = config_files(kind, config_folders())
        lists.append(textwrap.fill(f"{kind}s: {', '.join(names)}", 100, subsequent_indent="  "))
    parser = argparse.ArgumentParser(
        prog="coco run",
        usage="coco run [-m] experiment=NAME [key=value ...]",
        description=USAGE,
        epilog="\n".join(lists),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="in Hydra's override grammar")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    add_config_dir(parser)
    parser.add_argument(
        "--cfg", "-c", choices=["job", "hydra", "all"], help="show the configuration and stop"
    )
    return parser


def _default_folder(overrides: list[str]) -> Path:
    names = [line.partition("=")[2] for line in overrides if line.lstrip("+").startswith("experiment=")]
    return Path("results", re.sub(r"[^\w-]+", "_", names[-1]))


def _print_summary(report: "Report", names: list[str]) -> None:
    """Print a single experiment's first table if it fits on the screen, and otherwise its summary."""
    from coco.outputs.escape import for_terminal

    section = next((section for section in report.sections if [section.name] == names), None)
    if section is None:
        return
    cells = next((block.cells for block in section.blocks if block.cells), [])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    screen_width = shutil.get_terminal_size((COLUMNS_OF_A_LOG, 0)).columns
    fits = lines and len(lines) <= MOST_LINES_SHOWN and max(map(len, lines)) <= screen_width
    for line in lines if fits else section.summary.splitlines():
        print(for_terminal(line))
