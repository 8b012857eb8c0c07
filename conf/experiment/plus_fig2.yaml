# @package _global_
title: CoCo+ on the settings of CoCo's Fig. 2
description: >-
  From four variables up, on the protocols eq3 and offset. CoCo+ and CoCo are told the equivalence class; the
  FCI methods find more confounded pairs without it, so they run without.
repetitions: 20
generator: {use: eq3}
methods: [coco_plus, coco, jci_fci, fci_pooled, all_pairs]
metrics: [f1]
grid: {protocol: [eq3, offset]}
panels:
  contexts:
    grid: {n_contexts: [3, 4, 5, 6, 7, 8, 9, 10, 15, 20]}
  variables:
    grid: {n_variables: [4, 5, 6, 7, 8, 9, 10, 15, 20]}
  observed_shifts:
    zip:
      observed_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      latent_shifts: [1, 2, 3, 4, 5, 6, 7, 8, 9, 9]
  latent_shifts:
    set: {observed_shifts: 0}
    grid: {latent_shifts: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  latents:
    set: {n_variables: 10}
    grid: {n_latents: [1, 2, 3, 4, 5]}
report: experiments.report.plus.fig2
quick:
  repetitions: 2
  points: 2
  generator: {n_rows: 100}
  methods: [coco_plus, fci_pooled, all_pairs]
  panels: {variables: null, observed_shifts: null, latent_shifts: null, latents: null}
