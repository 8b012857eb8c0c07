# @package _global_
defaults: [shared/released, _self_]
title: CoCo, Fig. 4
description: Power of the Z-test on the true partitions of 20 contexts, for every number of shifts.
generator: {n_contexts: 20}
methods: [coco_oracle_partitions]
metrics: [recall, fpr]
panels:
  eq3_shifts:
    grid: &shifts
      observed_shifts: &all [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
      latent_shifts: *all
  released_shifts:
    set: {protocol: released}
    methods: [coco_oracle_partitions_released]
    grid: *shifts
report: experiments.studies.coco.synthetic.fig4
quick:
  points: 4
  generator: {n_rows: 100}
