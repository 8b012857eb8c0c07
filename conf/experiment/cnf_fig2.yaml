# @package _global_
title: CNF, conditional confounding
description: >-
  The three scores of X → Y under two confounders (G5) or one (G6), as the confounders are conditioned on.
  Setting 1 has hard interventions; settings 2 and 3 have 50 contexts with soft shifts.
generator: {use: small_graph}
method:
  cnf2: {knowledge: dag} # an observed confounder is a parent in the DAG, and so is conditioned on
grid:
  n_rows: [1000, 2000, 3000, 4000, 5000]
panels:
  interventions:
    methods: [cnf1]
    cases: &conditions
      G5: {graph: G5}
      G5 given Z1: {graph: G5, observe: [Z1]}
      G5 given Z2: {graph: G5, observe: [Z2]}
      G5 given Z1, Z2: {graph: G5, observe: [Z1, Z2]}
      G6: {graph: G6}
      G6 given H: {graph: G6, observe: [H]}
  shifts:
    set: {design: shifts}
    methods: [cnf2, cnf3]
    cases: *conditions
report: experiments.studies.cnf.figures.scores
quick:
  grid: {n_rows: [500, 1000]}
