"""Noticing that rows depend on each other, and measuring how much. See docs/dependent-rows.md."""

from coco.data import MultiContextData


def has_dependent_rows(data: MultiContextData) -> bool:
    """Return whether a test must allow for clusters or for serial dependence."""
    return data.clusters is not None or data.times is not None
