"""What every generator promises."""

from copy import deepcopy

import numpy as np

from experiments.harness.check.checking import require, require_own_randomness
from experiments.harness.store.records import checksum, truth_text
from synth.dataset import DataGenerator, Dataset


def samples(generator: DataGenerator) -> str:
    """Gives a data set whose truth is about its variables"""
    dataset = generator.sample(np.random.default_rng(0))
    require(isinstance(dataset, Dataset), f"sample() returned {type(dataset).__name__}, not a Dataset.")
    variables, truth = set(dataset.data.variables), dataset.truth
    require(
        set(truth.graph.nodes) == variables, "The true graph must have the data's variables as its nodes."
    )
    require(truth.graph.is_dag, "The true graph must be a DAG, with no edge listed both ways.")
    require(
        all(
            isinstance(pair, frozenset) and len(pair & variables) == len(pair) == 2
            for pair in truth.confounded
        ),
        "Each confounded pair must be a frozenset of two variables of the data. Use pairs_within.",
    )
    return _text(dataset)


def repeats(generator: DataGenerator) -> None:
    """Takes its randomness from rng alone"""
    require_own_randomness(lambda: samples(deepcopy(generator)))


def forgets(generator: DataGenerator) -> None:
    """Keeps nothing from one data set to the next"""
    first, _, again = (_text(generator.sample(np.random.default_rng(seed))) for seed in (0, 1, 0))
    require(first == again, "The data changed after a draw with another seed.")


def _text(dataset: Dataset) -> str:
    return checksum(dataset) + truth_text(dataset.truth)


CHECKS = (samples, repeats, forgets)
