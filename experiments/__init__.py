"""Commands, experiments and reports. The only package that knows Hydra."""
