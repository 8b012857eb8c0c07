"""What every method promises, as checks that run in a worker process."""

import pickle
from collections.abc import Callable, Iterator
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
from experiments.harness.config.catalogue import DAGS
from experiments.harness.run.knowledge import knowledge_of
from experiments.harness.run.supervisor import Limits, Outcome, Worker
from experiments.harness.run.tasks import Bench, stream
from experiments.harness.store.records import prediction_text
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions


@dataclass(frozen=True)
class Subject:
    detector: Detector
    knowledge: str

    def dataset(self, seed: int = 0, **changes: int) -> Dataset:
        base = replace(Eq3(protocol="offset", n_contexts=6, n_variables=4, n_rows=80), **changes)  # type: ignore[arg-type]
        generator = HardInterventions(base) if Need.TARGETS in self.detector.needs else base
        dataset = generator.sample(np.random.default_rng(seed))
        *covariates, treatment, outcome = dataset.truth.graph.causal_order()
        question = Question(treatment, outcome, tuple(covariates))
        return replace(dataset, truth=replace(dataset.truth, question=question))

    def answer(self, dataset: Dataset, global_seed: int = 0) -> Detection:
        kind = "dag" if self.knowledge in DAGS else self.knowledge
        knowledge = knowledge_of(dataset, kind, stream(global_seed, 0))
        return run_detector(self.detector, dataset.data, knowledge, rng=np.random.default_rng(0))


def answers(subject: Subject) -> str:
    """Gives one valid finding for each pair"""
    return prediction_text(subject.answer(subject.dataset()))


def repeats(subject: Subject) -> None:
    """Takes its randomness from rng alone"""
    first, second = (deepcopy(subject).answer(subject.dataset(), seed) for seed in (0, 1))
    _require(first == second, "Two runs with the same rng differ. Draw from rng, and from nothing else.")


def forgets(subject: Subject) -> None:
    """Keeps nothing from one run to the next"""
    first, _, again = (subject.answer(subject.dataset(seed)) for seed in (0, 1, 0))
    _require(first == again, "The answer changed after a run on other data.")


def leaves_input_alone(subject: Subject) -> None:
    """Leaves its input unchanged"""
    dataset = subject.dataset()
    given = (canonical(dataset.data).values, dataset.targets, dataset.truth)
    values, *told = deepcopy(given)
    subject.answer(dataset)
    _require(
        np.array_equal(values, given[0]) and told == list(given[1:]), "It changed its input. Work on a copy."
    )


def ignores_names(subject: Subject) -> None:
    """Gives the same verdicts under other names and in another order"""
    for dataset in map(subject.dataset, range(2)):
        old = (*dataset.data.variables, *dataset.data.contexts)
        new = {name: f"é {len(old) - index}, $x" for index, name in enumerate(old)}
        before, after = subject.answer(dataset), subject.answer(_renamed(dataset, new))
        expected = {frozenset(map(new.get, pair)) for pair in before.flagged}
        _require(after.flagged == expected, "Renaming the variables and contexts changed a verdict.")


def copes(subject: Subject) -> None:
    """Answers, or raises InputError, on awkward tables"""
    for name, dataset in _awkward(subject):
        try:
            with suppress(InputError):
                subject.answer(dataset)
        except Exception as error:
            raise ContractError(f"With {name}: {type(error).__name__}: {error}") from error


@dataclass(frozen=True)
class Probe:
    check: Callable[[Subject], str | None]
    subject: Subject

    def __call__(self, bench: Bench) -> dict[str, str]:
        try:
            return {"output": self.check(self.subject) or ""}
        except ContractError as error:
            return {"status": "broken", "message": str(error)}


def breaches(subject: Subject, folders: list[str], limits: Limits) -> Iterator[tuple[str, str | None]]:
    """Each promise, with how the method breaks it or None. One that cannot answer is checked no further."""

    def outcome(worker: Worker, check: Callable[[Subject], str | None]) -> Outcome:
        return worker.call(pickle.dumps((Probe(check, subject), None)), limits)

    worker, other = Worker(folders, hash_seed=0), Worker(folders, hash_seed=1)
    try:
        first = outcome(worker, answers)
        yield str(answers.__doc__), first.get("message")
        if first["status"] != "ok":
            return
        for check in (repeats, forgets, leaves_input_alone, ignores_names, copes):
            yield str(check.__doc__), outcome(worker, check).get("message")
        differs = outcome(other, answers).get("output") != first["output"]
        advice = "The answer differs. Look for hash(), a loop over a set, or an unseeded generator."
        yield "Gives the same answer in another process", advice if differs else None
    finally:
        worker.stop()
        other.stop()


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ContractError(otherwise)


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
    """With the rows, the columns and the contexts in reverse."""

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
