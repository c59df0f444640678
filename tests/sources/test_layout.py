"""However a text file is dressed, the same table is found in it."""

import pytest

from infosift import InputError, rank
from infosift.sources import limits

PLAIN = "city,size,rate\nKöln,1,0.5\nRome,20,1.5\nKöln,3,2.25\nRome,4,3\n"
HEADER, BODY = PLAIN.split("\n", 1)
TABLE = {"city": ["Köln", "Rome", "Köln", "Rome"], "size": [1, 20, 3, 4], "rate": [0.5, 1.5, 2.25, 3]}


def numbered(text):
    return "".join(f"{number},{line}\n" for number, line in enumerate(text.splitlines(), 1))


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", separator) for separator in [",", ";", "\t", "|", " ", ", ", "    ", " | "]),
        *(PLAIN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", ",\n", ",,\r\n", "\n  \n"]),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.strip(),
        "".join("'" + line.replace(",", "','") + "'\n" for line in PLAIN.splitlines()),
        PLAIN.replace("1.5\n", "1.5,\n"),
        HEADER + "\n" + BODY.replace("\n", ",\n"),
        HEADER + ",\n" + BODY,
        "," + PLAIN.replace("\n", "\n,"),
        "\ufeff" + PLAIN,
        "sep=;\n" + PLAIN.replace(",", ";"),
        "# " + PLAIN.replace(",", " "),
        "," + HEADER + "\n" + numbered(BODY),
        HEADER + "\n" + numbered(BODY),
        *(PLAIN.encode(encoding) for encoding in ["utf-16", "utf-32"]),
    ],
)
def test_harmless_differences_pass_without_a_notice(read, text):
    table = read(text)
    assert (table.columns, table.notices) == (TABLE, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Annual report\n\n" + PLAIN, "Annual report"),
        ("Annual report,,\n,,\n" + PLAIN, "Annual report"),
        ("Exported,2024-01-01\nRows,4\n\n" + PLAIN, "Exported"),
        ("# made by a program, version 2\n" + PLAIN, "made by"),
        (",Measures,\n" + PLAIN, "Measures"),
        ("```csv\n" + PLAIN + "```\n", "above the table"),
        (PLAIN + "Total,28,7.25\n", "totals"),
        (PLAIN + "Total,28,7.25\n\nSource: a survey\n", "notes"),
    ],
)
def test_rows_that_are_not_data_are_left_out_with_a_notice(read, text, cause):
    table = read(text)
    assert table.columns == TABLE
    assert cause in table.notices
    assert "skip_rows=" in table.notices


def test_skip_rows_leaves_nothing_else_out(read):
    assert read("x\n" + PLAIN + "Total,28,7.25\n", skip_rows=1).columns["city"][-1] == "Total"


