"""The contract tests for methods."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coco.canonical import canonical
from coco.data import Kind, MultiContextData
from coco.detection import Detection
from coco.detector import ContractError, Detector, run_detector
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Need, Question, Truth
from experiments.harness.check.checking import require, require_own_randomness
from experiments.harness.config.catalogue import DAGS
from experiments.harness.store.records import prediction_text
from experiments.harness.worker.knowledge import knowledge_of
from experiments.harness.worker.tasks import seeded_rng
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions


@dataclass(frozen=True)
class MethodUnderTest:
    """A detector, with the kind of background knowledge that it is given."""

    detector: Detector
    knowledge: str

    def dataset(self, seed: int = 0, **changes: int) -> Dataset:
        """Return a small data set that has all that the method needs."""
        base = replace(Eq3(protocol="offset", n_contexts=6, n_variables=4, n_rows=80), **changes)  # type: ignore[arg-type]
        generator = HardInterventions(base) if Need.TARGETS in self.detector.needs else base
        dataset = generator.sample(np.random.default_rng(seed))
        *covariates, treatment, outcome = dataset.truth.graph.causal_order()
        question = Question(treatment, outcome, tuple(covariates))
        return replace(dataset, truth=replace(dataset.truth, question=question))

    def answer(self, dataset: Dataset, seed_globals: bool = True) -> Detection:
        """Run the method, always with the same `rng`."""
        if seed_globals:  # as experiments do, so that a draw from them fails only one check
            seeded_rng(0, 0)
        kind = "dag" if self.knowledge in DAGS else self.knowledge
        knowledge = knowledge_of(dataset, kind, np.random.default_rng(0))
        return run_detector(self.detector, dataset.data, knowledge, rng=np.random.default_rng(0))


def _check_output(method: MethodUnderTest) -> str:
    return prediction_text(method.answer(method.dataset()))


def _check_randomness(method: MethodUnderTest) -> None:
    dataset = method.dataset(n_contexts=4, n_rows=500)  # enough rows that a method would subsample them
    require_own_randomness(lambda: deepcopy(method).answer(dataset, seed_globals=False))


def _check_stateless(method: MethodUnderTest) -> None:
    first, _, again = (method.answer(method.dataset(seed)) for seed in (0, 1, 0))
    require(first == again, "The answer changed after a run on other data.")


def _check_input_unchanged(method: MethodUnderTest) -> None:
    dataset = method.dataset()
    values, knowledge = canonical(dataset.data).values, (dataset.targets, dataset.truth)
    values_before, knowledge_before = deepcopy((values, knowledge))
    method.answer(dataset)
    is_unchanged = np.array_equal(values, values_before) and knowledge == knowledge_before
    require(is_unchanged, "It changed its input. Work on a copy.")


def _check_renaming(method: MethodUnderTest) -> None:
    for dataset in map(method.dataset, range(2)):
        old = (*dataset.data.variables, *dataset.data.contexts)
        new = {name: f"é {len(old) - index}, $x" for index, name in enumerate(old)}
        before, after = method.answer(dataset), method.answer(_renamed(dataset, new))
        expected = {frozenset(map(new.get, pair)) for pair in before.flagged}
        require(after.flagged == expected, "Renaming the variables and contexts changed a verdict.")


def _check_edge_cases(method: MethodUnderTest) -> None:
    for name, dataset in _edge_cases(method):
        try:
            with suppress(InputError):
                method.answer(dataset)
        except Exception as error:
            raise ContractError(f"With {name}: {type(error).__name__}: {error}") from error


CHECKS = {
    "Gives one valid finding for each pair": _check_output,
    "Takes its randomness from rng alone": _check_randomness,
    "Keeps nothing from one run to the next": _check_stateless,
    "Leaves its input unchanged": _check_input_unchanged,
    "Gives the same verdicts under other names and in another order": _check_renaming,
    "Answers, or raises InputError, on awkward tables": _check_edge_cases,
}


def _edge_cases(method: MethodUnderTest) -> Iterator[tuple[str, Dataset]]:
    yield "two variables", method.dataset(n_variables=2)
    yield "two contexts", method.dataset(n_contexts=2, latent_shifts=1)
    yield "no edges and no confounder", method.dataset(edge_probability=0, n_latents=0)
    dataset = method.dataset()
    data = dataset.data
    blocks = {
        name: data.values[rows][: 12 + 13 * index]
        for index, (name, rows) in enumerate(zip(data.contexts, data.slices, strict=True))
    }
    unequal = MultiContextData.from_arrays(blocks, data.variables)
    yield "small, unequal contexts", replace(dataset, data=unequal)
    values = np.array(data.values)
    for column, levels in enumerate((2, 3)):
        values[:, column] = np.floor(levels * data.ranks(data.variables[column]))
    kinds = (Kind.DISCRETE, Kind.CATEGORICAL, *data.kinds[2:])
    discrete = replace(data, values=values, kinds=kinds)
    yield "a binary and a categorical column", replace(dataset, data=discrete)


def _renamed(dataset: Dataset, new: dict[str, str]) -> Dataset:
    """Return the data set under new names, with its rows, columns and contexts in reverse."""

    def named(value: Any) -> Any:
        if isinstance(value, dict):
            return {named(key): named(inner) for key, inner in value.items()}
        if isinstance(value, tuple | frozenset):
            return type(value)(map(named, value))
        if isinstance(value, Question):
            return Question(new[value.treatment], new[value.outcome], named(value.adjust))
        if isinstance(value, Graph):
            return Graph(named(value.nodes), [named(edge) for edge in value.edges])
        return new.get(value, value) if isinstance(value, str) else value

    data = dataset.data
    variables, contexts = named(data.variables[::-1]), named(data.contexts[::-1])
    values, sizes, kinds = data.values[::-1, ::-1], data.sizes[::-1], data.kinds[::-1]
    truth = Truth(**{name: named(value) for name, value in vars(dataset.truth).items()})
    return Dataset(MultiContextData(values, variables, contexts, sizes, kinds), truth, named(dataset.targets))
