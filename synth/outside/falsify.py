"""A treatment and an outcome in many contexts, from causal-falsify (Karlsson and Krijthe, 2025)."""

from dataclasses import dataclass

from numpy.random import Generator

from coco.data import MultiContextData
from coco.knowledge import Question
from coco.third_party import require_package
from synth.dataset import Dataset
from synth.linear.sites import question_truth


@dataclass(frozen=True)
class Falsify:
    """The treatment A, the outcome Y and five covariates. The defaults are those of the package."""

    n_contexts: int = 50
    n_rows: int = 100  # in each context; the package has no default for it
    degree: int = 1  # of the polynomial in the covariates
    outcome_shift: float = 0.0  # the standard deviation of the outcome's own intercept over the contexts
    confounded: bool = True

    def sample(self, rng: Generator) -> Dataset:
        require_package("causal_falsify")
        from causal_falsify.utils.simulate_data import simulate_data

        frame = simulate_data(
            self.n_rows,
            degree=self.degree,
            conf_strength=float(self.confounded),
            transportability_violation=self.outcome_shift,
            n_envs=self.n_contexts,
            seed=int(rng.integers(2**32)),
        )
        covariates = tuple(frame.columns.drop(["A", "Y", "S"]))
        truth = question_truth(Question("A", "Y", covariates), self.confounded)
        blocks = {f"c{index + 1}": rows[list(truth.graph.nodes)] for index, rows in frame.groupby("S")}
        return Dataset(MultiContextData.from_arrays(blocks, truth.graph.nodes), truth)
