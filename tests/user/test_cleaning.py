"""Messy data gives an answer that says what was done, and sound data is left alone."""

from importlib.metadata import distribution

import numpy as np
import pandas as pd
import pytest

import coco
from coco import InputError
from coco.data import Kind
from coco.inputs.load import load_inputs


def clean(table, **options):
    data = load_inputs(table, **{"context": "site"} | options)[0]
    return data, " ".join(data.notes)


def draw():
    return np.random.default_rng(1)


IDLE = {
    "constant": (lambda f: 7.0, "it is constant"),
    "empty": (lambda f: np.nan, "no values"),
    "latitude": (lambda f: f.site.map({"p": 1.5, "q": 2.5, "r": 9}), "constant within each context"),
    "row": (lambda f: np.arange(180), "numbers the rows"),
    "replicate": (lambda f: np.arange(180) % 60, "numbers the rows"),
    "patient_id": (lambda f: draw().choice(10**6, 180, replace=False), "an ID"),
    "sample": (lambda f: [f"S-{number:03}" for number in range(180)], "identifiers"),
    "when": (lambda f: pd.date_range("2020", periods=180), "dates"),
    "typed": (lambda f: draw().choice(["01/02/2020", "03/04/2021"], 180), "dates"),
    "filtered": (lambda f: np.sort(draw().choice(700, 180, replace=False)), "numbers the rows"),
    "sparse": (lambda f: draw().choice(["", "", "", "redo"], 180), "remarks"),
    "notes": (lambda f: draw().choice(["", "the vial was cloudy", "as planned"], 180), "remarks"),
    "twin": (lambda f: f.a, "copy of 'a'"),
    "exponential": (lambda f: np.exp(-f.a), "copy of 'a'"),
    "inches": (lambda f: (f.a * 2.54).round(2), "copy of 'a'"),
    "sum": (lambda f: f.a + f.b, "collinear with 'a' and 'b'"),
    "rounded sum": (lambda f: (f.a + f.b).round(2), "collinear with 'a' and 'b'"),
    "gappy twin": (lambda f: (3 * f.a).where(f.index % 9 > 0), "copy of 'a'"),
    "gappy sum": (lambda f: (f.a + f.b).where(f.index % 9 > 0), "collinear with 'a' and 'b'"),
    "lists": (lambda f: [[1, 2]] * 180, "lists or binary"),
}


@pytest.mark.parametrize("name", IDLE)
def test_a_column_that_is_no_variable_is_left_out_with_the_reason(name, frame):
    make, reason = IDLE[name]
    data, notes = clean(frame.assign(**{name: make}))
    assert data.variables == ("a", "b", "c")
    np.testing.assert_array_equal(data.values, frame[["a", "b", "c"]])
    assert f"Left out column {name!r}" in notes
    assert reason in notes