def test_total_may_be_a_level(read):
    assert read("sex,n\nMen,1\nTotal,3\nMen,2\nTotal,4\n").columns["n"] == [1, 3, 2, 4]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("heads,0.5\ntails,0.5\n", {"x0": ["heads", "tails"], "x1": [0.5, 0.5]}),
        ("heads 0.5\ntails 0.5", {"x0": ["heads", "tails"], "x1": [0.5, 0.5]}),
        ("label, p\n0, 30%\n1, 70%\n", {"label": [0, 1], "p": [0.3, 0.7]}),
        ("0,109\n1,65\n2,22\n", {"x0": [0, 1, 2], "x1": [109, 65, 22]}),
        ("0-5,9\n6-9,4\n10+,1\n", {"x0": ["0-5", "6-9", "10+"], "x1": [9, 4, 1]}),
        ("a,x\nb,y\na,y\nb,x\n", {"x0": list("abab"), "x1": list("xyyx")}),
        ("land,2019,2020\na,1,2\nb,3,4\n", {"land": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        ("0,1\n0.5,1.5\n2.5,3.5\n", {"0": [0.5, 2.5], "1": [1.5, 3.5]}),
        ("Al,red\nBo,red\nCy,red\n", {"x0": ["Al", "Bo", "Cy"], "x1": ["red"] * 3}),
        ("a,2000\nb,30\n", {"x0": ["a", "b"], "x1": [2000, 30]}),
        ("0\n0.5\n1.5\n", {"x0": [0, 0.5, 1.5]}),
        ("1 2 3\n4 5 6\n", {"x0": [1, 4], "x1": [2, 5], "x2": [3, 6]}),
        ("3\n1\n2\n", {"x0": [3, 1, 2]}),
        ("# of children\n1\n2\n", {"# of children": [1, 2]}),
        ("weight\n1,5\n2,25\n7,5\n", {"weight": [1.5, 2.25, 7.5]}),
        ("body weight\n1.5\n2\n", {"body weight": [1.5, 2]}),
        ("city\nNew York\nRome\nNew York\n", {"city": ["New York", "Rome", "New York"]}),
        ('a,b\n1, "x, y"\n2, "z"\n', {"a": [1, 2], "b": ["x, y", "z"]}),
        ("a,b\n1,'x, y'\n2,'z'\n", {"a": [1, 2], "b": ["x, y", "z"]}),
        ('a,b\n1,5" pipe\n2,x\n', {"a": [1, 2], "b": ['5" pipe', "x"]}),
        ('a\tb\n1\t"x\n2\ty\n', {"a": [1, 2], "b": ['"x', "y"]}),
        ('a,b\n1,"x \\"y\\" z"\n2,"w"\n', {"a": [1, 2], "b": ['x "y" z', "w"]}),
        ('"a" "b"\n"1" 5 "x y"\n"2" 6 "z"\n', {"a": [5, 6], "b": ["x y", "z"]}),
        ("a,a\n1,2\n", {"a": [1], "a.1": [2]}),
    ],
)
def test_small_typed_in_files(read, text, columns):
    assert read(text).columns == columns


def test_options_override_what_is_detected(read):
    assert read("1,2\n3,4\n", header=True).columns == {"1": [3], "2": [4]}
    assert read("a,b\n3,4\n", header=False).columns["x0"] == ["a", "3"]
    assert read("a:b\n1:2\n", separator=":").columns == {"a": [1], "b": [2]}
    assert read("1,5 2,5\n", decimal=",").columns == {"x0": [1.5], "x1": [2.5]}
    assert read("1,5\n2,5\n", decimal=",").columns == {"x0": [1.5, 2.5]}
    assert read("a,b\né,1\n".encode("mac_roman"), encoding="mac_roman").columns["a"] == ["é"]


def test_the_encoding_is_judged_where_ascii_ends(read):
    assert (
        read(("city,n\n" + "Rome,1\n" * 40_000 + "Köln,2\nMünchen,3\n").encode("cp1252")).columns["city"][-2]
        == "Köln"
    )


def test_one_line_says_what_was_decided(read):
    assert read(PLAIN.replace(",", ";").replace(".", ","), columns=["city", "rate"]).reading == (
        "table.csv: semicolon-separated, header, decimal commas; "
        "4 rows, 3 columns (1 numeric, 1 categorical, 1 not read)"
    )


def test_which_rows_are_empty_does_not_depend_on_the_columns_read(read):
    assert read("a,b\n1,2\n,3\n,\n4,5\n", columns=["a"]).columns == {"a": [1, None, 4]}


