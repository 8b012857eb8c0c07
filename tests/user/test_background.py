"""What a method is told when the user names roles, tiers, a partial graph or dependent rows."""

import json
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from causallearn.search.ConstraintBased.PC import pc

import coco
from coco.dependent_rows import has_dependent_rows
from coco.detection import Detection, Finding
from coco.knowledge import Question

ASK = {"treatment": "t", "outcome": "y"}
EDGES = [("age", "t"), ("sex", "y"), ("z", "t"), ("t", "m"), ("m", "y"), ("y", "late")]


class Naive:
    """Flags every pair unless the rows depend on each other."""

    name, needs, allows_dependent_rows = "naive", frozenset(), True

    def detect(self, data, knowledge, *, rng):
        flag = not has_dependent_rows(data)
        return Detection(tuple(Finding(*pair, confounded=flag) for pair in combinations(data.variables, 2)))


@pytest.fixture
def trial():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 7)))
    table.columns = ["age", "sex", "z", "t", "m", "y", "late"]
    return table.assign(site=np.repeat(["p", "q", "r"], 80))


def run(table, **options):
    return coco.detect(table, "site", **{"method": Naive()} | options)


@pytest.mark.parametrize(
    ("options", "adjust"),
    [
        ({"adjust": ["AGE", "sex"]}, ("age", "sex")),
        ({"adjust": []}, ()),
        ({"adjust": ""}, ()),
        ({"adjust": "sex", "graph": EDGES}, ("sex",)),
        ({"columns": ["t", "y"]}, ()),
        ({"tiers": [["age"], ["sex"], ["z", "t"], ["m", "y"]]}, ("age", "sex")),
        ({"tiers": [["age", "z"], "t", "y"], "instrument": "z"}, ("age",)),
        ({"tiers": [["age", "sex"], "t"], "exclude": "sex"}, ("age",)),
        ({"graph": EDGES}, ("age", "sex", "z")),
        ({"graph": EDGES, "instrument": "Z"}, ("age", "sex")),
        ({"graph": [("age", "t")], "partial": True, "tiers": ["sex", "t"]}, ("age", "sex")),
    ],
)
def test_a_question_gets_the_covariates_that_precede_the_treatment(options, adjust, trial):
    result = run(trial.assign(late=trial.late.mask(trial.index % 4 == 0)), **ASK, **options)
    instrument = "z" if "instrument" in options else None
    assert result.knowledge.question == Question("t", "y", adjust, instrument)
    assert set(result.variables) == {"t", "y", *adjust, instrument} - {None}
    assert result.knowledge.randomised == (("z",) if instrument else ())
    assert sum(result.rows.values()) == 240  # the gaps of an unused column cost no rows


def test_tiers_need_not_hold_every_variable(trial):
    result = run(trial, tiers=[["Age", "sex"], ["m"], ["y"]], randomised="T", hide="m")
    assert result.knowledge.tiers == (("age", "sex"), ("y",))
    assert (result.knowledge.randomised, len(result.variables)) == (("t",), 6)


def test_no_method_gives_a_randomised_variable_a_hidden_cause(trial):
    pairs = run(trial, randomised="t").pairs
    has_t = (pairs.a == "t") | (pairs.b == "t")
    assert (pairs.confounded == ~has_t).all()
    assert pairs.note[has_t].str.contains("randomised").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treatment": "t"}, "both --treatment and --outcome"),
        ({"adjust": ["age"]}, "belong to a question"),
        ({"treatment": ["t", "z"], "outcome": "y"}, "one column each"),
        (ASK, r"also has 'age'.*--adjust '' means none"),
        (ASK | {"tiers": ["age", "y"]}, "the treatment is in no tier"),
        (ASK | {"adjust": ["agee"]}, "Did you mean 'age'"),
        (ASK | {"adjust": ["y"]}, "'y' can be only one of"),
        (ASK | {"adjust": [], "instrument": "t"}, "'t' can be only one of"),
        (ASK | {"adjust": ["age"], "exclude": ["age"]}, "uses 'age', but another option"),
        (ASK | {"adjust": ["site"]}, "uses 'site', but another option"),
        (ASK | {"adjust": ["m"], "graph": EDGES}, "'m' after the treatment"),
        (ASK | {"adjust": ["m"], "tiers": ["t", "m"]}, "'m' after the treatment"),
        (ASK | {"tiers": ["y", "t"]}, "outcome 'y' before the treatment"),
        (ASK | {"graph": [("y", "m"), ("m", "t")]}, "outcome 'y' before the treatment"),
        (ASK | {"adjust": [], "randomised": "y"}, "outcome 'y' cannot be randomised"),
        (ASK | {"tiers": ["t", "z"], "instrument": "z"}, "instrument 'z' after"),
        (ASK | {"graph": [*EDGES, ("z", "m")], "instrument": "z"}, "'z' is no instrument"),
        (ASK | {"graph": [("age", "t"), ("t", "age")]}, "whether age causes the treatment"),
        ({"graph": EDGES, "randomised": "t"}, "randomised, but the graph has age → t"),
        ({"graph": EDGES, "tiers": ["late", "age"]}, "'age' causes 'late', but the tiers"),
        ({"tiers": [["age", "t"], ["T"]]}, "several hold 't'"),
        ({"tiers": [["age"], []]}, "tier is empty"),
        ({"tiers": "age < t"}, "list of lists"),
        ({"tiers": ["age", "tt"]}, "Did you mean 't'"),
        ({"partial": True}, "needs --graph"),
        ({"graph": EDGES, "partial": True, "method": "coco"}, "needs the whole graph"),
    ],
)
def test_contradictions_are_named(options, message, trial):
    with pytest.raises(coco.InputError, match=message):
        run(trial, **options)


