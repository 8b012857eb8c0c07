import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path

import pandas as pd
import psutil
import pytest

from experiments.cli import main
from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.compose import experiments_of, for_hydra
from experiments.harness.config.folders import PACKAGES, use_folders
from experiments.harness.plan.planner import plan_of
from experiments.harness.run.runner import compute
from experiments.harness.store import MEASURES, Store
from experiments.report.results import Results

SMALL = ("generator.n_rows=20", "generator.n_contexts=4")


class Desk:
    """A user's working folder, which holds the methods of `specimens.py` as the module `mine`."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        self.forget_modules()

    def forget_modules(self):
        """As a new command would."""
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__")).startswith(str(self.folder)):
                del sys.modules[name]
        invalidate_caches()

    def coco(self, *words):
        return main(list(words))

    def sweep(self, *overrides):
        """The words of a small run into ./out."""
        return ["run", "experiment=sweep", "out=out", "jobs=1", *SMALL, *overrides]

    def plan(self, *overrides, experiment="sweep", small=True):
        folders = use_folders(None)
        lines = for_hydra([f"experiment={experiment}", *(SMALL if small else ()), *overrides], folders)
        return plan_of(experiments_of(lines, True, Catalogue(folders)), Catalogue(folders))

    def compute(self, *overrides, out="out", jobs=1, **options):
        """The rows of a run that draws nothing."""
        plan, store = self.plan(*overrides, **options), Store.create(self.folder / out)
        store.save_manifests(plan.manifests, plan.fingerprints.codes.values())
        store.save_manifests(compute(plan, store, jobs=jobs).manifests, ())
        return Results(store).all_runs()

    def start(self, *words, **options):
        """The command in a process of its own."""
        program = "import sys; from experiments.cli import main; sys.exit(main())"
        command = [sys.executable, "-P", "-c", program, *words]
        self.started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
        )
        return self.started[-1]

    def csv(self, name="out/results.csv"):
        return pd.read_csv(self.folder / name)

    def outputs(self, out="out"):
        """All that is stored and should not vary from one command to the next."""
        store = Store.open(self.folder / out)
        runs = Results(store).all_runs().drop(columns=list(MEASURES))
        return runs.to_csv(), store.select("SELECT key, output FROM runs ORDER BY key")

    def calls(self):
        """The process of each call of `mine.Logged`."""
        log = self.folder / "calls"
        return [int(line) for line in log.read_text().split()] if log.exists() else []

    def temporary_folders(self):
        return list(Path(os.environ["TMPDIR"]).glob("coco-*"))

    def has_ended(self, pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.05)


@pytest.fixture
def desk(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("SPECIMENS", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
    monkeypatch.setattr(tempfile, "tempdir", os.environ["TMPDIR"])
    monkeypatch.setattr(sys, "path", list(sys.path))
    for package in map(import_module, PACKAGES):
        monkeypatch.setattr(package, "__path__", list(package.__path__))
    shutil.copy(Path(__file__).with_name("specimens.py"), tmp_path / "mine.py")
    desk = Desk(tmp_path)
    yield desk
    desk.forget_modules()
    for process in desk.started:
        process.kill()
        process.communicate()
