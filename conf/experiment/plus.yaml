# @package _global_
# CoCo+ on our own generators. plus_outside adds those that need the extra `arena`.
parts:
  - plus_detection
  - plus_alarms
  - plus_skewed
  - plus_knowledge
  - plus_ablation
  - plus_families
  - plus_fig2
