# @package _global_
defaults: [shared/released, _self_]
title: What the published curves rest on
description: >-
  Fig. 2's base point, with each difference between the paper's text and the authors' program turned on alone,
  and turned off alone.
repetitions: 100
methods: [coco, coco_oracle_dag, coco_oracle_partitions, all_pairs]
method:
  coco_oracle_count: {label: "CoCo, true count", colour: "#0072B2"}
  coco_oracle_dag_count: {use: coco_oracle_dag, true_count: true, label: "CoCo-G*, true count"}
  coco_oracle_partitions_count: {use: coco_oracle_partitions, true_count: true, label: "CoCo-Π*, true count"}
panels:
  turned_on:
    cases:
      eq3: {}
      + shared noise: {shared_noise: true}
      + fixed latent: {fixed_latent: true}
      + ordered partitions: {ordered_partitions: true}
      + optional shifts: {optional_shifts: true}
      + simple mechanisms: {simple_mechanisms: true}
      + loose shift test:
        method: {coco: &loose {shift_alpha: 0.5, correction: none}, coco_oracle_dag: *loose}
      + two-sided Z-test:
        method: {coco: &two {agreement: two_sided}, coco_oracle_dag: *two, coco_oracle_partitions: *two}
      + soft MSS: {method.coco.directions: soft_mss}
      + all five of the generator: {protocol: released}
  counted:
    methods: &counted [coco_oracle_count, coco_oracle_dag_count, coco_oracle_partitions_count, all_pairs]
    cases:
      + true count: {}
  turned_off:
    methods: *counted
    set:
      protocol: released
      method:
        coco_oracle_count: &all {<<: [*loose, *two], directions: soft_mss}
        coco_oracle_dag_count: &both {<<: [*loose, *two]}
        coco_oracle_partitions_count: *two
    cases:
      released: {}
      − shared noise: {shared_noise: false}
      − fixed latent: {fixed_latent: false}
      − ordered partitions: {ordered_partitions: false}
      − optional shifts: {optional_shifts: false}
      − simple mechanisms: {simple_mechanisms: false}
      − loose shift test:
        method: {coco_oracle_count: &holm {shift_alpha: 0.05, correction: holm}, coco_oracle_dag_count: *holm}
      − two-sided Z-test:
        method: {coco_oracle_count: &one {agreement: z}, coco_oracle_dag_count: *one, coco_oracle_partitions_count: *one}
      − soft MSS: {method.coco_oracle_count.directions: mss}
  uncounted:
    cases:
      − true count:
        protocol: released
        method: {coco: *all, coco_oracle_dag: *both, coco_oracle_partitions: *two}
  readings_of_the_text:
    cases:
      eq3: {}
      no correction of the shift tests:
        method: {coco: &plain {correction: none}, coco_oracle_dag: *plain}
      parents not standardised: {standardise: false}
      every shift moves the mean: {protocol: offset}
  readings_of_fci:
    methods: [jci_fci_strict_class, jci_fci, fci_pooled, fci_best_context, all_pairs]
    cases:
      eq3: {}
      released: {protocol: released}
report: experiments.studies.coco.switches.draw
quick:
  generator: {n_rows: 100}
