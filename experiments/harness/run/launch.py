"""Handing the points of a sweep to one of Hydra's launchers, such as joblib or submitit."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from coco.errors import InputError
from coco.outputs.escape import for_terminal
from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.compose import experiments_of, is_for_launcher, launcher_config
from experiments.harness.config.folders import import_from, search_path
from experiments.harness.config.groups import packaged_configs, quoted, searchpath
from experiments.harness.fingerprint.code import Fingerprints
from experiments.harness.plan.planner import Plan
from experiments.harness.run.runner import compute
from experiments.harness.store import Store

LAUNCHER_FOLDER = "launcher"
MAX_ARRAY_SIZE = 1000  # SLURM's MaxArraySize is 1,001 unless a site raises it


def chosen_launcher(overrides: Sequence[str], multirun: bool) -> str | None:
    """Return the launcher's class. Without one, all points share this process's workers, which is faster."""
    if not any(map(is_for_launcher, overrides)):
        return None
    if not multirun:
        raise InputError("A launcher takes the points of a sweep. Add -m.")
    launcher = launcher_config(overrides)["_target_"]
    if launcher.endswith("SlurmLauncher") and not shutil.which("sbatch"):
        raise InputError("This launcher needs SLURM's sbatch, which is not on the PATH of this machine.")
    return None if launcher.endswith("BasicLauncher") else launcher


def through_launcher(launcher: str, overrides: Sequence[str], plan: Plan, store: Store) -> None:
    """Run all points, each of which writes to the one store. The runs of a lost point stay missing."""
    logs = store.folder.resolve() / LAUNCHER_FOLDER
    job = partial(_run_point, plan.catalogue.folders, plan.fingerprints, logs.parent, search_path())
    print(f"Waiting for the launcher's jobs, whose logs are in {logs}.", file=sys.stderr)
    with packaged_configs(), _waiting_for_all_jobs() if "submitit" in launcher else nullcontext():
        try:
            # hydra.main would read sys.argv, with a parser that fails on Python 3.14.
            GlobalHydra.instance().hydra.multirun(  # type: ignore[union-attr]
                "config", job, [*overrides, f"hydra.sweep.dir={quoted(str(logs))}"]
            )
        except Exception as error:
            print(for_terminal(f"The launcher reports: {type(error).__name__}: {error}"), file=sys.stderr)


def _waiting_for_all_jobs() -> AbstractContextManager[Any]:
    """Return a context in which submitit keeps to SLURM's size of arrays, and waits for every job.

    Hydra's plugin submits one array of any size, and gives up on all its jobs once one is lost.
    """
    from submitit import AutoExecutor

    submit = AutoExecutor.map_array

    def submit_and_wait(executor: AutoExecutor, function: Any, *columns: Sequence[Any]) -> list[Any]:
        jobs: list[Any] = []
        for start in range(0, len(columns[0]), MAX_ARRAY_SIZE):
            array = [column[start : start + MAX_ARRAY_SIZE] for column in columns]
            jobs += submit(executor, function, *array)
            for job in jobs[start:]:
                job.wait()
        return jobs

    return patch.object(AutoExecutor, "map_array", submit_and_wait)


def _run_point(
    folders: tuple[Path, ...], fingerprints: Fingerprints, out: Path, paths: list[str], _: DictConfig
) -> None:
    """Plan and compute one point of the sweep, in the launcher's job."""
    import_from(paths)
    overrides = [*HydraConfig.get().overrides.task, *searchpath(folders)]
    GlobalHydra.instance().clear()
    plan = Plan(Catalogue(folders), fingerprints)
    for experiment in experiments_of(overrides, False, plan.catalogue):
        plan.add(experiment)
    first = plan.experiments[0]
    compute(plan, Store(out), jobs=first.jobs or 1, dask=first.dask)
