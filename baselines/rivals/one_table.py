"""Methods that find hidden causes in one table, with no graph: RCD, RLCD, CAM-UV and ParceLiNGAM."""

import subprocess
import warnings
import zlib
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import combinations
from pathlib import Path
from typing import Any, ClassVar, Literal
from unittest.mock import patch

import numpy as np
from joblib import Parallel
from numpy.random import Generator

from baselines.program import Program
from coco.data import Kind, MultiContextData
from coco.detection import Detection, Finding
from coco.errors import require_choice, require_count, require_level
from coco.knowledge import Knowledge, Need, PairSet, pairs_within
from coco.third_party import require_package, seeded_globally


@dataclass(frozen=True)
class _OneTable:
    """A method that knows nothing of contexts, and gives verdicts without scores."""

    contexts: Literal["pooled", "largest"] = "pooled"
    max_rows: int | None = 500  # drawn at random, since kernel tests take time and memory in rows²
    allows_dependent_rows: bool = False  # give verdicts on such rows too, as if they were independent

    name: ClassVar[str]
    needs: ClassVar[frozenset[Need]] = frozenset()

    def __post_init__(self) -> None:
        require_choice("contexts", self.contexts, ("pooled", "largest"))
        if self.max_rows is not None:
            require_count("max_rows", self.max_rows, 10)
        for name, value in vars(self).items():
            if name.endswith("alpha"):
                require_level(name, value)

    def find_pairs(self, table: MultiContextData, rng: Generator) -> PairSet:
        """Return the pairs that the authors' package calls confounded."""
        raise NotImplementedError

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        rows = np.arange(len(data.values))
        if self.contexts == "largest":
            rows = rows[data.slices[np.argmax(data.sizes)]]
        if self.max_rows and len(rows) > self.max_rows:
            rows = np.sort(rng.choice(rows, self.max_rows, replace=False))
        varying = [name for name in data.variables if np.ptp(data.column(name)[rows]) > 0]
        flagged: PairSet = frozenset()
        if len(varying) > 1:
            blocks = {"all": data.select(varying).values[rows]}
            # RCD and RLCD take means of empty lists on the way, about which a user can do nothing.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                flagged = self.find_pairs(MultiContextData.from_arrays(blocks, varying), rng)
        findings = (
            Finding(a, b, confounded=frozenset((a, b)) in flagged)
            if a in varying and b in varying
            else Finding(a, b, note="One of the two is constant in the rows that were used.")
            for a, b in combinations(data.variables, 2)
        )
        source = "all contexts together" if self.contexts == "pooled" else "the largest context"
        notes = [f"{self.name} used {len(rows):,} rows of {source}."]
        if Kind.CATEGORICAL in data.kinds:
            notes.append(f"{self.name} is not made for categories, and took their codes as numbers.")
        return Detection(tuple(findings), notes=tuple(notes))


@dataclass(frozen=True)
class Rcd(_OneTable):
    """RCD (Maeda and Shimizu, 2020), from causal-learn. It assumes linear, non-Gaussian data."""

    cor_alpha: float = 0.01
    ind_alpha: float = 0.01

    name: ClassVar[str] = "rcd"

    def warm_up(self) -> None:
        import_module("causallearn.search.FCMBased.lingam")

    def find_pairs(self, table: MultiContextData, rng: Generator) -> PairSet:
        from causallearn.search.FCMBased.lingam import RCD

        model = RCD(cor_alpha=self.cor_alpha, ind_alpha=self.ind_alpha).fit(np.array(table.values))
        marked = np.argwhere(np.isnan(model.adjacency_matrix_))
        return pairs_within((table.variables[a], table.variables[b]) for a, b in marked)


@dataclass(frozen=True)
class Rlcd(_OneTable):
    """RLCD (Dong et al., 2024), from causal-learn. The observed neighbours of a latent are confounded."""

    max_rows: int | None = None  # it needs only the covariances
    alpha: float = 0.01

    name: ClassVar[str] = "rlcd"

    def warm_up(self) -> None:
        import_module("causallearn.search.HiddenCausal.RLCD")

    def find_pairs(self, table: MultiContextData, rng: Generator) -> PairSet:
        from causallearn.search.HiddenCausal.RLCD import RLCD, RLCD_alg

        with (
            seeded_globally(rng),
            # RLCD walks through sets of covers, whose order would follow PYTHONHASHSEED.
            patch.object(RLCD_alg.Cover, "__hash__", _stable_hash),
            # It would start a process on every core, which neither these settings nor a run's clock reach.
            patch.object(RLCD_alg, "Parallel", lambda **_: Parallel(n_jobs=1)),
        ):
            adjacency = RLCD(np.array(table.values), alpha_dict=dict.fromkeys(range(4), self.alpha)).adjacency
        count = len(table.variables)
        # A latent's row has -1 at its children and at the ends of its undirected edges.
        children = (np.flatnonzero(row[:count] == -1) for row in adjacency[count:])
        return pairs_within([table.variables[index] for index in indices] for indices in children)


def _stable_hash(cover: Any) -> int:
    return zlib.crc32("".join(sorted(cover.vars)).encode())


@dataclass(frozen=True)
class _Lingam(_OneTable):
    """A model of the package lingam. That needs an older SciPy, so uv gives it an environment of its own."""

    alpha: float = 0.01

    model: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        require_package("uv")

    def warm_up(self) -> None:
        _build_environment()

    def find_pairs(self, table: MultiContextData, rng: Generator) -> PairSet:
        command = (*_uv_command("run"), self.model, str(self.alpha), "{data}", "{seed}", "{out}")
        return Program(command, name=self.name).detect(table, Knowledge(), rng=rng).flagged


@dataclass(frozen=True)
class CamUv(_Lingam):
    """CAM-UV (Maeda and Shimizu, 2021). It assumes additive, nonlinear mechanisms."""

    name: ClassVar[str] = "camuv"
    model: ClassVar[str] = "CAMUV"


@dataclass(frozen=True)
class ParceLingam(_Lingam):
    """ParceLiNGAM (Tashiro et al., 2014). The variables that it cannot order count as confounded."""

    alpha: float = 0.1

    name: ClassVar[str] = "parce_lingam"
    model: ClassVar[str] = "BottomUpParceLiNGAM"


@cache
def _build_environment() -> None:
    """Install lingam, which takes about a minute the first time, so that no run pays for it."""
    subprocess.run([*_uv_command("sync"), "--compile-bytecode"], check=True)


def _uv_command(action: str) -> tuple[str, ...]:
    """Return the command that builds (`sync`) or runs (`run`) the script which calls lingam."""
    from uv import find_uv_bin

    script = Path(__file__).with_name("lingam_script.py")
    return find_uv_bin(), action, "--quiet", "--script", str(script)
