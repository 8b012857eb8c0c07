"""Handing the points of a sweep to one of Hydra's launchers, such as joblib or submitit."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from coco.errors import InputError
from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.compose import (
    experiments_of,
    for_hydra,
    is_for_launcher,
    launcher_config,
)
from experiments.harness.config.folders import import_from, search_path
from experiments.harness.config.groups import quoted
from experiments.harness.run.plan import plan_of
from experiments.harness.run.runner import compute
from experiments.harness.store import Store


def wants_launcher(overrides: Sequence[str], multirun: bool) -> bool:
    """Is a launcher asked for? Without one, all points share this process's workers, which is faster."""
    if not any(map(is_for_launcher, overrides)):
        return False
    if not multirun:
        raise InputError("A launcher takes the points of a sweep. Add -m.")
    return not launcher_config(overrides)["_target_"].endswith("BasicLauncher")


def through_launcher(overrides: Sequence[str], folders: Sequence[Path], store: Store) -> None:
    """Each point writes to the one store. The runs of a point that is lost count as missing."""
    folder = store.folder.resolve()
    job = partial(_run_point, folders=tuple(folders), folder=folder, paths=search_path())
    hydra_main(job, ["--multirun", *overrides, f"hydra.sweep.dir={quoted(str(folder / 'launcher'))}"])


def hydra_main(job: Callable[[DictConfig], None], arguments: Sequence[str]) -> int:
    def application(config: DictConfig) -> None:  # Hydra wants a plain function
        job(config)

    with patch.object(sys, "argv", ["coco run", *arguments]):  # Hydra reads no other
        try:
            hydra.main("pkg://conf", "config", version_base="1.3")(application)()
        except SystemExit as ending:  # Hydra has printed the cause
            return 2 if ending.code else 0
    return 0


def _run_point(_: DictConfig, *, folders: tuple[Path, ...], folder: Path, paths: list[str]) -> None:
    import_from(paths)
    overrides = [*HydraConfig.get().overrides.task, *for_hydra([], folders)]
    GlobalHydra.instance().clear()
    catalogue = Catalogue(folders)
    experiments = experiments_of(overrides, False, catalogue)
    plan, store = plan_of(experiments, catalogue), Store.open(folder)
    compute(plan, store, jobs=experiments[0].jobs or 1, dask=experiments[0].dask)
