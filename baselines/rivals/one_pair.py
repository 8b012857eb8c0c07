"""MINT and HGIC (Karlsson and Krijthe, 2025 and 2023), from their package causal-falsify."""

import os
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import combinations
from typing import ClassVar, Literal
from unittest.mock import patch

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Answer, Detection, Finding
from coco.errors import require_count, require_level
from coco.knowledge import Knowledge, Need
from coco.third_party import require_package, seeded_globally

LEAST_VARIED_ROWS = 10  # a bootstrap sample misses all of them with a chance below exp(-10)

# MINT wraps its regression in a new `partial` for each test, which JAX then compiles anew.
_reused_partial = cache(partial)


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

    def pvalue(self, frame: pd.DataFrame, covariates: list[str], seed: int) -> float:
        """Return the package's p-value for the treatment T and the outcome Y in the contexts S."""
        raise NotImplementedError

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        question = knowledge.question
        assert question is not None
        pair = (question.treatment, question.outcome)
        covariates = {f"X{index}": data.column(name) for index, name in enumerate(question.adjust)}
        roles = {"T": data.column(pair[0]), "Y": data.column(pair[1]), "S": data.context_index}
        try:
            with seeded_globally(rng) as seed:
                pvalue = float(self.pvalue(pd.DataFrame(covariates | roles), list(covariates), seed))
        except (ValueError, AssertionError) as error:  # too few contexts or rows, or a singular fit
            reason = f"{self.name} cannot test this data: {str(error).splitlines()[0]}"
            answer = Answer(*pair, "cannot_tell", reason=reason)
            finding = Finding(*pair, note=reason)
        else:
            confounded = pvalue < self.alpha
            reason = f"This is the test of {self.name} at the level {self.alpha}."
            answer = Answer(*pair, "confounded" if confounded else "no_sign", pvalue, reason)
            finding = Finding(*pair, 1 - pvalue, pvalue, confounded)
        untested = (
            Finding(a, b, note="Only the treatment and the outcome are tested.")
            for a, b in combinations(data.variables, 2)
            if {a, b} != finding.pair
        )
        return Detection((finding, *untested), question=answer)


@dataclass(frozen=True)
class Mint(_Falsification):
    """MINT tests whether the coefficients of the treatment's and outcome's models correlate over contexts."""

    degree: int = 1  # of the polynomial features, unless the treatment or a covariate is binary
    logistic: bool = False  # for a treatment and an outcome of 0 and 1; it is much slower
    n_bootstraps: int = 200
    min_rows: int = 20  # smaller contexts are left out

    name: ClassVar[str] = "mint"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("degree", "n_bootstraps", "min_rows"):
            require_count(name, getattr(self, name), 1)

    def pvalue(self, frame: pd.DataFrame, covariates: list[str], seed: int) -> float:
        # Each batch of regressions waits inside JAX's thread pool, which must have threads to spare.
        os.environ.setdefault("PJRT_NPROC", str(max(os.cpu_count() or 1, 8)))
        import jax
        from causal_falsify.algorithms import mint as package

        # On two cores, MINT can hang for good while JAX runs its two batches of regressions at once.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        # MINT stops at a singular fit, which a bootstrap sample with only one treatment gives.
        varied = frame.groupby("S")["T"].transform(lambda values: len(values) - values.value_counts().max())
        frame = frame[varied >= LEAST_VARIED_ROWS]
        # So does the square of a binary column, which equals the column.
        has_binary = frame[["T", *covariates]].nunique().min() <= 2
        mint = package.MINT(
            "linear" if self.degree == 1 or has_binary else "poly",
            {"degree": self.degree},
            binary_treatment=self.logistic,
            binary_outcome=self.logistic,
            min_samples_per_env=self.min_rows,
            n_bootstraps=self.n_bootstraps,
        )
        # MINT takes no seed. Its bootstrap samples are fixed, but its permutations would differ in each run.
        mint.run_bootstrapped_independence_test = partial(
            package.bootstrapped_permutation_independence_test, random_state=np.random.RandomState(seed)
        )
        with patch.object(package, "partial", _reused_partial):
            pvalue = mint.test(frame, covariates, "T", "Y", "S")
        # MINT returns 0 where no bootstrap sample is as extreme, which claims more than they can show.
        return max(pvalue, 1 / (self.n_bootstraps + 1))


@dataclass(frozen=True)
class Hgic(_Falsification):
    """HGIC tests whether one row's treatment predicts another row's outcome. It needs 25 contexts."""

    test: Literal["kcit_rbf", "fisherz"] = "kcit_rbf"
    combination: Literal["tippett", "fisher", "stouffer"] = "tippett"

    name: ClassVar[str] = "hgic"

    def pvalue(self, frame: pd.DataFrame, covariates: list[str], seed: int) -> float:
        from causal_falsify.algorithms.hgic import HGIC

        hgic = HGIC(self.test, method_pval_combination=self.combination)
        return hgic.test(frame, covariates, "T", "Y", "S")
