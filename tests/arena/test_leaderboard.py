"""The leaderboard's scores, the published rows, and a new method beside them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from coco.errors import InputError
from experiments.cli import main
from experiments.studies.arena.publish import headline, publish_rows, with_headline
from experiments.studies.arena.rows import DATASET, read_published
from experiments.studies.arena.scores import repetitions
from experiments.studies.arena.tasks import ArenaTask

# The tracks, narrowed to tasks that need no extra.
TASKS = {
    "graph_tasks": ["batch", "shared_child", "selection"],
    "small_tasks": ["batch"],
    "question_tasks": ["sites"],
}
MINE = """
from baselines.rivals import ResidualCorrelation

class Mine(ResidualCorrelation):
    name = "mine"
"""


def row(confounded, pairs=10, hits=0, false_flags=0, **changes):
    nothing = dict.fromkeys(["average_precision", "look_alike_named", "look_alike_false", "score"], np.nan)
    place = {"track": "dag", "method": "m", "task": "eq3", "repetition": 0, "confounded": confounded}
    counts = {
        "pairs": pairs,
        "true_pairs": min(pairs, 3) * confounded,
        "hits": hits,
        "false_flags": false_flags,
    }
    return (
        nothing
        | place
        | counts
        | {"checksum": "c", "status": "ok", "abstention_rate": 0.0, "cpu_seconds": 1}
        | changes
    )


def scored(*rows):
    return repetitions(pd.DataFrame(rows)).iloc[0]


def test_mcc_is_over_the_pairs_of_both_cases_and_f1_over_the_confounded_one():
    scores = scored(row(True, hits=2, false_flags=1), row(False, false_flags=2))
    truth, flags = [1] * 3 + [0] * 17, [1, 1, 0] + [1] * 3 + [0] * 14
    assert scores["mcc"] == pytest.approx(matthews_corrcoef(truth, flags))
    assert (scores["f1"], scores["false_alarm"]) == (pytest.approx(2 / 3), 1)


@pytest.mark.parametrize("found", [0, 1])
@pytest.mark.parametrize("alarm", [0, 1])
def test_mcc_of_a_lone_pair_is_power_minus_false_alarms(found, alarm):
    scores = scored(row(True, 1, hits=found, score=found), row(False, 1, false_flags=alarm, score=alarm))
    assert scores["mcc"] == found - alarm
    assert scores["average_precision"] == (1 if found > alarm else 0.5)


def test_a_failed_run_stays_in_the_means_and_a_refusal_is_an_abstention():
    lost = {"abstention_rate": np.nan}
    scores = scored(row(True, status="timeout", **lost), row(False, status="refused", **lost))
    assert scores[["mcc", "f1", "average_precision"]].tolist() == [0, 0, 0.3]
    assert scores[["failure", "abstention_rate"]].tolist() == [0.5, 0.5]


def test_every_published_method_has_all_tasks_of_its_track_on_the_same_data():
    published, arena = read_published(), ArenaTask()
    tasks = {"dag": arena.graph_tasks, "roles": arena.question_tasks}
    for (track, _), rows in published.groupby(["track", "method"]):
        assert set(rows["task"]) == set(tasks.get(track, arena.small_tasks))
        assert rows.groupby(["task", "confounded"]).size().nunique() == 1
    assert (published.groupby(DATASET)["checksum"].nunique() == 1).all()


def test_the_readme_shows_the_published_rows():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    assert "| DAG | CoCo+ |" in readme
    assert with_headline(readme, read_published()) == readme


def test_the_headline_takes_the_best_rival_that_is_no_oracle_and_keeps_held_out_tasks_apart():
    hits = {"coco_plus": (3, 0), "weak": (1, 1), "strong": (2, 2), "cheat": (3, 3)}
    rows = [
        row(confounded, hits=found * confounded, track=track, method=method, task=task)
        | {"label": method, "oracle": method == "cheat"}
        for track in ("dag", "order", "roles", "none")
        for method, by_task in hits.items()
        for task, found in zip(("asia", "insurance"), by_task, strict=True)
        for confounded in (True, False)
    ]
    ours, rival = (line.strip("| ").split(" | ") for line in headline(pd.DataFrame(rows)).splitlines()[2:4])
    assert ours[-2:] == ["1.00", "0.00"]
    assert (rival[1], *rival[-2:]) == ("strong", "0.80", "0.80")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the arena on a few tasks, and returns the folder of its tables."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_method.py").write_text(MINE)
    for track, tasks in TASKS.items():
        monkeypatch.setattr(ArenaTask, track, tasks)

    def run(*words):
        assert main(["run", "experiment=arena", "repetitions=2", "jobs=1", "out=out", *words]) == 0
        return tmp_path / "out" / "arena"

    return run


def test_a_new_method_joins_the_published_rows_of_its_track(run):
    folder = run("methods=[my_method.Mine]", "method.alpha=1e-6")

    board = pd.read_csv(folder / "leaderboard.csv")
    assert set(board["track"]) == {"dag"}
    assert {"my_method.Mine", "coco", "residual_correlation", "random"} <= set(board["method"])
    assert pd.read_csv(folder.parent / "results.csv")["method"].nunique() == 1
    # It is the published method under another name, so on the same data it differs by nothing.
    differences = pd.read_csv(next(folder.glob("differences_*.csv"))).set_index("method")
    assert differences.loc["residual_correlation", ["mean", "n"]].values.tolist() == [[0, 4]] * 3
    assert "!" in next(line for line in (folder / "leaderboard.md").open() if "Random" in line)


def test_other_data_is_reported_and_neither_paired_nor_published(run):
    folder = run("methods=[my_method.Mine]", "seed=1")
    assert "12 differ from the published" in (folder.parent / "report.html").read_text()
    assert not list(folder.glob("differences_*"))
    with pytest.raises(InputError, match="seed=0"):
        publish_rows(folder.parent, folder / "published.csv.gz")


def test_publishing_replaces_one_method_and_keeps_the_others(run, tmp_path):
    before, path = read_published(), tmp_path / "published.csv.gz"
    before.to_csv(path, index=False)
    folder = run("methods=[residual_correlation]").parent

    publish_rows(folder, path)
    after = read_published(path)
    assert (after["method"] == "residual_correlation").sum() == 12
    others = [
        rows.query("method != 'residual_correlation'").reset_index(drop=True) for rows in (before, after)
    ]
    pd.testing.assert_frame_equal(*others)

    before.assign(checksum="other").to_csv(path, index=False)
    with pytest.raises(InputError, match="batch"):
        publish_rows(folder, path)
