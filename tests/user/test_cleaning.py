"""Messy data gives an answer that says what was done, and sound data is left alone."""

from importlib.metadata import distribution

import numpy as np
import pandas as pd
import pytest

from coco import InputError
from coco.data import Kind
from coco.inputs.study import load_study


def clean(table, **options):
    data = load_study(table, **{"context": "site"} | options)[0]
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
    "visit date": (lambda f: draw().integers(44_000, 45_000, 180), "dates"),
    "sparse": (lambda f: draw().choice(["", "", "redo", "ok"], 180), "remarks"),
    "prose": (lambda f: draw().choice(["the vial was a bit cloudy", "all went as planned"], 180), "remarks"),
    "twin": (lambda f: f.a, "copy of 'a'"),
    "exponential": (lambda f: np.exp(-f.a), "copy of 'a'"),
    "inches": (lambda f: (f.a * 2.54).round(2), "copy of 'a'"),
    "sum": (lambda f: f.a + f.b, "collinear with 'a' and 'b'"),
    "rounded sum": (lambda f: (f.a + f.b).round(2), "collinear with 'a' and 'b'"),
    "rare": (lambda f: (f.a * f.b).where(f.index % 9 == 0), "only 20 of 180 rows"),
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
def test_unusable_cells_cost_their_rows_and_are_counted(bad, frame):
    data, notes = clean(frame.assign(a=frame.a.astype(object).mask(frame.index.isin([3, 70]), bad)))
    np.testing.assert_array_equal(data.values, frame.drop(index=[3, 70]).iloc[:, 1:])
    assert data.kind("a") is Kind.CONTINUOUS
    assert "Used 178 of 180 rows" in notes
    assert "2 in 'a'" in notes


def test_a_stray_word_among_few_numbers_makes_no_category(frame):
    data, notes = clean(frame.assign(a=["two", *draw().integers(0, 3, 179)]))
    assert data.kind("a") is Kind.DISCRETE
    assert "'two' (first in row 0)" in notes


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
    assert "under 5 rows: 'x'" in notes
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
    table.loc[200:299, "b"] = draw().permutation(table["b"][:100].to_numpy())
    data, notes = clean(table)
    assert data.sizes == (100, 100, *[200] * 10)
    assert "'b' are copied between contexts 's0' and 's1'" in notes


def test_the_same_values_in_every_context_are_a_design_unless_they_are_an_effect(frame):
    table = frame.assign(a=np.tile(frame.a[:60], 3))
    assert "a" in clean(table, graph=[("a", "b")])[0].variables
    assert "a" not in clean(table, graph=[("b", "a")])[0].variables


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
    assert data.contexts == tuple("ABCDEFHI")
    assert data.sizes == (853, 902, 911, 723, 810, 799, 913, 707)
    assert sum(clean(table, context=conditions, keep_copies=True)[0].sizes) == 7466


def test_the_callers_table_is_not_changed(confounded):
    table = confounded.assign(b=np.r_[confounded.b[:200], confounded.b[:-200]])
    table.loc[0, "c"] = np.inf
    before = table.copy()
    clean(table)
    pd.testing.assert_frame_equal(table, before)
