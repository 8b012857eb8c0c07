from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from coco.errors import InputError
from experiments.harness.real import Table
from experiments.harness.sachs import Sachs

LIGHT_TUNNEL = Path(__file__).parents[3] / "shared/data/light_tunnel"
REAL = ("data=my table, 1.csv", "graph=edges.csv", "context=site")


def sample(generator, seed=0):
    return generator.sample(np.random.default_rng(seed))


@pytest.fixture
def table(desk):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 5)), columns=["p", "z", "a", "b", "=c"])
    frame.assign(site=np.repeat(["north", "south", "west"], 40)).to_csv("my table, 1.csv", index=False)
    desk.write("edges.csv", "source,target\np,z\nz,a\nz,b\nz,=c\na,b\na,=c\n")
    return {"data": Path("my table, 1.csv"), "graph": Path("edges.csv"), "context": "site"}


@pytest.mark.parametrize(
    ("graph", "edges", "children"),
    [("cdt", 18, {"Raf", "Mek", "P38", "Jnk"}), ("consensus", 17, {"Raf", "Mek", "P38", "Jnk", "PKA"})],
)
def test_pkc_is_gone_from_data_graph_and_targets(graph, edges, children):
    dataset = sample(Sachs(graph=graph))
    assert len(sample(Sachs(graph=graph, hide=None)).truth.graph.directed) == edges
    assert dataset.data.values.shape == (7466, 10)
    assert "PKC" not in {*dataset.data.variables, *dataset.truth.graph.nodes, *dataset.targets["pma"]}
    assert dataset.truth.confounded == set(map(frozenset, combinations(children, 2)))


def test_sachs_conditions_are_cut_where_the_known_copies_line_up():
    frame = sample(Sachs(values="raw")).data.to_frame().set_index("context")
    np.testing.assert_array_equal(
        frame.loc["aktinhib", ["Raf", "Mek"]][:848], frame.loc["ly", ["Raf", "Mek"]]
    )
    dropped = sample(Sachs(copies="drop")).data.to_frame().set_index("context")
    np.testing.assert_allclose(dropped, np.log(frame.drop("ly")))


def test_rows_are_drawn_within_their_contexts_and_anew():
    whole, first, second = sample(Sachs()).data, *(sample(Sachs(n_rows=50), seed).data for seed in (0, 1))
    assert first.sizes == (50,) * 9 and not np.array_equal(first.values, second.values)
    assert len(first.to_frame().merge(whole.to_frame().drop_duplicates())) == 450


def test_hiding_cuts_or_bridges_paths_and_follows_them_through_hidden_variables(table):
    assert Table(**table).hideable == ["z", "a"]
    assert sample(Table(**table, hide="z")).truth.graph.children("p") == ()
    assert sample(Table(**table, hide="z", bridge=True)).truth.graph.children("p") == ("a", "b", "=c")
    assert sample(Table(**table, hide=("p", "z"))).truth.latents["p"] == ("a", "b", "=c")


@pytest.mark.parametrize(
    ("edges", "message"),
    [("a,b\nb,a", "both ways"), ("a,b", "two children"), ("a,b\na,y", "'y'"), ("a,b\nb,z\nz,a", "cycle")],
)
def test_a_graph_that_cannot_score_is_refused(desk, table, edges, message):
    desk.write("edges.csv", f"source,target\n{edges}\n")
    with pytest.raises(InputError, match=message):
        desk.plan(*REAL, experiment="real", small=False)


def test_without_targets_a_method_that_needs_them_is_left_out_or_if_asked_for_refused(desk, table):
    manifest = desk.plan(*REAL, experiment="real", small=False).manifests["real"]
    assert "cnf1" not in manifest["methods"] and "cnf1 needs intervention targets" in " ".join(
        manifest["notes"]
    )
    with pytest.raises(InputError, match="targets=FILE"):
        desk.plan(*REAL, "methods=[cnf1]", experiment="real", small=False)


def test_a_users_table_is_scored_with_each_variable_hidden_and_again_when_it_changes(desk, table):
    command = ("run", "experiment=real", *REAL, "methods=[all_pairs,mine.Logged]", "out=out", "jobs=1")
    assert desk.coco(*command, "repetitions=2") == 0

    rows = desk.csv().query("method == 'all_pairs'")
    assert dict(zip(rows["hide"], rows["precision"], strict=True)) == pytest.approx({"z": 3 / 6, "a": 1 / 6})
    assert desk.csv("out/real/means_overall.csv")["n"].max() == 2  # hidden variables, not repetitions

    def compute():
        desk.compute(*REAL, "methods=[mine.Logged]", "repetitions=1", experiment="real", small=False)
        return len(desk.calls())

    assert compute() == 4
    pd.read_csv(table["data"])[1:].to_csv(table["data"], index=False)
    assert compute() == 6


@pytest.mark.skipif(not LIGHT_TUNNEL.is_dir(), reason="the light tunnel's data is not beside the checkout")
def test_hiding_a_colour_of_the_light_tunnel_confounds_its_seven_sensors():
    files = {"data": LIGHT_TUNNEL / "data.csv", "graph": LIGHT_TUNNEL / "edges.csv"}
    dataset = sample(Table(**files, context="context", hide="red"))
    assert dataset.data.values.shape == (19_000, 19) and len(dataset.truth.confounded) == 21


def test_gaps_stay_for_the_methods_that_take_them_and_a_note_says_so(table):
    frame = pd.read_csv(table["data"])
    frame.assign(a=frame.a.mask(frame.index < 7, 0)).to_csv(table["data"], index=False)
    generator = Table(**table, hide="z", missing=(0,))
    assert np.isnan(sample(generator).data.values).sum() == 7
    assert "113 of 120 rows are complete" in " ".join(generator.notes)
    assert "only the complete rows" in generator.notes[-1]
