"""The notebooks run, and are stored with outputs that a reader can use."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest

EXAMPLES = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "write_examples.py"))
each_notebook = pytest.mark.parametrize("path", EXAMPLES["NOTEBOOKS"], ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def has_picture(notebook):
    return any("image/png" in output.get("data", {}) for output in outputs(notebook))


@each_notebook
def test_is_stored_with_outputs_that_name_no_machine(path):
    notebook = nbformat.read(path, 4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert has_picture(notebook)
    assert not re.search(r"[ \"'(]/(tmp|home|root|Users|var|work)/|site-packages", nbformat.writes(notebook))


@each_notebook
def test_runs_and_shows_a_picture(path):
    assert has_picture(EXAMPLES["executed"](path))
