# @package _global_
title: Benchmark on a table with a known graph
description: >-
  Each variable with two or more children is hidden in turn, from the data and from the graph. The pairs of its
  children are then the confounded ones.
inputs: [data, graph, context, targets]
data: ???
graph: ???
context: null
targets: null
generator:
  use: table
  data: ${data}
  graph: ${graph}
  context: ${context}
  targets: ${targets}
grid: {hide: hideable}
methods:
  [coco, coco_oracle_dag, coco_plus, jci_fci, fci_pooled, fci_best_context, cnf1, cnf1_soft, cnf2, cnf3, all_pairs]
metrics: [f1, mcc, auroc]
repetitions: 1
report: experiments.report.benchmark.draw
quick:
  generator: {n_rows: 200}
