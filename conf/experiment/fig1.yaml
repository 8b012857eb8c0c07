# @package _global_
title: CoCo, Fig. 1
description: X causes Y in five contexts, without and with a hidden cause Z of both.
repetitions: 1
compute:
  offset: {use: experiments.paper.illustrations.cause_and_confounder, protocol: offset}
  eq3: {use: experiments.paper.illustrations.cause_and_confounder, protocol: eq3}
  released: {use: experiments.paper.illustrations.cause_and_confounder, protocol: released}
report: experiments.paper.reports.fig1.draw
quick:
  compute: {eq3: null, released: null}
