# @package _global_
# The slow cross-checks.
parts:
  - kci
  - plus
