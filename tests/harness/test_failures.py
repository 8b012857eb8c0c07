"""Real worker processes and real commands are killed, hung and starved."""

import os
import resource
import signal

import pytest

from experiments.harness.store import Store

LOGGED = ("methods=[mine.Logged]", "repetitions=8")


def test_each_failure_is_a_row_that_is_shown_counted_and_retried(desk, capfd):
    expected = {
        "mine.Raises": ("error", "ZeroDivisionError: <b>on purpose</b> (mine.py, line"),
        "mine.Refuses": ("refused", "Not for me."),
        "mine.Exits": ("crashed", "exited with status 3"),
        "mine.Killed": ("crashed", "signal 9"),
        "mine.Hangs": ("timeout", "time_limit=4"),
        "mine.Starves": ("out_of_memory", "memory_limit=0.4"),
    }
    command = desk.sweep(f"methods=[{','.join(expected)},mine.Logged]", "repetitions=1")

    assert desk.coco(*command, "time_limit=4", "memory_limit=0.4") == 1

    rows, printed = desk.csv().set_index("method"), capfd.readouterr().err
    for method, (status, message) in expected.items():
        assert rows.loc[method, "status"] == status
        assert message in rows.loc[method, "message"]
        assert f"{status}: sweep, {method}" in printed
    assert rows["f1"].notna().to_dict() == dict.fromkeys(expected, False) | {"mine.Logged": True}
    assert (desk.folder / "out/sweep/means.md").read_text().count("(1 of 1 failed)") == 3 * len(expected)
    assert desk.csv("out/failures.csv")["runs"].sum() == len(expected)
    assert "&lt;b&gt;on purpose" in (desk.folder / "out/report.html").read_text()
    desk.wait_until(lambda: desk.has_ended(int((desk.folder / "child").read_text())))

    desk.write("mended", "")
    assert desk.coco(*command) == 0
    assert set(desk.csv()["status"]) == {"ok"}
    assert desk.csv()["auroc"].nunique() == 1  # the data made again after a crash was the same
    assert len(desk.calls()) == 1
    assert not (desk.folder / "out/failures.csv").exists() and not desk.temporary_folders()


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_an_interrupted_command_leaves_no_worker_and_no_files_and_goes_on(desk, sent, status):
    desk.write("stall", "")
    process = desk.start(
        *desk.sweep(*LOGGED), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    desk.wait_until(lambda: len(desk.calls()) == 4 and len(Store.open(desk.folder / "out").finished()) == 3)
    assert desk.temporary_folders()

    process.send_signal(sent)

    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    desk.wait_until(lambda: desk.has_ended(desk.calls()[-1]) and not desk.temporary_folders())
    assert desk.outputs()[0].count(",missing,") == 5
    (desk.folder / "stall").unlink()
    desk.compute(*LOGGED)
    assert len(desk.calls()) == 4 + 5
    desk.compute(*LOGGED, out="unbroken")
    assert desk.outputs() == desk.outputs("unbroken")


def test_a_worker_killed_from_outside_costs_one_run(desk):
    desk.write("stall", "")
    process = desk.start(*desk.sweep(*LOGGED))
    desk.wait_until(lambda: len(desk.calls()) == 4)
    (desk.folder / "stall").unlink()

    os.kill(desk.calls()[-1], signal.SIGKILL)

    assert process.wait(120) == 1
    assert list(desk.csv()["status"]) == ["ok"] * 3 + ["crashed"] + ["ok"] * 4


def test_a_full_disk_is_a_message_and_loses_nothing(desk):
    many = ("methods=[mine.Plain]", "repetitions=150")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = desk.start(*desk.sweep(*many), preexec_fn=fill_disk)
    printed = process.communicate(timeout=120)[1]

    assert process.returncode == 2
    assert "Check the disk's space" in printed and "Traceback" not in printed
    assert len(Store.open(desk.folder / "out").finished()) < 150
    desk.compute(*many)
    desk.compute(*many, out="unbroken")
    assert desk.outputs() == desk.outputs("unbroken")


def test_two_commands_at_once_give_the_results_of_one(desk):
    """Also with other workers, another order of methods and other hash seeds."""
    methods = ["mine.Plain", "mine.GlobalRandom", "mine.Hashes"]
    overrides = [(f"methods=[{','.join(order)}]", "repetitions=30") for order in (methods, methods[::-1])]
    processes = [
        desk.start(*desk.sweep(*words, f"jobs={jobs}"), env=os.environ | {"PYTHONHASHSEED": str(jobs)})
        for jobs, words in enumerate(overrides, 1)
    ]

    assert [process.wait(120) for process in processes] == [0, 0]

    assert list(desk.csv()["status"]) == ["ok"] * 90
    assert Store.open(desk.folder / "out").select("PRAGMA integrity_check") == [("ok",)]
    desk.compute(*overrides[0], out="alone")
    assert desk.outputs()[1] == desk.outputs("alone")[1]


def test_a_program_that_a_method_starts_is_measured_and_its_errors_are_kept(desk):
    rows = desk.compute("methods=[mine.Plain,mine.Delegates,mine.Raises]", "repetitions=1")
    plain, delegates, raises = rows.to_dict("records")
    logs = Store.open(desk.folder / "out").logs()

    assert delegates["cpu_seconds"] >= 0.3  # the program spins until its own clock says so
    assert delegates["peak_mb"] > 400 > plain["peak_mb"]
    assert "no licence" in delegates["message"] and "no licence" in logs[delegates["run"]]
    assert "Traceback" in logs[raises["run"]] and "in fail" in logs[raises["run"]]
    assert plain["run"] not in logs


def test_warming_up_is_not_limited_and_a_change_of_folder_is_undone(desk):
    desk.write("mended", "")
    rows = desk.compute("methods=[mine.Wanders]", "repetitions=2", "time_limit=1")
    assert list(rows["status"]) == ["ok", "ok"]


def test_a_generator_that_fails_fails_its_runs(desk):
    desk.write("source.py", "class Empty:\n    def sample(self, rng):\n        return None\n")
    rows = desk.compute("generator=source.Empty", "methods=[random,all_pairs]", "repetitions=1", small=False)
    assert list(rows["status"]) == ["error"] * 2
    assert rows["message"].str.contains("Generating the data.*not a Dataset").all()
