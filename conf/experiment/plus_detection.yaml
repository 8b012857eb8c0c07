# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+ against the baselines
description: >-
  Eq. 3 with 10 variables, 10 contexts of 500 rows and one latent, and then settings with more latents or where
  shifts say nothing.
methods: [plus_dag, all_pairs]
metrics: [f1, mcc, fpr]
panels:
  base:
    cases: {base: {}}
    methods: [plus_dag, plus_class, plus_none, coco, jci_fci, all_pairs]
  others:
    repetitions: 100
    cases:
      2 latents: {n_latents: 2}
      3 latents: {n_latents: 3}
      latent never shifts: {latent_shifts: 0}
      3 contexts: {n_contexts: 3}
      2 contexts: {n_contexts: 2, latent_shifts: 1}
report: experiments.studies.plus.tables.detection
quick:
  repetitions: 2
  generator: {n_variables: 6, n_rows: 100}
  panels:
    base: {methods: [plus_dag, plus_class, plus_none, coco, all_pairs]}
    others: {repetitions: 1}
