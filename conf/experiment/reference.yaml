# @package _global_
# The slow cross-checks.
parts:
  - kci
  - kci_sachs_script
  - plus