@pytest.mark.parametrize("size", [64, 2**20])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("row", "problem"),
    [("Rome,1", "has 2 fields where the table has 3"), ("Rome,1,2,3", "has 4 fields where the table has 3")],
)
def test_a_ragged_row_is_an_error_with_its_line(read, shrink, size, end, row, problem):
    shrink(size)
    text = "Title\n\n" + PLAIN + '"two\nlines",1,2\n' + BODY * 10 + row + "\n" + BODY
    with pytest.raises(InputError, match=f"Line 50 of table.csv {problem}"):
        read(text.replace("\n", end), columns=["city"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        (HEADER, {}, "no rows"),
        (PLAIN + "Kö", {}, "Line 6 .* cut short"),
        (PLAIN + '"Rome",5,"3', {}, "Line 6 .* never closed"),
        (PLAIN.encode("cp1252"), {"encoding": "utf-8"}, "Line 2 .* encoding="),
        (bytes(range(256)) * 9, {}, "neither text nor"),
        ("<!DOCTYPE html><html>", {}, "web page"),
        (PLAIN, {"skip_rows": 9}, "after the skipped rows"),
        (PLAIN, {"separator": "::"}, "separator is"),
        (PLAIN, {"decimal": ";"}, "decimal is"),
        (PLAIN, {"encoding": "klingon"}, "encoding is"),
        (PLAIN, {"header": 0}, "header is"),
        (PLAIN, {"sheet": "a"}, "for workbooks"),
    ],
)
def test_bad_files_and_options(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_long_cell_is_read(read):
    assert len(read(PLAIN + "x" * 700_000 + ",1,2\n").columns["city"][-1]) == 700_000


def test_limits(read, shrink, monkeypatch):
    shrink(100)
    monkeypatch.setattr(limits, "LONGEST_ROW", 1000)
    with pytest.raises(InputError, match=r"Line 6 .* the limit"):
        read(PLAIN + "x" * 5000 + ",1,2\n")
    monkeypatch.setattr(limits, "MOST_COLUMNS", 2)
    with pytest.raises(InputError, match="3 columns, and the limit is 2"):
        read(PLAIN)


SALES = "shop,sold,staff\n" + "".join(f"s{index},{index},2\n" for index in range(30))


@pytest.mark.parametrize(
    "footer",
    [
        "Total,435,60",
        "All,435,2",
        "Total,,",
        "Source: national office,,",
        "Total,435,60\nSource: national office",
        "# end of data",
    ],
)
def test_summaries_and_notes_right_below_the_table_are_left_out_with_a_notice(read, footer):
    table = read(f"{SALES}{footer}\n")
    assert table.columns == read(SALES).columns
    assert "skip_rows=0" in table.notices


@pytest.mark.parametrize(
    "last",
    [
        ",435,60",
        "SD,14.5,2",
        "Average,14.5,2",
        "Max,29,2",
        "sum,4,2",
        "Total Recall,4,2",
        "New shop,,",
        "All,,",
    ],
)
def test_a_last_row_is_data_unless_it_is_labelled_and_adds_up(read, last):
    table = read(f"{SALES}{last}\n")
    assert (len(table.columns["sold"]), table.notices) == (31, "")


def test_people_named_max_and_min_are_data(read):
    assert read("name,age\nAl,30\nBo,20\nMax,30\nMin,20\n").columns["name"] == ["Al", "Bo", "Max", "Min"]


@pytest.mark.parametrize("footer", ["Total,500,70\n", "Total,435,60\nAverage,14.5,2\n"])
def test_totals_that_are_not_proven_stay_with_a_notice(read, footer):
    table = read(SALES + footer)
    assert "Total" in table.columns["shop"]
    assert "was read as data" in table.notices


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("Survey\nOf 2020\nBy us\nage,pay", "{},54139", ["age", "pay"]),
        ("Survey\nage,pay", "{},54139", ["age", "pay"]),
        ("text,label", "it is day {} of the year,1", ["text", "label"]),
        ("Staff, 2020\n\nname;age", "Smith, J{};3", ["name", "age"]),
        ("name;city", "Smith, J{};Paris, FR", ["name", "city"]),
        ("Last, First;City, State", "Smith, J{};Paris, TX", ["Last, First", "City, State"]),
        ("id,0,5,10", "s{0},{0}.5,1.5,2.5", ["id", "0", "5", "10"]),
        ("country,2020", "c{0},{0}.5", ["country", "2020"]),
        ("country,2021,2020", "c{0},{0},7", ["country", "2021", "2020"]),
        ("country,1990,2000,2010", "c{0},{0}00,{0}50,1{0}0", ["country", "1990", "2000", "2010"]),
        ("| a | b |\n|---|---|", "| {} | x |", ["a", "b"]),
        ("month,1,2,3", "m{0},{0},40,2", ["month", "1", "2", "3"]),
        ("name, city", "n{0},c{0}", ["name", "city"]),
        ("colour,name", '#ff00{0},"two\nlines"', ["colour", "name"]),
    ],
)
def test_headers_that_are_easily_mistaken(read, header, row, names):
    table = read("\n".join([header, *map(row.format, range(30))]))
    assert {name: len(cells) for name, cells in table.columns.items()} == dict.fromkeys(names, 30)


