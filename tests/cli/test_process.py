"""What only a process of its own can show: pipes, terminals, and what gets imported."""

import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "infosift"]


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True)
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def test_help_loads_nothing_heavy():
    assert not imported_by("select", "--help") & {"numba", "scipy", "pyarrow", "matplotlib", "rich", "pandas"}


def test_a_table_needs_no_plotting_or_frames(weather):
    loaded = imported_by("rank", weather, "--target", "play")
    assert not loaded & {"matplotlib", "jinja2", "pandas", "scipy.stats", "rich.console"}


def test_a_pipe_in_and_a_plain_pipe_out_in_any_encoding():
    table = "年龄,y\n" + "1,a\n2,b\n" * 9
    done = subprocess.run(
        [*COMMAND, "rank", "-", "--target", "y"],
        input=table.encode(),
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0 and rb"Best: \u5e74\u9f84" in done.stdout
    assert b"\x1b" not in done.stdout + done.stderr


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("arguments", ["measure 0.5,0.5", "--help", "rank --help", "--version"])
def test_a_closed_pipe_is_quiet(closed_pipe, arguments):
    done = subprocess.run([*COMMAND, *arguments.split()], stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("current", "status"), [("before.csv", 0), ("after.csv", 1), ("absent.csv", 2)])
def test_closed_pipes_change_no_exit_status(closed_pipe, tmp_path, current, status):
    (tmp_path / "before.csv").write_text("x\n" + "a\nb\n" * 100)
    (tmp_path / "after.csv").write_text("x\n" + "a\n" * 190 + "b\n" * 10)
    command = [*COMMAND, "compare", "before.csv", current, "--fail-on-change"]
    assert subprocess.run(command, stdout=closed_pipe, stderr=closed_pipe, cwd=tmp_path).returncode == status


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_one_message():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "measure", "0.5,0.5"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1


def test_development_mode_shows_the_traceback(weather):
    script = "import infosift.cli; infosift.rank = lambda *_, **__: 1 / 0; infosift.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "rank", weather, "--target", "play"],
        capture_output=True,
        env={**os.environ, "PYTHONDEVMODE": "1"},
    )
    assert done.returncode == 3 and b"Traceback" in done.stderr and b"in <lambda>" in done.stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_declined(no_color):
    screen, terminal = pytest.importorskip("pty").openpty()
    subprocess.run(
        [*COMMAND, "measure", "0.5,0.5"], stdout=terminal, env={**os.environ, "NO_COLOR": no_color}
    )
    assert (b"\x1b[" in os.read(screen, 4096)) == (not no_color)
    os.close(screen)
    os.close(terminal)


STUCK = """
import threading, time, infosift, infosift.cli

def rank(*data, **options):
    threading.Thread(target=time.sleep, args=(600,)).start()
    print(flush=True)
    time.sleep(600)

infosift.rank = rank
infosift.cli.main()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_does_not_wait_for_a_busy_thread(weather):
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, "rank", weather, "--target", "play"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()


def test_the_first_run_tells_a_terminal_that_it_is_compiling(weather, tmp_path):
    screen, terminal = pytest.importorskip("pty").openpty()
    with subprocess.Popen(
        [*COMMAND, "rank", weather, "--target", "play", "--no-progress"],
        stderr=terminal,
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
    ) as process:
        os.close(terminal)
        said = os.read(screen, 4096)
        process.kill()
    os.close(screen)
    assert said.startswith(b"Compiling")
