# @package _global_
defaults: [shared/released, _self_]
title: CoCo, Fig. 5
description: >-
  Power and false-positive rate of the Z-test on the true partitions, as one parameter at a time leaves the
  base point of 10 contexts, 10 variables, 1 latent, 1 shift of each variable and 2 of the latent.
generator: {n_variables: 10}
methods: [coco_oracle_partitions]
metrics: [recall, fpr]
panels:
  eq3_contexts:
    grid: &contexts {n_contexts: [3, 4, 5, 6, 7, 8, 9, 10, 15, 20]}
  eq3_variables:
    grid: &variables {n_variables: [2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20]}
  eq3_observed_shifts:
    grid: &observed_shifts {observed_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  eq3_latents:
    grid: &latents {n_latents: [0, 1, 2, 3, 4, 5]}
  eq3_latent_shifts:
    grid: &latent_shifts {latent_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  released_contexts:
    <<: &released {set: {protocol: released}, methods: [coco_oracle_partitions_released]}
    grid: *contexts
  released_variables: {<<: *released, grid: *variables}
  released_observed_shifts: {<<: *released, grid: *observed_shifts}
  released_latents: {<<: *released, grid: *latents}
  released_latent_shifts: {<<: *released, grid: *latent_shifts}
report: experiments.studies.coco.synthetic.fig5
quick:
  generator: {n_rows: 100}
