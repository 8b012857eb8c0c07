"""Runs experiments: `config` reads them, `plan` lists their runs, `run` and `worker` compute those that the
`store` lacks. The modules `real` and `sachs` offer real data as generators.
"""
