"""The contract tests of `coco check`: what experiments require of every method and generator."""
