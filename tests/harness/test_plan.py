"""Which runs a command asks for, and when a stored one may be reused."""

import re
from pathlib import Path

import pytest

from coco.errors import InputError
from experiments.harness.config.catalogue import Catalogue

NAMED = """
class Named:
    def __init__(self, hide: str | tuple = "", n_target_rows: int = 0): ...
    def sample(self, rng): ...
"""


def keys(plan):
    return {key for job in plan.jobs.values() for key in job.runs}


def settings(plan, *columns):
    entries = (entry for manifest in plan.manifests.values() for entry in manifest["entries"])
    return [tuple(entry["columns"].get(name) for name in columns) for entry in entries]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("repetitons=3", "Did you mean 'repetitions'"),
        ("n_latents=3", "generator.n_latents"),
        ("+repetitons=3", "Did you mean 'repetitions'"),
        ("generator.n_context=3", "Did you mean 'n_contexts'"),
        ("method.coco.alpah=0.1", "Did you mean 'alpha'"),
        ("method.alpah=0.1", "Did you mean 'alpha'"),
        ("method.cocoo.alpha=0.1", "Did you mean 'coco'"),
        ("method.jci_fci.alpha=0.1", "jci_fci"),
        ("methods=[cocoo]", "Did you mean 'coco'"),
        ("methods=[]", "nothing to run"),
        ("methods=[absent.Method]", "Cannot import 'absent.Method'"),
        ("experiment=swep", "Did you mean 'sweep'"),
        ("method.coco.alpha=2", "between 0 and 1"),
        ("method.coco.colour=red", "#RRGGBB"),
        ("-m generator.latent_shifts=1,9", "latent_shifts=9 needs at least 10 contexts"),
        ("grid.latent_shifts=[1,9]", "latent_shifts=9 needs at least 10 contexts"),
        ("grid.latent_shifts=2", "list of values"),
        ("grid.n_rows=[10,20]", "n_rows"),
        ("generator.n_latents=1,2", "Add -m"),
        ("generator.n_latents=1.5", "whole number"),
        ("repetitions=0", "at least 1"),
        ("repetitions=10000000", "limit of 2,000,000 runs"),
        ("-m seed=range(100000000)", "limit of 10,000 points"),
        ("jobs=0", "jobs must be"),
        ("seed=x", "whole number"),
        ("time_limit=0", "above 0"),
        ("metrics=[f2]", "Did you mean 'f1'"),
        ("metrics=[f1,absent.score]", "Cannot import 'absent.score'"),
        ("-m generator=glob(e*)", "List the names"),
        ("method.coco.knowledge=order", "needs knowledge=class"),
        ("method.coco.tune.alpha=0.1", "list of values to try"),
        ("method.coco.tune.alpha=[0.1,2]", "between 0 and 1"),
        ("method.coco.tune.knowledge=[dag,class]", "Only a method's parameters"),
        ("tuning.metric=f2", "Did you mean 'f1'"),
        ("report=absent.draw", "Cannot import"),
        ("-m out=a,b hydra/launcher=jobib", "jobib"),
        ("hydra/launcher=joblib", "Add -m"),
        ("experiment=real", "needs data="),
        ("repetitions", "key=value"),
    ],
)
def test_bad_input_is_refused_before_any_work(desk, capsys, words, message):
    assert desk.coco(*desk.sweep("methods=[coco]", *words.split())) == 2
    assert message in capsys.readouterr().err
    assert not (desk.folder / "out").exists()


@pytest.mark.parametrize("name", ["results.csv", "failures.csv", "sweep/means.csv", "sweep/methods.pdf"])
def test_a_folder_with_someone_elses_results_is_left_alone(desk, capsys, name):
    desk.write(f"out/{name}", "mine")
    assert desk.coco(*desk.sweep("methods=[random]")) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert [path.read_text() for path in (desk.folder / "out").rglob("*.*")] == ["mine"]


def test_a_method_file_may_have_a_defaults_list(desk):
    desk.write("conf/method/strict.yaml", "defaults: [coco]\nalpha: 0.01\nshift_alpha: ${alpha}")
    method = Catalogue().method("strict", {})
    assert (method.detector.alpha, method.detector.shift_alpha) == (0.01, 0.01)
    assert (method.label, method.knowledge, method.detector.name) == ("strict", "class", "coco")


@pytest.mark.parametrize(
    ("words", "seed"),
    [
        ("generator.edge_probability=1", 330987741352865798442243477831056754492),
        (
            "generator=hard_interventions generator.base.n_rows=30 seed=3",
            282217459622466452592389601746788555116,
        ),
        ("generator=binary_er generator.n_rows=100", 124339349429577066822353848393886887805),
        (
            "generator=sachs generator.copies=drop generator.hide=Plcg generator.n_rows=200",
            199569216690147577738871125197799792986,
        ),
    ],
)
def test_data_seeds_are_those_of_the_first_release(desk, words, seed):
    plan = desk.plan("methods=[random]", "repetitions=1", *words.split(), small=False)
    assert [job.sample.task.seed for job in plan.jobs.values()] == [seed]


def test_names_stay_names(desk):
    desk.write("named.py", NAMED)
    overrides = ("generator=named.Named", "generator.n_target_rows=3")
    plan = desk.plan(*overrides, "generator.hide=Größe,NO,'1e3',[高さ, a b]", small=False)
    assert list(dict(settings(plan, "hide", "n_target_rows")).items()) == [
        (name, 3) for name in ("Größe", "NO", "1e3", "高さ, a b")
    ]
    with pytest.raises(InputError, match="in quotes"):
        desk.plan(*overrides, "generator.hide=1e3", small=False)