@pytest.mark.parametrize("first", ["a,ND,ND", "x,unknown,unknown", ",km,%"])
def test_words_above_the_numbers_stay_with_a_notice(read, first):
    table = read(f"g,a,b\n{first}\n" + "x,1,2\ny,3,4\n" * 9)
    assert table.columns["a"][:2] == [first.split(",")[1], 1]
    assert "skip_rows=1" in table.notices


def test_a_first_row_of_dashes_is_missing_values_with_a_notice(read):
    table = read("a,b\n-,-\n1,2\n3,4\n")
    assert (table.columns["a"], "units" in table.notices) == ([None, 1, 3], True)


def test_a_table_is_not_the_title_of_the_next(read):
    assert read(f"{SALES}\n{SALES}").columns["shop"].count("s0") == 2


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("T (°C)", "cp1252"), ("année", "cp1252"), ("město", "cp1250"), ("город", "cp1251"), ("温度", "gbk")],
)
def test_an_encoding_that_was_guessed_is_named(read, name, encoding):
    content = (f"{name},v\n" + "1,2\n3,4\n" * 50).encode(encoding)
    assert name in read(content).columns
    assert "encoding=" in read(content).notices
    assert not read(content, encoding=encoding).notices


def test_a_tab_that_pads_each_line_is_not_the_separator(read):
    assert list(read("a,b\t\n" + "1,2\t\n" * 9).columns) == ["a", "b"]


def test_the_name_that_pandas_gives_a_series_is_not_a_value(read):
    assert read("0\n" + "1.5\n2.0\n" * 9).columns == {"0": [1.5, 2] * 9}


def test_signed_values_may_add_up_to_the_last_by_chance(read):
    assert len(read("day,move\n" + "a,1\nb,-1\n" * 9 + "c,1\nd,1\n").columns["move"]) == 20


VOTES = "sex,vote\n" + "m,yes\nf,no\nf,yes\nm,no\n" * 20
CAPITALS = "land,capital\nPeru,Lima\nItaly,Rome\nNorway,Oslo\n"


@pytest.mark.parametrize(
    ("title", "table"),
    [
        ("Survey, 2020\n", VOTES),
        ("Votes by sex, all regions\n\n", VOTES),
        ("Survey,2020\n\n", VOTES),
        ("Capitals, by land\n\n", CAPITALS),
        ("Survey, 2020\n", "age,pay\n" + "30,1200\n41,900\n" * 9),
        ("Yearly report,,\n,,\n", BODY),
        ("Yearly report\n\n", "n\n" + "1\n2\n" * 9),
        ('Yearly report\n""\n', "n\n" + "1\n2\n" * 9),
        ("Yearly report\n\n", "colour\n" + "red\nblue\n" * 20),
        ("Yearly report\n\n", "a b\n1 2\n3 4\n"),
        ("Capitals\n\n", CAPITALS),
        ("Votes\n", VOTES),
        ("# Exported: today\n# Source: us\n", "n\n" + "1\n2\n" * 9),
        ("# a remark\n" * 150, SALES),
        ("Shop,Figures,\n", SALES),
    ],
)
def test_a_title_is_not_the_header(read, title, table):
    assert read(title + table).columns == read(table).columns
    assert "above the table" in read(title + table).notices


@pytest.mark.parametrize(
    "text",
    [
        "Survey,2020\n" + VOTES,
        "Capitals, by land\n" + CAPITALS,
        "Capitals\n" + CAPITALS,
        "Report\nn\n1\n2\n3\n",
        "Report\nname age\nAl 3\nBo 4\n",
    ],
)
def test_what_may_be_a_title_or_a_header_comes_with_a_notice(read, text):
    assert "skip_rows=1" in read(text).notices


def test_a_name_that_a_title_hides_is_refused_with_the_remedy(write):
    with pytest.raises(InputError, match=r'No column named "vote".* skip_rows=1'):
        rank(write("Survey,2020\n" + VOTES), "vote")


