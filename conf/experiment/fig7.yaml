# @package _global_
defaults: [shared/released, _self_]
title: CoCo, Fig. 7
description: The Sachs data with each molecule in turn removed from data and graph.
repetitions: 1
generator: {use: sachs, graph: cdt}
methods: [coco_oracle_dag, jci_fci_strict_class]
grid:
  hide: [PKC, PKA, Raf, Mek, Erk, Akt, Plcg, PIP2, PIP3, P38, Jnk]
report: experiments.studies.coco.sachs.figures.fig7
quick:
  points: 2
