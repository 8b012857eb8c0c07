# @package _global_
# The three versions of CoCo with the analysis of the authors' program: uncorrected shift tests at 0.5,
# the soft MSS, a two-sided Z-test and, where the name says count, the true number of confounders.
# The FCI family as the paper runs it: given the equivalence class, with ↔ alone read as confounded.
method:
  jci_fci_strict_class:
    <<: &strict {reading: strict, use_class: true, knowledge: class}
    use: jci_fci
    label: JCI-FCI, ↔ only
    colour: "#009E73"
  fci_pooled_strict_class: {<<: *strict, use: fci_pooled, label: "FCI, pooled, ↔ only"}
  fci_best_context_strict_class: {<<: *strict, use: fci_best_context, label: "FCI, best context, ↔ only"}
  coco_oracle_count_released:
    <<: &analysis {shift_alpha: 0.5, correction: none, agreement: two_sided}
    use: coco_oracle_count
    directions: soft_mss
    label: CoCo, true count
    colour: "#0072B2"
  coco_oracle_dag_count_released:
    <<: *analysis
    use: coco_oracle_dag
    true_count: true
    label: CoCo-G*, true count
  coco_oracle_partitions_count_released:
    use: coco_oracle_partitions
    agreement: two_sided
    true_count: true
    label: CoCo-Π*, true count
  coco_oracle_partitions_released:
    use: coco_oracle_partitions
    agreement: two_sided
    label: CoCo-Π*, two-sided
