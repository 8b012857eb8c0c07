"""`coco merge`, on stores whose keys differ as they do between machines."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from experiments.harness.fingerprint import code as fingerprint
from experiments.harness.store import Store
from experiments.harness.store.merge import Merger
from experiments.report.results import Results


@pytest.fixture
def elsewhere(desk, monkeypatch):
    """Computes as a colleague would, who has one more package installed."""

    def compute(*overrides, out="b"):
        versions = fingerprint.installed_versions() | {"their-package": "1"}
        with monkeypatch.context() as patch:
            patch.setattr(fingerprint, "installed_versions", lambda: versions)
            return desk.compute(*overrides, out=out)

    return compute


def merged(desk, *folders):
    merger, store = Merger([Store.open(Path(name)) for name in folders]), Store.create(desk.folder / "merged")
    merger.write_to(store)
    return Results(Store.open(store.folder)).all_runs(), merger


def test_methods_from_two_machines_are_paired_without_their_code(desk, elsewhere):
    first = desk.compute("methods=[mine.Plain,random]", "repetitions=2", out="a")
    second = elsewhere("methods=[random,all_pairs]", "repetitions=3")
    assert set(first["dataset"]).isdisjoint(second["dataset"])
    (desk.folder / "mine.py").unlink()
    desk.forget_modules()
    before = {path: path.read_bytes() for path in desk.folder.glob("[ab]/*")}

    assert desk.coco("merge", "out", "a", "b", "--jobs", "1") == 0

    rows = desk.csv()
    assert rows["method"].value_counts().to_dict() == {"mine.Plain": 2, "random": 3, "all_pairs": 3}
    assert list(rows.groupby("repetition")["dataset"].nunique()) == [1, 1, 1]
    assert list(rows.query("method == 'all_pairs'")["f1"]) == pytest.approx(list(second["f1"][3:]))
    assert {path: path.read_bytes() for path in desk.folder.glob("[ab]/*")} == before
    assert desk.coco("merge", "a", "a", "b") == 2
    assert desk.coco("merge", "new", "a", "absent") == 2 and not (desk.folder / "new").exists()


def test_other_settings_are_never_averaged_together(desk):
    desk.compute("methods=[random]", "repetitions=2", out="a")
    desk.compute("methods=[random]", "repetitions=2", "generator.n_latents=2", out="b")
    desk.compute("methods=[random]", "repetitions=2", "method.flag_rate=0.1", out="c")

    rows, merger = merged(desk, "a", "b", "c")

    assert merger.manifests["sweep"]["axes"] == {"main": ["n_latents"]} and not merger.conflicts
    counts = rows.groupby(["method", "n_latents"]).size().to_dict()
    assert counts == {("random", 1): 2, ("random", 2): 2, ("random (c)", 1): 2}


def test_conflicts_are_reported_and_a_result_replaces_a_failure(desk):
    first = desk.compute("methods=[random]", "repetitions=3", out="a")
    shutil.copytree("a", "b")
    runs, datasets = first["run"], first["dataset"]
    for folder, statement, key in (
        ("a", "UPDATE runs SET status = 'error', output = NULL, scores = NULL WHERE key = ?", runs[0]),
        ("b", "UPDATE runs SET output = replace(output, 'true', 'false') WHERE key = ?", runs[1]),
        ("b", "UPDATE datasets SET checksum = 'other' WHERE key = ?", datasets[2]),
    ):
        with closing(sqlite3.connect(f"{folder}/results.sqlite")) as connection, connection:
            connection.execute(statement, [key])

    assert desk.coco("merge", "out", "a", "b", "--jobs", "1") == 1

    assert list(desk.csv()["run"]) == list(runs) and set(desk.csv()["status"]) == {"ok"}
    conflicts = desk.csv("out/conflicts.csv")
    assert list(conflicts["setting"].str[-1]) == ["1", "2"] and set(conflicts["source"]) == {"b"}
    assert "another answer" in conflicts["problem"][0] and "other data" in conflicts["problem"][1]
    assert len(Store.open(desk.folder / "out").rows("runs")) == 5


def test_a_store_of_the_first_release_is_merged_whole(desk):
    (desk.folder / "old").mkdir()
    shutil.copy(Path(__file__).with_name("format1.sqlite"), "old/results.sqlite")
    old = Results(Store.open(desk.folder / "old")).all_runs()
    shutil.copytree("old", "again")

    rows, merger = merged(desk, "old", "again")

    assert rows.equals(old) and not merger.conflicts
    desk.compute("methods=[random]", "repetitions=1", out="old")  # it can be written to, and loses nothing
    assert set(old["run"]) < Store.open(desk.folder / "old").rows("runs").keys()
