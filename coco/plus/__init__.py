"""CoCo+: hidden causes found from the dependence that a causal graph leaves unexplained."""

from coco.plus.method import CoCoPlus

__all__ = ["CoCoPlus"]
