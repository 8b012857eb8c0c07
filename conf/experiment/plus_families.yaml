# @package _global_
defaults: [shared/plus, _self_]
title: CoCo+ beyond Eq. 3
description: Detection with the true DAG in each generator family, with one latent or, where they overlap, two.
repetitions: 40
generator: {use: family}
methods: [plus_dag, all_pairs]
metrics: [f1, mcc, fpr]
panels:
  families:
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
      overlapping: {family: overlapping, n_latents: 2}
quick: {repetitions: 1, generator: {n_variables: 4, n_rows: 100}}
