"""A child runs, whatever another thread of its parent was doing at the fork."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PRELUDE = """
import faulthandler, os, sys, threading, time
import infosift

reached = threading.Event()

def linger():
    if not reached.is_set():
        reached.set()
        time.sleep(0.3)

def linger_in_import(module):
    def watch(frame, event, _):
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == module:
            sys.setprofile(None)
            linger()
    threading.setprofile(watch)

def fork_during(work, times=1):
    answers, done = [], threading.Event()

    def repeat():
        while not (answers and done.is_set()):
            answers.append(work())

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    assert reached.wait(90)
    for _ in range(times):
        reader, writer = os.pipe()
        if not os.fork():
            faulthandler.dump_traceback_later(60, exit=True)
            os.write(writer, repr(work()).encode())
            os._exit(0)
        assert os.wait()[1] == 0
        answers.append(eval(os.read(reader, 1000)))
    done.set()
    thread.join()
    assert len(set(answers)) == 1

def rank():
    return float(infosift.rank(sys.argv[1], "play").to_dict()["target_entropy"])
"""


def run(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + script, *arguments],
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("module", ["logging", "concurrent.futures.thread", "numpy", "numba", "pyarrow.csv"])
def test_while_the_first_call_imports(examples, module):
    run(f"linger_in_import({module!r}); fork_during(rank)", examples / "weather.csv")


def test_while_a_kernel_compiles():
    script = """
from numba.core import event
from infosift.kernels.jit import subroutine
import infosift.kernels.threads

class Linger(event.Listener):
    on_start = on_end = lambda self, _: linger()

event.register("numba:compile", Linger())
double = subroutine(no_cpython_wrapper=False)(lambda value: 2 * value)
fork_during(lambda: double(21))
"""
    run(script)


def test_while_a_file_is_read_again_and_again(examples):
    run("rank(); reached.set(); fork_during(rank, times=25)", examples / "weather.csv")


def test_a_fork_does_not_wait_for_an_import_that_is_not_ours(tmp_path):
    (tmp_path / "endless.py").write_text("import __main__, time; __main__.reached.set(); time.sleep(600)")
    script = """
sys.path.append(sys.argv[1])
infosift.entropy
threading.Thread(target=__import__, args=["endless"], daemon=True).start()
reached.wait()
faulthandler.dump_traceback_later(30, exit=True)
if not os.fork():
    os._exit(0)
os.wait()
"""
    run(script, tmp_path)
