"""ARFF by Weka's specification."""

from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from infosift import InputError


def arff(attributes, rows):
    declared = "".join(f"@attribute {each}\n" for each in attributes)
    return f"% about\n@relation r\n{declared}@data % rows\n{rows}\n"


@pytest.mark.parametrize(
    ("rows", "numbers", "labels"),
    [
        ("1,a % note, it's {3}\n  % more\n2,'50%'%", [1, 2], ["a", "50%"]),
        ("1,'a b'\n2,\"a b\"\n3, a b", [1, 2, 3], ["a b"] * 3),
        ("1,'a, b'\n2,\"it's\"\n3,it's\n4, a b", [1, 2, 3, 4], ["a, b", "it's", "it's", "a b"]),
        ("?,'?'\n2,?\n3,''\n4,' a'", [None, 2, 3, 4], ["?", None, "", " a"]),
        ("1,'a\\'\\n\\\\n\\%'\r\n'2',NA", [1, 2], ["a'\n\\n%", "NA"]),
        ("1\ta\n2 b\n3,\t c", [1, 2, 3], ["a", "b", "c"]),
        ("1,a,{2}\n2,'{7}'\n3,c, {0}\n4,d {1.0}", [1, 1, 2, 4], ["a", "a", "{7}", "d"]),
        ("{0 5}, {2}\n{1 'x, 1 y'} % note\n{}\n7,b", [5, 5, 0, 0, 7], ["a b", "a b", "x, 1 y", "a b", "b"]),
    ],
)
@pytest.mark.parametrize("size", [2**20, 12])
def test_rows(read, shrink, rows, numbers, labels, size):
    shrink(size)
    text = arff(["n NUMERIC % a count", "'the class' {'a b', b}"], rows)
    assert read(text).columns == {"n": numbers, "the class": labels}


@pytest.mark.parametrize(
    ("pattern", "written", "moment"),
    [
        ("", "2001-04-03T12:12:12", datetime(2001, 4, 3, 12, 12, 12)),
        ('"yy-MM-dd"', "01-02-03", datetime(2001, 2, 3)),
        ("yy-MM-dd", "68-02-03", datetime(1968, 2, 3)),
        ("dd/MM/yyyy % day first", "01/02/2003", datetime(2003, 2, 1)),
        ("yyyyMMdd", "20030201", datetime(2003, 2, 1)),
        ("yyyy", "1999", datetime(1999, 1, 1)),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\"",
            "2001-04-03T01:00:00.250+01:00",
            datetime(2001, 4, 3, 0, 0, 0, 250_000),
        ),
        ("'EEE, d MMM yyyy h:mm a z'", "'Tue, 3 Apr 2001 6:05 PM GMT'", datetime(2001, 4, 3, 18, 5)),
    ],
)
def test_dates_follow_their_declared_format(read, pattern, written, moment):
    assert read(arff([f"t date {pattern}", "n real"], f"{written},1\n?,2")).columns["t"] == [moment, None]


@pytest.mark.parametrize(
    ("attribute", "rows", "message"),
    [
        ("s string", "1,a\n2,b,c", "Line 7 .* not a row of the 2"),
        ("s string", "1,'a", "Line 6 .* not a row"),
        ("s string", "{2 a}", "Line 6 .* not a row"),
        ("s string", "1,a,{0.5}", "Line 6 .* weight 0.5"),
        ("s string", "1,a,{1e12}", "the limit"),
        ("t date yyyy-MM", "1,March", 'dates of "t"'),
        ("t date yyyy-ww", "1,2020-05", '"ww" in a format'),
        ("bag relational", "1,'2'", '"bag" .* "relational"'),
    ],
)
def test_what_breaks_the_declarations_is_refused(read, attribute, rows, message):
    with pytest.raises(InputError, match=message):
        read(arff(["n numeric", attribute], rows))


@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("a1 ,%{}?'\"\\\n\té", max_size=6), min_size=1, max_size=4), st.sampled_from("'\""))
def test_any_quoted_text_comes_back_with_or_without_comments(read, labels, quote):
    def quoted(label):
        return quote + label.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n") + quote

    for ending in ("", " % it's a note"):
        rows = "\n".join(f"{quoted(label)}, {quoted(label)},1{ending}" for label in labels)
        columns = read(arff(["s string", "t string", "n real"], rows)).columns
        assert columns["s"] == columns["t"] == labels
