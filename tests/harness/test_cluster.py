import os
import signal
import socket

import psutil
import pytest

from experiments.harness.config.compose import launcher_config
from experiments.harness.run import cluster as cluster_module

SWEEP = ("methods=[mine.Plain,random]", "repetitions=3", "generator.n_latents=1,2")
# The first point kills its own job, and the second outlasts it.
LOSSY = """
import os, signal, time
from mine import Plain

class Lossy(Plain):
    def before(self, data, knowledge):
        if self.offset == 0:
            os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(6 if self.offset < 2 else 0)
"""
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launcher_gives_the_same_results_in_one_report(desk, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    process = desk.start(*desk.sweep("-m", *SWEEP, f"hydra/launcher={launcher}"))
    printed = process.communicate(timeout=240)

    assert process.returncode == 0, printed
    assert "fontTools" not in "".join(printed)
    assert (desk.folder / "out/launcher/1").is_dir()
    assert (desk.folder / "out/sweep/by_n_latents.pdf").exists()
    desk.compute(*SWEEP, out="plain")
    assert desk.outputs() == desk.outputs("plain")


def test_a_lost_job_does_not_end_the_wait_for_the_others(desk, capfd, monkeypatch):
    submitit = pytest.importorskip("submitit")
    desk.write("lossy.py", LOSSY)
    monkeypatch.setattr("experiments.harness.run.launch.MAX_ARRAY_SIZE", 2)
    sizes, submit = [], submitit.AutoExecutor.map_array

    def counting(executor, function, *columns):
        sizes.append(len(columns[0]))
        return submit(executor, function, *columns)

    monkeypatch.setattr(submitit.AutoExecutor, "map_array", counting)
    points = ("-m", "methods=[lossy.Lossy]", "repetitions=1", "method.offset=0,1,2")

    assert desk.coco(*desk.sweep(*points, "hydra/launcher=submitit_local")) == 1

    assert list(desk.csv()["status"]) == ["missing", "ok", "ok"] and sizes == [2, 1]
    assert "fontTools" not in "".join(capfd.readouterr())


def test_slurm_without_sbatch_is_bad_input(desk, capsys, monkeypatch):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    monkeypatch.setenv("PATH", "")
    assert desk.coco(*desk.sweep("-m", *SWEEP, "hydra/launcher=slurm")) == 2
    assert "sbatch" in capsys.readouterr().err and not (desk.folder / "out").exists()


def test_the_slurm_configuration_composes():
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    config = launcher_config(["hydra/launcher=slurm", "hydra.launcher.partition=cpu"])
    assert config["_target_"].endswith("SlurmLauncher")
    assert (config["partition"], config["cpus_per_task"]) == ("cpu", 4)


def test_dask_gives_the_same_results_and_limits_though_a_worker_is_killed(desk, tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    overrides = ("methods=[mine.Logged]", "repetitions=12")
    desk.write("stall", "")
    os.chdir(tmp_path_factory.mktemp("elsewhere"))  # so that the workers cannot import the user's module
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        os.chdir(desk.folder)
        dask = f"dask={cluster.scheduler_address}"
        process = desk.start(*desk.sweep(*overrides, dask))
        desk.wait_until(lambda: len(desk.calls()) == 5)  # both workers are now stalled
        (desk.folder / "stall").unlink()
        stalled = [psutil.Process(pid) for pid in desk.calls()[-2:]]
        stalled[0].parent().send_signal(signal.SIGKILL)  # a Dask worker, whose job goes to another
        stalled[1].send_signal(signal.SIGKILL)  # a run, which becomes a row

        assert process.wait(240) == 1, process.communicate()
        assert desk.csv()["status"].value_counts().to_dict() == {"ok": 11, "crashed": 1}
        calls = len(desk.calls())
        assert desk.coco(*desk.sweep(*overrides, dask)) == 0
        assert len(desk.calls()) == calls + 1
        desk.compute(*overrides, out="local")
        assert desk.outputs() == desk.outputs("local")

        limited = ("methods=[mine.Hangs]", "repetitions=1", "time_limit=1", "out=limited", dask)
        assert desk.coco(*desk.sweep(*limited)) == 1
        assert list(desk.csv("limited/results.csv")["status"]) == ["timeout"]
        desk.wait_until(lambda: not desk.temporary_folders())


def test_a_cluster_of_one_thread_is_used_and_a_task_that_it_gives_up_on_ends_the_command(desk):
    distributed, dask = pytest.importorskip("distributed"), pytest.importorskip("dask")
    desk.write("stall", "")
    impatient = dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with impatient, distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        process = desk.start(*desk.sweep("methods=[mine.Logged]", f"dask={cluster.scheduler_address}"))
        desk.wait_until(lambda: len(desk.calls()) == 4)
        driver = psutil.Process(desk.calls()[-1]).parent()
        assert driver.pid == cluster.workers[0].pid
        (desk.folder / "stall").unlink()
        driver.kill()

        assert "goes on where it stopped" in process.communicate(timeout=120)[1]
        assert process.returncode == 2


def test_a_dask_worker_without_the_project_is_named_and_survives(desk, capsys):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.run(exec, "import sys; sys.modules['experiments'] = None", {})
        before = client.run(os.getpid)
        assert desk.coco(*desk.sweep("methods=[random]", f"dask={cluster.scheduler_address}")) == 2
        assert client.run(os.getpid) == before
    assert "Install this release" in capsys.readouterr().err


def test_a_cluster_that_grows_is_given_more_jobs(desk, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_module, "JOBS_FOR_EACH_THREAD", 1)
    desk.write("stall", "")
    desk.write("calls", "0 0 0 ")  # so that every call stalls
    jobs = list(desk.plan("methods=[mine.Logged]", "repetitions=3").jobs.values())
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        batches = cluster_module.on_dask(jobs, cluster.scheduler_address)
        desk.wait_until(lambda: next(batches) == [] and len(desk.calls()) == 4)
        cluster.scale(2)
        desk.wait_until(lambda: next(batches) == [] and len(desk.calls()) == 5)
        batches.close()
        desk.wait_until(lambda: all(map(desk.has_ended, desk.calls()[3:])))


def test_a_scheduler_that_does_not_answer_is_named(desk, capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("experiments.harness.run.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert desk.coco(*desk.sweep("methods=[random]", f"dask={address}")) == 2
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
