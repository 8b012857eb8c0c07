# @package _global_
title: CoCo+ with no graph, by its threshold
description: The lead that a fitted hidden cause needs, on tuning seeds and on tasks that are not held out.
seed: 1
repetitions: 20
generator: {use: arena}
methods: [lead_20, lead_40, lead_120]
method:
  lead_20: {use: coco_plus, knowledge: none, required_lead: 20, label: 20 nats}
  lead_40: {use: coco_plus, knowledge: none, required_lead: 40, label: 40 nats}
  lead_120: {use: coco_plus, knowledge: none, required_lead: 120, label: 120 nats}
metrics: [f1, alarm]
grid:
  task: [eq3, offset, sempler_shift, gcastle_mlp, gcastle_mim, penguins]
  confounded: [true, false]
report: experiments.studies.plus.tables.threshold
quick: {repetitions: 1, points: 2}
