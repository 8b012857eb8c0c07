"""What every method promises."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace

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
from experiments.harness.worker.tasks import stream
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions


@dataclass(frozen=True)
class Subject:
    """A method under test, and what it is told."""

    detector: Detector
    knowledge: str

    def dataset(self, seed: int = 0, **changes: int) -> Dataset:
        base = replace(Eq3(protocol="offset", n_contexts=6, n_variables=4, n_rows=80), **changes)  # type: ignore[arg-type]
        generator = HardInterventions(base) if Need.TARGETS in self.detector.needs else base
        dataset = generator.sample(np.random.default_rng(seed))
        *covariates, treatment, outcome = dataset.truth.graph.causal_order()
        question = Question(treatment, outcome, tuple(covariates))
        return replace(dataset, truth=replace(dataset.truth, question=question))

    def answer(self, dataset: Dataset, seed_globals: bool = True) -> Detection:
        if seed_globals:  # as experiments do, so that a draw from them breaks only one promise
            stream(0, 0)
        kind = "dag" if self.knowledge in DAGS else self.knowledge
        knowledge = knowledge_of(dataset, kind, np.random.default_rng(0))
        return run_detector(self.detector, dataset.data, knowledge, rng=np.random.default_rng(0))


def answers(subject: Subject) -> str:
    """Gives one valid finding for each pair"""
    return prediction_text(subject.answer(subject.dataset()))


def repeats(subject: Subject) -> None:
    """Takes its randomness from rng alone"""
    dataset = subject.dataset(n_contexts=4, n_rows=500)  # enough rows that a method would subsample them
    require_own_randomness(lambda: deepcopy(subject).answer(dataset, seed_globals=False))


def forgets(subject: Subject) -> None:
    """Keeps nothing from one run to the next"""
    first, _, again = (subject.answer(subject.dataset(seed)) for seed in (0, 1, 0))
    require(first == again, "The answer changed after a run on other data.")


def leaves_input_alone(subject: Subject) -> None:
    """Leaves its input unchanged"""
    dataset = subject.dataset()
    given = (canonical(dataset.data).values, dataset.targets, dataset.truth)
    values, *told = deepcopy(given)
    subject.answer(dataset)
    require(
        np.array_equal(values, given[0]) and told == list(given[1:]), "It changed its input. Work on a copy."
    )


def ignores_names(subject: Subject) -> None:
    """Gives the same verdicts under other names and in another order"""
    for dataset in map(subject.dataset, range(2)):
        old = (*dataset.data.variables, *dataset.data.contexts)
        new = {name: f"é {len(old) - index}, $x" for index, name in enumerate(old)}
        before, after = subject.answer(dataset), subject.answer(_renamed(dataset, new))
        expected = {frozenset(map(new.get, pair)) for pair in before.flagged}
        require(after.flagged == expected, "Renaming the variables and contexts changed a verdict.")


def copes(subject: Subject) -> None:
    """Answers, or raises InputError, on awkward tables"""
    for name, dataset in _awkward(subject):
        try:
            with suppress(InputError):
                subject.answer(dataset)
        except Exception as error:
            raise ContractError(f"With {name}: {type(error).__name__}: {error}") from error


CHECKS = (answers, repeats, forgets, leaves_input_alone, ignores_names, copes)


def _awkward(subject: Subject) -> Iterator[tuple[str, Dataset]]:
    yield "two variables", subject.dataset(n_variables=2)
    yield "two contexts", subject.dataset(n_contexts=2, latent_shifts=1)
    yield "no edges and no confounder", subject.dataset(edge_probability=0, n_latents=0)
    dataset = subject.dataset()
    data = dataset.data
    blocks = {
        name: data.values[rows][: 12 + 13 * index]
        for index, (name, rows) in enumerate(zip(data.contexts, data.slices, strict=True))
    }
    yield (
        "small, unequal contexts",
        replace(dataset, data=MultiContextData.from_arrays(blocks, data.variables)),
    )
    values = np.array(data.values)
    for column, levels in enumerate((2, 3)):
        values[:, column] = np.floor(levels * data.ranks(data.variables[column]))
    kinds = (Kind.DISCRETE, Kind.CATEGORICAL, *data.kinds[2:])
    yield (
        "a binary and a categorical column",
        replace(dataset, data=replace(data, values=values, kinds=kinds)),
    )


def _renamed(dataset: Dataset, new: dict[str, str]) -> Dataset:
    """Return the data set under new names, with its rows, columns and contexts in reverse."""

    def named(value: object) -> object:
        if isinstance(value, dict):
            return {named(key): named(inner) for key, inner in value.items()}
        if isinstance(value, tuple | frozenset):
            return type(value)(map(named, value))
        if isinstance(value, Question):
            return Question(
                new[value.treatment], new[value.outcome], tuple(new[name] for name in value.adjust)
            )
        if isinstance(value, Graph):
            return Graph(map(new.__getitem__, value.nodes), ((new[a], new[b]) for a, b in value.edges))
        return new.get(value, value) if isinstance(value, str) else value

    data = dataset.data
    variables, contexts = (
        tuple(new[name] for name in names[::-1]) for names in (data.variables, data.contexts)
    )
    turned = MultiContextData(
        data.values[::-1, ::-1], variables, contexts, data.sizes[::-1], data.kinds[::-1]
    )
    truth = Truth(**{name: named(value) for name, value in vars(dataset.truth).items()})  # type: ignore[arg-type]
    return Dataset(turned, truth, named(dataset.targets))  # type: ignore[arg-type]
