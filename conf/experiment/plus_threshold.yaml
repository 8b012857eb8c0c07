# @package _global_
title: CoCo+ with no graph, by its threshold
description: The lead that a fitted hidden cause needs, on tuning seeds and on tasks that are not held out.
seed: 1
repetitions: 20
generator: {use: arena}
methods: [lead_20, lead_60, lead_180]
method:
  lead_20: {use: coco_plus, knowledge: none, required_lead: 20, label: 20 nats}
  lead_60: {use: coco_plus, knowledge: none, required_lead: 60, label: 60 nats}
  lead_180: {use: coco_plus, knowledge: none, required_lead: 180, label: 180 nats}
metrics: [f1, alarm]
grid:
  task: [eq3, offset, sempler_shift, gcastle_mlp, gcastle_mim, penguins]
  confounded: [true, false]
report: experiments.studies.plus.tables.threshold
quick: {repetitions: 1, points: 2}
