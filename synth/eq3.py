"""CoCo's generator: Eq. 3 on random DAGs with latent confounders."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coco.arrays import Ints
from coco.errors import InputError, require_choice, require_count, require_probability
from coco.graph import Graph
from coco.knowledge import Truth, pairs_within
from coco.limits import check_size
from coco.partitions import named, refine
from synth.dataset import Dataset
from synth.models.additive import FUNCTIONS, Mechanism, Model
from synth.structure import child_sets, cut, erdos_renyi

PROTOCOLS = {
    "eq3": (),
    "offset": ("intercepts",),
    "released": (
        "shared_noise",
        "fixed_latent",
        "ordered_partitions",
        "optional_shifts",
        "simple_mechanisms",
    ),
}
LEAST_COUNTS = {
    "n_contexts": 1,
    "n_variables": 1,
    "n_rows": 2,
    "n_latents": 0,
    "observed_shifts": 0,
    "latent_shifts": 0,
}


@dataclass(frozen=True)
class Eq3:
    """CoCo's generator, which draws data by its Eq. 3 on a random DAG.

    The equation is X_j = Σ_i ω_ij f_ij(X_i) + σ_j N_j. A shift redraws ω, σ and the shape of the noise. The
    last six parameters are switches, and one that is left at None is as the protocol has it.

    Parameters
    ----------
    protocol : {"eq3", "offset", "released"}
        `eq3` follows the paper's text, `offset` makes every shift detectable, and `released` follows the
        authors' program.
    n_contexts, n_variables, n_latents, n_rows : int
        The numbers of contexts, observed variables, hidden causes, and rows in each context.
    observed_shifts, latent_shifts : int
        How often each variable's mechanism changes. s shifts make s + 1 groups of contexts.
    edge_probability : float
        The chance of an edge between two observed variables.
    overlap : bool
        Whether two hidden causes may share a child.
    standardise : bool
        False gives the literal Eq. 3, whose chains of cubes grow without bound.
    intercepts : bool, optional
        The groups' means lie two noise scales apart.
    shared_noise : bool, optional
        One noise vector serves all contexts of a group.
    fixed_latent : bool, optional
        A hidden cause never shifts, and its children's mechanisms do instead.
    ordered_partitions : bool, optional
        All partitions cut the same ordering of the contexts.
    optional_shifts : bool, optional
        An observed variable has its shifts, or none, with equal chance.
    simple_mechanisms : bool, optional
        The noise is Gaussian, all edges have one function, and each group has one weight.

    Examples
    --------
    >>> Eq3(n_contexts=4, n_rows=50).sample(np.random.default_rng(0)).data.values.shape
    (200, 5)
    """

    protocol: str = "eq3"
    n_contexts: int = 10
    n_variables: int = 5
    n_latents: int = 1
    n_rows: int = 500
    observed_shifts: int = 1
    latent_shifts: int = 2
    edge_probability: float = 0.3
    overlap: bool = False
    standardise: bool = True
    intercepts: bool | None = None
    shared_noise: bool | None = None
    fixed_latent: bool | None = None
    ordered_partitions: bool | None = None
    optional_shifts: bool | None = None
    simple_mechanisms: bool | None = None

    def __post_init__(self) -> None:
        require_choice("protocol", self.protocol, PROTOCOLS)
        for name, least in LEAST_COUNTS.items():
            require_count(name, getattr(self, name), least)
        for name in ("overlap", "standardise", "intercepts", *PROTOCOLS["released"]):
            if getattr(self, name) not in (True, False, None):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        require_probability("edge_probability", self.edge_probability)
        check_size(rows=self.n_rows * self.n_contexts, variables=self.n_variables, contexts=self.n_contexts)
        for name in ("observed_shifts", "latent_shifts") if self.n_latents else ("observed_shifts",):
            shifts = getattr(self, name)
            if shifts >= self.n_contexts:
                raise InputError(
                    f"{name}={shifts} needs at least {shifts + 1} contexts, but n_contexts={self.n_contexts}."
                )
        needed = 2 * (min(self.n_latents, 1) if self.overlap else self.n_latents)
        if self.n_variables < needed:
            raise InputError(
                f"n_latents={self.n_latents} needs at least {needed} variables, since a latent has two or "
                f"more children, but n_variables={self.n_variables}."
            )

    def is_on(self, switch: str) -> bool:
        """Return the switch's own value, or else the protocol's."""
        chosen = getattr(self, switch)
        return switch in PROTOCOLS[self.protocol] if chosen is None else chosen

    def sample(self, rng: Generator) -> Dataset:
        model = self.draw(rng)
        return Dataset(model.simulate(rng), model.truth)

    def draw(self, rng: Generator) -> Model:
        """Draw the graph, the shifts and the mechanisms, but no rows yet."""
        variables = tuple(f"X{index + 1}" for index in range(self.n_variables))
        contexts = tuple(f"c{index + 1}" for index in range(self.n_contexts))
        graph, sets = self._structure(variables, rng)
        latents = {f"Z{index + 1}": children for index, children in enumerate(sets)}
        own = self._partitions(variables, tuple(latents), rng)

        only_function = str(rng.choice(["square", "sinc", "tanh"]))
        mechanisms = {name: self._latent(own[name], rng) for name in latents}
        oracle = {}
        for name in variables:
            hidden = tuple(latent for latent, children in latents.items() if name in children)
            oracle[name] = refine(own[name], *(own[latent] for latent in hidden))
            functions = {
                parent: only_function if self.is_on("simple_mechanisms") else str(rng.choice(list(FUNCTIONS)))
                for parent in graph.parents(name) + hidden
            }
            groups = oracle[name] if self.is_on("fixed_latent") else own[name]
            mechanisms[name] = self._mechanism(groups, functions, rng)
        truth = Truth(
            graph,
            pairs_within(sets),
            latents=latents,
            own_partitions={name: named(labels, contexts) for name, labels in own.items()},
            oracle_partitions={name: named(labels, contexts) for name, labels in oracle.items()},
        )
        return Model(mechanisms, truth, contexts, self.n_rows, self.standardise, self.is_on("shared_noise"))

    def _structure(self, variables: tuple[str, ...], rng: Generator) -> tuple[Graph, list[tuple[str, ...]]]:
        """Draw the DAG, and the children of each latent."""
        graph = erdos_renyi(variables, self.edge_probability, rng)
        return graph, child_sets(variables, self.n_latents, self.overlap, rng)

    def _partitions(
        self, variables: tuple[str, ...], latents: tuple[str, ...], rng: Generator
    ) -> dict[str, Ints]:
        """Draw each variable's group in each context, from its own shifts alone."""
        shifts = dict.fromkeys(latents, self.latent_shifts)
        for name in variables:
            shifts[name] = 0 if self.is_on("optional_shifts") and rng.random() < 0.5 else self.observed_shifts
        common = rng.permutation(self.n_contexts)
        return {
            name: cut(common if self.is_on("ordered_partitions") else rng.permutation(common), count, rng)
            for name, count in shifts.items()
        }

    def _latent(self, groups: Ints, rng: Generator) -> Mechanism:
        """Draw the mechanism of a hidden cause."""
        if not self.is_on("fixed_latent"):
            return self._mechanism(groups, {}, rng)
        scale, mean, spread = rng.uniform([5, 0, 0], [20, 20, 10])[:, None]
        one_group = np.zeros_like(groups)
        return Mechanism(one_group, {}, np.empty((1, 0)), scale * mean, scale * spread, np.array([False]))

    def _mechanism(self, groups: Ints, functions: dict[str, str], rng: Generator) -> Mechanism:
        """Draw the weights and the noise of each group of contexts."""
        count = int(groups.max()) + 1
        weights = rng.uniform(0.5, 2.5, (count, len(functions)))
        scales = rng.uniform(1, 3, count)
        uniform_noise = rng.random(count) < 0.5
        if self.is_on("simple_mechanisms"):
            weights[:] = weights[:, :1].cumsum(axis=0)
            uniform_noise[:] = False
        step = 2 * float(scales.mean()) if self.is_on("intercepts") else 0.0
        return Mechanism(
            groups, functions, weights, step * np.arange(count, dtype=float), scales, uniform_noise
        )
