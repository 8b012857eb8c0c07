"""A file as people save it gives the data of the clean one, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coco import InputError, Layout, limits
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.read import delimited
from coco.inputs.study import load_study


def read(source, **options):
    return load_study(source, **{"context": "site"} | options)[0]


def assert_holds(data, frame):
    assert [name.lower() for name in data.variables] == list(frame.columns[1:])
    assert list(np.repeat(data.contexts, data.sizes)) == list(frame["site"])
    np.testing.assert_array_equal(data.values, frame.iloc[:, 1:].to_numpy(float))


def plain(frame, **options):
    return frame.to_csv(index=False, **options)


SAVED = {
    "semicolons and decimal commas": lambda f: plain(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: plain(f, decimal=","),
    "tabs in UTF-16": lambda f: plain(f, sep="\t").encode("utf-16"),
    "byte-order mark": lambda f: plain(f).encode("utf-8-sig"),
    "Windows line ends": lambda f: plain(f, lineterminator="\r\n"),
    "old Mac line ends": lambda f: plain(f, lineterminator="\r"),
    "title": lambda f: "Study 3, run in May, 2020\nExported,,,\n\n" + plain(f),
    "separator line": lambda f: "sep=;\n" + plain(f, sep=";"),
    "empty rows": lambda f: plain(f).replace("\nq", "\n,,,\n\nq", 3) + "\n\n",
    "index": lambda f: f.to_csv(),
    "index saved twice": lambda f: f.reset_index(names="Unnamed: 0").to_csv(),
    "row names from R": lambda f: f.to_csv(index_label=False),
    "case and spaces": lambda f: plain(f).replace("site,a,b", " Site , A,b "),
    "spaces after commas": lambda f: plain(f, quoting=1).replace(",", ", "),
    "aligned": lambda f: f.to_string(index=False),
    "trailing separator": lambda f: plain(f).replace("\n", ",\n"),
    "units row": lambda f: plain(f).replace("\n", "\n,mg,mg,s\n", 1),
    "total and source": lambda f: plain(f) + "Total,1,2,3\n\nSource: lab book\n",
    "typographic minus": lambda f: plain(f, float_format="%.5f").replace("-", "−"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_csv_reads_as_the_clean_table(how, frame, tmp_path):
    content = SAVED[how](frame)
    (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    assert_holds(read(tmp_path / "t.csv"), frame)


def test_other_formats(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    frame.set_index("site").to_parquet(tmp_path / "indexed.parquet")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(plain(frame).encode()))
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["this study"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Data", startrow=3, startcol=2)
    frame.set_index(["site", "a"]).to_excel(tmp_path / "merged.xlsx", merge_cells=True)
    for name in ("t.parquet", "indexed.parquet", "t.csv.gz", "t.xlsx", "merged.xlsx"):
        assert_holds(read(tmp_path / name), frame)


def test_one_file_sheet_or_array_for_each_context(frame, tmp_path):
    parts = {site: part.drop(columns="site") for site, part in frame.groupby("site")}
    parts["q"] = parts["q"][["c", "a", "b"]].rename(columns=str.upper)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for site, part in parts.items():
            part.to_csv(tmp_path / f"{site}.csv", index=False)
            part.to_excel(book, sheet_name=site, index=False)
    for source in (parts, tmp_path / "t.xlsx", sorted(tmp_path.glob("*.csv"))):
        assert_holds(read(source, context=None), frame)
    values = frame[["a", "b", "c"]].to_numpy()
    for source, context in ((values, frame["site"]), (values.reshape(3, 60, 3), None)):
        data = read(source, context=context)
        assert data.sizes == (60, 60, 60)
        np.testing.assert_array_equal(data.values, values)
    assert_holds(read(frame.to_dict("list")), frame)


@pytest.mark.parametrize("stray", [False, True])
def test_large_files_take_a_shortcut_with_the_same_result(stray, frame, tmp_path, monkeypatch):
    frame = frame.assign(d=[f"{number:,}" for number in np.random.default_rng(1).integers(1000, 9000, 180)])
    frame.astype(object).mask((frame == frame.loc[170, "c"]) & stray, "lost").to_csv(tmp_path / "t.csv")
    usual = read(tmp_path / "t.csv")
    monkeypatch.setattr(delimited, "LARGE", 0)
    quick = read(tmp_path / "t.csv")
    np.testing.assert_array_equal(quick.values, usual.values)
    assert quick.notes == usual.notes
    assert quick.column("d").min() >= 1000
    assert sum(quick.sizes) == 180 - stray


def test_labels_stay_as_typed(frame, tmp_path):
    frame.assign(site=np.repeat(["NA", "01", "1"], 60)).to_csv(tmp_path / "t.csv")
    assert read(tmp_path / "t.csv").contexts == ("NA", "01", "1")


def test_a_legacy_encoding_is_stated_or_named(frame, tmp_path):
    path = tmp_path / "t.csv"
    frame.rename(columns={"a": "Größe"}).to_csv(path, index=False, encoding="cp1252")
    assert read(path).variables[0] == "Größe"
    frame.rename(columns={"a": "Масса"}).to_csv(path, index=False, encoding="cp1251")
    assert "--encoding" in read(path).notes[0]
    assert read(path, layout=Layout(encoding="cp1251")).variables[0] == "Масса"


def test_an_ambiguous_mark_is_an_error_that_an_option_settles():
    cells = pd.DataFrame({"n": ["1,234", "12", "999"]})
    with pytest.raises(InputError, match=r"'n', 1,234 .* --decimal"):
        read_numbers(cells, None)
    assert read_numbers(cells, ".")["n"][0] == 1234
    assert read_numbers(cells, ",")["n"][0] == 1.234


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.integers(-(10**10), 10**10), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_national_format(cents, marks):
    typed = [f"{number / 100:,.2f}".translate(str.maketrans(",.", marks)) for number in cents]
    assert read_numbers(pd.DataFrame({"n": typed}), None)["n"].tolist() == [number / 100 for number in cents]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "site,a,b\n", "no rows"),
        ("t.csv", "p,1,2\nq,3,4\n", "Row 1 holds numbers"),
        ("t.csv", "site,a,b\np,1,2\nq,1,5,2\np,3,4\n", "Row 3 has more cells"),
        ("t.csv", "site,a,a\np,1,2\n", "2 columns are named 'a'"),
        ("t.csv", "site,a,b\np\0,1,2\n", "not a text table"),
        ("t.csv", "sight,a,b\np,1,2\n", "Did you mean 'sight'"),
        ("t.xlsx", "site,a,b\n", "t.xlsx"),
        ("t.parquet", "site,a,b\n", "t.parquet"),
        ("t.csv.gz", "site,a,b\n", "t.csv.gz"),
    ],
)
def test_a_broken_file_is_an_error_with_its_cause(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "value", "what"),
    [("MAX_ROWS", 100, "rows"), ("MAX_VARIABLES", 2, "variables"), ("MAX_CELLS", 500, "values")],
)
def test_a_file_past_a_limit_is_refused_before_it_is_parsed(limit, value, what, frame, tmp_path, monkeypatch):
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.delattr("pyarrow.csv.read_csv")
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.read")
    for source in (tmp_path / "t.csv", tmp_path / "t.parquet", frame):
        with pytest.raises(InputError, match=f"{what}.*the limit is {value}"):
            read(source)


def test_too_many_contexts_are_refused():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(5 * (limits.MAX_CONTEXTS + 1), 2)))
    with pytest.raises(InputError, match="contexts; the limit is"):
        read(table, context=table.index // 5)
