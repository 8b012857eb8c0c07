# @package _global_
defaults: [shared/arena, _self_]
title: The search for the rivals' settings
description: >-
  On tuning seeds, and on none of the held-out tasks. The first candidate is the package's default. The
  choices stand in the experiment arena.
repetitions: 1
metrics: [f1, alarm] # MCC is not defined on one case of a lone pair
tuning: {metric: f1, repetitions: 2, false_alarms: 0.1}
method:
  residual_correlation: {tune: {alpha: [0.05, 0.001, 1.0e-6]}}
  mint: {tune: {degree: [1, 2]}}
  hgic: {tune: {test: [kcit_rbf, fisherz]}}
  rcd: {tune: {contexts: [pooled, largest], cor_alpha: [0.01, 1.0e-4], ind_alpha: [0.01, 1.0e-4]}}
  rlcd: {tune: {contexts: [pooled, largest], alpha: [0.01, 1.0e-4]}}
  camuv: {tune: {contexts: [pooled, largest], alpha: [0.01, 1.0e-4]}}
  parce_lingam: {tune: {contexts: [pooled, largest], alpha: [0.1, 0.001]}}
panels:
  dag:
    set: {method.knowledge: dag}
    grid: {task: [asia, child, alarm, sempler_noise, gcastle_mlp, eq3, shared_child, penguins], confounded: [true, false]}
    methods: [residual_correlation]
  roles:
    set: {method.knowledge: roles}
    grid: {task: [falsify_shifting, falsify_quadratic, sites, sites_binary], confounded: [true, false]}
    methods: [mint, hgic]
  none:
    set: {method.knowledge: none}
    grid: {task: [asia, sempler_noise, gcastle_mlp, eq3, shared_child, penguins], confounded: [true, false]}
    methods: [rcd, rlcd]
  none_slow:
    set: {method.knowledge: none}
    grid: {task: [sempler_noise, gcastle_mlp, eq3], confounded: [true, false]}
    methods: [camuv, parce_lingam]
