"""Executes a plan on this machine, on a Dask cluster or through one of Hydra's launchers."""
