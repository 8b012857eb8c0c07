# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+, its parts and wrong graphs
description: >-
  Each part is turned off in the setting that it is meant for. Then the method is given a DAG with one edge
  missing, added or reversed.
repetitions: 100
methods: [plus_dag]
metrics: [f1, fpr, alarm]
method:
  untraced: {use: coco_plus, knowledge: dag, trace: false, label: No model of the hidden variable}
  not_across: {use: coco_plus, knowledge: dag, across_edges: false, label: No tests across edges}
  no_allowance: {use: coco_plus, knowledge: dag, allow_misfit: false, label: No allowance for misfit}
  missing: {use: coco_plus, knowledge: dag_missing_edge, label: Edge missing}
  extra: {use: coco_plus, knowledge: dag_extra_edge, label: Edge added}
  reversed: {use: coco_plus, knowledge: dag_reversed_edge, label: Edge reversed}
  missing_kept: {use: coco_plus, knowledge: dag_missing_edge, repair: false, label: "Edge missing, no repair"}
  reversed_kept: {use: coco_plus, knowledge: dag_reversed_edge, repair: false, label: "Edge reversed, no repair"}
panels:
  one:
    cases: {1 latent: {}}
    methods: [plus_dag, untraced, not_across, missing, extra, reversed]
  two:
    cases: {2 latents: {n_latents: 2}}
    methods: [plus_dag, untraced]
  none:
    cases: {no latent: {n_latents: 0}}
    methods: [plus_dag, missing, missing_kept, extra, reversed, reversed_kept]
  precise:
    set: {generator: family}
    cases: {"no latent, precise": {n_latents: 0, family: precise}}
    methods: [plus_dag, no_allowance]
quick: {repetitions: 1, generator: {n_variables: 4, n_rows: 100}}
