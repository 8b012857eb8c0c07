import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from scipy import stats

from coco.metrics import evaluate
from experiments.harness.store import Store
from experiments.report.comparison import who_leads
from experiments.report.drawing import curves, legend, new_figure
from experiments.report.latex import latex
from experiments.report.section import load_section
from experiments.report.statistics import chance_floor, interval, mark_best, means, paired
from experiments.report.styles import FLOOR, Style, styles_of
from experiments.report.tables import cells_of, markdown, wide

FORMAT_1 = Path(__file__).with_name("format1.sqlite")  # never regenerate it: it stands for users' stores
FORMAT_1_RUNS = {
    ("all_pairs", "ok"): 8,
    ("coco_oracle_partitions", "ok"): 8,
    ("mine.Sometimes", "error"): 3,
    ("mine.Sometimes", "ok"): 5,
}
HOSTILE = "=<img src=x onerror=alert(1)> $\\frac{ | 50% & _x"


@pytest.fixture
def stored(desk):
    (desk.folder / "out").mkdir()
    shutil.copy(FORMAT_1, desk.folder / "out/results.sqlite")
    return desk.folder / "out"


def change_manifest(folder, name, change):
    store = Store.open(folder)
    manifest = store.manifests()[name]
    change(manifest)
    store.save_manifests({name: manifest}, ())


def table_of(**scores):
    rows = [
        {"method": method, "dataset": index, "run": (method, index), "mcc": value, "status": "ok"}
        for method, values in scores.items()
        for index, value in enumerate(values)
    ]
    return pd.DataFrame(rows)


def test_intervals_and_paired_differences_match_scipy():
    rng = np.random.default_rng(0)
    a = rng.uniform(0.2, 0.6, 12)
    b = a + rng.normal(0.05, 0.02, 12)
    runs = table_of(a=a, b=b).sample(frac=1, random_state=0)
    runs.loc[(runs["method"] == "a") & (runs["dataset"] == 0), ["status", "mcc"]] = ["timeout", np.nan]

    mean = means(pd.concat([runs, runs]), [], ["mcc"]).set_index("method").loc["a"]
    difference = paired(runs, [], ["mcc"], "a").iloc[0]

    assert (mean["low"], mean["high"]) == pytest.approx(stats.ttest_1samp(a[1:], 0).confidence_interval())
    assert (difference["low"], difference["high"]) == pytest.approx(
        stats.ttest_rel(b[1:], a[1:]).confidence_interval()
    )
    assert (mean["n"], mean["failed"], difference["n"], difference["failed"]) == (11, 1, 11, 1)


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_a_share_gets_wilsons_interval(hits):
    outcomes = [1] * hits + [0] * (20 - hits)
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert interval(pd.Series(outcomes))[1:] == pytest.approx(expected)
    alarms = means(table_of(a=outcomes).rename(columns={"mcc": "alarm"}), [], ["alarm"])
    assert tuple(alarms.loc[0, ["low", "high"]]) == pytest.approx(expected)


def test_a_users_count_is_not_taken_for_a_share():
    counts = [0, 1, 1, 1]
    summary = means(table_of(a=counts).rename(columns={"mcc": "own.count"}), [], ["own.count"])
    expected = stats.ttest_1samp(counts, 0).confidence_interval()
    assert tuple(summary.loc[0, ["low", "high"]]) == pytest.approx(expected)


def test_one_run_has_no_interval_and_an_undefined_score_is_no_failure():
    summary = means(table_of(a=[0.5, np.nan], b=[np.nan]), [], ["mcc"])
    assert list(wide(summary, {})["MCC"]) == ["0.50", "–"]


def test_a_store_of_format_1_opens_whole_and_is_reported_without_its_methods(desk, stored):
    (desk.folder / "mine.py").unlink()
    assert desk.coco("report", "out") == 0

    rows = desk.csv()
    assert rows.groupby(["method", "status"]).size().to_dict() == FORMAT_1_RUNS
    section = load_section(stored, "sweep")
    for row in rows[rows["status"] == "ok"].itertuples():
        scores = evaluate(section.prediction(row.run), section.truth(row.dataset))
        assert (row.f1, row.auroc) == pytest.approx((scores["f1"], scores["auroc"]), nan_ok=True)
        assert row.seconds > 0 and row.peak_mb > 10
    oracle = section.prediction(rows.query("oracle")["run"].iloc[0])
    assert len(oracle.partitions) == 5 and oracle.groups is not None

    figure = desk.csv("out/sweep/by_n_latents.csv").query("metric == 'f1'").set_index(["n_latents", "method"])
    pd.testing.assert_series_equal(
        figure["mean"].sort_index(), rows.groupby(["n_latents", "method"])["f1"].mean(), check_names=False
    )
    assert (stored / "sweep/by_n_latents.pdf").read_bytes().startswith(b"%PDF")
    assert "$\\Pi$" in (stored / "sweep/means.tex").read_text(encoding="utf-8")
    assert (stored / "results.sqlite").read_bytes() == FORMAT_1.read_bytes()


