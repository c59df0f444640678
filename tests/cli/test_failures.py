"""However an analysis fails, the command gives one message and a status that cannot be read as a verdict."""

import errno

import numpy as np
import pyarrow as pa
import pytest

import infosift
from infosift.kernels.threads import in_order

EXABYTE = 2**60


class Panic(BaseException):
    """As libraries that are written in Rust raise it."""


def raising(error):
    def step():
        raise error

    return step


@pytest.fixture
def fail(run, weather, monkeypatch):
    """Runs `compare --fail-on-change` with a step that fails on a worker thread."""

    def fail(step):
        monkeypatch.setattr(infosift, "compare", lambda *_, **__: list(in_order(lambda _: step(), [0])))
        return run("compare", weather, weather, "--fail-on-change")

    return fail


@pytest.mark.parametrize(
    "step",
    [
        lambda: bytearray(EXABYTE),
        lambda: np.empty(EXABYTE, np.uint8),
        lambda: pa.allocate_buffer(EXABYTE),
        raising(OSError(errno.ENOMEM, "Cannot allocate memory")),
    ],
    ids=["Python", "numpy", "Arrow", "mmap"],
)
def test_out_of_memory_names_the_remedy(fail, step):
    status, out, err = fail(step)
    assert (status, out) == (3, "")
    assert err.startswith("Error: Out of memory") and "--memory-limit" in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "error", [KeyError("x"), AssertionError(), EOFError(), Panic("at"), ValueError("two\nlines \x1b[2J")]
)
def test_an_unexpected_error_is_one_line_that_names_it(fail, error):
    status, out, err = fail(raising(error))
    assert (status, out) == (3, "")
    (message,) = err.strip().splitlines()
    assert type(error).__name__ in message and "PYTHONDEVMODE=1" in message


def test_a_broken_pipe_that_is_not_the_output_is_an_error(fail):
    status, _, err = fail(raising(BrokenPipeError(errno.EPIPE, "Broken pipe")))
    assert status == 2 and "Broken pipe" in err


def test_ctrl_c_has_no_message(fail):
    status, _, err = fail(raising(KeyboardInterrupt()))
    assert (status, err.strip()) == (130, "")
