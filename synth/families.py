"""Generator families beyond Eq. 3, so that no method is judged on one kind of data alone."""

from dataclasses import dataclass

from numpy.random import Generator

from coco.errors import require_choice
from coco.graph import Graph
from synth.eq3 import Eq3
from synth.models import variants
from synth.models.additive import Model
from synth.structure import child_sets, scale_free

FAMILIES: dict[str, type[Model]] = {
    "linear": variants.LinearGaussian,
    "interacting": variants.Interacting,
    "smooth": variants.Smooth,
    "heteroscedastic": variants.Heteroscedastic,
    "non_additive": variants.NonAdditive,
    "heavy_tailed": variants.HeavyTailed,
    "precise": variants.Precise,
    "discrete": variants.Discrete,
    "unequal": variants.Unequal,
    "scale_free": Model,
    "overlapping": Model,
}


@dataclass(frozen=True)
class Family(Eq3):
    """Eq. 3 with one thing changed: the mechanisms, the graph or the child sets.

    Parameters
    ----------
    family : str
        A key of `FAMILIES`, which docs/generators.md describes. All other parameters are those of `Eq3`.

    Examples
    --------
    >>> from numpy.random import default_rng
    >>> data = Family(family="discrete", n_variables=3).sample(default_rng(0)).data
    >>> [kind.value for kind in data.kinds]
    ['discrete', 'categorical', 'continuous']
    """

    family: str = "interacting"

    def __post_init__(self) -> None:
        require_choice("family", self.family, FAMILIES)
        if self.family == "overlapping":
            object.__setattr__(self, "overlap", True)
        super().__post_init__()

    def draw(self, rng: Generator) -> Model:
        return FAMILIES[self.family](**vars(super().draw(rng)))

    def _structure(self, variables: tuple[str, ...], rng: Generator) -> tuple[Graph, list[tuple[str, ...]]]:
        if self.family != "scale_free":
            return super()._structure(variables, rng)
        graph = scale_free(variables, self.edge_probability, rng)
        return graph, child_sets(variables, self.n_latents, self.overlap, rng)