def test_the_chance_floor_is_what_calling_every_pair_scores(stored):
    runs = load_section(stored, "sweep").runs.query("method == 'all_pairs'")
    metrics = ["f1", "precision", "mcc", "auroc", "average_precision"]
    np.testing.assert_allclose(chance_floor(runs)[metrics], runs[metrics])


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "newer release"), ("PRAGMA application_id = 0", "another program's")],
)
def test_a_store_that_is_not_ours_to_read_is_refused(desk, stored, capsys, statement, message):
    with closing(sqlite3.connect(stored / "results.sqlite")) as connection:
        connection.execute(statement)
    assert desk.coco("report", "out") == desk.coco(*desk.sweep("methods=[random]")) == 2
    assert capsys.readouterr().err.count(message) == 2


def test_a_folder_without_a_readable_store_is_refused(desk, capsys):
    assert desk.coco("report", "nowhere") == 2
    desk.write("out/results.sqlite", "not a database, but long enough to be read as one " * 9)
    assert desk.coco("report", "out") == 2
    assert re.search("holds no results.*not a readable", capsys.readouterr().err, re.DOTALL)


def test_a_hook_draws_and_if_it_fails_the_standard_report_replaces_its_files_alone(desk, stored, capsys):
    desk.write("hooks.py", "def count(section):\n    section.table('count', section.runs[['method']])\n")
    desk.write("out/sweep/notes.md", "mine")
    change_manifest(stored, "sweep", lambda manifest: manifest.update(report="hooks.count"))
    assert desk.coco("report", "out") == 0
    assert sorted(path.name for path in (stored / "sweep").iterdir()) == [
        "count.csv",
        "count.md",
        "count.tex",
        "notes.md",
    ]

    desk.write("hooks.py", "def count(section):\n    raise KeyError('gone')\n")
    assert desk.coco("report", "out") == 1
    assert "hooks.count failed" in capsys.readouterr().err
    assert {path.stem for path in (stored / "sweep").glob("*.md")} == {
        "means",
        "differences",
        "times",
        "notes",
    }


@pytest.mark.parametrize("name", ["failures.csv", "sweep/means.csv", "results.csv"])
def test_a_users_file_beside_a_store_is_never_overwritten(desk, stored, capsys, name):
    desk.write(f"out/{name}", "mine")
    assert desk.coco("report", "out") == 2
    assert name in capsys.readouterr().err and (stored / name).read_text() == "mine"
    (stored / name).unlink()
    assert desk.coco("report", "out") == 0


def test_a_computation_is_stored_as_a_table(desk):
    desk.write(
        "sums.py", "def squares(*, rng, up_to=2):\n    return {'square': [n * n for n in range(up_to)]}\n"
    )
    desk.write(
        "conf/experiment/sums.yaml", "# @package _global_\ncompute: {squares: {use: sums.squares, up_to: 4}}"
    )
    assert desk.coco("run", "experiment=sums") == 0
    assert list(desk.csv("results/sums/sums/squares.csv")["square"]) == [0, 1, 4, 9]


def test_methods_keep_their_look_across_experiments_and_oracles_are_marked():
    def shown(label, colour=None, oracle=False):
        return {"label": label, "colour": colour, "oracle": oracle, "chance": False}

    manifests = {
        "one": {"methods": {"a": shown("A"), "b": shown("B"), "star": shown("S", "#123456", True)}},
        "two": {"methods": {"b": shown("B")}},
    }
    styles = styles_of(manifests, "one")
    assert styles["b"] == styles_of(manifests, "two")["b"]
    assert styles["a"].colour != styles["b"].colour and styles["a"].marker != styles["b"].marker
    assert styles["star"].label == "S (oracle)"


