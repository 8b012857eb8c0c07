"""Reads the command line and the YAML files into checked experiments, methods and generators."""
