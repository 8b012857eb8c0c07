# @package _global_
title: Sachs et al. (2005), PKC hidden
description: >-
  Log abundances of ten signalling molecules under nine conditions. PKC is removed from data and graph,
  which confounds its children.
repetitions: 1
generator: {use: sachs, hide: PKC, graph: cdt}
methods: [coco_oracle_dag, coco, jci_fci, cnf2, cnf3, all_pairs]
report: experiments.studies.coco.sachs.figures.study
