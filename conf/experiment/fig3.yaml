# @package _global_
defaults: [sachs, _self_]
title: CoCo, Fig. 3
methods: [coco_oracle_dag]
report: experiments.studies.coco.sachs.figures.fig3
