"""Graphs and intervention targets, in every form."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from coco import InputError
from coco.inputs.load import load_inputs

CHAIN = [("a", "b"), ("b", "c")]


def knowledge(table, **options):
    return load_inputs(table, context="site", **options)[1]


def edges(table, graph, **options):
    return sorted(knowledge(table, graph=graph, **options).graph.edges)


def test_objects(frame):
    matrix = nx.to_pandas_adjacency(nx.DiGraph(CHAIN))
    forms = [
        CHAIN,
        iter(CHAIN),
        np.array(CHAIN),
        nx.DiGraph(CHAIN),
        nx.DiGraph(CHAIN).edges,
        nx.MultiDiGraph(CHAIN).edges,
        nx.DiGraph([*CHAIN, ("a", "c", {"weight": 0})]),
        pa.table({"from": ["a", "b"], "to": ["b", "c"]}),
        matrix * 0.7,
        matrix,
        matrix.astype(bool).loc[["c", "a", "b"]],
        matrix.reset_index(drop=True),
        matrix.to_numpy(),
        pd.DataFrame(CHAIN, columns=["Cause", "Effect"]),
    ]
    assert [edges(frame, form) for form in forms] == [CHAIN] * len(forms)
    for undirected in (nx.Graph(CHAIN), nx.Graph(CHAIN).edges):
        assert knowledge(frame, graph=undirected).graph.undirected == tuple(CHAIN)


def test_what_causal_learn_finds(frame):
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc

    collider = frame.assign(b=frame.a + frame.b + frame.c)
    values = collider[["a", "b", "c"]].to_numpy()
    found = pc(values, show_progress=False)
    assert edges(collider, found) == edges(collider, found.G) == [("a", "b"), ("c", "b")]
    named = pc(values[:, :2], show_progress=False, node_names=["a", "b"])
    assert edges(collider, named.G) == [("a", "b"), ("b", "a")]
    with pytest.raises(InputError, match="neither directed nor undirected"):
        edges(collider, fci(values, show_progress=False)[0])


@pytest.mark.parametrize(
    "text",
    [
        "source,target\na,b\nb,c\na,b\n",
        "\ufeffMy graph\n\n Target ;SOURCE;weight\r\nB; a ;0,5\r\n;;\r\nc;b;1\r\n",
        ",from,to\n0,a,b\n1,b,c",
        "from,mark,to\na,-->,b\nc,<--,b\n",
        "Source,Target,Type,Id,Weight\na,b,Directed,0,1\nb,c,Directed,1,2\na,c,Directed,2,0.0\n",
        'dag {\nbb="0,0,1,1"\na [exposure,pos="-1,2"]\n"b" [label="latent"]\na -> b [pos="1,2"]\nb -> c\n}',
        "dag{c<-b<-a}",
        "digraph {\n0 [\n name=a\n];\n1 [name=b];\n2 [name=c];\n0 -> 1;\n1 -> 2;\n}",
        "dag { a -> {b}; b -> c }",
        "// made in May\nstrict digraph G { rankdir=LR; a -> b:n; subgraph cluster_0 { b -> {c} } }",
        "digraph { edge [dir=back]; b -> a; edge [dir=forward]; b -> c; a -> c [style=invis] }",
        "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a --> b dd nl\n2. b --> c\n\nAttributes:\n1. 5\n",
        ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n",
    ],
)
def test_files(text, frame, tmp_path):
    (tmp_path / "g.csv").write_text(text, encoding="utf-8", newline="")
    assert edges(frame, tmp_path / "g.csv") == CHAIN


def test_names_that_look_like_totals_or_gaps_are_names(frame, tmp_path):
    (tmp_path / "g.csv").write_text("source,target\nNA,Total\nTotal,1\n")
    table = frame.set_axis(["site", "NA", "Total", 1], axis=1)
    assert edges(table, tmp_path / "g.csv") == [("NA", "Total"), ("Total", "1")]


def test_no_edges_is_not_no_graph(frame, tmp_path):
    (tmp_path / "g.csv").write_text("source,target\n")
    assert edges(frame, []) == edges(frame, tmp_path / "g.csv") == edges(frame, nx.DiGraph()) == []
    assert knowledge(frame).graph is None


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([*CHAIN, ("c", "a")], "cycle: a → b → c → a"),
        ([("a", "bb")], "'bb'. Did you mean 'b'"),
        ([("a", "b", "c")], "as an edge"),
        (pd.DataFrame(CHAIN, columns=["x", "y"]), "'source' and 'target'"),
        (pd.DataFrame({"source": ["a"], "target": [None]}), "no other end"),
        (np.array([[0, 0, 0], [0.8, 0, 0], [0, -1.2, 0]]), "LiNGAM.*matrix.T != 0"),
        (pd.DataFrame({"from": ["a"], "to": ["b"], "type": ["<->"]}), "a <-> b is neither"),
        (pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "type": ["-->", "?"]}), r"b \? c is neither"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a o-> b", "a o-> b is neither"),
        ("digraph { a -> b [dir=both] }", "a <-> b is neither"),
        ("pag { a @-> b }", "is a PAG"),
        ("dag { a -> b", "not valid dagitty"),
        ("digraph { a -> }", "not valid DOT"),
        ("graph [ node [ id", "not valid GML"),
        ("<graphml><graph", "not valid GraphML"),
        ("a -> b", "such as 'dag { a -> b }'"),
        ("absent.csv", "no file absent.csv"),
    ],
)
def test_a_bad_graph_is_an_error(graph, message, frame):
    with pytest.raises(InputError, match=message):
        edges(frame, graph)


def test_hiding_cuts_paths_and_excluding_keeps_them(frame):
    data, told = load_inputs(frame, context="site", graph=CHAIN, hide="B")
    assert data.variables == told.graph.nodes == ("a", "c")
    assert not told.graph.edges
    assert edges(frame, CHAIN, exclude="b") == edges(frame, CHAIN, columns=["a", "c"]) == [("a", "c")]
    assert edges(frame, [*CHAIN, ("unmeasured", "a")], hide="unmeasured") == CHAIN
    with pytest.raises(InputError, match="variable to hide 'z'"):
        edges(frame, CHAIN, hide="z")


def test_a_copied_column_hands_its_edges_over_but_closes_no_cycle(frame):
    assert edges(frame.assign(d=frame.b), [("a", "b"), ("d", "c")]) == CHAIN
    assert edges(frame.assign(d=frame.a), [*CHAIN, ("c", "d")]) == CHAIN


def test_targets(frame, tmp_path):
    (tmp_path / "t.csv").write_text("Context;Target;kind\np;;\nQ;a;\nr;B ;soft\nr;c;hard\n")
    expected = {"q": {"a": "hard"}, "r": {"b": "soft", "c": "hard"}}
    assert knowledge(frame, targets=tmp_path / "t.csv").targets == expected
    assert knowledge(frame, targets={"q": "a", "r": {"b": "soft", "c": "hard"}}).targets == expected
    assert knowledge(frame, targets=expected, hide="b").targets["r"] == {"c": "hard"}
    with pytest.raises(InputError, match="context in the targets: 'z'"):
        knowledge(frame, targets={"z": "a"})


def test_files_that_networkx_pandas_and_causal_learn_write(frame, tmp_path):
    from causallearn.graph.Dag import Dag
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.DAG2CPDAG import dag2cpdag
    from causallearn.utils.GraphUtils import GraphUtils

    table = frame.rename(columns={"a": "größe, cm"})
    graph = nx.DiGraph([("größe, cm", "b"), ("b", "c")])
    for write in (nx.write_gml, nx.write_graphml, nx.nx_pydot.write_dot):
        write(graph, tmp_path / "g")
        assert (
            edges(table, tmp_path / "g") == edges(table, (tmp_path / "g").read_text()) == sorted(graph.edges)
        )
    nx.to_pandas_adjacency(graph).to_parquet(tmp_path / "g.parquet")
    assert edges(table, tmp_path / "g.parquet") == sorted(graph.edges)

    a, b, c = nodes = [GraphNode(name) for name in "abc"]
    dag = Dag(nodes)
    dag.add_directed_edge(a, b)
    dag.add_directed_edge(b, c)
    for found, expected in ((dag, CHAIN), (dag2cpdag(dag), [("a", "b"), ("b", "a"), ("b", "c"), ("c", "b")])):
        assert edges(frame, str(found)) == edges(frame, GraphUtils.to_pydot(found).to_string()) == expected


def test_undirected_marks_are_honoured(frame):
    gephi = pd.DataFrame({"Source": ["a"], "Target": ["b"], "Type": ["Undirected"]})
    flagged = pd.DataFrame({"from": ["a"], "to": ["b"], "directed": [False]})
    for graph in (gephi, flagged, "pdag { a -- b }", "graph { a -- b }"):
        assert edges(frame, graph) == [("a", "b"), ("b", "a")]


def test_declared_hidden_causes_leave_the_graph_and_their_paths_stay(frame):
    data, told = load_inputs(frame, context="site", graph="dag { U [latent] a -> U -> b; b <-> c }")
    assert told.graph.edges == {("a", "b")}
    assert "hidden causes ('U' and b ↔ c)" in " ".join(data.notes)


def test_default_node_names_on_columns_of_those_names_are_ambiguous(frame):
    from causallearn.search.ConstraintBased.PC import pc

    table = frame.assign(b=frame.a + frame.b + frame.c)
    found = pc(table[["a", "b", "c"]].to_numpy(), show_progress=False)
    assert edges(table.set_axis(["site", "X1", "X2", "X3"], axis=1), found) == [("X1", "X2"), ("X3", "X2")]
    with pytest.raises(InputError, match="ambiguous"):
        edges(table.set_axis(["site", "X3", "X1", "X2"], axis=1), found)
