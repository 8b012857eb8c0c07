# @package _global_
title: CNF, the four graphs
description: >-
  The three scores of a binary pair X, Y: unrelated (G1), X → Y (G2), confounded (G3), and both (G4).
  Setting 1 has hard interventions; settings 2 and 3 have 50 contexts with soft shifts.
generator: {use: small_graph}
grid:
  n_rows: [1000, 2000, 3000, 4000, 5000]
panels:
  interventions:
    methods: [cnf1]
    cases: &graphs
      G1: {graph: G1}
      G2: {graph: G2}
      G3: {graph: G3}
      G4: {graph: G4}
  shifts:
    set: {design: shifts}
    methods: [cnf2, cnf3]
    cases: *graphs
report: experiments.studies.cnf.figures.scores
quick:
  grid: {n_rows: [500, 1000]}
