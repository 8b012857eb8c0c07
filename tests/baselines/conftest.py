import numpy as np
import pytest

from coco.detector import run_detector
from coco.knowledge import Knowledge


@pytest.fixture
def run():
    """Runs a method on a data set, with its targets and, on request, its DAG."""

    def run(method, dataset, *, dag=False, seed=0):
        knowledge = Knowledge(dataset.truth.graph if dag else None, dataset.targets, dataset.truth)
        return run_detector(method, dataset.data, knowledge, rng=np.random.default_rng(seed))

    return run
