# What every experiment starts from. docs/sweeps.md describes the keys.
defaults:
  - _self_
  - experiment: ???
  - override hydra/hydra_logging: none # Hydra's own would show every library's INFO lines
  - override hydra/job_logging: none

out: null # results/<experiment>
seed: 0
repetitions: 20
size: full # or quick
jobs: null # all cores
dask: null # a scheduler's address
time_limit: 600 # seconds for one run
memory_limit: 4 # GB for one worker

generator:
  use: eq3
methods: []
method: {}
tuning: # for methods that have the key `tune`
  metric: mcc
  repetitions: 5
  panels: [] # all
  false_alarms: 1.0 # no bound
grid: {}
panels: {}
only: []
compute: {}
parts: []

title: null
description: null
metrics: [f1, mcc]
reference: null # the first method
report: null # the standard figures and tables
options: {}

points: null # thin every list of values to this many
quick:
  repetitions: 2
  points: 3

hydra:
  output_subdir: null
  job:
    chdir: false
