# @package _global_
title: CoCo+ on the Sachs data
description: >-
  The consensus graph, with PKC or PKA hidden. The condition ly is left out, because its values of Raf and Mek
  are copies.
repetitions: 1
generator: {use: sachs, graph: consensus, copies: drop}
methods: [coco_plus]
method: {coco_plus: {knowledge: dag}}
metrics: [auroc, f1]
panels:
  main:
    cases:
      "PKC hidden, raw": {hide: PKC, values: raw}
      "PKC hidden, logged": {hide: PKC, values: log}
      "PKA hidden, raw": {hide: PKA, values: raw}
      "PKA hidden, logged": {hide: PKA, values: log}
report: experiments.report.plus.by_case
quick: {repetitions: 1, generator: {n_rows: 100}}
