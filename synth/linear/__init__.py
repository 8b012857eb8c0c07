"""Small generators with a confounded and a clean case. Most of them are linear."""

from synth.linear.hidden_cause import BatchEffect, Linear, SharedChild
from synth.linear.look_alikes import LookAlike
from synth.linear.sites import Sites
from synth.linear.skewed import Skewed
from synth.linear.traps import RareEvents, RepeatedMeasures, Serial

__all__ = [
    "BatchEffect",
    "Linear",
    "LookAlike",
    "RareEvents",
    "RepeatedMeasures",
    "Serial",
    "SharedChild",
    "Sites",
    "Skewed",
]
