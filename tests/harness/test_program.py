"""Programs as methods: a script in Perl, and one in a Python environment of its own."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from baselines.program import Program
from coco.data import MultiContextData
from coco.detector import ContractError, run_detector
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Knowledge, Question
from experiments.harness.store import Store
from experiments.report.section import load_section

needs_perl = pytest.mark.skipif(not shutil.which("perl"), reason="needs perl")
DATA = MultiContextData.from_arrays({"é, 1": np.eye(3), "two": np.ones((3, 3)) / 3}, ["NA", "a b", 'c,"'])
# Flags the ends of each edge. Its names are the text between commas, or between quotes.
EDGES = r"""
my ($graph, $seed, $out, $score) = @ARGV;
open my $in, '<', $graph or die; open my $found, '>', $out or die;
<$in>; print $found "a,b,confounded,score\n";
while (<$in>) { chomp; print $found "$_,TRUE,$score\n"; }
print "noise on standard output\n";
"""
OWN_ENVIRONMENT = """\
# /// script
# dependencies = ["onlyhere"]
# ///
import csv, importlib.util, sys
import onlyhere

assert importlib.util.find_spec("pandas") is None
with open(sys.argv[1]) as data, open(sys.argv[2], "w") as out:
    _, a, b, *_ = next(csv.reader(data))
    print(f"a,b,confounded,pvalue\\n{a},{b},1,{onlyhere.PVALUE}", file=out)
"""


def answer(text, knowledge=None, then="pass"):
    code = f"import sys; open(sys.argv[1], 'w').write(sys.argv[2]); {then}"
    program = Program((sys.executable, "-S", "-c", code, "{out}", "{text}"), parameters={"text": text})
    return run_detector(program, DATA, knowledge or Knowledge(), rng=np.random.default_rng(0))


@pytest.fixture
def edges(desk):
    desk.write("my edges.pl", EDGES)
    command = "command: perl 'my edges.pl' {graph} {seed} {out} {level}\nneeds: [dag]\nlevel: 2\n"
    desk.write("conf/method/edges.yaml", command)
    return desk


@needs_perl
def test_a_perl_script_runs_in_a_sweep_and_counts_in_the_key(edges, capfd):
    rows = edges.compute("methods=[edges]", "repetitions=2", "method.edges.level=3")
    section = load_section("out", "sweep")
    for run, dataset in zip(rows["run"], rows["dataset"], strict=True):
        found, truth = section.prediction(run), section.truth(dataset)
        assert found.flagged == set(map(frozenset, truth.graph.edges)) != set()
        assert {finding.score for finding in found.findings if finding.confounded} == {3}
    assert list(rows["knowledge"]) == ["dag"] * 2

    edges.write("my edges.pl", "die 'out of luck';")
    failed = edges.compute("methods=[edges]", "repetitions=2", "method.edges.level=3")
    assert list(failed["status"]) == ["error"] * 2
    assert failed["message"].str.contains("exited with status.*out of luck").all()


@needs_perl
def test_a_perl_script_is_checked_and_detects(edges, capfd):
    assert edges.coco("check", "edges") == 0
    edges.coco("simulate", "--out", "demo", "n_rows=30")
    capfd.readouterr()
    files = ("demo/data.csv", "--context", "context", "--graph", "demo/graph.csv")
    assert edges.coco("detect", *files, "--method", "edges", "--json") == 0
    pairs = json.loads(capfd.readouterr().out)["pairs"]
    assert sum(pair["confounded"] for pair in pairs) == len(edges.csv("demo/graph.csv")) > 0


def test_a_program_is_stopped_at_the_limit_and_leaves_no_files(desk):
    desk.write("slow.sh", 'echo "$1" > seen; echo waiting >&2; sleep 300')
    rows = desk.compute(
        "methods=[slow]", "method.slow.command='sh slow.sh {out}'", "repetitions=1", "time_limit=1"
    )
    assert list(rows["status"]) == ["timeout"]
    assert not Path(Path("seen").read_text().strip()).parent.exists()
    assert list(Store(Path("out")).logs().values()) == ["waiting\n"]


def test_a_script_with_its_own_environment(desk):
    uv = pytest.importorskip("uv").find_uv_bin()
    (desk.folder / "wheels").mkdir()
    with zipfile.ZipFile(desk.folder / "wheels/onlyhere-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("onlyhere.py", "PVALUE = 0.25")
        wheel.writestr("onlyhere-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: onlyhere\nVersion: 1\n")
        wheel.writestr("onlyhere-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("onlyhere-1.dist-info/RECORD", "")
    desk.write("own.py", OWN_ENVIRONMENT)
    options = f"--offline --no-index --find-links wheels --cache-dir .cache --python {sys.executable}"
    desk.write("conf/method/own.yaml", f"command: {uv} run {options} own.py {{data}} {{out}}")

    rows = desk.compute("methods=[own]", "repetitions=1")

    assert list(rows["status"]) == ["ok"]
    findings = load_section("out", "sweep").prediction(rows["run"][0]).findings
    assert [finding.pvalue for finding in findings if finding.confounded] == [0.25]


def test_verdicts_are_read_as_other_languages_write_them():
    found = answer('"","a","b","confounded","score"\n1,a b,NA,True,NA\n2,NA,"c,""",0,1e-3\n')
    assert [(f.confounded, f.score) for f in found.findings] == [(True, None), (False, 0.001), (False, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "columns a,b,confounded"),
        ("a,b,confounded\nNA,x,1", "not two variables"),
        ("a,b,confounded\nNA,NA,1", "not two variables"),
        ("a,b,confounded\nNA,a b,maybe", "true, false"),
        ("a,b,confounded\nNA,a b", "true, false"),
        ("a,b,confounded\nNA,a b,1\na b,NA,0", "two different rows"),
        ("a,b,confounded,score\nNA,a b,1,high", "'high'"),
        ("a,b,confounded,pvalue\nNA,a b,1,2", "p-value is 2"),
    ],
)
def test_a_bad_answer_is_named(text, message):
    with pytest.raises(ContractError, match=message):
        answer(text)


def test_the_files_hold_what_the_method_is_given(tmp_path):
    a, b, c = DATA.variables
    told = Knowledge(
        Graph(DATA.variables, [(a, b), (b, a)]), tiers=((a, b), (c,)), question=Question(b, c, (a,))
    )
    copy = f"import shutil, os; shutil.copytree(os.path.dirname(sys.argv[1]), {str(tmp_path / 'in')!r})"
    answer("a,b,confounded", told, copy)
    lines = {path.stem: path.read_text().splitlines() for path in Path(tmp_path, "in").iterdir()}
    assert sorted(lines["graph"]) == ["NA,a b", "a b,NA", "source,target"]
    assert lines["tiers"] == ["variable,tier", "NA,1", "a b,1", '"c,""",2']
    assert lines["roles"] == ["variable,role", "a b,treatment", '"c,""",outcome', "NA,adjust"]
    assert f"two,{1 / 3},{1 / 3},{1 / 3}" in lines["data"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"command": "sh {dta} {out}"}, "Did you mean 'data'"),
        ({"command": "sh {data}"}, "needs {out}"),
        ({"command": "absent-program {out}"}, "absent or not executable"),
        ({"command": "sh {out}", "needs": ("truth",)}, "need of a program"),
        ({"command": "sh {out} {alpha}", "parameters": {"alpha": 1, "alpah": 2}}, "Did you mean 'alpha'"),
    ],
)
def test_a_bad_command_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Program(**arguments)
