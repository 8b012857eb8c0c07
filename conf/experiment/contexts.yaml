# @package _global_
title: CoCo against the number of contexts
description: >-
  CoCo given the equivalence class, given the true DAG (G*) and given the true partitions (Π*), on five
  variables with one hidden confounder.
methods: [coco, coco_oracle_dag, coco_oracle_partitions, all_pairs]
grid:
  n_contexts: [3, 4, 5, 6, 7, 8, 9, 10, 15, 20]
quick:
  repetitions: 5
  points: 4
