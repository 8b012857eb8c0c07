# @package _global_
title: CoCo+ with partial knowledge and in other orders of the rows
description: Cases that the tracks of the arena do not cover, on its linear generators.
compute:
  partial_knowledge: {use: experiments.studies.plus.measurements.partial_knowledge, count: 400}
  row_orders: {use: experiments.studies.plus.measurements.row_orders, count: 100}
  shared_child: {use: experiments.studies.plus.measurements.shared_child, count: 100}
report: experiments.studies.plus.tables.shares
quick:
  compute:
    partial_knowledge: {count: 2}
    row_orders: {count: 2}
    shared_child: {count: 2}
