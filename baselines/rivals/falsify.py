"""MINT and HGIC (Karlsson and Krijthe, 2025 and 2023), from their package causal-falsify."""

import os
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import combinations
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Answer, Detection, Finding
from coco.errors import require_count, require_level
from coco.knowledge import Knowledge, Need
from coco.third_party import require_package, seeded_globally

LEAST_VARIED_ROWS = 10  # a bootstrap sample misses all of them with a chance below exp(-10)


@dataclass(frozen=True)
class _Falsification:
    """A test of one treatment and one outcome. It has no verdict on any other pair."""

    alpha: float = 0.05
    allows_dependent_rows: bool = False  # give a verdict on such rows too, as if they were independent

    name: ClassVar[str]
    needs: ClassVar[frozenset[Need]] = frozenset({Need.CONTEXTS, Need.QUESTION})

    def __post_init__(self) -> None:
        require_package("causal_falsify")
        require_level("alpha", self.alpha)

    def warm_up(self) -> None:
        import_module(f"causal_falsify.algorithms.{self.name}")

    def algorithm(self, frame: pd.DataFrame, seed: int) -> Any:
        """Return the package's own object, with this method's settings."""
        raise NotImplementedError

    @property
    def smallest_pvalue(self) -> float:
        return 0.0

    def usable_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        question = knowledge.question
        assert question is not None
        pair = (question.treatment, question.outcome)
        covariates = {f"X{index}": data.column(name) for index, name in enumerate(question.adjust)}
        roles = {"T": data.column(pair[0]), "Y": data.column(pair[1]), "S": data.context_index}
        frame = self.usable_rows(pd.DataFrame(covariates | roles))
        try:
            with seeded_globally(rng) as seed:
                pvalue = float(self.algorithm(frame, seed).test(frame, list(covariates), "T", "Y", "S"))
        except (ValueError, AssertionError) as error:  # too few contexts or rows, or a singular fit
            reason = f"{self.name} cannot test this data: {str(error).splitlines()[0]}"
            answer, finding = Answer(*pair, "cannot_tell", reason=reason), Finding(*pair, note=reason)
        else:
            score, pvalue = 1 - pvalue, max(pvalue, self.smallest_pvalue)
            confounded = pvalue < self.alpha
            reason = f"This is the test of {self.name} at the level {self.alpha}."
            answer = Answer(*pair, "confounded" if confounded else "no_sign", pvalue, reason)
            finding = Finding(*pair, score, pvalue, confounded)
        untested = (
            Finding(a, b, note="Only the treatment and the outcome are tested.")
            for a, b in combinations(data.variables, 2)
            if {a, b} != finding.pair
        )
        return Detection((finding, *untested), question=answer)


@dataclass(frozen=True)
class Mint(_Falsification):
    """Tests whether the coefficients of the treatment's and the outcome's models correlate over contexts."""

    degree: int = 1  # of the polynomial features, unless the treatment or a covariate is binary
    logistic: bool = False  # for a treatment and an outcome of 0 and 1; about 30 times slower
    n_bootstraps: int = 200
    min_rows: int = 20  # smaller contexts are left out

    name: ClassVar[str] = "mint"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("degree", "n_bootstraps", "min_rows"):
            require_count(name, getattr(self, name), 1)

    @property
    def smallest_pvalue(self) -> float:
        """The package returns 0 where no bootstrap is as extreme, which claims more than they can show."""
        return 1 / (self.n_bootstraps + 1)

    def usable_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Leave out contexts where nearly all have one treatment: MINT stops if a bootstrap has no other."""
        varied = frame.groupby("S")["T"].transform(lambda values: len(values) - values.value_counts().max())
        return frame[varied >= LEAST_VARIED_ROWS]

    def algorithm(self, frame: pd.DataFrame, seed: int) -> Any:
        # Each batch of regressions waits inside JAX's thread pool, which must have threads to spare.
        os.environ.setdefault("PJRT_NPROC", str(max(os.cpu_count() or 1, 8)))
        import jax
        from causal_falsify.algorithms.mint import MINT
        from causal_falsify.utils.mint import bootstrapped_permutation_independence_test

        # On two cores, MINT can hang for good while JAX runs its two batches of regressions at once.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        # The square of a binary column equals the column, and MINT stops at the singular fit.
        has_binary = frame.drop(columns=["Y", "S"]).nunique().min() <= 2
        mint = MINT(
            "linear" if self.degree == 1 or has_binary else "poly",
            {"degree": self.degree},
            binary_treatment=self.logistic,
            binary_outcome=self.logistic,
            min_samples_per_env=self.min_rows,
            n_bootstraps=self.n_bootstraps,
        )
        # MINT has no seed, and would permute by the operating system's entropy.
        mint.run_bootstrapped_independence_test = partial(
            bootstrapped_permutation_independence_test, random_state=np.random.RandomState(seed)
        )
        return mint


@dataclass(frozen=True)
class Hgic(_Falsification):
    """Tests whether one row's treatment predicts another row's outcome. It needs 25 contexts."""

    test: Literal["kcit_rbf", "fisherz"] = "kcit_rbf"
    combination: Literal["tippett", "fisher", "stouffer"] = "tippett"

    name: ClassVar[str] = "hgic"

    def algorithm(self, frame: pd.DataFrame, seed: int) -> Any:
        from causal_falsify.algorithms.hgic import HGIC

        return HGIC(self.test, method_pval_combination=self.combination)
