# @package _global_
title: Benchmark on the light tunnel
description: >-
  Each variable with two or more children is hidden in turn, from the data and from the graph. The three colours
  are the clean cases among them.
inputs: [folder]
folder: ??? # holds data.csv, edges.csv and interventions.csv
generator:
  use: table
  data: ${folder}/data.csv
  graph: ${folder}/edges.csv
  targets: ${folder}/interventions.csv
  context: context
  independent: true # the inputs of each row were drawn anew
panels:
  all:
    grid: {hide: hideable}
  colours:
    grid: {hide: [red, green, blue]}
methods:
  [coco, coco_oracle_dag, coco_plus, jci_fci, fci_pooled, fci_best_context, cnf1, cnf1_soft, cnf2, cnf3, all_pairs]
metrics: [f1, mcc, auroc]
repetitions: 1
report: experiments.report.benchmark.draw
