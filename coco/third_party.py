"""Checks and seeds for the packages that the arena's generators and rival methods call."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
from numpy.random import Generator

from coco.errors import InputError


def require_package(name: str) -> None:
    """Raise an InputError that says what to install, if this package of the extra `arena` is missing."""
    if find_spec(name) is None:
        raise InputError(f"This needs the package {name}. Install it: pip install 'coco-confounding[arena]'")


@contextmanager
def seeded_globally(rng: Generator) -> Iterator[int]:
    """Seed the global generators, which many packages draw from, and restore them afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    seed = int(rng.integers(2**32))
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield seed
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
