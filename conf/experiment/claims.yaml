# @package _global_
title: The papers' claims
description: >-
  Each claim beside what the other experiments in this folder measured. Brackets hold 95% intervals,
  and the verdicts follow from the numbers by fixed rules.
report: experiments.studies.claims.overview.draw
