# @package _global_
defaults: [shared/released, _self_]
title: The paper's kernel tests beside the fast test
description: CoCo-G* at Fig. 2's base point and on the Sachs data, with KCI and MMD and with the fast test, on the same data.
time_limit: 3600
methods: [coco_oracle_dag, coco_oracle_dag_kci, all_pairs]
method:
  coco_oracle_dag: {label: "CoCo-G*, fast test"}
  coco_oracle_dag_kci: {use: coco_oracle_dag, test: kci_rank_one, label: "CoCo-G*, KCI", colour: "#AA4499"}
  coco_oracle_dag_count_released_kci:
    use: coco_oracle_dag_count_released
    test: kci_rank_one
    label: CoCo-G*, true count, KCI
    colour: "#AA4499"
  coco_oracle_dag_count_released: {label: "CoCo-G*, true count, fast test"}
panels:
  eq3: {}
  released:
    set: {protocol: released}
    methods: [coco_oracle_dag_count_released, coco_oracle_dag_count_released_kci, all_pairs]
  sachs:
    set: {generator: sachs}
    repetitions: 1
    methods: [coco_oracle_dag, coco_oracle_dag_kci]
    cases:
      PKC hidden: {hide: PKC}
      PKC left in, shift tests uncorrected:
        hide: null
        method: {coco_oracle_dag: &plain {correction: none}, coco_oracle_dag_kci: *plain}
report: experiments.studies.coco.kci.draw
quick:
  generator: {n_rows: 50}
