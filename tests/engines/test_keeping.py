import errno
import gc
import operator
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import infosift
from infosift.engines import running, spill
from infosift.table.batch import Batch


class Maker:
    """Makes a kilobyte for each partition, and counts how often."""

    def __init__(self):
        self.made = Counter()

    def __call__(self, number):
        self.made[number] += 1
        return np.full(125, number, np.int64)


def firsts(parts):
    return parts.collect(lambda values: int(values[0]), "Reading")


@pytest.fixture
def spilled(monkeypatch):
    """What has been written to disk."""
    saved, save = [], spill.SpillFile.save
    monkeypatch.setattr(spill.SpillFile, "save", lambda *given: saved.append(save(*given)) or saved[-1])
    return saved


@pytest.mark.parametrize(
    ("typed", "size"),
    [
        (5000, 5000),
        (2e9, 2 * 10**9),
        ("2GB", 2 * 10**9),
        ("1.5 gib", 3 * 2**29),
        ("500M", 5 * 10**8),
        ("64", 64),
    ],
)
def test_a_limit_is_bytes_or_text(typed, size):
    with running(memory_limit=typed) as engine:
        assert engine.memory_limit == size


@pytest.mark.parametrize(
    "typed", [0, -1, 0.5, True, float("nan"), float("inf"), "", "GB", "-2GB", "2 XB", [2]]
)
def test_a_limit_that_is_no_size_is_refused(typed):
    with pytest.raises(infosift.InputError, match=r'memory_limit is .*"2GB"'):
        infosift.rank({"x": [1, 2, 1, 2], "y": [0, 1, 0, 1]}, "y", memory_limit=typed)


def test_what_does_not_fit_is_made_again(spilled):
    maker = Maker()
    with running(memory_limit=3000, threads=1) as engine:
        parts = engine.spread(range(5)).map(maker).keep()
        assert firsts(parts) == firsts(parts) == [0, 1, 2, 3, 4]
        assert not spilled
    assert maker.made == {0: 1, 1: 1, 2: 1, 3: 2, 4: 2}


@pytest.mark.parametrize(("free", "times"), [(10**9, 1), (50_000, 2)])
def test_what_is_costly_goes_to_disk_only_with_room_to_spare(free, times, temporary, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=free))
    maker = Maker()
    with running(memory_limit=3000) as engine:
        parts = engine.spread(range(20)).map(maker).keep(costly=True)
        assert firsts(parts) == firsts(parts) == list(range(20))
    assert set(maker.made.values()) == {times}
    assert not list(temporary.iterdir())


def test_a_small_share_of_the_batches_is_not_worth_holding():
    with running(memory_limit=3000) as engine:
        parts = engine.spread(range(20)).map(Maker()).keep()
        firsts(parts)
        assert engine.store.free == 3000


def test_codes_that_do_not_fit_go_to_a_file_with_no_name_and_are_made_once(temporary, spilled):
    maker = Maker()
    with running(memory_limit=2000) as engine:
        parts = engine.spread(range(5)).map(maker).keep(spill=True)
        assert firsts(parts) == firsts(parts) == [0, 1, 2, 3, 4]
        assert len(spilled) == 3
        assert not list(temporary.iterdir())
    assert set(maker.made.values()) == {1}


def test_batches_give_way_to_codes(spilled):
    with running(memory_limit=4000) as engine:
        batches = engine.spread(range(4)).map(Maker()).keep()
        firsts(batches)
        codes = batches.map(operator.neg).keep(spill=True)
        assert firsts(codes) == [0, -1, -2, -3]
        assert not spilled
        assert firsts(batches) == [0, 1, 2, 3]


def test_values_that_nothing_refers_to_give_their_share_back():
    with running(memory_limit=2000) as engine:
        parts = engine.spread(range(3)).map(Maker()).keep(spill=True)
        firsts(parts)
        assert engine.store.free == 0
        del parts
        gc.collect()
        assert engine.store.free == 2000


@pytest.mark.parametrize(("limit", "files"), [(None, 0), (10, 1)])
def test_rows_in_memory_spill_only_under_a_limit_that_the_user_gave(limit, files, spilled, monkeypatch):
    monkeypatch.setattr("infosift.engines.local.DEFAULT_LIMIT", 10)
    with running(memory_limit=limit) as engine:
        parts = engine.spread([Batch(0, ())]).map(lambda _: np.ones(100)).keep(spill=True)
        firsts(parts)
        assert len(spilled) == files


def test_sparse_codes_come_back_from_disk():
    from scipy.sparse import random_array

    matrix = random_array((500, 30), density=0.2, random_state=0).tocsc()
    target = matrix[:, [3]].toarray()[:, 0] > 0
    expected = infosift.select(matrix, target, k=3).to_dict()
    assert infosift.select(matrix, target, k=3, memory_limit=1).to_dict() == expected


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_the_file_is_closed_after_a_failure(failure, spilled):
    def merge(first, second):
        assert spilled
        raise failure

    with pytest.raises(failure), running(memory_limit=1) as engine:
        engine.spread(range(50)).map(Maker()).keep(spill=True).fold(len, merge, "Counting")
    assert spilled[0].file.closed


def test_a_full_disk_is_explained_and_leaves_nothing(files, temporary, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spill, "open", full, raising=False)
    with pytest.raises(infosift.InputError, match=r"No space left on device.*TMPDIR.*memory_limit="):
        infosift.select(files, "y", memory_limit=1)
    assert not list(temporary.iterdir())
