# @package _global_
title: CoCo+ on the settings of CoCo's Fig. 2
description: From four variables up, on the protocols offset and released. Both methods are told the equivalence class.
repetitions: 10
generator: {use: eq3}
methods: [coco_plus, coco]
method: {coco_plus: {knowledge: class}}
metrics: [f1, fpr]
grid: {protocol: [offset, released]}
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
report: experiments.studies.plus.tables.fig2
quick:
  repetitions: 2
  points: 2
  generator: {n_rows: 100}
  panels: {variables: null, observed_shifts: null, latent_shifts: null, latents: null}
