"""Words, page, plot and files, from findings that the test chooses."""

import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import coco
from coco.detection import Detection, Finding
from coco.graph import Graph
from coco.outputs.escape import csv_text, for_latex

NAMES = ["<script>x</script>", r"$\bad{_$", "=1+1", '_体重 "q"', "\x1b[31mred"]
CONTEXTS = ["@lab", "<i>", "variable"]


def result_of(names, findings, **more):
    given = {finding.pair: finding for finding in findings}
    every = tuple(given.get(frozenset(pair), Finding(*pair)) for pair in combinations(names, 2))
    graph = Graph(names, [names[:2]])
    rows = dict.fromkeys(CONTEXTS, 50)
    return coco.Result(
        "mine", "Mine()", 0, names, rows, Detection(every, **more), graph, ("Used few <rows>.",)
    )


@pytest.fixture
def result():
    a, b, c, d, e = NAMES
    return result_of(
        NAMES,
        [
            Finding(a, b, 5.0, 1e-6, True, evidence="They shift <together>.", contexts=("@lab",)),
            Finding(c, d, -1.5, 0.04, True),
            Finding(d, e, note="Too few shifts."),
        ],
        groups=((a, b),),
        partitions=dict.fromkeys(NAMES, (CONTEXTS[:1], CONTEXTS[1:])),
        assumptions=("The graph is right.",),
    )


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.append(text)


def test_the_words_say_who_how_strong_where_what_is_open_and_what_was_assumed(result):
    text = str(result)
    assert "Of 10 pairs, 2 seem confounded, 7 show no sign of confounding and 1 could not be judged." in text
    assert f"H1: {NAMES[0]} and {NAMES[1]}\n    Evidence: strong (p = 1e-06).\n    Seen in: @lab." in text
    assert "weak (p = 0.04; among 10 pairs, chance alone can give this)" in text
    assert "Could not be judged\n  - Too few shifts." in text
    assert "Assumed\n  - The graph is right." in text
    assert "\x1b" not in text


def test_a_pvalue_is_corrected_once(result):
    assert "moderate (p = 0.04)" in str(replace(result, corrected=True))


def test_nothing_judged_is_not_nothing_found():
    assert "No hidden cause was found" in str(result_of(["a", "b"], []))
    assert "No pair could be judged" in str(result_of(["a", "b"], [Finding("a", "b", note="No data.")]))


def test_names_stay_text_in_a_page_that_stands_alone(result):
    for markup in (result.to_html(), result._repr_html_()):
        page = Page(markup)
        assert "svg" in page.tags
        assert not page.tags & {"script", "i", "together", "rows", "link", "img"}
        assert {*NAMES, *CONTEXTS, "They shift <together>.", "not judged"} <= set(page.texts)
        assert all(link.startswith("#") for link in page.links)
        assert not re.search(r"https?:", markup)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_plot_draws_names_as_text(result):
    figure = result.plot()
    figure.savefig(io.BytesIO(), dpi=30)  # fails if $\bad{_$ is read as mathematics
    texts = {text.get_text() for text in figure.findobj(Text)}
    pyplot.close(figure)
    assert {"H1", "=1+1", r"\$\bad{_\$", "<i>", "confounded pair"} <= texts


def test_saved_files_hold_the_result_and_no_formula(result, tmp_path):
    result.save(tmp_path / "new" / "folder")
    folder = tmp_path / "new" / "folder"
    saved = json.loads((folder / "result.json").read_text())
    assert saved["groups"] == [NAMES[:2]]
    assert saved["pairs"][0]["evidence"] == "They shift <together>."
    assert saved["notes"] == ["Used few <rows>."]
    pairs, shifts = pd.read_csv(folder / "pairs.csv"), pd.read_csv(folder / "shifts.csv")
    assert pairs.loc[7, ["a", "b", "score"]].tolist() == ["'=1+1", NAMES[3], -1.5]
    assert shifts.columns[1] == "'@lab"
    np.testing.assert_array_equal(shifts.iloc[:, 1:], [[1, 0, 0]] * 5)
    assert (folder / "pairs.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_saving_replaces_nothing_unasked(result, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(coco.InputError, match=r"already holds report\.html"):
        result.save(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report.html", "mine")]
    result.save(tmp_path, overwrite=True)
    assert len(list(tmp_path.iterdir())) == 4
    assert "Hidden causes" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_large_result_stays_short():
    names = [f"v{number}" for number in range(70)]
    result = result_of(names, [Finding(a, "v69", 1.0, confounded=True) for a in names[30:-1]])
    assert len(str(result).splitlines()) < 40
    assert "the 60 of 70 variables with the most evidence" in result._repr_html_()


def test_bulk_csv_keeps_every_digit():
    table = pd.DataFrame({"=name": ["+a", 'b,"c"'], "x": [0.1 + 0.2, -1e-300]})
    back = pd.read_csv(io.StringIO(csv_text(table, bulk=True)))
    assert back.to_dict("list") == {"'=name": ["'+a", 'b,"c"'], "x": [0.1 + 0.2, -1e-300]}


def test_latex():
    assert for_latex(r"a_b & 5% $\x <") == r"a\_b \& 5\% \$\textbackslash{}x \textless{}"


def test_a_notebook_shows_the_result_and_each_plot_once(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND", raising=False)
    cells = [
        "import coco, numpy\ncoco.detect(numpy.random.default_rng(0).random((3, 40, 2)), graph=[])",
        "result = _\nresult.plot()",
        "figure = result.plot()",
    ]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
    nbclient.NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [[set(output.get("data", ())) - {"text/plain"} for output in cell.outputs] for cell in book.cells]
    assert shown == [[{"text/html"}], [{"image/png"}], [{"image/png"}]]
