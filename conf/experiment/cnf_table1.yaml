# @package _global_
title: CNF, Table 1
description: Directed information in both directions, as population values of 100 random binary models a graph.
repetitions: 1
compute:
  directed_information: {use: experiments.studies.theory.cnf_checks.directed_information}
report: experiments.studies.cnf.figures.table1
quick:
  compute: {directed_information: {draws: 5}}
