# @package _global_
title: The CoCo and CNF papers, reproduced
parts:
  - claims
  - fig1
  - fig2
  - fig3
  - fig4
  - fig5
  - fig6
  - fig7
  - switches
  - sachs
  - sachs_script
  - sachs_sensitivity
  - cnf_table1
  - cnf_table2
  - cnf_fig1
  - cnf_fig2
  - theory
