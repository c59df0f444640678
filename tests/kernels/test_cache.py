"""Each test runs a tiny kernel in processes of its own, with a cache folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

KERNELS = """
from infosift.kernels.jit import inlined, lean_kernel

@inlined
def square(value):
    return value * value

@lean_kernel
def sum_of_squares(values):
    total = 0.0
    for index in range(len(values)):
        total += square(values[index])
    return total
"""

RUN = """
import json, sys, numba, numpy
{before}
from tiny import sum_of_squares
{after}
for dtype in {dtypes}:
    assert sum_of_squares(numpy.arange(4, dtype=dtype)) == 14
print(json.dumps([sum(sum_of_squares.stats.cache_misses.values()), "numba.np.linalg" in sys.modules]))
"""


class Run(NamedTuple):
    compilations: int
    imported_the_compiler: bool


QUICK = Run(compilations=0, imported_the_compiler=False)


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "tiny.py").write_text(KERNELS)

    def start(self, before="", after="", dtypes=("float64",)):
        return subprocess.Popen(
            [sys.executable, "-B", "-c", RUN.format(before=before, after=after, dtypes=dtypes)],
            cwd=self.folder,
            env={**os.environ, "NUMBA_CACHE_DIR": str(self.cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, **keywords):
        return finish(self.start(*arguments, **keywords))

    def files(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())


def finish(process):
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, "")
    return Run(*json.loads(out))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def garble_machine_code(stored):
    """The pickle around the code stays sound."""
    start = stored.find(b"\x7fELF") + 64 if b"\x7fELF" in stored else len(stored) // 8
    return stored[:start] + b"\xcc" * 256 + stored[start + 256 :]


def test_damaged_files_are_compiled_again_and_heal(project):
    damages = [
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
        lambda file: file.write_bytes(file.read_bytes()[::-1]),
        lambda file: file.write_bytes(garble_machine_code(file.read_bytes())),
        lambda file: shutil.copy(project.files()[-1], file),
        lambda file: file.unlink(),
    ]
    dtypes = ("float64", "float32", "int64", "int32", "int16", "int8", "uint8")
    assert project.run(dtypes=dtypes).compilations == len(dtypes)
    for damage, file in zip(damages, project.files()[:-1], strict=True):
        damage(file)
    assert project.run(dtypes=dtypes).compilations == len(damages)
    assert project.run(dtypes=dtypes) == QUICK


def test_each_processor_has_its_own_code(project):
    project.run()
    generic = "numba.config.CPU_NAME, numba.config.CPU_FEATURES = 'generic', ''"
    assert project.run(before=generic).compilations == 1
    assert project.run(before=generic) == project.run() == QUICK


def test_an_edited_kernel_is_compiled_again(project):
    project.run()
    (project.folder / "tiny.py").write_text(KERNELS.replace("value * value", "value**2"))
    assert project.run().compilations == 1


FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
# A file in the folder's place stops even root, which permissions would not.
BLOCKED_FOLDER = "import shutil; shutil.rmtree('cache'); open('cache', 'w').close()"


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
@pytest.mark.parametrize("mishap", [FULL_DISK, BLOCKED_FOLDER], ids=["full disk", "blocked folder"])
def test_a_failure_to_save_is_silent_and_leaves_nothing(project, mishap):
    assert project.run(after=mishap).compilations == 1
    assert not project.files()


def test_processes_that_compile_at_once_keep_each_other_s_work(project):
    orders = [("float64", "int32", "int8"), ("int32", "float64", "uint8")]
    for process in [project.start(dtypes=dtypes) for dtypes in orders]:
        finish(process)
    assert project.run(dtypes=("float64", "int32", "int8", "uint8")) == QUICK


# Each changes numba as a release might: numba itself still works.
CHANGES = {
    "the runtime has moved": "import numba.core.runtime as runtime; del runtime.rtsys",
    "the runtime starts otherwise": """
import numba.core.runtime as runtime, types
runtime.rtsys = types.SimpleNamespace(initialize=lambda context: None)
""",
    "the pickler has moved": """
import types
moved = sys.modules["numba.core.serialize"] = types.ModuleType("serialize")
vars(moved).update({name: each for name, each in vars(numba.core.serialize).items() if name != "dumps"})
""",
    "the cache's insides are renamed": """
import inspect, numba.core.caching as caching, numba.core.dispatcher as dispatcher
exec(inspect.getsource(caching).replace("._impl.", "._how.").replace("._impl =", "._how ="), vars(caching))
dispatcher.FunctionCache = caching.FunctionCache
""",
    "the dispatcher's cache is renamed": """
import inspect, re, textwrap, numba.core.dispatcher as dispatcher
for name in ("__init__", "enable_caching", "compile", "stats"):
    method = getattr(dispatcher.Dispatcher, name)
    source = textwrap.dedent(inspect.getsource(getattr(method, "fget", method)))
    exec(re.sub(r"self._cache\\b", "self._kept", source), vars(dispatcher))
    setattr(dispatcher.Dispatcher, name, vars(dispatcher).pop(name))
""",
}


@pytest.mark.parametrize("change", CHANGES)
def test_numba_s_own_cache_takes_over_when_a_private_name_fails(project, change):
    # A name that only loading needs is first missed by the second run.
    runs = (project.run(CHANGES[change]) for _ in range(3))
    assert Run(compilations=0, imported_the_compiler=True) in runs


def test_numba_s_own_cache_heals_too(project):
    change = CHANGES["the pickler has moved"]
    project.run(change)
    for file in project.files():
        file.write_bytes(b"")
    assert [project.run(change).compilations for _ in range(2)] == [1, 0]


FORGOTTEN_OPTIONS = """
from numba.core.cpu import CPUTargetOptions
for name in ("_nrt", "no_cfunc_wrapper", "forceinline"):
    delattr(next(base for base in CPUTargetOptions.__mro__ if name in vars(base)), name)
"""
MOVED_OPTIONS = """
import numba.core.cpu, numba.core.registry
numba.core.registry.cpu_target.target_context
del numba.core.cpu.CPUTargetOptions
"""


@pytest.mark.parametrize("change", [FORGOTTEN_OPTIONS, MOVED_OPTIONS], ids=["forgotten", "moved"])
def test_options_that_numba_no_longer_knows_are_left_out(project, change):
    assert project.run(change, after="assert '_nrt' not in sum_of_squares.targetoptions").compilations == 1


def test_lean_kernels_count_no_references_on_this_numba():
    from infosift.kernels.jit import lean_subroutine

    assert lean_subroutine(lambda: 0).targetoptions["_nrt"] is False
