# @package _global_
title: Sachs, sensitivity
description: >-
  CoCo-G* on the Sachs data with PKC hidden, as the reference graph, the levels and the rows change.
  The experiment kci repeats it with the kernel tests.
repetitions: 1
generator: {use: sachs, hide: PKC}
methods: [coco_oracle_dag]
grid:
  graph: [cdt, consensus]
panels:
  changes:
    cases:
      as in Fig. 3: {}
      without the condition ly: {copies: drop}
      PKC left in data and graph: {hide: null}
      shift tests at 1e-6: {method.coco_oracle_dag.shift_alpha: 1.0e-6}
  levels:
    cases:
      shift tests uncorrected: {method.coco_oracle_dag.correction: none}
      shift tests at 0.5, uncorrected: {method.coco_oracle_dag: {shift_alpha: 0.5, correction: none}}
      shift tests at 1e-3: {method.coco_oracle_dag.shift_alpha: 1.0e-3}
      shift tests at 1e-12: {method.coco_oracle_dag.shift_alpha: 1.0e-12}
      shift tests at 1e-24: {method.coco_oracle_dag.shift_alpha: 1.0e-24}
      Z-test at 0.01: {method.coco_oracle_dag.alpha: 0.01}
      Z-test at 0.2: {method.coco_oracle_dag.alpha: 0.2}
      exact permutation test: {method.coco_oracle_dag.agreement: exact}
  fewer_rows:
    repetitions: 20
    cases:
      100 rows a condition: {n_rows: 100}
compute:
  repeated_values: {use: experiments.paper.illustrations.repeated_values}
report: experiments.studies.coco.sachs.figures.sensitivity
quick:
  panels: {levels: null}
