import shutil
from pathlib import Path

import pandas as pd
import pytest

from coco.errors import InputError
from experiments.cli import main
from experiments.paper.publish import files_shown, publish
from experiments.report.build import report_function
from experiments.report.section import load_section

DOCS = Path(__file__).parents[2] / "docs"
FUNCTIONS_OF_RELEASE_0_1 = {
    "experiments.paper.reports": "claims.draw cnf.scores cnf.table1 cnf.table2 fig1.draw kci.draw sachs.fig3 "
    "sachs.fig6 sachs.fig7 sachs.sensitivity sachs.study switches.draw synthetic.fig2 synthetic.fig4 "
    "synthetic.fig5 theory.draw",
    "experiments.report": "benchmark.draw plus.alarms plus.by_case plus.detection plus.fig2",
}


def test_every_drawing_function_that_an_old_store_names_is_found():
    for package, names in FUNCTIONS_OF_RELEASE_0_1.items():
        for name in names.split():
            assert callable(report_function(f"{package}.{name}"))


def test_the_quick_size_draws_all_that_the_docs_show(tmp_path):
    assert main(["run", "experiment=paper", "size=quick", "repetitions=1", "jobs=1", f"out={tmp_path}"]) == 0

    files = [name for name in files_shown(DOCS / "reproduction.md") if not name.startswith("kci")]
    assert files and [name for name in files if not (tmp_path / name).is_file()] == []
    assert "Verdict" not in pd.read_csv(tmp_path / "claims" / "coco_synthetic.csv")

    sachs = load_section(tmp_path, "sachs")
    run = sachs.runs.query("method == 'coco_oracle_dag'").iloc[0]
    found = sachs.prediction(run["run"])
    assert len(found.findings) == 45
    assert "PKC" not in {*found.graph.nodes, *found.partitions}
    assert set(sachs.truth(run["dataset"]).latents["PKC"]) == {"Raf", "Mek", "P38", "Jnk"}
    counts = pd.read_csv(tmp_path / "sachs" / "scores.csv").set_index("method")
    assert counts.loc["all_pairs", ["true", "found", "spurious"]].tolist() == [6, 6, 39]
    repeated = pd.read_csv(tmp_path / "sachs_sensitivity" / "repeated_values.csv")
    assert repeated.to_numpy().tolist() == [[name, "aktinhib, ly", 848, 848] for name in ("Raf", "Mek")]

    table2 = pd.read_csv(tmp_path / "cnf_table2" / "table2.csv")
    assert "auroc" in set(table2["metric"])
    edges = pd.read_csv(tmp_path / "fig2" / "fig2_eq3.csv").query("metric == 'edge_f1' and n > 0")
    assert edges["given"].str.startswith("the equivalence class").all()
    script = pd.read_csv(tmp_path / "sachs_script" / "sets.csv").set_index("case")
    assert set(script.loc["as in our Fig. 3", "set"].split(", ")) in map(set, found.groups)

    (tmp_path / "page.md").write_text("<!-- table claims/coco_sachs -->\n<!-- end -->\n")
    with pytest.raises(InputError, match="quick size"):
        publish(tmp_path / "page.md", [tmp_path])


def test_the_kernel_tests_are_reported_beside_the_fast_test(tmp_path):
    small = ["size=quick", "only=[eq3]", "generator.n_contexts=4", "generator.n_variables=3"]
    assert main(["run", "experiment=kci", *small, "jobs=1", f"out={tmp_path}"]) == 0

    f1 = pd.read_csv(tmp_path / "results.csv").groupby("method")["f1"].mean()
    gap = pd.read_csv(tmp_path / "kci" / "differences.csv").set_index("metric").loc["f1", "mean"]
    assert gap == pytest.approx(f1["coco_oracle_dag_kci"] - f1["coco_oracle_dag"])


def test_publishing_replaces_tables_and_copies_figures_or_changes_nothing(tmp_path):
    results, page = tmp_path / "results", tmp_path / "page.md"
    assert main(["run", "experiment=fig6", "jobs=1", f"out={results}"]) == 0
    text = "Before\n<!-- table fig6/shifts -->\nstale\n<!-- end -->\n![Raf](page/fig6/fig6.png)\n"
    text += "[As a file](page/fig6/shifts.md)\n"

    page.write_text(f"{text}![Other](page/fig2/fig2_eq3.png)\n")
    with pytest.raises(InputError, match="fig2_eq3"):
        publish(page, [results])
    assert "stale" in page.read_text()
    assert not (tmp_path / "page").exists()

    page.write_text(text)
    publish(page, [results])
    assert page.read_text() == text.replace("stale", "\n" + (results / "fig6" / "shifts.md").read_text())
    assert {path.name for path in (tmp_path / "page" / "fig6").iterdir()} == {
        "fig6.png",
        "fig6.csv",
        "shifts.csv",
        "shifts.md",
    }

    page.write_text(text.replace("fig6/shifts -->", "fig6/shifts: Given, Molecule -->"))
    publish(page, [results])
    assert "| Given | Molecule |\n|---|---|\n" in page.read_text()
    assert "| PKA, PKC | Raf |\n" in page.read_text()

    published = page.read_text()
    publish(page, [])
    assert page.read_text() == published


def test_failed_runs_are_published_only_on_request(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "harness" / "format1.sqlite", tmp_path / "results.sqlite")
    assert main(["report", str(tmp_path)]) == 0
    page = tmp_path / "page.md"
    page.write_text("<!-- table sweep/means -->\n<!-- end -->\n")

    with pytest.raises(InputError, match="failed or are missing"):
        publish(page, [tmp_path])
    publish(page, [tmp_path], allow_failures=True)
    assert "failed)" in page.read_text()


@pytest.mark.parametrize("name", ["reproduction", "real-data"])
def test_the_docs_have_the_rows_behind_each_figure_and_table(name):
    found = [path.relative_to(DOCS / name).as_posix() for path in (DOCS / name).rglob("*.*")]
    assert sorted(found) == files_shown(DOCS / f"{name}.md")
