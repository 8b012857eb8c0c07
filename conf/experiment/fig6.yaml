# @package _global_
title: CoCo, Fig. 6
description: Raf against Mek in the Sachs data, without and with the Mek inhibitor U0126.
repetitions: 1
compute:
  cells: {use: experiments.paper.illustrations.raf_and_mek}
  shifts: {use: experiments.paper.illustrations.shifts_under_u0126}
report: experiments.studies.coco.sachs.figures.fig6