def test_a_space_in_the_header_alone_does_not_make_it_a_title(read):
    table = read(VOTES.replace("sex,", "sex, "))
    assert (table.columns, table.notices) == (read(VOTES).columns, "")


def test_one_stray_word_does_not_make_the_first_row_a_header(read):
    assert len(read("about 3,a,x,1,2\n" + "3,a,x,1,2\n4,b,y,2,1\n" * 9).columns["x0"]) == 19


@pytest.mark.parametrize("rows", [30, 2000])
@pytest.mark.parametrize("label", ["Total", "Summe:", "Total général", "Total 2023 (n=30)"])
@pytest.mark.parametrize("at_top", [False, True])
def test_totals_are_found_at_either_end_of_any_length(read, shrink, rows, label, at_top):
    shrink(5000)
    figures = [(index * 7 % 50, index % 9 - 2) for index in range(rows)]
    body = "".join(f"s{index};{sold};{change}\n" for index, (sold, change) in enumerate(figures))
    totals = "{};{:,};{}\n".format(label, *map(sum, zip(*figures, strict=True)))
    table = read("shop;sold;change\n" + (totals + body if at_top else body + totals))
    assert list(zip(table.columns["sold"], table.columns["change"], strict=True)) == figures
    assert "looks like totals" in table.notices
    assert "read as data" not in table.notices


def test_a_row_that_is_merely_large_is_data(read):
    assert len(read("shop,sold,staff\n" + "a,1,2\n" * 900 + ",5000,9000\n").columns["sold"]) == 901
    assert len(read("word,n\na,10\nb,4\nc,2\nd,2\ne,1\nf,1\n").columns["n"]) == 6


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_row_names_without_a_header_of_their_own_survive_fences_and_trailing_separators(read, end):
    text = "```\n" + "a,b\n1,3.5,70\n2,1.5,50\n3,2.5,60\n".replace("\n", end) + "```\n"
    assert read(text).columns == {"a": [3.5, 1.5, 2.5], "b": [70, 50, 60]}


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("url,rate\n" + "http://a.org/?x=1;y=2,8.5\n" * 9, {"url": 9, "rate": 9}),
        ("tags,n\n" + "red|big,\nred|old,\nnew|big,4\n" * 3, {"tags": 9, "n": 9}),
        ("n,word\n1,'90s\n2,plain\n3,dogs'\n", {"n": 3, "word": 3}),
        ("day\nJan 17, 2024\nFeb 3, 2024\nMay 9, 2024\n", {"day": 3}),
        ('"name, in full",vote\nAl,unsure\n' + "Bo,yes\nCy,no\n" * 9, {"name, in full": 19, "vote": 19}),
        ("name\n" + "".join(f"n{row}\n" + "\n" * (row == 20) for row in range(40)), {"name": 40}),
        ("colour\nred\n\nteal\n" + "red\nblue\n" * 9, {"colour": 20}),
        ("firm,sales\nTotal,200\nShell,380\nBP,240\nEni,130\n", {"firm": 4, "sales": 4}),
    ],
)
def test_values_that_resemble_separators_quotes_titles_or_totals_are_data(read, text, shape):
    assert {name: len(cells) for name, cells in read(text).columns.items()} == shape


def test_one_word_in_apostrophes_does_not_make_them_quotes(read):
    words = ["'a'", *["plain"] * 150, "'90s", "plain", "dogs'"]
    assert read("n,word\n" + "".join(f"1,{word}\n" for word in words)).columns["word"] == words


