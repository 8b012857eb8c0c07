"""The knowledge that methods are given, and how their parameters are chosen."""

import json

import pytest

from experiments.harness.store import Store
from experiments.report.section import load_section

INFORMED = """
from dataclasses import replace
from coco.knowledge import Need, Question
from mine import Plain
from synth.eq3 import Eq3

class Order(Plain):
    needs = {Need.TIERS}

    def detect(self, data, knowledge, *, rng):
        assert knowledge.graph is None and knowledge.truth is None
        found = super().detect(data, knowledge, rng=rng)
        return replace(found, notes=(repr((knowledge.tiers, knowledge.question)),))

class Roles(Order):
    needs = {Need.QUESTION}

class Trial:
    def sample(self, rng):
        dataset = Eq3(n_rows=20).sample(rng)
        return replace(dataset, truth=replace(dataset.truth, question=Question("X1", "X2")))
"""
# Flags the true pairs at level 1, all pairs at level 2, and fails on confounded data at level 3.
LEVELS = """
from dataclasses import dataclass
from coco.knowledge import Need
from mine import verdicts

@dataclass
class Levels:
    level: int = 0
    name, needs = "levels", {Need.TRUTH}

    def detect(self, data, knowledge, *, rng):
        true = knowledge.truth.confounded
        assert not (self.level == 3 and true)
        return verdicts(data, lambda *pair: self.level == 2 or (self.level == 1 and set(pair) in true))
"""
TUNED = ("methods=[levels]", "repetitions=3", "grid.n_latents=[0,1]", "tuning.repetitions=2")


def test_a_method_is_given_the_order_or_the_roles_that_it_needs(desk):
    desk.write("informed.py", INFORMED)
    rows = desk.compute(
        "generator=informed.Trial", "methods=[informed.Order,informed.Roles]", "repetitions=1", small=False
    )
    section = load_section("out", "sweep")
    order, roles = (section.prediction(run).notes[0] for run in rows["run"])
    tiers, question = eval(order)

    assert list(rows["knowledge"]) == ["order", "roles"]
    assert question is None and roles.startswith("(None, Question(treatment='X1', outcome='X2'")
    edges = section.truth(rows["dataset"][0]).graph.edges
    assert edges and all(tiers.index((a,)) < tiers.index((b,)) for a, b in edges)
    assert list(desk.compute("methods=[informed.Roles]", "repetitions=1")["status"]) == ["refused"]


@pytest.fixture
def levels(desk):
    desk.write("levels.py", LEVELS)
    desk.write("conf/method/levels.yaml", "_target_: levels.Levels\ntune: {level: [3, 0, 2, 1]}")
    return desk


def test_a_parameter_is_chosen_on_tuning_seeds_and_reported_on_the_usual_ones(levels):
    assert levels.coco(*levels.sweep(*TUNED)) == 0

    rows, store = levels.csv(), Store.open(levels.folder / "out")
    assert [json.loads(text) for text in rows["parameters"]] == [{"level": 1}] * 6
    assert set(rows["dataset"]) == set(levels.plan(*TUNED, "method.levels.level=0").jobs)
    assert len(levels.plan(*TUNED).tuning_jobs.keys() - set(rows["dataset"])) == 4
    table = [
        (row["parameters"]["level"], row["mean"], row["false_alarms"], row["failures"], row["chosen"])
        for row in store.manifests()["sweep"]["tuning"]
    ]
    assert table == [(3, None, 0, 2, False), (0, 0, 0, 0, False), (2, 0, 1, 0, False), (1, 1, 0, 0, True)]
    assert "levels uses level=1" in (levels.folder / "out/report.html").read_text()


def test_tuning_can_bound_the_false_alarms(levels):
    by_recall = (*TUNED, "tuning.metric=recall")
    assert set(levels.compute(*by_recall)["parameters"]) == {'{"level": 2}'}
    assert set(levels.compute(*by_recall, "tuning.false_alarms=0.1")["parameters"]) == {'{"level": 1}'}
