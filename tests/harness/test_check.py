import re
import shlex
from copy import deepcopy
from pathlib import Path

import pytest

from experiments.harness import contract
from experiments.harness.config.catalogue import Catalogue, names

CHECKS = (
    contract.answers,
    contract.repeats,
    contract.forgets,
    contract.leaves_input_alone,
    contract.ignores_names,
    contract.copes,
)


def broken_by(name):
    method = Catalogue().method(name, {})
    subject = contract.Subject(method.detector, method.knowledge)
    outcomes = {check.__name__: contract.Probe(check, deepcopy(subject))(None) for check in CHECKS}
    return {name: outcome["message"] for name, outcome in outcomes.items() if "message" in outcome}


@pytest.mark.parametrize("name", names("method"))
def test_built_in_methods_keep_the_contract(name):
    assert broken_by(name) == {}


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("GlobalRandom", "repeats"),
        ("Remembers", "forgets"),
        ("Scribbles", "leaves_input_alone"),
        ("ReadsNames", "ignores_names"),
        ("NeedsThree", "copes"),
    ],
)
def test_each_check_catches_its_breach_and_no_other(desk, name, check):
    assert list(broken_by(f"mine.{name}")) == [check]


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
    page = (Path(__file__).parents[2] / "docs/adding-a-method.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        desk.write(name, text)
    commands = re.findall("^coco (.*)", page, re.MULTILINE)

    assert [desk.coco(*shlex.split(command)) for command in commands] == [0] * 4

    assert set(desk.csv("results/sweep/results.csv")["method.residuals.alpha"]) == {0.01, 0.1}
    assert "Linear residuals" in (desk.folder / "results/sweep/sweep/means.md").read_text()
    assert desk.csv("results/drift/results.csv").groupby("strength")["recall"].mean().to_dict() == {
        0: 0,
        1: 1,
    }