@pytest.mark.parametrize("separator", ",;\t")
def test_apostrophes_that_are_not_needed_as_quotes_join_no_rows(read, separator):
    words = ["'a'", "'b'", "'tis", "z", "dogs'", "w"]
    text = "".join(f"{word}{separator}{n}\n" for n, word in zip("n012345", ["w", *words], strict=True))
    assert read(text).columns == {"w": words, "n": list(range(6))}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ESR", ["ESR < 20", "ESR > 20"]),
        ("genres", ["Action|Drama"]),
        ("genres", ["Action|Drama", "Comedy", "Action|Comedy|War", "Action|War"] * 9),
        ("name", ["Smith; John", "Doe; Jane"]),
        ("dose", ["no drug", "week 1", "week 2"]),
        ("age group", ["0 to 4", "5 to 9", "10 to 14"]),
        ("full name", ["Al Doe", "Bo Roe", "Cy Poe"]),
    ],
)
def test_a_separator_that_the_header_lacks_splits_nothing(read, name, cells):
    assert read("\n".join([name, *cells])).columns == {name: cells}


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
@pytest.mark.parametrize(("gap", "missing"), [("", []), ("\n", []), ('""\n', [None]), ("NA\n", [None])])
def test_one_column_of_decimal_commas(read, options, gap, missing):
    assert read(f"w\n1,5\n2,25\n{gap}3,5\n4,75\n", **options).columns == {
        "w": [1.5, 2.25, *missing, 3.5, 4.75]
    }
    assert read(f"w\n{gap}1,5\n2,25\n3,5\n", **options).columns == {"w": [*missing, 1.5, 2.25, 3.5]}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("survived\nsurvived\ndied", {"survived": ["survived", "died"]}),
        ("sex,died\nm,died\nf,lived\nm,lived", {"sex": list("mfm"), "died": ["died", "lived", "lived"]}),
        ("inf\n8.1\n-1.2", {"inf": [8.1, -1.2]}),
        ("a,b\n,\nx,y\n" + "z,w\n" * 30, {"a": ["x"] + ["z"] * 30, "b": ["y"] + ["w"] * 30}),
        ("Na\n8.1\n-1.2", {"Na": [8.1, -1.2]}),
        ('st\n""\nAL\nAK', {"st": [None, "AL", "AK"]}),
        ('st\n""\nAL' + "\nAK" * 50, {"st": [None, "AL"] + ["AK"] * 50}),
        (",x\nr1,a\nr2,b\n", {"x0": ["r1", "r2"], "x": ["a", "b"]}),
        ('"x"\n"1" 5\n"2" 7\n', {"x": [5, 7]}),
    ],
)
def test_the_first_line_of_a_plain_table_is_its_header(read, text, columns):
    assert read(text).columns == columns


@pytest.mark.parametrize("rows_before", [0, 500])
@pytest.mark.parametrize("cell", ['pipe 3", steel', 'pipe 3"', 'say "hi" twice'])
def test_quotes_that_are_escaped_as_spark_does(read, rows_before, cell):
    row = '"{}",a\n'.format(cell.replace('"', '\\"'))
    table = read("item,kind\n" + "nail,b\n" * rows_before + f"{row}bolt,b\n" * 2)
    assert table.columns["item"] == ["nail"] * rows_before + [cell, "bolt"] * 2


@pytest.mark.parametrize("cell", ["C:\\a, b\\", '{"a": "say \\"hi\\", ok"}'])
def test_a_backslash_before_a_closing_or_doubled_quote_is_text(read, cell):
    row = '"{}",a\n'.format(cell.replace('"', '""'))
    assert read("item,kind\nnail,b\n" + row * 2).columns["item"] == ["nail", cell, cell]


@pytest.mark.parametrize("cell", ["x\x01y", "x\x00y", "x\x0cy", "\x1b[31mred\x1b[0m"])
def test_control_characters_are_part_of_a_cell(read, cell):
    assert read(f"a,b\n{cell},1\nz,2\n").columns == {"a": [cell, "z"], "b": [1, 2]}


@pytest.mark.parametrize("rows", [1, 200])
@pytest.mark.parametrize("price", ["£1.50", "¥1.50", "1.50 €", "1.5°"])
def test_a_lone_symbol_in_a_legacy_encoding_is_western(read, price, rows):
    text = "day,price\n" + f"25/01/2024,{price}\n" * rows
    assert read(text.encode("cp1252")).columns["price"] == [1.5] * rows


@pytest.mark.parametrize("rows_before", [0, 400])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_cell_past_the_limit_is_refused(read, rows_before, quote):
    text = (
        f"{HEADER}\n" + "Rome,1,2\n" * rows_before + f"{quote}{'x' * (limits.LONGEST_ROW + 9)}{quote},1,2\n"
    )
    with pytest.raises(InputError, match=f"Line {rows_before + 2} .* 32 MB"):
        read(text + BODY)


