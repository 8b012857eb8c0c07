# @package _global_
# Everything that CoCo+ is judged by.
parts:
  - plus_detection
  - plus_alarms
  - plus_sachs
  - plus_ablation
  - plus_families
  - plus_fig2
