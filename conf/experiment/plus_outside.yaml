# @package _global_
# CoCo+ on the arena's generators, which need the extra `arena`.
parts:
  - plus_tasks
  - plus_threshold
