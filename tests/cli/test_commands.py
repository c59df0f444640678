import shutil

import pytest

import infosift


@pytest.mark.parametrize(
    ("name", "flags", "keywords"),
    [
        ("rank", "--target play --method plugin --base 2", {"target": "play", "method": "plugin", "base": 2}),
        ("rank", "--target play --given outlook,windy", {"target": "play", "given": ["outlook", "windy"]}),
        ("select", "--target play -k 2 --criterion mrmr", {"target": "play", "k": 2, "criterion": "mrmr"}),
        (
            "explain",
            "--target play --positive yes --columns outlook --monotone",
            {"target": "play", "positive": "yes", "columns": "outlook", "monotone": True},
        ),
        ("select", "--target play --keep windy,outlook", {"target": "play", "keep": ["windy", "outlook"]}),
        ("pairwise", "--ignore windy --threads 1 --no-progress", {"ignore": "windy"}),
        ("fit", "--column outlook", {"column": "outlook"}),
    ],
)
def test_json_is_what_the_library_gives(run, weather, name, flags, keywords):
    printed = run(name, weather, *flags.split(), "--format", "json").json
    assert printed == getattr(infosift, name)(weather, **keywords).to_dict()


def test_the_worms_table_leads_with_the_answer(run, examples):
    out = run("fit", examples / "worms.csv", "--column", "teeth", "--counts", "worms").out
    assert out.splitlines()[:2] == [
        "teeth: 100 observations from 0 to 10, entropy 2.261 nats",
        "Best: beta-binomial, consistent with the data",
    ]
    assert out.index("0.0411") < out.index("0.1367") < out.index("0.4273")


def test_several_files_are_one_table(run, weather):
    shutil.copy(weather, "more.csv")
    assert run("rank", weather, "more.csv", "--target", "play", "--format", "json").json["rows"] == 28


def test_readings_and_notices_stay_out_of_the_result(run, tmp_path):
    rows = (f"{-200 if row % 9 == 0 else row % 50 + 0.5},{row % 2}\n" for row in range(400))
    (tmp_path / "air.csv").write_text("ozone,alarm\n" + "".join(rows))
    status, out, err = run("rank", "air.csv", "--target", "alarm", "--format", "csv")
    assert status == 0 and len(out.splitlines()) == 2
    assert (
        "400 rows" in err and "NOTICE:" in err and "--missing-values" in err and "missing_values" not in err
    )


def test_all_prints_the_rows_that_are_cut(run, tmp_path):
    rows = ([f"c{number}" for number in range(60)], *["0" * 60, "1" * 60] * 5)
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    assert "... and 34 more: --all" in run("rank", "wide.csv", "--target", "c0").out
    assert "\nc59 " in run("rank", "wide.csv", "--target", "c0", "--all").out


def test_a_change_fails_only_on_request(run, tmp_path):
    (tmp_path / "old.csv").write_text("colour\n" + "red\n" * 180 + "blue\n" * 20)
    (tmp_path / "new.csv").write_text("colour\n" + "red\n" * 20 + "blue\n" * 180)
    assert run("compare", "old.csv", "new.csv").status == 0
    assert run("compare", "old.csv", "new.csv", "--fail-on-change").status == 1
    assert run("compare", "old.csv", "old.csv", "--fail-on-change").status == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target paly", 'Did you mean "play"?'),
        ("--target play --threads 0", "--threads is 0"),
        ("--target play --base 1", "--base is 1"),
        ("--target play --method best", "'best' is not one of"),
        ("", "Missing option '--target'"),
    ],
)
def test_bad_input_gets_one_message_and_no_result(run, weather, flags, message):
    status, out, err = run("rank", weather, *flags.split())
    assert (status, out, err.count("Error:")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_a_plot_takes_the_format_of_its_name(run, weather, tmp_path, ending, start):
    assert run("rank", weather, "--target", "play", "--plot", f"plot.{ending}").status == 0
    assert (tmp_path / f"plot.{ending}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("flag", "path"), [("--plot", "plot.bmp"), ("--plot", "absent/plot.png"), ("--report", "page.txt")]
)
def test_an_output_path_is_checked_before_the_input_is_read(run, flag, path):
    status, _, err = run("rank", "absent.csv", "--target", "play", flag, path)
    assert status == 2 and path in err


@pytest.mark.parametrize("given", ["data.csv", "*.csv"])
def test_a_report_never_replaces_an_input(run, weather, tmp_path, given):
    shutil.copy(weather, "data.csv")
    (tmp_path / "report.html").symlink_to("data.csv")
    status, out, err = run("rank", given, "--target", "play", "--report", "report.html")
    assert (status, out) == (2, "") and "it is the input" in err
    assert (tmp_path / "data.csv").read_text() == weather.read_text()


def test_advice_in_a_table_names_flags(run, tmp_path):
    (tmp_path / "old.csv").write_text("k=2,b\n" + "1,u\n2,v\n" * 20)
    (tmp_path / "new.csv").write_text("k=2,b\n" + "one,u\ntwo,v\n" * 20)
    out = run("compare", "old.csv", "new.csv").out
    assert "--categorical" in out and "categorical=" not in out and "\nk=2 " in out


def test_ctrl_c_is_quiet(run, weather, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(infosift, "rank", interrupted)
    status, out, err = run("rank", weather, "--target", "play")
    assert (status, out, err.strip()) == (130, "", "")


def test_a_saved_profile_gates_a_feed(run, tmp_path):
    def feed(name, rows):
        (tmp_path / name).write_text(
            "size,plan\n" + "".join(f"{row * 7 % 11},p{row % 3}\n" for row in range(rows))
        )
        return name

    assert run("profile", feed("old.csv", 990), "--save", "ref.json").status == 0
    assert (
        run("compare", "ref.json", feed("new.csv", 330), "--target", "plan", "--fail-on-change").status == 0
    )
    status, out, _ = run("compare", "ref.json", feed("short.csv", 3), "--fail-on-change")
    assert status == 1 and "Not passed: too few rows" in out
    assert run("compare", "ref.json", "short.csv").status == 0
    assert run("profile", "old.csv", "--save", "old.csv").status == 2
