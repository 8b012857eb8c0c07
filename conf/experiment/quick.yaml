# @package _global_
# A small version of every experiment.
size: quick
parts:
  - contexts
  - real_sachs
  - paper
  - plus
