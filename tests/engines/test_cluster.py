import json
import operator
import os
import signal
import subprocess
import sys
import time
from _thread import interrupt_main
from functools import partial
from threading import Timer
from types import SimpleNamespace

import cloudpickle
import numpy as np
import psutil
import pytest

import infosift
from infosift.cli import main
from infosift.engines import running
from infosift.engines.cluster import ClusterParts


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def tasks_on(client):
    return len(client.cluster.scheduler.tasks)


def before_pass(number, action, monkeypatch):
    """Returns the list of passes so far."""
    fold, passes = ClusterParts.fold, []

    def interrupted(parts, step, merge, doing):
        passes.append(doing)
        if len(passes) == number:
            action()
        return fold(parts, step, merge, doing)

    monkeypatch.setattr(ClusterParts, "fold", interrupted)
    return passes


@pytest.mark.parametrize("partitions", [1, 2, 9, 200])
def test_answers_merge_in_the_order_of_the_partitions(partitions, client):
    with running(engine=client) as engine:
        parts = engine.spread(range(partitions)).zip(operator.mul, range(partitions))
        found = parts.collect(int, "Counting")
    assert found == [number**2 for number in range(partitions)]


def test_partitions_that_continue_one_another_share_a_task(client):
    partitions = [SimpleNamespace(continues=index % 5 > 0) for index in range(15)]
    with running(engine=client) as engine:
        assert [bundle.size for bundle in engine.spread(partitions).bundles] == [5, 5, 5]


def test_kept_values_are_made_once_on_the_workers_and_released_at_the_end(client):
    with running(engine=client) as engine:
        parts = (
            engine.spread(range(8)).map(lambda _: np.array([os.getpid(), time.time_ns()])).keep(spill=True)
        )
        first, second = (parts.collect(tuple, "Counting") for _ in range(2))
    assert first == second
    assert {process for process, _ in first} <= set(client.run(os.getpid).values())
    assert eventually(lambda: tasks_on(client) == 0)


@pytest.mark.parametrize(("limit", "made_again"), [("1MB", False), (100, True)])
def test_batches_stay_on_the_workers_only_within_the_limit(limit, made_again, client):
    with running(engine=client, memory_limit=limit) as engine:
        parts = engine.spread(range(8)).map(lambda _: np.full(100, time.time_ns())).keep()
        assert (parts.collect(max, "Reading") != parts.collect(max, "Reading")) == made_again


def test_a_large_argument_is_not_sent_again_in_later_passes(client, monkeypatch):
    get, sent = client.get, []

    def weighed(graph, keys, **options):
        sent.append(len(cloudpickle.dumps(graph)))
        return get(graph, keys, **options)

    monkeypatch.setattr(client, "get", weighed)
    with running(engine=client) as engine:
        parts = engine.spread(range(8)).map(partial(np.take, np.arange(125_000)))
        assert [parts.fold(int, operator.add, "Counting") for _ in range(3)] == [28] * 3
    assert 1e6 < sum(sent) < 1.1e6


def test_the_command_connects_to_an_address_and_leaves(files, client, capsys):
    clients = set(client.cluster.scheduler.clients)
    with pytest.raises(SystemExit) as ending:
        main(["rank", *files, "--target", "y", "--format", "json", "--scheduler", client.scheduler.address])
    assert ending.value.code == 0
    assert json.loads(capsys.readouterr().out) == infosift.rank(files, "y").to_dict()
    assert eventually(lambda: set(client.cluster.scheduler.clients) == clients)


def test_bad_input_found_by_a_worker_is_still_bad_input(files, client):
    with pytest.raises(infosift.InputError, match='The counts in "amount"'):
        infosift.rank(files, "y", counts="amount", engine=client)
    assert eventually(lambda: tasks_on(client) == 0)


def test_ctrl_c_cancels_the_tasks_that_have_not_started(client):
    timer = Timer(0.3, interrupt_main)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt), running(engine=client) as engine:
            timer.start()
            engine.spread([0.02] * 4000).collect(time.sleep, "Counting")
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert eventually(lambda: tasks_on(client) == 0)


def test_a_killed_worker_changes_nothing(files, own_cluster, monkeypatch):
    def kill_a_holder_of_codes():
        held = client.has_what()
        victim = max(held, key=lambda worker: sum("keep" in str(key) for key in held[worker]))
        assert any("keep" in str(key) for key in held[victim])
        psutil.Process(client.run(os.getpid)[victim]).kill()

    passes = before_pass(6, kill_a_holder_of_codes, monkeypatch)
    with own_cluster() as client:
        found = infosift.select(files, "y", engine=client)
    assert len(passes) > 6
    assert found.to_dict() == infosift.select(files, "y").to_dict()


@pytest.fixture
def lone_scheduler(tmp_path):
    """A scheduler without workers in a process of its own, so that work waits on it. Gives both."""
    file = tmp_path / "scheduler.json"
    flags = ["--host=127.0.0.1", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", *flags, f"--scheduler-file={file}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not (file.exists() and file.read_text().rstrip().endswith("}")):
                assert process.poll() is None
                time.sleep(0.05)
            yield process, json.loads(file.read_text())["address"]
        finally:
            process.kill()


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_lost_scheduler_is_explained(ending, files, lone_scheduler, temporary, monkeypatch):
    process, address = lone_scheduler
    Timer(1, getattr(process, ending)).start()
    with pytest.raises(ConnectionError, match="scheduler was lost"):
        infosift.rank(files, "y", engine=address)
    assert not list(temporary.iterdir())

    monkeypatch.setattr("infosift.engines.connection._CONNECT_SECONDS", 0.2)
    process.wait()
    with pytest.raises(infosift.InputError, match="no Dask scheduler answers"):
        infosift.rank(files, "y", engine=address)


def test_a_cluster_that_closes_between_rounds_is_explained(files, own_cluster, monkeypatch):
    with own_cluster() as client:
        before_pass(4, client.cluster.close, monkeypatch)
        with pytest.raises(ConnectionError, match="scheduler was lost"):
            infosift.select(files, "y", engine=client)
    with pytest.raises(infosift.InputError, match="not connected"):
        infosift.select(files, "y", engine=client)


@pytest.mark.parametrize("engine", ["dask", "", 8786, True, object()], ids=type)
def test_what_is_no_client_or_address_is_refused(engine, files):
    with pytest.raises(infosift.InputError, match=r"engine is .* must be a Dask client"):
        infosift.rank(files, "y", engine=engine)


def test_without_dask_the_message_says_how_to_install_it(files, client, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match=r'pip install "dask\[dataframe,distributed\]"'):
        infosift.rank(files, "y", engine=client.scheduler.address)


def test_a_gap_in_the_target_is_no_failure_in_the_logs(client, files, make_table):
    def failures():
        return sum("Compute Failed" in line for log in client.get_worker_logs().values() for _, line in log)

    table = make_table(1000)
    table.assign(y=table.y.mask(table.index == 7)).to_parquet(files[3], index=False)
    before = failures()
    assert infosift.rank(files, "y", engine=client).rows == 5999
    assert failures() == before
    with running(engine=client) as engine, pytest.raises(ValueError, match="invalid literal"):
        engine.spread(["word"]).collect(int, "Counting")
    assert failures() > before
