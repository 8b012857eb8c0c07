from experiments.bench.__main__ import replace_table


def test_only_the_marked_table_of_a_page_is_replaced(tmp_path):
    text = "<!-- bench: a -->\n{}\nWords.\n\n<!-- bench: ab -->\n| kept |\n"
    page = tmp_path / "page.md"
    page.write_text(text.format("| old |\n|---|\n"), encoding="utf-8")
    replace_table(tmp_path, "a", "| new \\1 |\n")
    assert page.read_text(encoding="utf-8") == text.format("| new \\1 |\n")
