"""The contract tests for generators."""

from copy import deepcopy

import numpy as np

from experiments.harness.check.checking import require, require_own_randomness
from experiments.harness.store.records import checksum, truth_text
from synth.dataset import DataGenerator, Dataset


def _check_output(generator: DataGenerator) -> str:
    dataset = generator.sample(np.random.default_rng(0))
    require(isinstance(dataset, Dataset), f"sample() returned {type(dataset).__name__}, not a Dataset.")
    variables, truth = set(dataset.data.variables), dataset.truth
    require(set(truth.graph.nodes) == variables, "The true graph's nodes must be the data's variables.")
    require(truth.graph.is_dag, "The true graph must be a DAG, with no edge listed both ways.")
    for pair in truth.confounded:
        is_pair = isinstance(pair, frozenset) and len(pair) == 2 and pair <= variables
        require(is_pair, "A confounded pair is a frozenset of two variables of the data. Use pairs_within.")
    return _text(dataset)


def _check_randomness(generator: DataGenerator) -> None:
    require_own_randomness(lambda: _check_output(deepcopy(generator)))


def _check_stateless(generator: DataGenerator) -> None:
    first, _, again = (_text(generator.sample(np.random.default_rng(seed))) for seed in (0, 1, 0))
    require(first == again, "The data changed after a draw with another seed.")


def _text(dataset: Dataset) -> str:
    return checksum(dataset) + truth_text(dataset.truth)


CHECKS = {
    "Gives a data set whose truth is about its variables": _check_output,
    "Takes its randomness from rng alone": _check_randomness,
    "Keeps nothing from one data set to the next": _check_stateless,
}