@pytest.mark.parametrize("size", [16, 2**20])
@pytest.mark.parametrize("separator", [",", ", "])
def test_empty_rows_are_counted_and_quoted_blanks_are_missing(read, shrink, size, separator):
    shrink(size)
    table = read('a,b\n1,"x"\n,\n"",""\n\n2,y\n,\n3,z\n'.replace(",", separator))
    assert table.columns == {"a": [1, None, 2, 3], "b": ["x", None, "y", "z"]}
    assert "2 empty rows left out" in table.reading
    assert table.notices.startswith("2 empty rows among the data")


def test_in_one_column_a_blank_line_is_an_empty_row(read):
    table = read('a\n1\n\n""\n2\n""\n')
    assert table.columns == {"a": [1, None, 2, None]}
    assert table.notices.startswith("1 empty row among the data")


@pytest.mark.parametrize(("trailing", "noticed"), [(5, False), (30, True)])
def test_empty_rows_at_the_end_get_a_notice_only_if_they_are_many(read, trailing, noticed):
    table = read(SALES + ",,\n" * trailing)
    assert table.columns == read(SALES).columns
    assert (f"{trailing} empty rows left out" in table.reading, bool(table.notices)) == (True, noticed)


def test_a_lone_year_above_other_numbers_is_data_with_a_notice(read):
    table = read("1999\n250\n30\n")
    assert (table.columns, "header=True" in table.notices) == ({"x0": [1999, 250, 30]}, True)


def test_rows_that_could_be_one_number_are_split_below_a_header(read):
    assert read("a,b\n1,-2\n3,-4\n").columns == {"a": [1, 3], "b": [-2, -4]}
    with pytest.raises(InputError, match="Line 5"):
        read("a,b\n1,2\n3,4\n5,6\n7\n8,9\n")


def test_a_first_row_of_recurring_labels_and_a_new_one_is_data_with_a_notice(read):
    body = "smoker,single,f\nnever,married,m\n" * 20
    assert "header=True" in read("smoker,married,sex\n" + body).notices
    assert read("smoker,married,f\n" + body).notices == ""


@pytest.mark.parametrize("rows", ["red,S\nblue,M\nred,M\n", "red,1\nblue,2\nred,2\n"])
@pytest.mark.parametrize("times", [1, 200])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_that_were_joined_with_their_headers_are_one_table(read, shrink, rows, times, mark):
    shrink(512)
    joined = (mark + "colour,size\n" + rows * times) * 3
    table = read(joined)
    assert table.columns == read("colour,size\n" + rows * times * 3).columns
    assert "2 rows that only repeated the header were left out" in table.notices
    assert read(joined, columns=["size"]).columns == {"size": table.columns["size"]}


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("a,b\nb,a\na,b\na,a\nb,b\n", {"header": True}, 4),
        ("cat,meow\ncat,meow\ndog,woof\ndog,woof\n", {}, 4),
        ("a,b\n1,2\na,b\n3,4\n", {"skip_rows": 0}, 3),
    ],
)
def test_rows_like_the_first_stay_where_they_may_be_data(read, text, options, rows):
    assert {len(cells) for cells in read(text, **options).columns.values()} == {rows}


@pytest.mark.parametrize("text", ["0\n5\n0\n7\n", "0,1\n5,6\n0,9\n7,1\n"])
def test_a_first_row_that_counts_the_columns_is_data_only_with_a_notice(read, text):
    assert "taken as data. If it holds names, pass header=True" in read(text).notices


@pytest.mark.parametrize("full_rows", [2, 400])
@pytest.mark.parametrize("options", [{}, {"separator": " "}])
def test_single_spaces_may_enclose_missing_values(read, full_rows, options):
    text = "a,b,c\n" + "1,2.5,x\n" * full_rows + ",3.5,y\n4,,x\n5,1.5,\n"
    assert read(text.replace(",", " "), **options).columns == read(text).columns
