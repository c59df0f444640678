"""Arithmetic on eight floats at once, which numba does not find by itself where rows are picked by a code.

Each array is C-contiguous float32, with `LANES` columns.
"""

from typing import Any

from llvmlite.ir import FloatType, VectorType
from numba import void

from infosift.kernels.logarithm import intrinsic

LANES = 8
_LINE = VectorType(FloatType(), LANES)


def _lines(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """From arguments that alternate between an array and a row, a pointer to each such row."""
    pointers = []
    for kind, array, row in zip(signature.args[::2], values[::2], values[1::2], strict=True):
        data = context.make_array(kind)(context, builder, array).data
        pointers.append(builder.gep(builder.bitcast(data, _LINE.as_pointer()), [row]))
    return pointers


@intrinsic
def add_line(typing: Any, total: Any, at: Any, terms: Any, row: Any) -> Any:
    """total[at] += terms[row]. Rows are int64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lines = _lines(context, builder, signature, values)
        old, term = (builder.load(line, align=4) for line in lines)
        builder.store(builder.fadd(old, term), lines[0], align=4)

    return void(total, at, terms, row), emit


@intrinsic
def subtract_product(typing: Any, total: Any, at: Any, left: Any, row: Any, right: Any, cell: Any) -> Any:
    """total[at] -= left[row] * right[cell]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lines = _lines(context, builder, signature, values)
        old, a, b = (builder.load(line, align=4) for line in lines)
        builder.store(builder.fsub(old, builder.fmul(a, b)), lines[0], align=4)

    return void(total, at, left, row, right, cell), emit
