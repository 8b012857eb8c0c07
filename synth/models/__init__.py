"""The structural causal models from which the generators of CoCo and CNF draw their rows."""
