import logging
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from experiments.cli import main


@pytest.fixture
def frame():
    """Three labs of 60 rows, with nothing to clean."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(180, 3)).round(5), columns=["a", "b", "c"])
    table.insert(0, "site", np.repeat(["p", "q", "r"], 60))
    return table


@pytest.fixture(scope="session")
def confounded():
    """A hidden cause of b and c is raised in four of twelve sites. The graph is a → b and d → e."""
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(12), 200)
    hidden, a, b, c, d, e = rng.normal(size=(6, len(site)))
    hidden += 2 * (site % 3 == 0)
    columns = {"a": a, "b": a + hidden + b, "c": hidden + c, "d": d + (site < 2), "e": d + (site < 2) + e}
    return pd.DataFrame({"site": [f"s{number}" for number in site], **columns})


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `coco` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    yield run
    logging.getLogger("coco.progress").setLevel(logging.NOTSET)
