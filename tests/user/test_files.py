"""A file as people save it gives the data of the clean one, or a message that names the cause."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coco import InputError, Layout, limits
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.load import load_inputs


def read(source, **options):
    return load_inputs(source, **{"context": "site"} | options)[0]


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
    "remarks with line breaks": lambda f: plain(f.assign(notes=["cloudy,\nredo"] + [""] * 179)),
    "UTF-16 with no byte-order mark": lambda f: plain(f).encode("utf-16-be"),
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


def test_a_word_far_below_the_header_is_a_gap_and_the_other_columns_show_the_decimal_mark(frame, tmp_path):
    counts = np.random.default_rng(1).integers(1000, 9000, 180)
    table = frame.assign(
        c=frame.c.astype(object).mask(frame.index == 170, "lost"), d=[f"{n:,}" for n in counts]
    )
    table.to_csv(tmp_path / "t.csv")
    data = read(tmp_path / "t.csv")
    np.testing.assert_array_equal(data.column("c"), frame.c.mask(frame.index == 170))
    np.testing.assert_array_equal(data.column("d"), counts)
    assert "'lost' in 1 cell (first in row 172)" in " ".join(data.notes)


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
        ("t.csv", 'site,a,b,notes\np,1,2,ok\np,3,4,"\np,5,6,\np,7,8,"\n', "quote .* in line 3"),
        ("t.csv", 'Title\n\nsite,a,b,notes\np,1,2,ok\np,3,4,"\np,5,6,\n', "quote .* in line 5"),
        ("t.tsv", 'site\tnotes\ta\np\tok\t1\np\t"\t2\np\t"\t3\n', "quote .* in line 3"),
        ("t.xlsx", "site,a,b\n", "t.xlsx: It is protected by a password, damaged, or no workbook"),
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
    monkeypatch.delattr("pandas.read_csv")
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.read")
    for source in (tmp_path / "t.csv", tmp_path / "t.parquet", frame):
        with pytest.raises(InputError, match=f"{what}.*the limit is {value}"):
            read(source)


def test_too_many_contexts_are_refused():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(5 * (limits.MAX_CONTEXTS + 1), 2)))
    with pytest.raises(InputError, match="contexts; the limit is"):
        read(table, context=table.index // 5)


def test_a_random_table_saved_in_a_random_way_reads_as_itself_or_is_refused_by_name(tmp_path):
    refused = 0
    for seed in range(120):
        rng = np.random.default_rng(seed)

        def pick(*choices, rng=rng):
            return choices[rng.integers(len(choices))]

        names = rng.permutation(["größe", "dose (mg)", "a, b", "x", "no"])[: rng.integers(2, 6)]
        table = pd.DataFrame({"site": np.repeat(["NA", "01", "são paulo"], 30)})
        for name in names:
            table[name] = (rng.normal(size=90) * pick(10, 1000, 10**6)).round(pick(0, 2, 3))
        marks = pick(",.", ".,", " ,", "\0.", "\0,")
        cells = table.set_index("site").map(
            lambda x, marks=marks: (
                f"{x:,}".removesuffix(".0").translate(str.maketrans(",.", marks)).replace("\0", "")
            )
        )
        end = pick("\n", "\r\n", "\r")
        text = cells.reset_index().to_csv(
            sep=pick(*",;\t|"), index=pick(True, False), quoting=pick(0, 1), lineterminator=end
        )
        text = pick("", f"Study 7{end}{end}") + text + pick("", end * 2)
        content, suffix = (
            text.encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252")),
            pick(".csv", ".txt", ".csv.gz"),
        )
        path = tmp_path / f"t{suffix}"
        path.write_bytes(gzip.compress(content) if suffix.endswith("gz") else content)
        try:
            data = read(path)
        except InputError as error:
            assert "--decimal" in str(error), seed
            refused += 1
            data = read(path, layout=Layout(decimal=marks[1]))
        assert_holds(data, table)
    assert refused < 12


@pytest.mark.parametrize("encoding", ["utf-8", "us-ascii", "UTF8"])
def test_a_named_encoding_allows_a_byte_order_mark(encoding, frame, tmp_path):
    frame.to_csv(tmp_path / "t.csv", index=False, encoding="utf-8-sig")
    assert_holds(read(tmp_path / "t.csv", layout=Layout(encoding=encoding)), frame)


def test_bytes_that_fit_no_allowed_encoding_are_not_guessed_at(frame, tmp_path):
    actual = "shift_jis"
    frame.rename(columns={"a": "重さ、グラム"}).to_csv(tmp_path / "t.csv", encoding=actual)
    for encoding in (None, "utf-8"):
        with pytest.raises(InputError, match="--encoding"):
            read(tmp_path / "t.csv", layout=Layout(encoding=encoding))
    assert read(tmp_path / "t.csv", layout=Layout(encoding=actual)).variables[0] == "重さ、グラム"


def test_a_line_break_in_a_name_leaves_one_header(frame, tmp_path):
    frame[["a", "b", "site"]].rename(columns={"a": "mass\n(g)"}).to_csv(tmp_path / "t.csv", index=False)
    data = read(tmp_path / "t.csv")
    assert (data.variables, data.contexts, data.notes) == (("mass (g)", "b"), ("p", "q", "r"), ())


def test_a_damaged_archive_is_an_error(frame, tmp_path):
    packed = gzip.compress(plain(frame).encode())
    for content in (packed[:500], packed[:10] + b"\xff" * 50 + packed[60:]):
        (tmp_path / "t.csv.gz").write_bytes(content)
        with pytest.raises(InputError, match=r"t.csv.gz: .*(ended|decompress)"):
            read(tmp_path / "t.csv.gz")


def test_hidden_sheets_and_charts_are_no_contexts(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        for site, part in frame.groupby("site"):
            part.drop(columns="site").to_excel(writer, sheet_name=site, index=False)
        writer.book["q"].sheet_state = "hidden"
        writer.book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    assert read(tmp_path / "t.xlsx", context=None).contexts == ("p", "r")
    named = read(tmp_path / "t.xlsx", context=None, layout=Layout(sheet="q"))
    np.testing.assert_array_equal(named.values, frame.iloc[60:120, 1:])


def test_durations_with_a_blank_are_numbers_with_a_gap(frame, tmp_path):
    seconds = pd.Series(np.random.default_rng(1).integers(60, 200_000, 180)).mask(frame.index == 7)
    book = openpyxl.Workbook()
    book.active.append(["site", "a", "wait"])
    for site, a, wait in zip(frame.site, frame.a, seconds, strict=True):
        book.active.append([site, a, None if np.isnan(wait) else pd.Timedelta(seconds=wait).to_pytimedelta()])
    book.save(tmp_path / "t.xlsx")
    np.testing.assert_allclose(read(tmp_path / "t.xlsx").column("wait"), seconds, atol=0.01)


def test_a_merged_context_cell_in_an_open_document(frame, tmp_path):
    text = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = ["".join(text.format("", name) for name in frame.columns)]
    for row, site, *values in frame.itertuples():
        first = (
            "<table:covered-table-cell/>" if row % 60 else text.format('table:number-rows-spanned="60"', site)
        )
        rows.append(first + "".join(map(number.format, values)))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="s">{body}</table:table></office:spreadsheet>',
        )
    assert_holds(read(tmp_path / "t.ods"), frame)


def test_long_context_ids_stay_apart_and_odd_columns_are_left_out(frame, tmp_path):
    ids = [None, *(10**17 + frame.index[1:] // 60)]
    odd = {"raw": [b"\xff\x00"] * 180, "tags": [[1, 2]] * 180, "pair": [{"x": 1}] * 180}
    table = pa.table({"site": pa.array(ids, pa.int64()), "a": frame.a, "b": frame.b, **odd})
    pq.write_table(table, tmp_path / "t.parquet")
    for source in (tmp_path / "t.parquet", table):
        data = read(source)
        assert (data.sizes, data.variables) == ((59, 60, 60), ("a", "b"))


def test_arrow_tables_one_for_each_context(frame):
    parts = {
        site: pa.table(part.drop(columns="site").to_dict("list")) for site, part in frame.groupby("site")
    }
    assert_holds(read(parts, context=None), frame)


def test_masks_hold(frame):
    values = np.ma.masked_greater(frame[["a", "b", "c"]].to_numpy().reshape(3, 60, 3), 2)
    for source in (values, list(values)):
        np.testing.assert_array_equal(
            read(source, context=None).values, values.filled(np.nan).reshape(180, 3)
        )


def test_a_series_of_contexts_is_aligned_by_its_index(frame):
    assert_holds(read(frame[["a", "b", "c"]], context=frame.site.sample(frac=1, random_state=0)), frame)
