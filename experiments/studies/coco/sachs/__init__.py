"""The CoCo paper's study of the protein signalling data of Sachs et al. (2005)."""
