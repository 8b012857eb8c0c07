# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+, false alarms
description: >-
  The share of data sets with no confounder in which any pair is flagged, in every generator family. The
  family with overlapping child sets is eq3 when there is no latent.
repetitions: 100
generator: {n_latents: 0, n_variables: 6}
methods: [plus_dag, plus_none]
metrics: [alarm]
panels:
  protocols:
    cases: {eq3: {}, offset: {protocol: offset}, released: {protocol: released}}
  families:
    set: {generator: family}
    cases:
      linear: {family: linear}
      interacting: {family: interacting}
      smooth: {family: smooth}
      heteroscedastic: {family: heteroscedastic}
      non_additive: {family: non_additive}
      heavy_tailed: {family: heavy_tailed}
      precise: {family: precise}
      discrete: {family: discrete}
      unequal: {family: unequal}
      scale_free: {family: scale_free}
report: experiments.studies.plus.tables.alarms
quick: {repetitions: 1, generator: {n_variables: 4, n_rows: 100}}
