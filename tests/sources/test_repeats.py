"""A long column is parsed by its distinct texts, with the outcome of parsing each cell."""

import numpy as np
import pytest

from infosift.sources.buffers import strings
from infosift.sources.overrides import Missing
from infosift.sources.text.census import census_of
from infosift.sources.text.parsing import parse, parse_repeats
from infosift.sources.text.repeats import find_repeats

TEXTS = [
    "",
    "1",
    "1\0",
    "12",
    "-3.5",
    "1.234",
    "1,5",
    "007",
    "NA",
    " 7",
    "é",
    "1234567",
    "1E2",
    "1.10",
    "-999",
]


def column(seed, texts):
    return [texts[at] for at in np.random.default_rng(seed).integers(len(texts), size=9_000)]


@pytest.mark.parametrize("seed", range(5))
def test_the_texts_are_numbered_as_arrow_numbers_them(seed):
    cells = strings(["cut off", *column(seed, TEXTS + list(map(str, range(500 * seed))))])[1:]
    found, expected = find_repeats(cells), cells.dictionary_encode()
    assert found.texts == expected.dictionary
    assert found.indexes.tolist() == expected.indices.to_pylist()
    assert found.times.tolist() == np.bincount(found.indexes).tolist()


def test_long_or_many_texts_are_left_to_arrow():
    assert find_repeats(strings([*column(0, TEXTS), "12345678"])) is None
    assert find_repeats(strings(map(str, range(9_000)))) is None


@pytest.mark.parametrize("seed", range(30))
def test_cells_mean_what_they_do_one_by_one(seed):
    chosen = np.random.default_rng(seed).choice(len(TEXTS), 3)
    cells, missing = strings(column(seed, ["4", "5", *(TEXTS[at] for at in chosen)])), Missing.of([-999])
    found, expected = parse_repeats(cells, missing, verbatim=False), parse(cells, 1, missing)
    np.testing.assert_equal(census_of([found]).form_counts, census_of([expected]).form_counts)
    np.testing.assert_equal(meanings(found), meanings(expected))


def meanings(parsed):
    numbers = np.full(parsed.shape, np.nan) if parsed.numbers is None else parsed.numbers
    if parsed.indexes is None:
        return numbers
    spelled = np.where(parsed.spellings.readings.forms > 0, parsed.spellings.readings.values, np.nan)
    return np.where(parsed.indexes < 0, numbers, spelled[parsed.indexes])
