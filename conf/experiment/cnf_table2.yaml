# @package _global_
title: CNF, Table 2
description: >-
  Pairs with a common cause in random binary DAGs, from an observational context and both hard interventions
  on each variable. The paper draws one graph for each number of variables.
generator: {use: binary_er}
methods: [cnf1, cnf2, cnf3, all_pairs]
method: # nothing is hidden, so conditioning on parents would remove what is to be found
  cnf1: {adjust: false}
  cnf3: {adjust: false}
metrics: [precision, recall, f1, mcc]
panels:
  paper:
    grid: {n_variables: [10, 15, 20, 25], n_rows: [100, 200, 300, 400, 500]}
  strong_effects:
    set: {effects: strong, n_variables: 10}
    grid: {n_rows: [500, 5000]}
report: experiments.studies.cnf.figures.table2
quick:
  panels:
    paper: {grid: {n_variables: [10], n_rows: [100, 500]}}
    strong_effects: {grid: {n_rows: [500]}}