def test_lines_differ_without_colour_and_a_new_method_gets_an_unlike_colour():
    def methods(names, colour=None):
        return {name: {"label": name, "colour": colour, "oracle": True, "chance": False} for name in names}

    manifests = {
        "before": {"methods": methods("abcdefghijklmno")},
        "here": {"methods": methods("amgxyz", "#009E73") | methods(["plug-in"])},
    }
    styles = styles_of(manifests, "here")
    del styles[FLOOR]
    new = [styles[name] for name in "axyz"]
    assert len({style.marker for style in new}) == len({style.dashes for style in new}) == 4
    red, green, blue = bytes.fromhex(styles["plug-in"].colour[1:])
    assert green < max(red, blue)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_is_marked_with_those_that_scipy_cannot_tell_from_it(seed):
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 0.2, 10)
    scores = {name: shared + rng.normal(rng.uniform(0, 0.08), 0.03, 10) for name in "abc"}
    runs = table_of(**scores, star=shared + 1).assign(hide=None)
    styles = {name: Style(name, "#000000", oracle=name == "star") for name in (*scores, "star")}

    for sign in (1, -1):
        summary = mark_best(means(runs, ["hide"], ["mcc"]), runs, ["hide"], styles, {"mcc": sign > 0})

        leader = max(scores, key=lambda name: sign * scores[name].mean())
        (low, far), (high, near) = sorted(
            (stats.ttest_rel(scores[leader], scores[name]).pvalue, name) for name in scores if name != leader
        )
        behind = set() if low >= 0.025 else {far} if high >= 0.05 else {far, near}
        assert set(summary.loc[summary["best"], "method"]) == set(scores) - behind


def test_a_table_has_methods_as_columns_with_n_and_what_each_was_given():
    runs = table_of(a=[0.9, 0.8, 0.7], b=[0.9, 0.8, 0.7], c=[0.4, 0.3, np.nan])
    styles = {
        name: Style(name.upper(), "#000000", given="the DAG" if name == "a" else "none") for name in "abc"
    }
    summary = mark_best(means(runs, [], ["mcc"]), runs, [], styles)

    assert markdown(cells_of(wide(summary, styles, "method"))).splitlines()[:4] == [
        "| Metric | n | A | B | C |",
        "|---|---|---|---|---|",
        "| Given |  | the DAG | none | none |",
        "| MCC | 3 | **0.80 [0.55, 1.00]** | **0.80 [0.55, 1.00]** | 0.35 [-0.29, 0.99] (n=2) |",
    ]
    assert "A in 1 of 1 setting; B in 1 of 1" in who_leads(summary, "mcc", styles)


def test_an_oracle_is_said_to_have_what_it_reads(desk, stored):
    assert desk.coco("report", "out") == 0
    for name in ("means", "by_n_latents"):
        given = desk.csv(f"out/sweep/{name}.csv").groupby("method")["given"].first()
        assert given["coco_oracle_partitions"] == "the true partitions"
        assert given["mine.Sometimes"] == "no graph"
    page = (stored / "report.html").read_text(encoding="utf-8")
    assert page.index("Summary") < page.index("Best by F1") < page.index("<figure>")


def test_what_a_method_was_given_is_known_while_most_of_its_runs_are_missing(stored):
    runs = load_section(stored, "sweep").runs.query("method == 'coco_oracle_partitions'")["run"]
    with closing(sqlite3.connect(stored / "results.sqlite")) as connection, connection:
        connection.executemany("DELETE FROM runs WHERE key = ?", [(run,) for run in runs.drop(runs.index[1])])
    assert load_section(stored, "sweep").styles["coco_oracle_partitions"].given == "the true partitions"


def test_a_method_that_reads_the_targets_is_said_to_have_them(desk):
    desk.compute("methods=[cnf2,cnf3,all_pairs]", "repetitions=1")
    styles = load_section("out", "sweep").styles
    assert [name for name, style in styles.items() if "targets" in style.given] == ["cnf2", "cnf3"]


def test_a_users_metric_is_scored_from_stored_predictions(desk, stored, capsys):
    desk.write(
        "own.py",
        "def recall(detection, truth):\n"
        "    if truth.confounded:\n"
        "        return len(detection.flagged & truth.confounded) / len(truth.confounded)\n"
        "recall.higher_is_better = True\n"
        "def broken(detection, truth):\n"
        "    return 'high'\n",
    )
    assert desk.coco("report", "out", "--metrics", "own.recall,f1") == 0
    rows = desk.csv()
    assert rows["own.recall"].notna().any()
    np.testing.assert_allclose(rows["own.recall"], rows["recall"])
    table = desk.csv("out/sweep/means.csv").query("metric == 'own.recall'")
    assert table.loc[table["method"] == "all_pairs", "best"].any()

    assert desk.coco("report", "out", "--metrics", "own.broken,mcc") == 1
    assert "own.broken is left out" in capsys.readouterr().err
    assert set(desk.csv("out/sweep/means.csv")["metric"]) == {"mcc", "seconds"}
    assert desk.coco("report", "out", "--metrics", "own.absent") == 2
    assert (stored / "results.sqlite").read_bytes() == FORMAT_1.read_bytes()