def test_an_unusable_treatment_is_refused_with_the_reason(trial):
    with pytest.raises(coco.InputError, match=r"'t'.*constant"):
        run(trial.assign(t=1), **ASK, adjust=["age", "sex"])


def test_a_method_that_answers_no_question_says_so(trial):
    result = run(trial, **ASK, adjust="age")
    assert result.question is None
    assert str(result).startswith("Confounded: t and y seem")
    assert "does not answer a question" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("options", "flagged", "warned"),
    [({}, False, True), ({"independent": True}, True, False), ({"time": "hour"}, False, False)],
)
def test_a_verdict_that_the_allowance_for_a_series_changed_is_named(options, flagged, warned, trial):
    series = trial[["t", "y"]].rolling(8, min_periods=1).mean().assign(site=trial.site)
    result = run(series.assign(hour=series.index) if "time" in options else series, **options)
    notes = " ".join(result.detection.notes)
    assert result.pairs.confounded.all() == flagged
    assert ("(t, y) would seem confounded" in notes and "--independent" in notes) == warned


def test_the_command_passes_every_option_on(trial, command):
    table = trial.rename(columns={"age": "age<65"}).assign(who=np.arange(240) // 2)
    table.loc[:1, "y"] = [-99, -9]
    table.to_csv("trial.csv", index=False)
    done = command(
        *("detect", "trial.csv", "--context", "site", "--method", "fci_pooled", "--json"),
        *("--treatment", "t", "--outcome", "y", "--instrument", "z", "--cluster", "who"),
        *("--tiers", '"age<65", sex < t < y', "--missing", "-99,-9", "--out", "."),
    )
    assert done.status == 0, done.err
    assert json.loads(done.out)["variables"] == ["age<65", "sex", "z", "t", "y"]
    assert "cannot allow for that" in done.err
    assert sum(pd.read_json("result.json", typ="series")["rows"].values()) == 238
    done = command(
        "detect",
        "trial.csv",
        "--context",
        "site",
        "--treatment",
        "t",
        "--outcome",
        "y",
        "--adjust",
        "",
        "--json",
    )
    assert json.loads(done.out)["variables"] == ["t", "y"]


def test_a_graph_learned_from_the_pooled_table_holds_its_level_as_partial():
    """PC's linear test misses curved edges, and nothing is hidden."""
    sites, alarms = np.repeat(range(4), 200), {"whole": 0, "partial": 0}
    for seed in range(20):
        rng = np.random.default_rng(seed)
        a, b, c, d = rng.normal(size=(4, 800)) + rng.normal(size=(4, 4))[:, sites]
        b += np.tanh(2 * a) + 0.3 * a**2
        table = pd.DataFrame({"a": a, "b": b, "c": c + np.tanh(2 * b) + 0.3 * b**2, "d": d + a**2})
        graph = pc(table.to_numpy(), show_progress=False, node_names=list(table))
        alarms["partial"] += bool(coco.detect(table, sites, graph, partial=True).groups)
        with suppress(coco.InputError):  # PC does not always return an equivalence class
            alarms["whole"] += bool(coco.detect(table, sites, graph).groups)
    assert alarms["partial"] <= 3 < alarms["whole"]  # at level 0.05, more than 3 has the chance 0.016
