"""The experiments ask for what the papers ran."""

import json
from collections import defaultdict
from functools import cache

import pytest

from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.compose import experiments_of, for_hydra
from experiments.harness.plan.planner import plan_of
from experiments.studies.claims.coco_synthetic import BEST_FCI, JCI_FCI, POOLED_FCI
from synth.eq3 import PROTOCOLS

CONTEXTS, VARIABLES = {*range(3, 11), 15, 20}, {*range(2, 11), 15, 20}
FIGURES = {f"fig{number}" for number in range(1, 8)} | {"cnf_table1", "cnf_table2", "cnf_fig1", "cnf_fig2"}


@cache
def parts(*overrides):
    catalogue = Catalogue()
    return experiments_of(for_hydra(overrides, catalogue.folders), False, catalogue)


@cache
def settings(name):
    """Each setting and method once, with the method's parameters."""
    manifest = plan_of(parts(f"experiment={name}", "repetitions=1"), Catalogue()).manifests[name]
    return [entry["columns"] | json.loads(entry["columns"]["parameters"]) for entry in manifest["entries"]]


def values(name, panel, *columns):
    found = {tuple(row[column] for column in columns) for row in settings(name) if row["panel"] == panel}
    return found if len(columns) > 1 else {value for (value,) in found}


def test_paper_holds_every_figure_with_the_papers_repetitions_and_no_kernel_test():
    found = {part.name: part for part in parts("experiment=paper")}
    assert (
        FIGURES | {"switches", "sachs", "sachs_script", "sachs_sensitivity", "theory", "claims"}
        == found.keys()
    )
    for name in ("fig2", "fig4", "fig5", "switches", "cnf_table2", "cnf_fig1", "cnf_fig2"):
        assert found[name].repetitions >= 20
    assert not any("kci" in str((part.method, part.panels)) for part in found.values())


@pytest.mark.parametrize("protocol", ["eq3", "released"])
def test_grids_are_the_papers(protocol):
    shifts = "observed_shifts", "latent_shifts"
    for figure, variables in (("fig2", 5), ("fig5", 10)):
        assert values(figure, f"{protocol}_contexts", "n_contexts") == CONTEXTS
        assert values(figure, f"{protocol}_contexts", "n_variables", "n_rows", *shifts) == {
            (variables, 500, 1, 2)
        }
        assert values(figure, f"{protocol}_variables", "n_variables") == VARIABLES
        assert {row["protocol"] for row in settings(figure) if row["panel"].startswith(protocol)} == {
            protocol
        }
    assert values("fig2", f"{protocol}_observed_shifts", *shifts) == {(s, min(s + 1, 9)) for s in range(10)}
    assert values("fig2", f"{protocol}_latent_shifts", *shifts) == {(0, s) for s in range(10)}
    assert values("fig2", f"{protocol}_latents", "n_variables", "n_latents") == {(10, n) for n in range(1, 6)}
    assert values("fig5", f"{protocol}_latents", "n_latents") == set(range(6))
    grid = {(20, x, z) for x in range(20) for z in range(20)}
    assert values("fig4", f"{protocol}_shifts", "n_contexts", *shifts) == grid


def test_fig2_compares_coco_with_the_papers_fci_variants_on_equal_knowledge():
    rivals = [row for row in settings("fig2") if row["method"] in (JCI_FCI, POOLED_FCI, BEST_FCI)]
    assert len({(row["method"], row["panel"]) for row in rivals}) == 3 * 10
    assert {(row["knowledge"], row["use_class"], row["reading"]) for row in rivals} == {
        ("class", True, "strict")
    }
    assert {row["knowledge"] for row in settings("fig2") if row["method"] == "coco"} == {"class"}


@pytest.mark.parametrize("name", ["fig2", "switches", "kci"])
def test_a_method_told_the_count_is_named_and_drawn_as_an_oracle(name):
    told = [row for row in settings(name) if row.get("true_count")]
    assert told
    assert all(row["oracle"] and "oracle" in row["method"] and "count" in row["method"] for row in told)


def test_each_switch_is_turned_alone_and_all_together_give_fig2s_released_setting():
    def switches_on(row):
        generator = {
            s for s in PROTOCOLS["released"] if (row["protocol"] == "released" if row[s] is None else row[s])
        }
        analysis = {
            "loose": (row["shift_alpha"], row["correction"]) == (0.5, "none"),
            "two-sided": row["agreement"] == "two_sided",
            "soft": row["directions"] == "soft_mss",
            "count": row.get("true_count"),
        }
        return frozenset(generator | {name for name, on in analysis.items() if on})

    by_panel = defaultdict(set)
    for row in settings("switches"):
        if row["method"] in ("coco", "coco_oracle_count") and "all five" not in row["case"]:
            by_panel[row["panel"]].add(switches_on(row))
    (everything,) = {
        switches_on(row) for row in settings("fig2") if row["method"] == "coco_oracle_count_released"
    }

    assert len(everything) == 9
    assert by_panel["turned_on"] | by_panel["counted"] == {frozenset(), *(frozenset([s]) for s in everything)}
    assert by_panel["turned_off"] | by_panel["uncounted"] == {
        everything,
        *(everything - {s} for s in everything),
    }


def test_the_kernel_tests_meet_the_same_data_as_the_fast_test_at_all_repetitions():
    (part,) = parts("experiment=kci")
    entries = plan_of([part], Catalogue()).manifests["kci"]["entries"]
    for panel in ("eq3", "released"):
        here = [entry for entry in entries if entry["columns"]["panel"] == panel]
        assert {json.loads(entry["columns"]["parameters"]).get("test") for entry in here} >= {
            "fast",
            "kci_rank_one",
        }
        assert len({tuple(entry["datasets"]) for entry in here}) == 1
        assert len(here[0]["datasets"]) == 20
