"""A stored run is reused only while all that it depends on is unchanged."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from experiments.harness.fingerprint import code as fingerprint
from experiments.harness.run.runner import compute
from experiments.harness.store import Store

ONE = ("methods=[helped.Helped]", "repetitions=1")
HELPED = """
import importlib, importlib.util, os, runpy, sys
from dataclasses import dataclass
from mine import Logged

@dataclass(frozen=True)
class Helped(Logged):
    path: str = {path!r}

    def score(self, data, a, b, rng):
        {load}
        return helper.SCORE
"""
BY_LOCATION = (
    "spec = importlib.util.spec_from_file_location('h', {}); "
    "helper = importlib.util.module_from_spec(spec); spec.loader.exec_module(helper)"
)


def helped(desk, load="import helper", path=""):
    desk.write("helped.py", HELPED.format(load=load, path=path))


def keys(plan):
    return {key for job in plan.jobs.values() for key in job.runs}


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("helper.py", ""),
        ("lib/deep/helper.R", ""),
        ("weights.txt", "weights.txt"),
        ("models/deep/weights.txt", "models"),
        ("weights.txt", "sort --key=weights.txt -n"),
    ],
)
def test_the_key_covers_a_users_code_and_the_files_that_defaults_name(desk, file, path):
    helped(desk, path=path)
    desk.write(file, "SCORE = 0")
    own, built_in = keys(desk.plan(*ONE)), keys(desk.plan("methods=[random]"))
    for other in ("log.txt", ".hidden/a.py", "env/pyvenv.cfg", "env/a.py"):
        desk.write(other, "")
    assert keys(desk.plan(*ONE)) == own

    desk.write(file, "SCORE = 1")
    assert keys(desk.plan(*ONE)).isdisjoint(own)
    assert keys(desk.plan("methods=[random]")) == built_in


@pytest.mark.parametrize(
    "load",
    [
        "sys.path.insert(0, os.environ['FAR']); helper = importlib.import_module('hel' + 'per')",
        BY_LOCATION.format("os.environ['FAR'] + '/helper.py'"),
    ],
)
def test_a_helper_outside_the_users_folder_counts_too(desk, tmp_path_factory, monkeypatch, load):
    helper = tmp_path_factory.mktemp("far") / "helper.py"
    monkeypatch.setenv("FAR", str(helper.parent))
    helped(desk, load)
    helper.write_text("SCORE = 0")
    assert [desk.compute(*ONE)["alarm"][0] for _ in range(2)] == [0, 0]
    assert len(desk.calls()) == 1

    helper.write_text("SCORE = 1.0")
    assert desk.compute(*ONE)["alarm"][0] == 1


@pytest.mark.parametrize("written_first", [True, False])
def test_a_users_metric_costs_their_method_no_new_run(desk, written_first):
    words, metric = ("methods=[mine.Logged]", "repetitions=1"), "def seven(detection, truth): return 7"
    if written_first:
        desk.write("scores.py", metric)
    desk.compute(*words)
    desk.write("scores.py", metric)

    assert desk.coco(*desk.sweep(*words, "metrics=[scores.seven]")) == 0

    assert list(desk.csv()["scores.seven"]) == [7] and len(desk.calls()) == 1


def test_a_metrics_file_counts_once_a_method_loads_it(desk):
    helped(desk)
    for score in (0, 1.0):
        desk.write("helper.py", f"SCORE = {score}\ndef metric(detection, truth): return 0")
        assert desk.compute(*ONE, "metrics=[helper.metric]")["alarm"][0] == score


def test_a_file_edited_after_the_command_started_fails_the_run(desk):
    helped(desk)
    desk.write("helper.py", "SCORE = 0")
    plan, store = desk.plan(*ONE), Store.create(desk.folder / "out")
    (desk.folder / "helper.py").write_text("SCORE = 1")

    compute(plan, store, jobs=1)

    [(status, message)] = store.select("SELECT status, message FROM runs")
    assert status == "error" and "helper.py differs" in message


def test_each_script_that_is_edited_after_the_command_started_fails_its_own_run(desk):
    for name in "ab":
        desk.write(f"{name}.sh", 'echo a,b,confounded > "$1"')
        desk.write(f"conf/method/{name}.yaml", f"command: sh {name}.sh {{out}}")
    plan, store = desk.plan("methods=[a,b]", "repetitions=1"), Store.create(desk.folder / "out")
    desk.write("b.sh", 'echo a,b,confounded,score > "$1"')

    compute(plan, store, jobs=1)

    first, second = store.select("SELECT message FROM runs ORDER BY rowid")
    assert first == (None,) and "b.sh differs" in second[0]


def test_the_key_covers_the_project_but_not_its_reports():
    names = set(fingerprint.project_files())
    assert {"synth/eq3.py", "coco/metrics.py", "experiments/harness/worker/tasks.py"} <= names
    assert "experiments/report/build.py" not in names


def test_any_installed_version_counts_and_a_worker_must_have_those_that_it_uses(desk, monkeypatch):
    words, versions = ("methods=[random]", "repetitions=1"), fingerprint.installed_versions()
    before = keys(desk.plan(*words))
    monkeypatch.setattr(fingerprint, "installed_versions", lambda: versions | {"pytest": "0"})
    assert keys(desk.plan(*words)).isdisjoint(before)
    assert list(desk.compute(*words)["status"]) == ["ok"]
    assert '"pytest": "0"' in Store(desk.folder / "out").select("SELECT versions FROM code")[0][0]

    monkeypatch.setattr(fingerprint, "installed_versions", lambda: versions | {"numpy": "0"})
    assert "The worker has numpy" in desk.compute(*words)["message"][0]


@pytest.mark.parametrize(
    "statements",
    [
        "UPDATE runs SET scores = '{\"f1\": ' WHERE rowid = 1",
        "UPDATE runs SET seconds = 'soon', output = CAST(x'ff' AS TEXT) WHERE rowid = 1",
        "UPDATE datasets SET truth = '{}' WHERE rowid = 1; UPDATE experiments SET layout = '[]'",
    ],
)
def test_a_corrupt_value_is_a_message_and_is_computed_again(desk, capsys, statements):
    words = ("methods=[mine.Logged]", "repetitions=2")
    desk.compute(*words)
    whole = desk.outputs()
    with closing(sqlite3.connect(desk.folder / "out/results.sqlite")) as connection:
        connection.executescript(statements)

    assert desk.coco("report", "out") == 2
    assert "is corrupt, in column" in capsys.readouterr().err
    desk.compute(*words)
    assert desk.outputs() == whole and len(desk.calls()) == 3


def test_a_users_drawing_function_is_found_by_the_processes_that_draw(desk):
    desk.write("experiments/theirs.py", "def draw(section): section.text('drawn by ' + section.name)")
    for name in "abcdef":
        desk.write(f"conf/experiment/{name}.yaml", "# @package _global_\nreport: experiments.theirs.draw")

    process = desk.start("run", "-m", "experiment=a,b,c,d,e,f", "jobs=2", "out=out")

    assert process.wait(120) == 0, process.communicate()
    assert "drawn by f" in (desk.folder / "out/report.html").read_text()


def test_a_users_folders_without_init_files_stay_importable(desk):
    for package in ("experiments", "baselines", "conf"):
        desk.write(f"{package}/theirs.py", "")
    program = "import experiments.theirs, baselines.theirs, conf.theirs, experiments.cli, baselines.chance"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
