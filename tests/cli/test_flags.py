import inspect

import pytest

import infosift
from infosift.cli.commands import command
from infosift.cli.messages import as_flags
from infosift.pipeline.options import Options

ANALYSES = ["fit", "rank", "select", "pairwise", "compare"]


@pytest.mark.parametrize("name", ANALYSES)
def test_every_keyword_is_a_flag_and_messages_know_its_spelling(name):
    parameters = inspect.signature(getattr(infosift, name)).parameters.values()
    keywords = {each.name for each in parameters if each.default is not each.empty} | {
        *Options.__annotations__
    }
    flags = {each.name: each.opts[0] for each in command.commands[name].params}
    assert {keyword: as_flags(f"{keyword}=") for keyword in keywords}.items() <= flags.items()


@pytest.mark.parametrize("name", command.commands)
def test_each_help_has_an_example(run, name):
    status, out, _ = run(name, "--help")
    assert status == 0 and f"Examples:\n    infosift {name} " in out


def test_version(run):
    assert run("--version").out == f"infosift {infosift.__version__}\n"


@pytest.mark.parametrize(
    ("message", "spoken"),
    [
        ("Pass normalize=True for counts.", "Pass --normalize for counts."),
        ("Check columns= and ignore=.", "Check --columns and --ignore."),
        ('Use method="plugin", or bins=10.', 'Use --method "plugin", or --bins 10.'),
        ('Pass missing_values=[-200, "n/a"].', 'Pass --missing-values -200 "n/a".'),
        ("Give resolution=0.5.", "Give --resolution 0.5."),
        ('families holds "gama".', '--family holds "gama".'),
        ("threads is 0, but must be whole.", "--threads is 0, but must be whole."),
        ("The target's rows: raise k=3, as it's small.", "The target's rows: raise -k 3, as it's small."),
        ("No column named \"header=False\" or 'k=2'.", "No column named \"header=False\" or 'k=2'."),
        ("rank=3, n=10 and p=0.5", "rank=3, n=10 and p=0.5"),
    ],
)
def test_keywords_become_flags_and_quoted_names_stay(message, spoken):
    assert as_flags(message) == spoken


def ranked(ending):
    return {column["name"] for column in ending.json["columns"]}


@pytest.mark.parametrize("spelling", ["outlook,windy", "outlook windy", "outlook --ignore windy"])
def test_a_list_may_be_spelled_three_ways(run, weather, spelling):
    ending = run("rank", weather, "--ignore", *spelling.split(), "--target", "play", "--format", "json")
    assert ranked(ending) == {"temperature", "humidity"}


def test_choices_may_be_typed_in_any_case(run, weather):
    assert run("select", weather, "--target", "play", "--criterion", "mRMR", "--format", "JSON").json


def test_the_file_may_follow_a_list(run, weather):
    ending = run("rank", "--columns", "windy", weather, "--target", "play", "--format", "json")
    assert ranked(ending) == {"windy"}


@pytest.mark.parametrize(
    ("typed", "names"), [("a,b", {"a,b"}), ("b,a", {"a", "b"}), ('"a,b",a', {"a,b", "a"})]
)
def test_a_comma_in_a_name_does_not_split_it(run, tmp_path, typed, names):
    (tmp_path / "t.csv").write_text('"a,b",a,b,y\n' + "1,2,3,u\n4,5,6,v\n" * 5)
    assert ranked(run("rank", "t.csv", "--target", "y", "--columns", typed, "--format", "json")) == names


def test_negative_codes_are_values_not_flags(run, tmp_path):
    (tmp_path / "t.csv").write_text("x\n" + "-200\n-999\n1\n2\n2\n3\n" * 5)
    ending = run(
        "fit", "t.csv", "--missing-values", "-200", "-999", "--family", "poisson", "--format", "json"
    )
    assert ending.json["rows"] == 20


def test_a_missing_code_that_may_hold_a_decimal_comma_is_refused(run, weather):
    status, _, err = run("rank", weather, "--target", "play", "--missing-values", "-200,0")
    assert status == 2 and "-200.0 for one, or -200 0 for two" in err


@pytest.mark.parametrize("words", [["windy"], ["--groups", "outlook", "windy"]])
def test_a_stray_word_is_a_file_that_does_not_exist(run, weather, words):
    status, _, err = run("rank", weather, "--target", "play", *words)
    assert status == 2
    assert 'There is no file named "windy"' in err
