# @package _global_
title: CoCo+, false alarms on the arena's simulated tasks
description: The share of clean data sets in which any pair is flagged, given the DAG or the roles.
repetitions: 200
generator: {use: arena, confounded: false}
methods: [coco_plus]
metrics: [alarm]
panels:
  dag:
    set: {method.knowledge: dag}
    grid:
      task:
        [asia, sachs_network, child, insurance, alarm, ecoli70, magic_niab, sempler_noise, sempler_shift,
         gcastle_mlp, gcastle_gp, gcastle_mim, gcastle_exp, eq3, offset, released, batch, shared_child,
         serial_07, serial_09, repeated, rare]
  roles:
    set: {method.knowledge: roles}
    grid:
      task:
        [falsify, falsify_few_contexts, falsify_few_rows, falsify_shifting, falsify_quadratic,
         sites, sites_many, sites_few, sites_binary]
report: experiments.studies.plus.tables.alarms_by_task
quick: {repetitions: 1, points: 2}
