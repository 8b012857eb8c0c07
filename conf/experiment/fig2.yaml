# @package _global_
defaults: [shared/released, _self_]
title: CoCo, Fig. 2
description: >-
  Confounded pairs and causal edges found around the base point of 10 contexts, 5 variables, 1 latent, 1 shift of
  each variable and 2 of the latent. Three panels change a second parameter: with observed shifts, the latent has
  one more (at most 9); with latent shifts, nothing else shifts; with more latents, there are 10 variables.
methods:
  - coco
  - coco_oracle_dag
  - coco_oracle_partitions
  - jci_fci_strict_class
  - fci_pooled_strict_class
  - fci_best_context_strict_class
  - jci_fci
  - all_pairs
method:
  jci_fci: {label: "JCI-FCI, any possible edge", colour: "#882255"}
panels:
  eq3_contexts:
    grid: &contexts {n_contexts: [3, 4, 5, 6, 7, 8, 9, 10, 15, 20]}
  eq3_variables:
    grid: &variables {n_variables: [2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20]}
  eq3_observed_shifts:
    zip: &observed_shifts
      observed_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      latent_shifts: [1, 2, 3, 4, 5, 6, 7, 8, 9, 9]
  eq3_latent_shifts:
    set: {observed_shifts: 0}
    grid: &latent_shifts {latent_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  eq3_latents:
    set: {n_variables: 10}
    grid: &latents {n_latents: [1, 2, 3, 4, 5]}
  released_contexts:
    <<: &released
      set: {protocol: released}
      methods:
        - coco_oracle_count_released
        - coco_oracle_dag_count_released
        - coco_oracle_partitions_count_released
        - jci_fci_strict_class
        - fci_pooled_strict_class
        - fci_best_context_strict_class
        - jci_fci
        - all_pairs
    grid: *contexts
  released_variables: {<<: *released, grid: *variables}
  released_observed_shifts: {<<: *released, zip: *observed_shifts}
  released_latent_shifts: {<<: *released, set: {protocol: released, observed_shifts: 0}, grid: *latent_shifts}
  released_latents: {<<: *released, set: {protocol: released, n_variables: 10}, grid: *latents}
report: experiments.studies.coco.synthetic.fig2
quick:
  repetitions: 5
  points: 4
  generator: {n_rows: 200}
  panels:
    eq3_contexts: &few_contexts {grid: {n_contexts: [4, 6, 8, 10]}}
    eq3_variables: &few_variables {grid: {n_variables: [3, 4, 5, 6]}}
    eq3_latents: null
    released_contexts: *few_contexts
    released_variables: *few_variables
    released_latents: null