def test_a_method_is_left_out_of_a_panel_that_gives_it_too_little(desk):
    panels = "{blind: {set: {method.knowledge: none}}, informed: {set: {method.knowledge: dag}}}"
    desk.write("conf/experiment/tracks.yaml", f"# @package _global_\nmethods: [coco]\npanels: {panels}")
    assert settings(desk.plan(experiment="tracks"), "panel", "knowledge") == [("informed", "dag")]
    with pytest.raises(InputError, match="coco needs more than knowledge=none"):
        desk.plan("only=[blind]", experiment="tracks")


def test_a_sweep_and_a_grid_ask_for_the_same_runs(desk):
    swept = desk.plan("methods=[random]", "generator.n_latents=1,2", "method.flag_rate=0.1,0.2")
    grid = desk.plan("methods=[random]", "grid.n_latents=[1,2]", "grid.method.flag_rate=[0.1,0.2]")
    assert keys(swept) == keys(grid)
    assert len(keys(grid)) == 4 * 20 and len(grid.jobs) == 2 * 20
    assert settings(swept, "n_latents", "method.flag_rate") == [(1, 0.1), (1, 0.2), (2, 0.1), (2, 0.2)]


@pytest.mark.parametrize(
    "change", ["seed=1", "generator.n_latents=2", "method.flag_rate=0.4", "method.knowledge=dag"]
)
def test_a_changed_setting_shares_no_run(desk, change):
    assert keys(desk.plan("methods=[random]")).isdisjoint(keys(desk.plan("methods=[random]", change)))


def test_what_cannot_change_a_result_changes_no_run(desk):
    harmless = (
        "method.flag_rate=0.5",
        "generator.n_latents=1",
        "method.label=Coin",
        "time_limit=5",
        "jobs=2",
    )
    assert keys(desk.plan("methods=[random]")) == keys(desk.plan("methods=[random]", *harmless))


def test_more_methods_and_repetitions_compute_only_what_is_new(desk):
    desk.compute("methods=[mine.Logged]", "repetitions=2")
    rows = desk.compute("methods=[mine.Peeks,mine.Logged]", "repetitions=5")
    assert len(desk.calls()) == 5
    assert (rows.groupby("repetition")["dataset"].nunique() == 1).all() and rows["dataset"].nunique() == 5
    assert (rows.query("method == 'mine.Peeks'")["alarm"] == 0).all()  # it saw neither truth nor graph


def test_a_users_folders_may_have_the_names_of_ours(desk):
    desk.write("experiments/__init__.py", "")
    desk.write("experiments/theirs.py", "from mine import Plain\nclass Theirs(Plain): pass\n")
    desk.write("conf/method/theirs.yaml", "_target_: experiments.theirs.Theirs\noffset: 1\n")
    assert list(desk.compute("methods=[theirs]", "repetitions=1")["recall"]) == [1]


def test_the_documented_experiment_spans_its_panels(desk):
    page = (Path(__file__).parents[2] / "docs/sweeps.md").read_text(encoding="utf-8")
    desk.write("conf/experiment/mine.yaml", re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    columns = ("panel", "n_contexts", "observed_shifts", "latent_shifts", "n_variables", "protocol")

    full = desk.plan("methods=[strict]", experiment="mine", small=False)
    quick = desk.plan("methods=[strict]", "size=quick", experiment="mine", small=False)

    assert settings(full, *columns) == [
        *(("contexts", count, 1, 2, 5, "eq3") for count in (5, 10, 20)),
        *(("shifts", 10, count, count + 1, 5, "eq3") for count in (0, 1, 2)),
        *(("protocols", 10, 1, 2, 8, protocol) for protocol in ("eq3", "offset")),
    ]
    assert settings(quick, *columns) == [settings(full, *columns)[index] for index in (0, 2, 3, 5)]
    assert len(keys(full)) == 7 * 20  # two panels share the base point
    assert keys(quick) < keys(full) and len(keys(quick)) == 4 * 2
    assert '"alpha": 0.01' in settings(full, "parameters")[0][0]


def test_a_suite_hands_its_size_to_its_parts_where_null_drops_a_case(desk):
    cases = "panels: {p: {cases: {a: {}, b: {n_latents: 2}}}}\nquick: {panels: {p: {cases: {b: null}}}}"
    desk.write("conf/experiment/part.yaml", f"# @package _global_\nmethods: [random]\n{cases}")
    desk.write("conf/experiment/suite.yaml", "# @package _global_\nsize: quick\nparts: [part]")
    plan = desk.plan(experiment="suite")
    assert settings(plan, "case") == [("a",)] and len(keys(plan)) == 2


def test_a_value_on_the_command_line_replaces_a_list_and_renames_a_case_that_it_overrides(desk):
    panel = "{cases: {two: {n_latents: 2}}, zip: {n_variables: [4, 5], observed_shifts: [0, 1]}}"
    desk.write("conf/experiment/own.yaml", f"# @package _global_\nmethods: [random]\npanels: {{p: {panel}}}")
    plan = desk.plan("generator.n_latents=1", "generator.n_variables=6", experiment="own")
    name = "two, but generator.n_latents=1"
    assert settings(plan, "case", "n_variables", "observed_shifts") == [(name, 6, 0), (name, 6, 1)]
    assert plan.manifests["own"]["axes"] == {"p": ["case", "n_variables", "observed_shifts"]}


def test_the_shipped_suites_can_be_planned(desk):
    planned = {
        name
        for suite in ("quick", "reference")
        for name in desk.plan("size=quick", experiment=suite, small=False).manifests
    }
    assert {"contexts", "real_sachs", "fig2", "kci"} <= planned <= set(Catalogue().files("experiment"))
