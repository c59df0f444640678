import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import infosift
from infosift.cli import main
from infosift.engines import running

dd = pytest.importorskip("dask.dataframe")

BOTH_VERSIONS = f"has infosift 0.0.7, but this machine has version {infosift.__version__}"


@contextmanager
def installed_on_a_worker(client, folder):
    """One worker imports infosift from this folder, or with None cannot import it."""

    def install():
        import importlib.util

        sys.modules["the real infosift"] = importlib.import_module("infosift")
        sys.modules["infosift"] = None
        if folder:
            spec = importlib.util.spec_from_file_location("infosift", folder / "__init__.py")
            sys.modules["infosift"] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules["infosift"])

    def restore():
        sys.modules["infosift"] = sys.modules.pop("the real infosift")

    worker = max(client.nthreads())
    client.run(install, workers=[worker])
    try:
        yield worker
    finally:
        client.run(restore, workers=[worker])


@pytest.fixture
def older(tmp_path):
    (tmp_path / "__init__.py").write_text('__version__ = "0.0.7"')
    return tmp_path


@pytest.fixture
def copy(tmp_path):
    source = Path(infosift.__file__).parent
    return shutil.copytree(source, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))


def with_its_target_apart(client, files):
    frame = dd.read_parquet(files)
    with client.as_current():
        infosift.rank(frame[["amount"]], frame.y)


def as_a_dask_frame(client, files):
    with client.as_current():
        infosift.profile(dd.read_parquet(files))


DOORS = {
    "client": lambda client, files: infosift.rank(files, "y", engine=client),
    "cluster": lambda client, files: infosift.fit(files, column="amount", engine=client.cluster),
    "address": lambda client, files: infosift.compare(files, files, engine=client.scheduler.address),
    "Dask frame": as_a_dask_frame,
    "Dask frame and series": with_its_target_apart,
}


@pytest.mark.parametrize("door", DOORS)
def test_another_version_is_refused_before_any_work_is_sent(door, client, files, older):
    scheduler = client.cluster.scheduler
    tasks_so_far = scheduler.n_tasks
    with (
        installed_on_a_worker(client, older) as worker,
        pytest.raises(infosift.InputError, match=f"{worker} {BOTH_VERSIONS}"),
    ):
        DOORS[door](client, files)
    assert scheduler.n_tasks == tasks_so_far


def test_the_command_refuses_another_version(client, files, older, capsys):
    with installed_on_a_worker(client, older), pytest.raises(SystemExit) as ending:
        main(["rank", *files, "--target", "y", "--scheduler", client.scheduler.address])
    assert ending.value.code == 2
    assert BOTH_VERSIONS in capsys.readouterr().err


def test_a_worker_without_infosift_is_refused(client, files):
    with installed_on_a_worker(client, None), pytest.raises(infosift.InputError, match="has no infosift"):
        infosift.rank(files, "y", engine=client)


def test_other_code_under_the_same_version_is_refused(client, files, copy):
    with (copy / "table" / "bins.py").open("a") as file:
        file.write("MORE = 1\n")
    with installed_on_a_worker(client, copy), pytest.raises(infosift.InputError, match=r"build.*but.*build"):
        infosift.rank(files, "y", engine=client)


def test_the_same_code_elsewhere_and_with_other_line_ends_is_accepted(client, copy):
    file = copy / "table" / "bins.py"
    file.write_text(file.read_text("utf-8"), "utf-8", newline="\r\n")
    with installed_on_a_worker(client, copy), running(engine=client) as engine:
        assert engine.worker_threads == [1, 1]


def test_a_scheduler_with_another_version_is_refused(client, files, monkeypatch):
    monkeypatch.setattr(client, "run_on_scheduler", lambda question: ("0.0.7", "0"))
    with pytest.raises(infosift.InputError, match=f"scheduler {BOTH_VERSIONS}"):
        infosift.rank(files, "y", engine=client)


def test_a_worker_that_joins_later_is_refused_too(own_cluster):
    with own_cluster() as client, running(engine=client) as engine:
        first = set(client.nthreads())
        client.cluster.scale(3)
        client.wait_for_workers(3)
        late = list(client.nthreads().keys() - first)
        client.run(lambda: setattr(infosift, "__version__", "0.0.7"), workers=late)
        with pytest.raises(infosift.InputError, match=BOTH_VERSIONS):
            engine.spread(range(4)).collect(int, "Counting")
