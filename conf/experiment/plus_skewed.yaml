# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+, false alarms on skewed variables
description: The share of clean data sets with any alarm, where the noise grows or shrinks with the mean.
repetitions: 100
generator: {use: synth.linear.Skewed, confounded: false}
methods: [plus_dag, plus_none]
metrics: [alarm]
panels:
  kinds:
    cases:
      concentrations: {kind: concentrations}
      counts: {kind: counts}
      durations: {kind: durations}
      shares: {kind: shares}
report: experiments.studies.plus.tables.alarms
quick: {repetitions: 1, generator: {n_rows: 30}}
