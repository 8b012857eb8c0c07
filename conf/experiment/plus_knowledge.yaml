# @package _global_
title: CoCo+ with partial knowledge, dependent rows, shared children and skewed variables
description: Cases that the tracks of the arena do not cover, on its linear generators.
compute:
  partial_knowledge: {use: experiments.studies.plus.measurements.partial_knowledge, count: 400}
  row_orders: {use: experiments.studies.plus.measurements.row_orders, count: 100}
  shared_child: {use: experiments.studies.plus.measurements.shared_child, count: 100}
  skewed_variables: {use: experiments.studies.plus.measurements.skewed_variables, count: 100}
report: experiments.studies.plus.tables.shares
quick:
  compute:
    partial_knowledge: {count: 2}
    row_orders: {count: 2}
    shared_child: {count: 2}
    skewed_variables: {count: 1}
