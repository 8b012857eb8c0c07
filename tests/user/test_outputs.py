"""Words, page, plot and files, from findings that the test chooses."""

import ast
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pydot
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import coco
from coco.detection import Answer, Detection, Explanation, Finding, PoolingEffect, Witness
from coco.graph import Graph
from coco.knowledge import Knowledge, Question
from coco.outputs.colours import RARE_COLOUR, shift_colour
from coco.outputs.diagram import Diagram
from coco.outputs.escape import csv_text, for_latex

PACKAGE = Path(coco.__file__).parent
NAMES = ["<script>x</script>", r"$\bad{_$", "=1+1", '_体重 "q"', "\x1b[31mred"]
CONTEXTS = ["@lab", "<i>", "variable"]


def result_of(names, findings, knowledge=None, contexts=CONTEXTS, **more):
    given = {finding.pair: finding for finding in findings}
    every = tuple(given.get(frozenset(pair), Finding(*pair)) for pair in combinations(names, 2))
    knowledge = knowledge or Knowledge(Graph(names, [names[:2]]))
    rows = dict.fromkeys(contexts, 50)
    return coco.Result(
        "mine", "Mine()", 0, names, rows, Detection(every, **more), knowledge, ("Used few <rows>.",)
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


def test_the_headline_says_how_much_was_not_tested():
    names = list("abcd")
    unjudged = [Finding(a, b, note="An edge joins them.") for a, b in combinations(names, 2)][1:]
    text = str(result_of(names, unjudged))
    assert text.startswith("5 of 6 pairs could not be judged. The other 1 shows no sign of a hidden cause.")
    assert "No hidden cause was found" not in text


def test_a_user_who_said_nothing_is_told_how_to_get_more_pairs_judged():
    unjudged = [Finding("a", "b", note="An edge may join them.")]
    assert "Next: say what you know" in str(result_of(["a", "b"], unjudged, Knowledge()))
    assert "Next:" not in str(result_of(["a", "b"], unjudged))
    assert "Next:" not in str(result_of(["a", "b"], [], Knowledge()))


def witness(variable, other, correlation, pvalue):
    points, axes = ((0.0, 0.0), (1.0, 2.0)), (f"{other} <left>", f"$\\bad{{_$ {variable}")
    return Witness(variable, (other,), "within", correlation, pvalue, "They <still> correlate.", points, axes)


@pytest.fixture
def explained():
    """b, c and e share a cause, with e in doubt. The edge a → b is given, and d → a is learned."""
    group, names = ("b", "c", "e"), list("abcde")
    witnesses = (witness("b", "c", 0.5, 1e-9), witness("c", "b", 0.5, 1e-9), witness("e", "b", -0.1, 0.04))
    return result_of(
        names,
        [Finding(a, b, 1.0, 1e-9, True) for a, b in combinations(group, 2)],
        groups=(group,),
        graph=Graph(names, [("a", "b"), ("d", "a")]),
        explanations=(
            Explanation("hidden_cause", group, "within", (Explanation("selection", ("b", "c")),), witnesses),
            Explanation("missing_edge", ("d", "a"), "both"),
        ),
        context_effects=dict.fromkeys(names, 0.125),
    )


def test_a_finding_has_its_size_each_members_strength_its_rivals_and_a_next_step(explained):
    page = Page(explained.to_html())
    assert not page.tags & {"still", "left"}
    assert "b <left>" in page.texts  # the label of a witness's axis
    for text in (" ".join(str(explained).split()), " ".join(page.texts)):
        assert "strong for b and c (p = 1e-09); moderate for e (p = 0.04)" in text
        assert "correlation of 0.10 to 0.50 within contexts" in text
        assert text.count("Witness (p = 1e-09): They <still> correlate.") == 1  # b and c share this test
        assert "Witness (p = 0.04): They <still> correlate." in text
        assert "Fits about as well: selection of the rows by b and c." in text
        assert "Next: look for something unrecorded that acts on b, c and e" in text
        assert "Next: if d → a is plausible" in text


def test_a_doubtful_member_is_named_without_witnesses_too():
    pairs = [Finding(*pair, 1.0, 1e-9 if pair == "ab" else 0.04, True) for pair in ("ab", "ac", "bc")]
    assert "strong for a and b (p = 1e-09); weak for c" in str(result_of(list("abc"), pairs, groups=("abc",)))


def test_witnesses_are_plotted(explained, result):
    figure = explained.plot_witnesses()
    figure.savefig(io.BytesIO(), dpi=30)
    assert [axes.lines[0].get_xydata().tolist() for axes in figure.axes] == [[[0, 0], [1, 2]]] * 2
    pyplot.close(figure)
    with pytest.raises(coco.InputError, match="no witness"):
        result.plot_witnesses()


def test_explanations_in_the_json(explained):
    answer = json.loads(explained.to_json())
    assert answer["explanations"] == [
        {
            "kind": "hidden_cause",
            "variables": ["b", "c", "e"],
            "seen": "within",
            "rivals": [{"kind": "selection", "variables": ["b", "c"]}],
        },
        {"kind": "missing_edge", "variables": ["d", "a"], "seen": "both", "rivals": []},
    ]
    assert (answer["context_effects"]["a"], answer["question"]) == (0.125, None)
    assert json.loads(explained.to_json(full=True))["explanations"][0]["witnesses"][2]["correlation"] == -0.1


@pytest.mark.parametrize(
    ("verdict", "pvalue", "opening"),
    [
        ("confounded", 0.002, "Confounded: t and y seem to share a hidden cause (p = 0.002)."),
        ("no_sign", 0.4, "No sign that t and y share a hidden cause (p = 0.4)."),
        ("cannot_tell", None, "Cannot tell whether t and y share a hidden cause."),
    ],
)
def test_a_question_leads_with_its_verdict(verdict, pvalue, opening):
    confounded = verdict == "confounded"
    result = result_of(
        ["y", "t", "z", "w"],
        [Finding("t", "y", confounded=confounded), Finding("w", "z", note="Not asked.")],
        Knowledge(randomised=("z",), question=Question("t", "y", ("w",), "z")),
        question=Answer("t", "y", verdict, pvalue, "The reason."),
    )
    assert str(result).startswith(f"{opening}\nThe reason.\nAdjusted for w, with z as the instrument.")
    assert "Not asked" not in str(result)
    assert result.to_dict()["question"] == {
        "treatment": "t",
        "outcome": "y",
        "verdict": verdict,
        "pvalue": pvalue,
    }
    assert ("Next: estimate the effect within" in str(result)) == (verdict == "no_sign")
    graph = result.to_networkx()
    assert nx.is_d_separator(nx.restricted_view(graph, [], [("t", "y")]), "t", "y", {"w"}) != confounded
    assert '"t" [exposure]\n  "y" [outcome]' in result.to_dagitty()


@pytest.mark.parametrize(
    ("share", "knowledge", "correlation", "leads"),
    [
        (0.8, Knowledge(), None, True),
        (0.1, Knowledge(), None, False),
        (0.8, Knowledge(tiers=(("a",), ("b",))), None, False),
        (0.8, Knowledge(), 0.3, True),
        (0.8, Knowledge(), 0.9, False),
    ],
)
def test_a_batch_effect_leads_where_it_is_the_main_finding(share, knowledge, correlation, leads):
    found = Explanation("hidden_cause", ("a", "b"), witnesses=(witness("a", "b", correlation, 0.001),))
    result = result_of(
        ["a", "b"],
        [Finding("a", "b", confounded=bool(correlation))],
        knowledge,
        explanations=(found,) if correlation else (),
        context_effects={"a": share, "b": 0.05},
        pooling_effects=(PoolingEffect("a", "b", 0.67, 0.02),),
    )
    assert str(result).startswith("The main finding is a batch effect: up to 80%") == leads
    assert "a and b: 0.67 pooled, 0.02 within contexts" in str(result)


def test_the_graph_is_drawn_in_causal_order_with_learned_edges_apart(explained):
    figure = explained.plot()
    row = {text.get_text(): text.get_position()[1] for text in figure.axes[0].texts}
    legend = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    pyplot.close(figure)
    assert row["d"] < row["a"] < row["b"]
    assert legend == ["given edge", "learned edge; may be wrong", "hidden cause"]
    tiered = replace(explained, knowledge=Knowledge(tiers=(("e",), ("d", "a"), ("c",))))
    assert [name for name in Diagram.of(tiered).variables if name != "b"] == ["e", "d", "a", "c"]


@pytest.mark.filterwarnings("ignore:::pydot")
def test_the_graph_is_exported_with_its_hidden_causes(explained):
    graph = explained.to_networkx()
    hidden = {("H1", name): "hidden" for name in "bce"}
    assert nx.get_edge_attributes(graph, "origin") == {("a", "b"): "given", ("d", "a"): "learned"} | hidden
    assert [name for name, observed in graph.nodes(data="observed") if observed == "no"] == ["H1"]
    assert (
        set(nx.nx_pydot.from_pydot(pydot.graph_from_dot_data(explained.to_dot())[0]).edges()) == graph.edges
    )


def test_an_exported_graph_keeps_names_apart():
    names = ["H1", 'say "a" -> b', "back\\", "U1"]
    result = result_of(names, [Finding(*names[2:], confounded=True)], groups=(tuple(names[:2]),))
    assert set(result.to_networkx()) == {*names, "HH1", "UU1"}
    (parsed,) = pydot.graph_from_dot_data(result.to_dot())
    assert (len(parsed.get_nodes()), len(parsed.get_edges())) == (6, 5)


@pytest.mark.parametrize("graph", [None, Graph("ab", ["ab", "ba"])])
def test_no_dag_is_invented_for_an_estimate(graph):
    with pytest.raises(coco.InputError, match="no DAG"):
        result_of(["a", "b"], [], Knowledge(graph)).to_networkx()


def test_many_contexts_are_counted_sorted_and_share_no_colour():
    contexts = [f"c{number}" for number in range(100, 0, -1)]
    finding = Finding("a", "b", confounded=True, contexts=tuple(contexts[30:]))
    text = " ".join(str(result_of(["a", "b"], [finding], contexts=contexts)).split())
    assert "Seen in: 70 of 100 contexts (c1, c2, c3, c4, c5, c6, c7, c8, c9 and 61 more)." in text
    colours = [colour for colour in map(shift_colour, range(100)) if colour != RARE_COLOUR]
    assert len(set(colours)) == len(colours)


def imports_of(path):
    """Return all that a file imports, also inside functions, as `module` or `module.name`."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return names


def test_the_outputs_import_nothing_that_runs_a_statistical_test():
    imported = set().union(*map(imports_of, (PACKAGE / "outputs").glob("*.py")))
    own = ("outputs.", "detection.", "knowledge.", "graph.", "errors.", "wording.")
    allowed = tuple(f"coco.{name}" for name in (*own, "partitions.labelled", "parallel.progress"))
    computing = ("coco.", "scipy", "sklearn", "causallearn", "numpy.random", "numpy.linalg")
    assert "coco.detection.Witness" in imported
    assert {name for name in imported if name.startswith(computing) and not name.startswith(allowed)} == set()


def test_the_outputs_lie_on_no_import_cycle():
    paths = {".".join(p.relative_to(PACKAGE.parent).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}
    paths = {module.removesuffix(".__init__"): path for module, path in paths.items()}
    graph = nx.DiGraph(
        (module, name if name in paths else name.rpartition(".")[0])
        for module, path in paths.items()
        for name in imports_of(path)
    )
    assert graph.has_edge("coco.result", "coco.outputs.page")
    cycles = [part for part in nx.strongly_connected_components(graph) if len(part) > 1]
    assert [part for part in cycles if any(module.startswith("coco.outputs") for module in part)] == []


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
    assert len(list(tmp_path.iterdir())) == 6
    assert "Hidden causes" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_large_result_stays_short():
    names = [f"v{number}" for number in range(70)]
    result = result_of(names, [Finding(a, "v69", 1.0, confounded=True) for a in names[30:-1]])
    assert len(str(result).splitlines()) < 45
    assert "the 60 of 70 variables with the most evidence" in result._repr_html_()


def test_bulk_csv_keeps_every_digit():
    table = pd.DataFrame({"=name": ["+a", 'b,"c"'], "x": [0.1 + 0.2, -1e-300]})
    back = pd.read_csv(io.BytesIO(csv_text(table, bulk=True).encode()), engine="pyarrow")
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
