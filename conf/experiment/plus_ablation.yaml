# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+ with wrong graphs
description: The method is given a DAG with one edge missing, added or reversed.
repetitions: 40
methods: [plus_dag, missing, extra, reversed]
metrics: [f1, fpr, alarm]
method:
  missing: {use: coco_plus, knowledge: dag_missing_edge, label: Edge missing}
  extra: {use: coco_plus, knowledge: dag_extra_edge, label: Edge added}
  reversed: {use: coco_plus, knowledge: dag_reversed_edge, label: Edge reversed}
panels:
  main:
    cases: {1 latent: {}, no latent: {n_latents: 0}}
quick: {repetitions: 1, generator: {n_variables: 4, n_rows: 100}}