SOUND = {
    "close": lambda f: f.a + 0.01 * draw().normal(size=180),
    "counts": lambda f: draw().poisson(30, 180),
    "binary": lambda f: draw().integers(0, 2, 180),
    "huge": lambda f: draw().normal(size=180) * 1e300,
    "far from zero": lambda f: draw().normal(size=180) + 1e9,
    "zero-inflated": lambda f: np.maximum(draw().normal(size=180), 0),
    "lipid": lambda f: draw().integers(0, 1000, 180),
    "air_quality_index": lambda f: draw().integers(0, 300, 180),
    "visit day": lambda f: draw().integers(44_000, 45_000, 180),
    "doses": lambda f: draw().choice([0, 1, 10, 100], 180),
    "classes": lambda f: draw().choice([0, 1, 20, 31], 180),
    "signs": lambda f: draw().integers(-1, 2, 180),
    "month": lambda f: np.arange(180) % 11,
    "sorted age": lambda f: np.sort(draw().integers(20, 70, 180)),
    "wide": lambda f: np.append(draw().integers(-2000, 2000, 179), -999),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_column_is_left_alone(name, frame):
    table = frame.assign(**{name: SOUND[name]})
    data, notes = clean(table)
    np.testing.assert_array_equal(data.values, table.iloc[:, 1:])
    assert notes == ""


def test_a_series_of_doses_is_no_index(frame):
    dose = np.arange(180) % 60
    assert "dose" in clean(frame.assign(dose=dose, a=frame.a + dose / 20))[0].variables
    assert "dose" in clean(frame.assign(dose=dose), keep="dose")[0].variables


@pytest.mark.parametrize("bad", [np.nan, np.inf, "oops", "#DIV/0!", "n/a", -999])
def test_unusable_cells_are_gaps_and_cost_their_rows_only_if_they_must(bad, frame):
    table = frame.assign(a=frame.a.astype(object).mask(frame.index.isin([3, 70]), bad))
    np.testing.assert_array_equal(clean(table)[0].column("a"), frame.a.mask(frame.index.isin([3, 70])))
    data, notes = clean(table, allow_gaps=False)
    np.testing.assert_array_equal(data.values, frame.drop(index=[3, 70]).iloc[:, 1:])
    assert data.kind("a") is Kind.CONTINUOUS
    assert "Used 178 of 180 rows" in notes
    assert "2 in 'a'" in notes


def test_a_stray_word_among_few_numbers_makes_no_category(frame):
    data, notes = clean(frame.assign(a=["two", *draw().integers(0, 3, 179)]))
    assert data.kind("a") is Kind.DISCRETE
    assert "'two' in 1 cell (first in row 0)" in notes


def test_categories_are_stated_and_can_be_asked_for(frame):
    table = frame.assign(sex=draw().choice(["f", "m"], 180), ward=draw().integers(0, 4, 360)[180:])
    data, notes = clean(table, categorical="ward")
    assert data.kinds[3:] == (Kind.CATEGORICAL, Kind.CATEGORICAL)
    assert list(data.to_frame()["sex"]) == list(table["sex"])
    assert "'sex' was read as categories: 'f' and 'm'" in notes


def test_a_column_held_fixed_in_one_context_stays(frame):
    data, notes = clean(frame.assign(a=frame.a.mask(frame.site == "q", 0)))
    assert data.values.shape == (180, 3)
    assert "'a' is constant in context 'q'" in notes


def test_tiny_contexts_are_named(frame):
    data, notes = clean(frame.assign(site=["x"] * 2 + ["y"] * 10 + list(frame.site[12:])))
    assert dict(zip(data.contexts, data.sizes, strict=True)) == {"y": 10, "p": 48, "q": 60, "r": 60}
    assert "context 'x', with under 5 usable rows" in notes
    assert "context 'y' can show only large effects" in notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"site": range(180)}, "'site' has a different value in every row"),
        ({"site": np.arange(180) // 2}, "at least 5 rows"),
        ({"site": ["p"] + [None] * 179}, "'site' is empty in 179 of 180 rows"),
        ({"a": 1, "b": 2}, "Two or more usable variables.*'a': it is constant"),
    ],
)
def test_a_hopeless_table_is_an_error(change, message, frame):
    with pytest.raises(InputError, match=message):
        clean(frame.assign(**change))


def test_a_context_pasted_twice_counts_once(frame):
    data, notes = clean(pd.concat([frame, frame[:60].assign(site="again")]))
    assert data.contexts == ("p", "q", "r")
    assert "context 'again' is a copy of one in 'p'" in notes


def test_copies_are_found_in_any_order_of_rows(confounded):
    table = confounded.copy()
    table.loc[200:299, ["b", "c"]] = draw().permutation(table[["b", "c"]][:100].to_numpy())
    data, notes = clean(table)
    assert data.complete_rows.sizes == (100, 100, *[200] * 10)
    assert "'b' and 'c' are copied between contexts 's0' and 's1'" in notes


def test_copies_are_found_among_more_repeated_values_than_are_compared():
    values = draw().normal(size=(4, 30_000, 2)).round(5)
    values[2, :, 0] = values[0, :, 0]
    assert "'0' are copied between contexts '0' and '2'" in clean(values, context=None)[1]


def test_controls_that_every_context_reuses_are_no_design(confounded):
    controls = [confounded[:40].assign(site=site) for site in confounded.site.unique()[1:]]
    data, knowledge = load_inputs(pd.concat([confounded, *controls]), context="site")
    assert data.sizes == (160, *[200] * 11)
    assert knowledge.randomised == ()


