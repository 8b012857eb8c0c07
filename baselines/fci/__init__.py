"""FCI on pooled data, on the best single context, and with the context as a variable (JCI)."""

from baselines.fci.methods import FciBestContext, FciPooled, JciFci

__all__ = ["FciBestContext", "FciPooled", "JciFci"]
