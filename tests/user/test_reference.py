"""docs/api.md, and the docstrings from which it is made."""

import doctest
import inspect
import re
import runpy
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

import nbformat
import pytest
from matplotlib import pyplot

import coco

ROOT = Path(__file__).parents[2]
API = runpy.run_path(str(ROOT / "docs" / "write_api.py"))
NAMES = [
    *(f"coco.{name}" for name in API["EXPORTED"]),
    *(f"coco.Result.{name}" for name, member in API["result_members"]().items() if callable(member)),
    *chain(*API["LISTED"].values()),
]


def run_examples(item, namespace):
    """Run the examples of a docstring, and return the names that they leave behind."""
    examples = doctest.DocTestParser().get_doctest(inspect.getdoc(item), namespace, item.__name__, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, clear_globs=False)
    pyplot.close("all")
    assert outcome.attempted > 0, "There is no example."
    assert outcome.failed == 0
    return examples.globs


@pytest.fixture(scope="module")
def first_examples():
    """The table and the result that the first examples make, and that later ones use."""
    made = run_examples(coco.Result, run_examples(coco.detect, {}))
    return {name: made[name] for name in ("coco", "table", "result")}


def test_the_page_is_current():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert page == API["reference"](), "Run: python docs/write_api.py"


@pytest.mark.parametrize("name", NAMES)
def test_the_example_gives_what_it_shows(name, first_examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    item = resolve_name(name)
    run_examples(item, first_examples | vars(inspect.getmodule(item)))


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"coco.Result", "coco.InputError"}))
def test_parameters_and_return_values_are_described(name):
    item = resolve_name(name)
    docstring, signature = API["docstring_of"](item), inspect.signature(item)
    described = {word.strip("* ") for p in docstring.params for word in p.arg_name.split(",")}
    expected = set(signature.parameters) - {"self"}
    if inspect.isclass(item):
        expected &= set(inspect.get_annotations(item))  # a base class describes the fields that it brings
    else:
        assert docstring.returns or signature.return_annotation is None
    assert expected <= described


def test_all_that_the_manual_and_the_notebooks_import_is_on_the_page():
    texts = [page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]]
    texts += [cell.source for path in ROOT.glob("notebooks/*.ipynb") for cell in nbformat.read(path, 4).cells]
    imports = re.findall(
        r"^ *from ((?:coco|synth|baselines|experiments)\S*) import (.+)", "\n".join(texts), re.M
    )
    imported = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert "coco.detection.Finding" in imported
    documented = [resolve_name(name) for name in NAMES]
    assert {name for name in imported if resolve_name(name) not in documented} == set()
