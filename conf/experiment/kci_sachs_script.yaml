# @package _global_
defaults: [sachs_script, _self_]
title: Sachs, the authors' script with the kernel tests
description: The confounded set of Fig. 3 in the setting of the authors' script, with KCI and MMD.
time_limit: 3600
compute:
  sets: {test: kci_rank_one, cases: [the script]}
