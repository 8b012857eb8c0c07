# @package _global_
title: Sachs, the authors' script
description: >-
  The confounded set of Fig. 3, with each difference between our setting and the authors' script turned on alone,
  and with all of them.
repetitions: 1
compute:
  sets: {use: experiments.studies.coco.sachs.script.confounded_set}
report: experiments.studies.coco.sachs.figures.script
