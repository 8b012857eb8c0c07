# @package _global_
title: Lemmas, propositions, theorems and properties
description: >-
  How often each statement holds on random models. CoCo's are checked on the exact partitions of linear Gaussian
  models, as a perfect shift test would find them.
repetitions: 1
compute:
  lemma_3_1_level: {use: experiments.studies.theory.coco_checks.lemma_3_1_level}
  lemma_3_1_power: {use: experiments.studies.theory.coco_checks.lemma_3_1_power}
  theorem_3_1: {use: experiments.studies.theory.coco_checks.theorem_3_1}
  proposition_3_1: {use: experiments.studies.theory.coco_checks.proposition_3_1}
  proposition_3_2: {use: experiments.studies.theory.coco_checks.proposition_3_2}
  theorem_3_2: {use: experiments.studies.theory.coco_checks.theorem_3_2}
  oracle_partitions: {use: experiments.studies.theory.coco_checks.oracle_partitions}
  joint_criterion: {use: experiments.studies.theory.cnf_checks.joint_criterion}
  symmetry: {use: experiments.studies.theory.cnf_checks.symmetry}
  positivity: {use: experiments.studies.theory.cnf_checks.positivity}
  monotonicity: {use: experiments.studies.theory.cnf_checks.monotonicity}
report: experiments.studies.theory.shares.draw
quick:
  compute:
    lemma_3_1_level: &few {draws: 20, contexts: [10, 30]}
    lemma_3_1_power: *few
    theorem_3_1: *few
    proposition_3_1: *few
    proposition_3_2: *few
    theorem_3_2: *few
    oracle_partitions: *few
    joint_criterion: &fewer {draws: 3}
    symmetry: *fewer
    positivity: *fewer
    monotonicity: *fewer