@pytest.mark.parametrize("levels", [None, 3])
@pytest.mark.parametrize("outcome", [lambda x: x, np.sign])
def test_designed_columns_lose_no_rows_and_have_no_hidden_cause(levels, outcome):
    rng = draw()
    design = np.tile(rng.integers(0, levels, (60, 2)) if levels else rng.normal(size=(60, 2)), (8, 1))
    table = pd.DataFrame(design, columns=["dose", "heat"]).assign(site=np.arange(480) // 60)
    table["y"] = outcome(table.dose + 2 * rng.normal(size=480))
    data, knowledge = load_inputs(table, context="site", graph=[("dose", "y")])
    assert data.sizes == (60,) * 8 and not data.has_gaps
    assert knowledge.randomised == ("dose", "heat")


@pytest.mark.parametrize("scale", [lambda rank: rank, lambda rank: np.log(rank / 61)])
@pytest.mark.parametrize("sorted_by", [[], ["a"]])
def test_ranks_within_contexts_are_left_alone(scale, sorted_by, frame):
    table = scale(frame.groupby("site").rank()).assign(site=frame.site).sort_values(["site", *sorted_by])
    data, knowledge = load_inputs(table, context="site")
    np.testing.assert_array_equal(data.values, table[["a", "b", "c"]])
    assert knowledge.randomised == data.notes == ()


@pytest.mark.parametrize("seed", range(6))
def test_rounded_values_that_agree_by_chance_are_no_copies(seed):
    rng = np.random.default_rng(seed)
    values = (rng.lognormal(size=(4000, 4)) * [1, 10, 100, 1000]).round(seed % 2)
    data, notes = clean(values, context=np.arange(4000) % 8)
    assert data.values.shape == (4000, 4)
    assert "copied" not in notes


def test_the_copies_in_the_sachs_data_are_reported_and_not_used():
    table = pd.read_csv(distribution("cdt").locate_file("cdt/data/resources/cyto_full_data.csv"))
    conditions = np.repeat(list("ABCDEFGHI"), [853, 902, 911, 723, 810, 799, 848, 913, 707])
    data, notes = clean(table, context=conditions)
    assert "'praf' and 'pmek' are copied between contexts 'C' and 'G'" in notes
    assert sum(data.sizes) == 7466
    assert data.complete_rows.contexts == tuple("ABCDEFHI")
    assert data.complete_rows.sizes == (853, 902, 911, 723, 810, 799, 913, 707)
    assert sum(clean(table, context=conditions, keep_copies=True)[0].sizes) == 7466


def test_the_callers_table_is_not_changed(confounded):
    table = confounded.assign(b=np.r_[confounded.b[:200], confounded.b[:-200]])
    table.loc[0, "c"] = np.inf
    before = table.copy()
    clean(table)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("grades", [["-", "+", "++"], ["-", "1+", "2+"], ["<1", "1", "2"]])
@pytest.mark.parametrize("categorical", [[], ["grade"]])
def test_signs_are_grades(grades, categorical, frame):
    table = frame.assign(grade=draw().choice(grades, 180))
    assert list(clean(table, categorical=categorical)[0].to_frame()["grade"]) == list(table["grade"])


SCALES = {
    "normal": lambda rng: rng.normal(size=180),
    "answers": lambda rng: rng.integers(1, 6, 180),
    "yes or no": lambda rng: rng.integers(0, 2, 180),
    "ages": lambda rng: rng.integers(18, 90, 180),
}


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("codes", [[-9], [-99], [999], [-1234], [-99, 999], [997, 998, 999], [-999.25]])
def test_codes_are_noticed_by_how_far_they_stand_apart(scale, codes, frame):
    values = SCALES[scale](draw()).astype(float)
    coded = np.arange(180) % 20 == 0
    data, notes = clean(frame.assign(x=np.where(coded, np.resize(codes, 180)[np.cumsum(coded)], values)))
    if len(codes) < 3 or scale != "yes or no":  # three values against two may be the variable itself
        np.testing.assert_array_equal(data.column("x"), np.where(coded, np.nan, values))
        assert "--missing" in notes


@pytest.mark.parametrize(
    "make",
    [
        lambda f: np.where(f.b > 1, 12, draw().normal(size=180)),
        lambda f: draw().choice([1, 3, 9], 180),
        lambda f: np.where(f.b > 0, 0, draw().normal(100, 5, 180)),
        lambda f: draw().normal(size=180) * (f.site != "q") + 50 * (f.site == "q"),
    ],
    ids=["ceiling", "doses", "untreated", "intervention"],
)
def test_a_value_that_may_be_real_stays_until_it_is_named(make, frame):
    table = frame.assign(x=make)
    data, notes = clean(table)
    np.testing.assert_array_equal(data.column("x"), table.x)
    assert "--missing=" in notes
    code = table.x.mode()[0]
    np.testing.assert_array_equal(clean(table, missing=[code])[0].column("x"), table.x.mask(table.x == code))


def test_a_kept_column_has_no_codes_but_a_named_one_has(frame):
    table = frame.assign(a=frame.a.mask(frame.index < 5, -99))
    assert not clean(table, keep="a")[0].has_gaps
    assert clean(table, variables="a")[0].has_gaps


def test_shift_tests_read_a_frame_as_they_read_gaps(frame):
    with pytest.warns(UserWarning, match="-999 in 9 cells"):
        coded = coco.shift_pvalues(frame.assign(a=frame.a.mask(frame.index < 9, -999)), "site", "b", "a")
    pd.testing.assert_frame_equal(coded, coco.shift_pvalues(frame[9:], "site", "b", "a"))


@pytest.mark.parametrize(("word", "sign"), [("<LOD", 1), ("< 0.5", 1), ("BLQ", 1), (">2", -1)])
def test_a_value_beyond_a_detection_limit_keeps_its_row(word, sign, frame):
    beyond = sign * frame.c < -0.5
    data, _ = clean(frame.assign(c=frame.c.astype(object).mask(beyond, word)), allow_gaps=False)
    np.testing.assert_array_equal(
        data.column("c"), frame.c.mask(beyond, sign * (sign * frame.c[~beyond]).min())
    )


def test_a_column_that_is_nearly_all_below_its_limit_stays_ordered(frame):
    data, _ = clean(frame.assign(a=frame.a.astype(object).mask(frame.a < 1.8, "<LOD")))
    np.testing.assert_array_equal(data.column("a"), frame.a.clip(lower=frame.a[frame.a >= 1.8].min()))


def test_gaps_that_depend_on_other_columns_are_named_as_a_selection(frame):
    effect = frame.a + frame.b + frame.c
    notes = clean(
        frame.assign(c=effect.mask(effect < -0.5), d=pd.Series(draw().random(180)).mask(frame.a > 1))
    )[1]
    assert "in 'c' on 'a' and 'b'" in notes and "in 'd' on 'a'" in notes
    assert notes.count("selection") == 1
    assert "selection" not in clean(frame.assign(c=effect.mask(draw().random(180) < 0.3)))[1]


def test_without_complete_rows_a_method_gets_fewer_columns_or_a_message(frame):
    data, notes = clean(frame.assign(rare=(frame.a * frame.b).where(frame.index % 9 == 0)), allow_gaps=False)
    assert data.values.shape == (180, 3)
    assert "'rare': it has a value in only 20 of 180 rows" in notes
    scattered = frame.mask(np.arange(180)[:, None] % 3 == [-1, 0, 1, 2])
    assert clean(scattered)[0].values.shape == (180, 3)
    with pytest.raises(InputError, match=r"Too few rows are complete.*60 in 'a'"):
        clean(scattered, allow_gaps=False)


def test_empty_rows_are_neither_repeats_nor_copies(frame):
    table = frame.copy()
    table.loc[table.index % 10 == 0, ["a", "b", "c"]] = np.nan
    assert clean(table)[0].notes == ("Used 162 of 180 rows.", "Left out 18 rows with missing values only.")


@pytest.mark.parametrize("decimals", [0, 1, 5])
def test_rows_that_are_all_there_three_times_count_once(decimals, confounded):
    table = confounded[:800].round(decimals)
    once, thrice = clean(table)[0], clean(table.loc[table.index.repeat(3)].assign(row=range(2400)))[0]
    assert once.sizes == thrice.sizes == (200,) * 4
    assert sorted(map(tuple, once.values)) == sorted(map(tuple, thrice.values))


@pytest.mark.parametrize("decimals", [1, 5])
def test_rows_that_a_join_repeats_count_once(decimals, confounded):
    table = confounded[:800].round(decimals)
    joined = table.loc[table.index.repeat(1 + draw().poisson(1.5, 800))]
    np.testing.assert_array_equal(clean(joined)[0].values, table.iloc[:, 1:])


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_are_one_variable_that_takes_over_their_edges(drop_first, frame):
    colour = pd.Series(draw().choice(["blue", "green", "red", "rose"], 180, p=[0.5, 0.3, 0.15, 0.05]))
    table = frame.join(pd.get_dummies(colour, prefix="colour", drop_first=drop_first))
    table["smokes"] = np.arange(180) % 7 == 0
    data, knowledge = load_inputs(table, context="site", graph=[("colour_red", "a"), ("colour_rose", "b")])
    assert data.variables == ("a", "b", "c", "smokes", "colour")
    np.testing.assert_array_equal(pd.factorize(data.column("colour"))[0], pd.factorize(colour)[0])
    assert knowledge.graph.edges == {("colour", "a"), ("colour", "b")}


@pytest.mark.parametrize(
    "counter",
    [
        np.arange(180),
        pd.date_range("2020", periods=180),
        pd.date_range("2020", periods=180).strftime("%d/%m/%Y"),
    ],
)
def test_a_counter_along_which_variables_drift_is_a_cause_without_hidden_causes(counter, frame):
    drift = np.arange(180) / 15
    table = frame.assign(row=counter, a=frame.a + drift, b=frame.b + drift)
    _, knowledge = load_inputs(table, context="site", graph=[])
    assert knowledge.randomised == ("row",)
    assert {"a", "b"} <= set(knowledge.graph.children("row"))


def test_numbering_a_sorted_table_makes_no_cause(frame):
    table = frame.assign(a=frame.a.round(), b=frame.a + frame.b).sort_values("a").assign(row=range(180))
    assert clean(table)[0].variables == ("a", "b", "c")


def test_a_counter_that_is_not_chosen_is_a_possible_cause_only_if_something_drifts(frame):
    table, question = frame.assign(row=range(180)), {"choose": lambda *_: ["a", "b"]}
    assert "so 'c' may be behind" in clean(table, **question)[1]
    assert "so 'c' and 'row' may be behind" in clean(table.assign(a=table.a + table.row / 10), **question)[1]


@pytest.fixture
def visits():
    """Forty subjects in each of three sites, seen two to six times, with an age of their own."""
    rng = draw()
    unit = np.repeat(np.arange(120), rng.integers(2, 7, 120))
    age = rng.integers(20, 80, 120)[unit]
    a, b = (2 * rng.normal(size=120)[unit] + rng.normal(size=len(unit)) for _ in range(2))
    return pd.DataFrame({"site": unit // 40, "age": age, "a": a + age / 10, "b": b, "unit": unit})


@pytest.mark.parametrize(
    "relabel",
    [
        lambda unit: unit,
        lambda unit: unit % 40,
        lambda unit: "S" + unit.astype(str),
        lambda unit: unit * 7919 % 997,
    ],
    ids=["numbered", "numbered in each site", "text", "arbitrary"],
)
def test_a_repeating_id_is_noticed_from_its_values(relabel, visits):
    table = visits.assign(unit=relabel(visits.unit))
    data, notes = clean(table)
    assert data.variables == ("age", "a", "b")
    np.testing.assert_array_equal(data.clusters, pd.factorize(table.unit)[0])
    assert "'unit' repeats like an ID" in notes
    assert clean(table, independent=True)[0].clusters is None
    with pytest.warns(UserWarning, match="'unit' repeats like an ID"):
        coco.shift_pvalues(table, "site", "a", "age")


@pytest.mark.parametrize("relabel", [lambda ward: ward, lambda ward: "W" + ward.astype(str)])
def test_of_two_ids_neither_is_a_variable_and_the_larger_design_effect_makes_the_clusters(relabel, visits):
    ward = visits.unit // 4 * 7 % 31
    table = visits.assign(ward=relabel(ward), b=visits.b + 5 * draw().normal(size=31)[ward])
    for options, expected in (({}, "ward"), ({"cluster": "ward"}, "ward"), ({"cluster": "unit"}, "unit")):
        data, _ = clean(table, **options)
        assert data.variables == ("age", "a", "b")
        np.testing.assert_array_equal(data.clusters, pd.factorize(table[expected])[0])
    assert clean(table, independent=True)[0].variables == ("age", "a", "b")


def test_of_two_crossed_ids_the_coarser_is_not_taken_for_its_size_alone(visits):
    data, _ = clean(visits.assign(rater_id=draw().integers(12, size=len(visits))))
    assert data.variables == ("age", "a", "b")
    np.testing.assert_array_equal(data.clusters, visits.unit)


@pytest.mark.parametrize("spikes", [(0, 0, *[np.nan] * 5), (0, 10**6)], ids=["gaps", "two limits"])
def test_counts_that_repeat_only_at_their_limits_are_no_id(spikes):
    rng = draw()
    counts = rng.choice(10**6, 900).astype(float)
    counts = np.choose(np.arange(900) % (len(spikes) + 3), [*spikes, counts, counts, counts])
    spread = np.where(np.isin(counts, spikes), 0.1, 1)  # the rows at a limit are alike
    table = pd.DataFrame({"x": counts, "a": rng.normal(0, spread), "b": rng.random(900)})
    data, _ = clean(table, context=rng.integers(3, size=900))
    assert data.clusters is None and "x" in data.variables


def test_cluster_labels_match_as_context_labels_do(visits):
    typed = [[unit, str(unit), f"{unit} "][row % 3] for row, unit in enumerate(visits.unit)]
    np.testing.assert_array_equal(clean(visits.assign(unit=typed), cluster="unit")[0].clusters, visits.unit)


def test_data_that_is_loaded_again_keeps_its_clusters_and_times(visits):
    data, _ = clean(visits.assign(day=visits.index), cluster="unit", time="day", independent=True)
    again, _ = load_inputs(data)
    assert again.variables == data.variables and again.independent
    np.testing.assert_array_equal(again.clusters, visits.unit)
    np.testing.assert_array_equal(again.times, visits.index)


def test_another_name_for_the_context_is_no_id(frame):
    site = frame.index // 12
    assert clean(frame.assign(site=site, town="T" + site.astype(str), site_id=site))[0].clusters is None


def test_a_measurement_or_a_dose_is_no_id(frame):
    dose = np.arange(180) // 4
    for table in (
        frame.assign(x=dose, a=frame.a + dose),
        frame.assign(x=(20 * frame.a + draw().normal(0, 2, 180)).round()),
    ):
        data, _ = clean(table.sort_values("x"))
        assert data.clusters is None and "x" in data.variables


def test_clusters_and_times_follow_their_rows(visits):
    table = visits.assign(day=pd.Timestamp("2020") + pd.to_timedelta(visits.index, "D")).sample(
        frac=1, random_state=0
    )
    data, _ = clean(table, cluster="UNIT", time="day", columns=["a", "b"])
    recorded = table.sort_values("site", key=lambda site: pd.factorize(site)[0], kind="stable")
    np.testing.assert_array_equal(data.values, recorded[["a", "b"]])
    np.testing.assert_array_equal(data.times, recorded.index * 86_400)
    np.testing.assert_array_equal(pd.factorize(data.clusters)[0], pd.factorize(recorded.unit)[0])
    with pytest.raises(InputError, match="time column 'day' holds '01/02/2020'"):
        clean(visits.assign(day=np.resize(["01/02/2020", "03/09/2020"], len(visits))), time="day")


def random_table(rng):
    """Sound columns of many kinds, each of which may depend on the one before."""
    kinds = [
        lambda x: x,
        lambda x: np.exp(x).round(2),
        lambda x: (10 * x + 50).round(),
        lambda x: x.round(1),
        lambda x: rng.poisson(np.exp(x / 2)),
        lambda x: np.digitize(x, [-1, 0, 1]),
        lambda x: (x > rng.uniform(0, 2)).astype(int),
        lambda x: np.maximum(x, 0),
    ]
    sites = np.repeat(np.arange(rng.integers(2, 9)), rng.choice([30, 100, 400]))
    table, cause = {"site": sites}, np.zeros(len(sites))
    for name in "abcdefg"[: rng.integers(2, 8)]:
        cause = rng.uniform(-0.8, 0.8) * cause + rng.normal(size=len(sites)) + rng.normal(0, 0.5, 9)[sites]
        table[name] = kinds[rng.integers(len(kinds))](cause)
    return pd.DataFrame(table)


def test_random_sound_tables_are_not_changed_so_cleaning_raises_no_alarm():
    for seed in range(150):
        table = random_table(np.random.default_rng(seed))
        data, knowledge = load_inputs(table, context="site")
        np.testing.assert_array_equal(data.values, table.iloc[:, 1:], err_msg=f"{seed}: {data.notes}")
        assert data.clusters is None and not knowledge.randomised


@pytest.mark.parametrize("decimals", [3, 5, 6, 15])
def test_long_columns_of_measurements_are_no_counters(decimals):
    values = draw().normal(size=(3000, 40)).round(decimals)
    assert clean(values, context=np.arange(3000) % 6)[1] == ""


def test_rare_events_that_never_meet_by_chance_are_no_dummies():
    table = pd.DataFrame(draw().random((600, 30)) < 0.03).add_prefix("symptom_")
    assert len(clean(table, context=np.arange(600) % 2)[0].variables) == 30
