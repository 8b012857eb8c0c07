"""docs/api.md, and the examples in the docstrings from which it is made."""

import doctest
import runpy
from pathlib import Path

from matplotlib import pyplot

import coco

DOCS = Path(__file__).parents[2] / "docs"


def reference():
    return runpy.run_path(str(DOCS / "write_api.py"))["reference"]()


def test_the_page_is_current():
    assert (DOCS / "api.md").read_text(encoding="utf-8") == reference(), "Run: python docs/write_api.py"


def test_the_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = reference().replace("```", "\n")  # a blank line ends an example's output
    exported = {name: getattr(coco, name) for name in coco.__all__}
    examples = doctest.DocTestParser().get_doctest(text, exported, "api.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    pyplot.close("all")
    assert outcome.attempted > 15
    assert outcome.failed == 0
