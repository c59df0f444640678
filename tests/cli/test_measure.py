import math

import pytest


def test_one_list_gives_its_entropy(run):
    assert run("measure", "1/2,25%,0.25", "--base", "2").out.splitlines()[1] == "H(P) = 1.500000 bits"


def test_two_lists_give_every_measure(run):
    printed = run("measure", "1,0", "0.5,0.5", "--format", "json").json
    assert printed["entropy"] == 0
    assert printed["cross_entropy"] == printed["kl_divergence"] == pytest.approx(math.log(2))
    assert printed["js_divergence"] == pytest.approx(0.75 * math.log(4 / 3))


def test_an_impossible_outcome_is_infinite(run):
    assert run("measure", "0.5,0.5", "1,0", "--format", "json").json["kl_divergence"] == "inf"


@pytest.mark.parametrize("p", ["a=0.9,b=0.1", "p.csv", "headed.csv"])
def test_labels_are_aligned(run, tmp_path, p):
    (tmp_path / "p.csv").write_text("a,0.9\nb,0.1\n")
    (tmp_path / "headed.csv").write_text("label,probability\nb,0.1\na,0.9\n")
    printed = run("measure", p, "b=0.9,a=0.1", "--pointwise", "--format", "json").json
    terms = {row["outcome"]: row["kl_divergence"] for row in printed["outcomes"]}
    assert terms == pytest.approx({"a": 0.9 * math.log(9), "b": -0.1 * math.log(9)})
    assert printed["kl_divergence"] == pytest.approx(1.757780)


def test_a_file_of_counts_against_a_typed_model(run, examples):
    uniform = ",".join(f"{teeth}=1" for teeth in range(11))
    printed = run("measure", examples / "worms.csv", uniform, "--normalize", "--format", "json").json
    assert printed["kl_divergence"] == pytest.approx(0.136679710949669)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("30,70", "--normalize"),
        ("0.5 0.5", "by commas alone"),
        ("0.5,half", '"half", which is not a number'),
        ("1/0,1", '"1/0", which is not a number'),
        ("a=0.5,0.5", "labels only some"),
        ("a=0.5,a=0.5", '"a" 2 times'),
        ("1.5,-0.5", "at least 0"),
        ("0.5,0.5 a=0.5,b=0.5", "Only one of P and Q has labels"),
        ("absent.csv", "absent.csv"),
        ("twice.csv", '"a" 2 times'),
        ("blank.csv", "a number in every row"),
        ("wide.csv", "has 3 columns"),
    ],
)
def test_bad_distributions_are_refused(run, tmp_path, arguments, message):
    (tmp_path / "twice.csv").write_text("label,p\na,0.5\na,0.5\n")
    (tmp_path / "blank.csv").write_text("label,p\na,0.5\nb,\nc,0.5\n")
    (tmp_path / "wide.csv").write_text("label,p,q\na,1,1\n")
    status, _, err = run("measure", *arguments.split())
    assert status == 2 and message in err


def test_a_q_far_short_of_one_is_read_as_part_of_a_model_and_says_so(run):
    printed = run("measure", "0.5,0.5", "0.2,0.2", "--format", "json").json
    assert printed["kl_divergence"] == pytest.approx(math.log(2.5))
    assert "Q sums to 0.4" in printed["notices"][0]


@pytest.mark.parametrize("q", ["-5,-125,-inf", "q.csv"])
def test_logits_may_start_with_a_minus_sign(run, tmp_path, q):
    (tmp_path / "q.csv").write_text("logit\n0\n-120\n-inf\n")
    printed = run("measure", "--log", "-1,-1,-inf", q, "--normalize", "--format", "json").json
    assert printed["kl_divergence"] == pytest.approx(60 - math.log(2))


def test_logs_that_fall_short_may_be_logits(run):
    (notice,) = run("measure", "0,-inf", "-2,-2", "--log", "--format", "json").json["notices"]
    assert "Q sums to 0.270671" in notice and "logits" in notice