def test_figures_take_a_style_file_and_a_size(desk, stored, capsys):
    desk.write("journal.mplstyle", "savefig.dpi: 100\nfigure.facecolor: ff0000\n")
    assert desk.coco("report", "out", "--style", "journal.mplstyle", "--size", "5.5x4") == 0
    image = imread(stored / "sweep/by_n_latents.png")
    assert image.shape[:2] == (400, 550) and image[0, 0, :3].tolist() == [1, 0, 0]

    desk.write("bad.mplstyle", "font.size: huge\n")
    for option in ("--size=0", "--size=nan", "--size=3x", "--style=bad.mplstyle", "--style=absent"):
        assert desk.coco("report", "out", option) == 2
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("preamble", [r"\usepackage[margin=1in]{geometry}", r"\usepackage{graphicx}"])
def test_latex_tables_compile_within_the_page(tmp_path, preamble):
    rng = np.random.default_rng(0)
    runs = table_of(**{f"Method Π-{index}, a variant": rng.normal(0, 0.3, 4) for index in range(14)})
    runs = pd.concat(runs.assign(size=size) for size in range(40))
    styles = {name: Style(name, "#000000", given="the equivalence class") for name in runs["method"]}
    many = wide(mark_best(means(runs, ["size"], ["mcc"]), runs, ["size"], styles), styles, "method")
    wordy = pd.DataFrame({"Claim": ["Some words, " * 30] * 20, "[Name]": HOSTILE + ' "x"', "Why": "a " * 99})
    body = "\n\n".join(latex(cells_of(table)) for table in (many, wordy, wordy.iloc[:0]))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-2000:]


def test_curves_draw_the_means_with_bands_and_mark_failures():
    summary = pd.DataFrame(
        {"x": [2, 1], "mean": [0.6, 0.2], "low": [0.5, 0.1], "high": [0.8, 0.3], "failed": [1, 0]}
    )
    figure, [[ax]] = new_figure()
    curves(ax, summary.assign(method="a", metric="f1", n=5), "x", {"a": Style("_A", "#123456")})
    legend(figure)
    line, crosses = ax.lines
    assert line.get_xydata().tolist() == [[1, 0.2], [2, 0.6]] and crosses.get_xydata().tolist() == [[2, 0.6]]
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {0.1, 0.3, 0.5, 0.8}
    assert [text.get_text().strip() for text in figure.legends[0].texts] == ["_A", "Some runs failed"]


def test_tables_escape_text():
    cells = cells_of(pd.DataFrame({"a|b": ["50% [x](y)", "-0.10 [-0.20, 0.00]"], "α": [0.12345, np.nan]}))
    assert markdown(cells).splitlines()[::2] == [r"| a\|b | α |", r"| 50% \[x\](y) | 0.123 |"]
    assert markdown(cells).splitlines()[3] == "| -0.10 [-0.20, 0.00] | – |"
    assert r"a\textbar{}b & $\alpha$ \\" in latex(cells) and r"50\% {[}x{]}(y) & 0.123 \\" in latex(cells)


def test_a_number_that_rounds_up_to_a_thousand_has_no_exponent():
    assert cells_of(pd.DataFrame({"seconds": [99.97, 999.7]}))[1:] == [["100"], ["1,000"]]


def test_the_page_stands_alone_in_a_browser_and_names_stay_text(desk, stored):
    def rename(manifest):
        manifest["title"] = manifest["methods"]["mine.Sometimes"]["label"] = HOSTILE

    change_manifest(stored, "sweep", rename)
    assert desk.coco("report", "out") == 0
    page = (stored / "report.html").read_text(encoding="utf-8")
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', page))
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")

    # The page allows no script, so a frame around a copy of it asks the questions.
    desk.write("alone/report.html", page)
    desk.write("alone/probe.html", PROBE)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = [
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        f"--user-data-dir={desk.folder}/profile",
    ]
    probe = (desk.folder / "alone/probe.html").as_uri()
    dom = subprocess.run(
        [browser, *flags, *offline, "--dump-dom", probe], capture_output=True, text=True, timeout=120
    ).stdout

    seen = json.loads(re.search("<title>(.*?)</title>", dom)[1])
    assert seen == {"images": [True], "tables": 6, "overflows": False, "says": [True] * 3}


PROBE = """<title></title><iframe src="report.html" width="420" onload="
    const page = this.contentDocument, root = page.documentElement;
    document.title = JSON.stringify({
        images: [...page.images].map(image => image.naturalWidth > 500),
        tables: page.querySelectorAll('table').length,
        overflows: root.scrollWidth > root.clientWidth,
        says: ['<img src=x', '<b>on purpose', 'numpy'].map(text => page.body.textContent.includes(text)),
    })"></iframe>"""
