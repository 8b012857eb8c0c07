"""Methods of other authors, run from their own packages, and plain residual correlation."""

from baselines.rivals.complete_dag import OnCompleteDag
from baselines.rivals.one_pair import Hgic, Mint
from baselines.rivals.one_table import CamUv, ParceLingam, Rcd, Rlcd
from baselines.rivals.residuals import ResidualCorrelation

__all__ = ["CamUv", "Hgic", "Mint", "OnCompleteDag", "ParceLingam", "Rcd", "ResidualCorrelation", "Rlcd"]
