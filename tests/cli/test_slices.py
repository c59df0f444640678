"""`--by`, `--every`, a whole table's fits and `profile`, from the command."""

import io

import numpy as np
import pandas as pd
import pytest

import infosift


@pytest.fixture
def orders(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "day": np.datetime64("2026-01-01") + rng.integers(90, size=1500),
            "shop": rng.choice(["=1+1", "<b>south</b>"], 1500),
            "amount": rng.lognormal(3, 1.5, 1500),
            "parcels": rng.poisson(3, 1500),
        }
    )
    table.to_csv("orders.csv", index=False)
    return table


def test_rank_by_period(run, orders):
    printed = run(
        "rank", "orders.csv", "--target", "shop", "--by", "day", "--every", "Month", "--format", "json"
    )
    assert printed.json == infosift.rank("orders.csv", "shop", by="day", every="month").to_dict()
    assert [each["label"] for each in printed.json["slices"]] == ["2026-01", "2026-02", "2026-03"]


def test_fits_have_a_line_and_a_small_plot_each_and_labels_stay_text(run, orders, tmp_path):
    fit = ("fit", "orders.csv", "--column", "amount", "--by", "shop", "--family", "lognorm")
    assert run(*fit, "--report", "fits.html").out.count("lognormal  s=") == 2
    page = (tmp_path / "fits.html").read_text()
    assert "&lt;b&gt;south" in page and "<b>south" not in page
    assert pd.read_csv(io.StringIO(run(*fit, "--format", "csv").out)).label.tolist() == [
        "<b>south</b>",
        "'=1+1",
    ]
    (grid,) = infosift.fit(orders, families=["lognorm", "poisson"]).plot().axes
    assert [small.get_title("left").split()[:2] for small in grid.child_axes] == [
        ["amount", "lognormal"],
        ["parcels", "Poisson"],
    ]


def test_a_monitor_says_when_a_column_and_a_relation_first_changed(run, orders):
    reference = orders.assign(cost=orders.amount + 1)
    march = orders.day >= "2026-03-01"
    current = reference.assign(parcels=orders.parcels + 2 * (orders.day >= "2026-02-01"))
    current.loc[march, "cost"] = reference.cost[march].to_numpy()[::-1]
    reference.to_csv("reference.csv", index=False)
    current.to_csv("current.csv", index=False)
    ending = run(
        "compare", "reference.csv", "current.csv", "--by", "day", "--every", "month", "--fail-on-change"
    )
    assert ending.status == 1 and "Changed in 2 of 3 months, first in 2026-02" in ending.out
    lines = [line.split() for line in ending.out.splitlines()]
    assert ["2026-01", str((orders.day < "2026-02-01").sum()), "passed"] in lines
    assert ["amount", "with", "cost", "2026-03", "1", "gone"] in lines
    columns, relations = infosift.compare(reference, current, by="day", every="month").plot().axes
    assert columns.get_yticklabels()[0].get_text() == "parcels"
    assert columns.collections[0].get_offsets().tolist() == [[1, 0], [2, 0]]
    assert relations.collections[0].get_offsets().tolist() == [[2, 0]]


def test_messages_name_the_flags(run, orders):
    ending = run("fit", "orders.csv", "--column", "amount", "--every", "week")
    assert ending.status == 2 and '--every "week" needs dates. Name their column with --by.' in ending.err


def test_profile(run, orders):
    assert run("profile", "orders.csv", "--format", "json").json == infosift.profile("orders.csv").to_dict()
    table = pd.read_csv(io.StringIO(run("profile", "orders.csv", "--format", "csv").out))
    assert table.distinct.tolist() == orders.nunique().tolist()
