"""From the command line and YAML files to checked experiments, methods and generators."""
