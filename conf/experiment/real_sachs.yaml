# @package _global_
title: Benchmark on the Sachs data
description: >-
  Each protein with two or more children is hidden in turn, from the data and from the graph, under both
  reference graphs. The condition ly is left out, because its values of Raf and Mek are copies.
generator: {use: sachs, copies: drop}
grid:
  graph: [cdt, consensus]
  hide: hideable
methods:
  [coco, coco_oracle_dag, coco_plus, jci_fci, fci_pooled, fci_best_context, cnf1, cnf1_soft, cnf2, cnf3, all_pairs]
metrics: [f1, mcc, auroc]
repetitions: 1
report: experiments.report.benchmark.draw
quick:
  points: 2
  methods: [coco, coco_plus, fci_pooled, all_pairs]
  generator: {n_rows: 200}
