"""The exact measures beside scipy and numkong. Our times include checking and rescaling the input."""

import os
import subprocess
import sys
import tracemalloc
from functools import cache, partial
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_features
from scipy import special, stats
from scipy.spatial.distance import cdist, jensenshannon

import infosift
from benchmarks.timing import Race, peer, seconds

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
NUMKONG_UP_TO_AVX2 = ("serial", "haswell", "alder", "sierra")
IN_CHILD = "from benchmarks.speed.measures import *; print(long_kl_without_avx512({!r}))"


@cache
def distributions(*shape, dtype="float64", order="C"):
    weights = np.random.default_rng(0).random((2, *shape))
    weights /= weights.sum(axis=-1, keepdims=True)
    return [np.asarray(half, dtype, order) for half in weights]


def race(work, ours, name, theirs, target, *shape, **layout):
    def timing(function):
        def run():
            p, q = distributions(*shape, **layout)
            return seconds(lambda: function(p, q), patience=0.3)

        return run

    return Race(work, timing(ours), name, timing(theirs), target)


def scipy_kl(p, q):
    return stats.entropy(p, q, axis=-1)


def scipy_cross_entropy(p, q):
    """As the documentation of `scipy.stats.entropy` gives it."""
    return stats.entropy(p, axis=-1) + stats.entropy(p, q, axis=-1)


def bare_cross_entropy(p, q):
    return -special.xlogy(p, q).sum(axis=-1)


def numkong_kl(p, q):
    return peer("numkong").kullbackleibler(p, q)


def long_kl_without_avx512(side):
    """For a process of its own, since numba chooses its processor once."""
    function = infosift.kl_divergence
    if side == "numkong":
        numkong, function = peer("numkong"), numkong_kl
        for family, present in numkong.get_capabilities().items():
            if present and family not in NUMKONG_UP_TO_AVX2:
                numkong.disable_capability(family)
    return seconds(partial(function, *distributions(10_000_000)), patience=0.3)


def on_avx2(side):
    if side == "numkong":
        peer("numkong")
    command = [sys.executable, "-c", IN_CHILD.format(side)]
    return float(subprocess.check_output(command, env=os.environ | AVX2, cwd=Path(__file__).parents[2]))


def has_avx2():
    return bool(get_host_cpu_features().get("avx2"))


def kl_by_matrix_product(p, q):
    return (p * np.log(p)).sum(axis=1)[:, None] - p @ np.log(q).T


def all_pairs(function, p, q):
    return function(p[:, None], q[None])


def megabytes(function, *arguments):
    """Of the peak while it runs, and of its answer."""
    function(*arguments)
    tracemalloc.start()
    answer = function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, answer.nbytes / 1e6


def broadcasts():
    shape = (1_500, 200)
    for name, function, peer_name, theirs, target in (
        ("KL", infosift.kl_divergence, "a matrix product", kl_by_matrix_product, 0.25),
        ("JS", infosift.js_divergence, "scipy's cdist", partial(cdist, metric="jensenshannon"), 10),
    ):
        ours = partial(all_pairs, function)
        peak, answer = megabytes(ours, *distributions(*shape))
        work = f"{name}, all pairs of 1,500 x 200 (peak {peak:.0f} MB, answer {answer:.0f} MB)"
        yield race(work, ours, peer_name, theirs, target, *shape)


def races():
    kl, long, batch = infosift.kl_divergence, (10_000_000,), (10_000, 1_000)
    yield race("kl_divergence, 11 entries", kl, "scipy", scipy_kl, 10, 11)
    yield race("kl_divergence, 10,000,000", kl, "scipy", scipy_kl, 20, *long)
    yield race("kl_divergence, 10,000,000", kl, "numkong", numkong_kl, 2, *long)
    if has_avx2():
        work = "kl_divergence, 10,000,000, both without AVX-512"
        yield Race(work, partial(on_avx2, "infosift"), "numkong", partial(on_avx2, "numkong"), 2)
    yield from broadcasts()
    yield race("kl_divergence, 10,000 x 1,000", kl, "scipy", scipy_kl, 10, *batch)
    for size, shape in {"10,000,000": long, "10,000 x 1,000": batch}.items():
        for name, ours, theirs in (
            ("entropy", lambda p, q: infosift.entropy(p), lambda p, q: stats.entropy(p, axis=-1)),
            ("cross_entropy", infosift.cross_entropy, scipy_cross_entropy),
            ("js_divergence", infosift.js_divergence, lambda p, q: jensenshannon(p, q, axis=-1)),
        ):
            yield race(f"{name}, {size}", ours, "scipy", theirs, 10, *shape)
    yield race(
        "cross_entropy, 10,000,000", infosift.cross_entropy, "xlogy, no checks", bare_cross_entropy, 5, *long
    )
    yield race("other layouts: KL, 10,000,000 float32", kl, "scipy", scipy_kl, 5, *long, dtype="float32")
    yield race("other layouts: KL, 10,000 x 1,000 by columns", kl, "scipy", scipy_kl, 5, *batch, order="F")
    yield race("other layouts: KL, 2,000,000 x 5", kl, "scipy", scipy_kl, 3, 2_000_000, 5)
