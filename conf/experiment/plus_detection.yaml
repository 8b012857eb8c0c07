# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+ against the baselines
description: >-
  Eq. 3 with 10 variables, 10 contexts of 500 rows and one latent, and then settings with more latents or where
  shifts say nothing. Each baseline runs in its best variant.
methods: [plus_dag, all_pairs]
metrics: [f1, mcc, fpr]
method:
  jci_fci_nonparametric: {use: jci_fci, test: nonparametric, depth: 2, label: "JCI-FCI, nonparametric"}
panels:
  base:
    cases: {base: {}}
    methods:
      - plus_dag
      - plus_class
      - plus_none
      - coco
      - coco_oracle_dag
      - jci_fci
      - jci_fci_nonparametric
      - fci_pooled
      - fci_best_context
      - cnf1_soft
      - cnf2
      - cnf3
      - all_pairs
  others:
    cases:
      2 latents: {n_latents: 2}
      3 latents: {n_latents: 3}
      latent never shifts: {latent_shifts: 0}
      3 contexts: {n_contexts: 3}
      2 contexts: {n_contexts: 2, latent_shifts: 1}
report: experiments.report.plus.detection
quick:
  repetitions: 2
  generator: {n_variables: 6, n_rows: 100}
  panels:
    base: {methods: [plus_dag, plus_class, plus_none, coco_oracle_dag, fci_pooled, all_pairs]}
