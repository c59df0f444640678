"""What kernels ask of a single number, or of a word of bits."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from infosift.kernels.jit import lean_subroutine

_LEAST_INTEGER = np.iinfo(np.int64).min


@lean_subroutine
def is_missing(value: float) -> bool:
    """NaN, or the least int64."""
    if isinstance(value, np.int64):
        return value == _LEAST_INTEGER
    return value != value


@lean_subroutine
def bits(value: float) -> np.uint64:
    """The bits of a float64, which for positive numbers rise with the value, roughly as its logarithm."""
    return np.float64(value).view(np.uint64)


@lean_subroutine
def scramble(word: np.uint64) -> np.uint64:
    """A hash whose high bits depend on every bit of the word. The constant is 2^64 / the golden ratio."""
    return (word ^ (word >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)


@intrinsic
def trailing_zeros(context: Any, word: Any = None) -> Any:
    def build(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], _.get_constant(types.boolean, False))

    return types.int64(types.uint64), build


@intrinsic
def leading_zeros(context: Any, word: Any = None) -> Any:
    def build(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], _.get_constant(types.boolean, False))

    return types.int64(types.uint64), build


@intrinsic
def ones(context: Any, word: Any = None) -> Any:
    """How many bits are set."""
    return types.uint64(types.uint64), lambda _, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def matches(typing: Any, codes: Any = None, word: Any = None, level: Any = None) -> Any:
    """A bit for each of a word's 64 codes, set where it equals the level. numba finds no such vector code."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, lanes = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(32), 64)
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        loaded = builder.load(builder.gep(builder.bitcast(data, vector.as_pointer()), [values[1]]), align=1)
        one = builder.insert_element(vector(None), values[2], ir.IntType(32)(0))
        equal = builder.icmp_unsigned("==", loaded, builder.shuffle_vector(one, one, lanes(None)))
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(codes, types.int64, types.uint8), emit
