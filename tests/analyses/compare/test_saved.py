"""A profile stands in for its table, and its file gives nobody away."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from infosift import InputError, compare, profile

STORED = Path(__file__).with_name("profile-version-1.json")


def visits(seed, people=300):
    rng = np.random.default_rng(seed)
    person = np.arange(people).repeat(6)
    age, town = rng.integers(20, 80, people)[person], rng.integers(40, size=people)[person]
    return pd.DataFrame(
        {
            "patient": [f"patient-{seed}-{each}" for each in person],
            "receipt": [f"receipt-{seed}-{each}" for each in range(len(person))],
            "age": age,
            "town": [f"town-{each}" for each in town],
            "pulse": (60 + age / 4 + rng.normal(0, 4, len(person))).round(2),
            "ward": rng.choice(["north", "south", "isolation"], len(person), p=[0.6, 0.399, 0.001]),
            "stay": pd.to_timedelta(rng.integers(1, 9, len(person)), "h"),
        }
    )


@pytest.fixture
def saved(tmp_path):
    profile(visits(0)).save(tmp_path / "visits.json")
    return tmp_path / "visits.json"


def verdicts(result):
    return {each.name: each.changed for each in result.columns}, [
        each.columns for each in result.changed_relations()
    ]


def test_the_file_holds_no_ids_and_no_rare_labels(saved):
    text = saved.read_text()
    assert not [word for word in ("patient-", "receipt-", "town-", "isolation") if word in text]
    assert '"north"' in text and json.loads(text)["version"] == 1
    assert b"patient-" not in pickle.dumps(profile(visits(0)))


def test_its_size_does_not_grow_with_the_rows(saved, tmp_path):
    profile(visits(0, 30_000)).save(tmp_path / "large.json")
    assert (tmp_path / "large.json").stat().st_size < 2 * saved.stat().st_size < 400_000


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda table: table, set()),
        (lambda table: table.assign(town=table.town.str.upper()), set()),
        (lambda table: table.assign(town=table.town.mask(table.age > 60, "town-7")), {"town"}),
        (lambda table: table.assign(receipt="unknown", pulse=table.pulse + 5), {"receipt", "pulse"}),
    ],
)
def test_the_table_its_profile_and_the_file_agree(saved, spoil, expected):
    current = spoil(visits(1))
    result = compare(saved, current)
    assert {name for name, changed in verdicts(result)[0].items() if changed} == expected
    assert verdicts(result) == verdicts(compare(visits(0), current))
    assert (
        result
        == compare(profile(visits(0)), current)
        == compare(pickle.loads(pickle.dumps(profile(visits(0)))), current)
    )
    assert result.groups == "patient"


def test_a_hidden_label_that_grows_is_named_from_the_current_table(saved):
    current = visits(1)
    assert (
        compare(saved, current.assign(town=current.town.mask(current.age > 70, "town-7")))
        .columns[0]
        .moved[0]
        .label
        == "town-7"
    )


def test_a_file_of_version_1_still_gives_its_verdicts():
    current = visits(1, 100)[["patient", "age", "town", "pulse"]]
    assert compare(STORED, visits(0, 100)[list(current)]).relations[0].effect == 0
    assert max(each.js for each in compare(STORED, visits(0, 100)[list(current)]).columns) == 0
    assert verdicts(compare(STORED, current.assign(pulse=current.pulse + 9)))[0]["pulse"]


def test_it_remembers_how_its_table_was_read():
    def table(seed):
        rng = np.random.default_rng(seed)
        return {
            "level": np.where(rng.random(900) < 0.2, -200, rng.normal(size=900)),
            "zip": rng.integers(9, size=900),
            "note": seed * np.ones(900),
        }

    result = compare(profile(table(0), missing_values=-200, categorical="zip", ignore="note"), table(1))
    assert (result.passed, result.format_differences, result.notices) == (True, (), ())


def test_options_choose_among_its_columns(saved):
    current = visits(1).assign(age=99)
    assert compare(saved, current, ignore="age").passed
    assert {each.name for each in compare(saved, current, columns=["age", "ward"]).columns} == {"age", "ward"}
    with pytest.raises(InputError, match='not weighted by "age"'):
        compare(saved, current, weights="age")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged profile: it is cut short"),
        (lambda text: text.replace('"rows":1800', '"rows":1801'), "damaged profile: it has changed"),
        (lambda text: text.replace('"reference"', '"other"'), "damaged profile"),
        (lambda text: text.replace('"version":1', '"version":"one"'), "damaged profile"),
        (lambda text: text.replace('"version":1', '"version":2'), "version 2, from a newer release"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, spoil, message):
    saved.write_text(spoil(saved.read_text()))
    with pytest.raises(InputError, match=f"visits.json is a.*{message}"):
        compare(saved, visits(1))


def test_a_formatter_may_lay_it_out_anew(saved):
    expected = compare(saved, visits(1))
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2, sort_keys=True), newline="\r\n")
    assert compare(saved, visits(1)) == expected


def test_a_failed_save_leaves_the_old_file_and_an_input_is_never_replaced(saved, tmp_path, monkeypatch):
    visits(0).to_json(table := tmp_path / "table.json", orient="records", date_format="iso")
    with pytest.raises(InputError, match="it is the input"):
        profile(table).save(table)

    def disk_full(path, content):
        path.write_text("{")
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(InputError, match="No space left"):
        profile(visits(1)).save(saved)
    assert (saved.read_bytes(), sorted(tmp_path.iterdir())) == (before, [table, saved])


@pytest.mark.parametrize("role", ["reference", "current"])
def test_more_labels_than_can_be_listed(role, against, monkeypatch):
    for module in ("infosift.table.survey", "infosift.analyses.compare.wording.findings"):
        monkeypatch.setattr(f"{module}.MOST_LEVELS", 3000)
    rng = np.random.default_rng(0)
    sizes = (60_000, 8000) if role == "reference" else (8000, 60_000)
    reference, current = (np.char.add("w", rng.zipf(1.25, size).astype(str)) for size in sizes)
    assert against(reference, current).passed
    (column,) = against(reference, np.where(np.arange(len(current)) % 20, current, "spam")).columns
    assert column.moved[0].label == "spam"


@pytest.mark.parametrize(("people", "rows"), [(3000, 1), (500, 6), (25, 6), (25, 1)])
def test_long_numbers_that_may_be_accounts_lose_their_last_digits(people, rows, tmp_path):
    def table(seed):
        rng = np.random.default_rng(seed)
        return {"card": rng.permutation(rng.integers(4 * 10**14, 5 * 10**14, people).repeat(rows))}

    profile(table(0)).save(path := tmp_path / "cards.json")
    assert not [card for card in table(0)["card"].tolist() if str(card) in path.read_text()]
    assert not compare(path, table(0)).changed
    assert compare(path, {"card": table(0)["card"] // 2}).changed
