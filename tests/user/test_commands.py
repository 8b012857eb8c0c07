"""`coco detect` and `coco simulate`."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coco
from experiments.commands import detect
from experiments.commands.settings import parse_settings
from synth.eq3 import Eq3

DETECT = ("detect", "data.csv", "--context", "site", "--graph", "graph.csv")
NEW_KEYS = ("explanations", "context_effects", "question")
CHATTY = """
import os
from itertools import combinations
from coco.detection import Detection, Finding

class Chatty:
    name, needs = "chatty", frozenset()

    def __init__(self, score: float = 0.0):
        self.score = score

    def detect(self, data, knowledge, *, rng):
        print("thinking")
        os.chdir("..")
        return Detection(tuple(Finding(*pair, self.score) for pair in combinations(data.variables, 2)))
"""


@pytest.fixture
def study(command, confounded):
    confounded.assign(batch=1).to_csv("data.csv", index=False)
    Path("graph.csv").write_text("source,target\na,b\nd,e\n")
    return command


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_is_the_only_output_and_equals_the_librarys(study, confounded):
    done = study(*DETECT, "--method", "coco", "--json", "--out", "out")
    answer = strict(done.out)
    assert done.status == 0
    assert list(answer) == ["method", "variables", "contexts", "pairs", "groups", "partitions", *NEW_KEYS]
    assert [answer[key] for key in NEW_KEYS] == [None] * 3
    assert answer == coco.detect(confounded, "site", [("a", "b"), ("d", "e")], "coco").to_dict()
    assert answer["partitions"]["c"][0] == ["s0", "s3", "s6", "s9"]
    assert "'batch': it is constant" in done.err
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".json", ".html", ".dot", ".dagitty"}


def test_every_parameter_of_detect_has_an_option():
    arguments = detect._arguments(detect._parser().parse_args(["data.csv"]))
    assert set(arguments) == set(inspect.signature(coco.detect).parameters)


def test_the_default_answer_is_in_words(study):
    out = study(*DETECT, "--hide", "d, E").out
    assert "Method coco_plus on 3 variables in 12 contexts (2,400 rows)." in out
    assert "H1: b and c" in out
    assert "Evidence: strong" in out
    assert "Shift together in: s0, s3, s6 and s9." in out
    assert "Assumed" in out


@pytest.mark.parametrize("method", ["jci_fci", "fci_pooled", "cnf1", "cnf2", "cnf3", "all_pairs", "random"])
def test_every_method_runs_by_name(method, command):
    command("simulate", "--out", ".", "generator=hard_interventions", "base.n_variables=3", "base.n_rows=60")
    files = ("data.csv", "--context", "context", "--graph", "graph.csv", "--targets", "targets.csv")
    done = command("detect", *files, "--method", method, "--json")
    assert done.status == 0, done.err
    answer = strict(done.out)
    assert (answer["method"], len(answer["pairs"])) == (method, 3)


def test_a_users_method_takes_parameters_and_cannot_spoil_the_json(study, tmp_path):
    Path("chatty_method.py").write_text(CHATTY)
    done = study(*DETECT, "--method", "chatty_method.Chatty", "--set", "score=2.5", "--json", "--out", "out")
    assert {pair["score"] for pair in strict(done.out)["pairs"]} == {2.5}
    assert "thinking" in done.err
    assert (tmp_path / "out" / "report.html").is_file()
    done = study(*DETECT, "--method", "chatty_method.Chatty", "--set", "score=.inf")
    assert (done.status, "give a finite number" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("detect", "absent.csv"), "no file absent.csv"),
        ((*DETECT, "--exclude", "d", "e"), "no file e. If that is a column"),
        ((*DETECT, "--context", "a"), "different value in every row"),
        ((*DETECT, "--method", "cocoplus"), "Did you mean 'coco_plus'"),
        ((*DETECT, "--method", "cnf1"), "--targets"),
        ((*DETECT, "--method", "coco_oracle_partitions"), "truth"),
        ((*DETECT, "--set", "alfa=0.1"), "Did you mean 'alpha'"),
        ((*DETECT, "--set", "alpha=2"), "between 0 and 1"),
        ((*DETECT, "--set", "alpha"), "key=value"),
        ((*DETECT, "--set", "alpha=[1"), "Cannot read"),
        ((*DETECT, "--encoding", "klingon"), "Unknown encoding"),
        ((*DETECT, "--out", "data.csv/x"), "not a folder"),
        (("simulate", "--out", "."), "already holds data.csv and graph.csv"),
        (("simulate", "--out", "new", "n_contexts=2"), "needs at least 3 contexts"),
        (("simulate", "--out", "new", "n_context=2"), "Did you mean 'n_contexts'"),
        (("simulate", "--out", "new", "n_rows=1000000000"), "the limit is"),
        (("simulate", "--out", "new", "seed=x"), "seed must be a whole number"),
    ],
)
def test_bad_input_is_one_line_and_status_2(words, message, study):
    done = study(*words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "graph.csv"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(name, name) for name in ("NO", "on", "Größe", "007", "1_2", "2020-01-01", "1:2", "E1", "e.")],
        ("'true'", "true"),
        ("[NO, 2]", ["NO", 2]),
        ("false", False),
        ("null", None),
        ("1e-3", 0.001),
        ("-2", -2),
        ("10_000", 10_000),
    ],
)
def test_a_setting_keeps_names_as_names(text, value):
    settings = parse_settings([f"hide={text}", "inner.a=1", "inner.b=x=y"])
    assert settings == {"hide": value, "inner": {"a": 1, "b": "x=y"}}
    assert type(settings["hide"]) is type(value)


def test_a_long_run_shows_progress_unless_told_not_to(study, monkeypatch):
    monkeypatch.setattr("coco.parallel.SECONDS_BEFORE_PROGRESS", 0)
    assert "Running random" in study(*DETECT, "--method", "random").err
    assert study(*DETECT, "--method", "random", "--quiet").err == ""


def test_an_input_file_is_never_replaced(study):
    Path("data.csv").rename("pairs.csv")
    before = Path("pairs.csv").read_bytes()
    done = study("detect", "pairs.csv", "--context", "site", "--out", ".", "--overwrite")
    assert (done.status, "one of the input files" in done.err) == (2, True)
    assert Path("pairs.csv").read_bytes() == before


def test_simulate_writes_the_generators_data_and_truth(command):
    assert command("simulate", "n_rows=20", "--out", "d", "generator.n_variables=6", "seed=4").status == 0
    expected = Eq3(n_rows=20, n_variables=6).sample(np.random.default_rng(4))
    table = pd.read_csv("d/data.csv", engine="pyarrow")
    pd.testing.assert_frame_equal(table, expected.data.to_frame(), check_exact=True)
    assert set(pd.read_csv("d/graph.csv").itertuples(index=False, name=None)) == expected.truth.graph.edges
    truth = strict(Path("d/truth.json").read_text())
    assert set(map(frozenset, truth["confounded"])) == expected.truth.confounded
    assert (truth["seed"], truth["settings"]["n_rows"]) == (4, 20)


def loaded_by(code):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    done = subprocess.run([sys.executable, "-c", report + code], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.parametrize("words", [[], ["detect"], ["simulate"]])
def test_help_loads_no_numerical_library(words):
    loaded = loaded_by(f"from experiments.cli import main; main({[*words, '--help']})")
    assert "argparse" in loaded
    assert not loaded & {"numpy", "pandas", "hydra", "omegaconf"}


def test_the_library_loads_no_plotting_and_no_harness():
    loaded = loaded_by(
        "import coco, numpy\nstr(coco.detect(numpy.random.default_rng(0).random((3, 40, 2)), graph=[]))"
    )
    assert "coco.result" in loaded
    assert not loaded & {"matplotlib", "causallearn", "hydra", "experiments", "baselines"}
