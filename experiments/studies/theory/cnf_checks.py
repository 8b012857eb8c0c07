"""CNF's Table 1, its theorem and its three properties.

Setting 1 is checked on population values: the rows hold every state exactly as often as expected.
Settings 2 and 3 are checked on samples from 50 contexts with soft shifts.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise, permutations

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from baselines.cnf import Cnf1, Cnf2, Cnf3
from baselines.cnf.interventions import Design
from baselines.cnf.joint import cnf1_criterion
from coco.data import MultiContextData
from coco.detection import Finding
from coco.detector import Detector
from coco.graph import Edge, Graph
from coco.knowledge import Knowledge, Targets
from experiments.studies.theory.tally import Outcomes, tally
from synth.models.binary import (
    BinaryModel,
    Rule,
    constant,
    draw_rows,
    expected_rows,
    experiment,
    observed_data,
)
from synth.small_graphs import SmallGraph

ZERO = 1e-12
HIDDEN = [("Z", "X"), ("Z", "Y")]
TABLE_1: dict[str, list[Edge]] = {
    "X → Y": [("X", "Y")],
    "Y → X": [("Y", "X")],
    "X → Y, confounded": [("X", "Y"), *HIDDEN],
    "Y → X, confounded": [("Y", "X"), *HIDDEN],
}
EXACT = Cnf1(adjust=False, pseudocount=0)
SAMPLED: dict[str, Detector] = {
    "CNF-2": Cnf2(adjust=False),
    "CNF-3": Cnf3(adjust=False),
    "CNF-3, literal": Cnf3(adjust=False, literal=True),
}


def directed_information(*, rng: Generator, draws: int = 100) -> pd.DataFrame:
    """Return Table 1: I(X → Y) and I(Y → X), in nats, for random models of each graph."""
    rows = []
    for graph, edges in TABLE_1.items():
        for _ in range(draws):
            design = Design(*_population(_random_model(Graph("ZXY", edges), rng), "XY"))
            for a, b in permutations("XY"):
                nats = design.comparison([b]).directed_information(a, (), 0).information
                rows.append({"graph": graph, "direction": f"I({a} → {b})", "nats": nats})
    return pd.DataFrame(rows)


def joint_criterion(*, rng: Generator, draws: int = 50) -> pd.DataFrame:
    """Count how often the theorem's criterion calls three variables jointly confounded."""
    structures = {
        "no latent": Graph("XYV"),
        "one latent": Graph("ZXYV", [("Z", name) for name in "XYV"]),
        "three latents": Graph(
            "123XYV",
            [(z, name) for z, pair in zip("123", combinations("XYV", 2), strict=True) for name in pair],
        ),
    }

    def joint(dag: Graph) -> bool:
        return cnf1_criterion(*_population(_random_model(dag, rng), "XYV"), "XYV", pseudocount=0) > ZERO

    return tally(lambda: {case: joint(dag) for case, dag in structures.items()}, draws)


def symmetry(*, rng: Generator, draws: int = 50) -> pd.DataFrame:
    """Count how often the score stays the same when the two variables change places."""

    def draw() -> Outcomes:
        outcomes = {}
        for case, design, method in (
            ("CNF-1", "interventions", Cnf1(adjust=False)),
            ("CNF-2", "shifts", Cnf2(adjust=False, split_rows=False)),
            ("CNF-3", "shifts", Cnf3(adjust=False, split_rows=False)),
        ):
            made = SmallGraph("G4", n_rows=200, design=design).sample(rng)
            knowledge = Knowledge(made.truth.graph, made.targets)
            there, back = (_finding(method, made.data.select(o), knowledge, rng).score for o in ("XY", "YX"))
            outcomes[case] = abs((there or 0) - (back or 0)) < ZERO
        return outcomes

    return tally(draw, draws)


def positivity(*, rng: Generator, draws: int = 200) -> pd.DataFrame:
    """Count how often X → Y scores above zero: exactly in setting 1, and at level 0.05 in the others."""

    def draw() -> Outcomes:
        outcomes = {}
        for truth, hidden, graph in (("unconfounded", [], "G2"), ("confounded", HIDDEN, "G4")):
            model = _random_model(Graph("ZXY", [("X", "Y"), *hidden]), rng)
            outcomes[f"CNF-1, {truth}"] = _exact_score(model, rng) > ZERO
            made = SmallGraph(graph, design="shifts").sample(rng)
            for name, method in SAMPLED.items():
                found = _finding(method, made.data, Knowledge(made.truth.graph, made.targets), rng)
                outcomes[f"{name}, {truth}"] = found.confounded
        return outcomes

    return tally(draw, draws)


def monotonicity(*, rng: Generator, draws: int = 100) -> pd.DataFrame:
    """Count how often the score rises as the confounder's effect goes from 0.2 to 0.4 to 0.8."""

    def confounded(share: float, effect: float, offsets: Sequence[float] = (0, 0)) -> BinaryModel:
        def child(offset: float) -> Rule:
            return lambda seen: 0.5 + effect * (seen["Z"] - 0.5) + offset

        return {"Z": constant(share), "X": child(offsets[0]), "Y": child(offsets[1])}

    def draw() -> Outcomes:
        share, shares = rng.integers(1, 10) / 10, expit(rng.normal(size=50))
        offsets, scores = rng.uniform(-0.1, 0.1, (len(shares), 2)), []
        for effect in (0.2, 0.4, 0.8):
            rows = {
                f"c{c}": draw_rows(confounded(shares[c], effect, offsets[c].tolist()), 1000, rng)
                for c in range(len(shares))
            }
            sampled = _finding(Cnf2(), observed_data(rows, "XY"), Knowledge(), rng).score or 0
            scores.append({"CNF-1": _exact_score(confounded(share, effect), rng), "CNF-2": sampled})
        return {
            case: all(weak[case] < strong[case] for weak, strong in pairwise(scores)) for case in scores[0]
        }

    return tally(draw, draws)


def _random_model(dag: Graph, rng: Generator) -> BinaryModel:
    """Return a model with probabilities in tenths. Every cause raises its effect, so no paths cancel."""

    def rule(parents: Sequence[str]) -> Rule:
        if not parents:
            return constant(0.5)
        base, effects = rng.integers(1, 4) / 10, rng.integers(1, 4, len(parents)) / 10
        return lambda seen: base + effects @ np.array([seen[parent] for parent in parents])

    return {name: rule(dag.parents(name)) for name in dag.causal_order()}


def _population(model: BinaryModel, observed: Sequence[str]) -> tuple[MultiContextData, Targets]:
    """Return rows that hold each state exactly as often as expected, and the intervention targets.

    That takes 8,000 rows a context for three fair coins and three variables with probabilities in tenths.
    """
    models, targets = experiment(model, ([name] for name in observed))
    rows = {context: expected_rows(changed, 8000) for context, changed in models.items()}
    return observed_data(rows, observed), targets


def _exact_score(model: BinaryModel, rng: Generator) -> float:
    """Return the population value of CNF-1 for X and Y."""
    data, targets = _population(model, "XY")
    return _finding(EXACT, data, Knowledge(targets=targets), rng).score or 0


def _finding(method: Detector, data: MultiContextData, knowledge: Knowledge, rng: Generator) -> Finding:
    """Call the method without `run_detector`, whose canonical order would make symmetry hold by itself."""
    return method.detect(data, knowledge, rng=rng).findings[0]
