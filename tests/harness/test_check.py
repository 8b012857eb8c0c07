import re
import shlex
from copy import deepcopy
from pathlib import Path

import pytest

from experiments.harness.check import checking, methods
from experiments.harness.config.catalogue import Catalogue

PAGE = (Path(__file__).parents[2] / "docs/adding-a-method.md").read_text(encoding="utf-8")
BUILT_IN = [name for name, file in Catalogue().files("method").items() if "rivals" not in file.read_text()]


def documented_files():
    return dict(re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))


def broken_by(name):
    method = Catalogue().method(name, {})
    subject = methods.MethodUnderTest(method.detector, method.knowledge)
    outcomes = {
        check.__name__.removeprefix("_check_"): checking.RunCheck(check, deepcopy(subject))(None)
        for check in methods.CHECKS.values()
    }
    return {name: outcome["message"] for name, outcome in outcomes.items() if "message" in outcome}


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_methods_keep_the_contract(name):
    assert broken_by(name) == {}


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("GlobalRandom", "randomness"),
        ("Subsamples", "randomness"),
        ("Remembers", "stateless"),
        ("Scribbles", "input_unchanged"),
        ("ReadsNames", "renaming"),
        ("NeedsThree", "edge_cases"),
    ],
)
def test_each_check_catches_its_fault_and_no_other(desk, name, check):
    assert list(broken_by(f"mine.{name}")) == [check]


def test_a_method_may_seed_the_global_generator_from_rng(desk):
    assert broken_by("mine.SeedsGlobal") == {}


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (("", ""), 0, "keeps the contract"),
        (("rng.normal(size", "__import__('numpy').random.normal(size"), 1, "FAILED  Takes its randomness"),
        (('("a", "b")]', '("a", "x")]'), 1, "two variables of the data"),
    ],
)
def test_a_generator_is_checked(desk, capsys, change, status, message):
    desk.write("drift.py", documented_files()["drift.py"].replace(*change))
    assert desk.coco("check", "drift.py", "strength=2") == status
    assert message in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("mine.Hashes", 1, "FAILED  Gives the same answer in another process"),
        ("mine.GivesNan", 1, "the score is nan"),
        ("mine.Hangs --time-limit 1", 1, "time_limit=1"),
        ("mine.Plain ofset=1", 2, "Did you mean 'offset'"),
        ("mine.py", 2, "Name one of"),
        ("absent.py", 2, "no file"),
        ("mine.Path", 2, "not a method"),
        ("cocoo", 2, "Did you mean 'coco'"),
    ],
)
def test_the_command_names_what_is_wrong(desk, capsys, words, status, message):
    assert desk.coco("check", *words.split()) == status
    assert message in "".join(capsys.readouterr())


def test_the_worked_example_runs_as_documented(desk):
    for name, text in documented_files().items():
        desk.write(name, text)
    commands = re.findall("^coco (.*)", PAGE, re.MULTILINE)

    assert [desk.coco(*shlex.split(command)) for command in commands] == [0] * 5

    assert set(desk.csv("results/sweep/results.csv")["method.residuals.alpha"]) == {0.01, 0.1}
    assert "Linear residuals" in (desk.folder / "results/sweep/sweep/means.md").read_text()
    assert desk.csv("results/drift/results.csv").groupby("strength")["recall"].mean().to_dict() == {
        0: 0,
        1: 1,
    }
