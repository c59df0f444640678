"""A matrix in either memory order, as kernels walk it: in tiles that stay in cache, along its memory."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import void
from numba.extending import intrinsic
from numpy.lib.stride_tricks import as_strided

from infosift.kernels.jit import lean_subroutine
from infosift.kernels.views import read_only

_MOST_COLUMNS = 512
_ROWS = 256
"""Of 50 columns, such a tile, the next one and their scratch space fit a second-level cache of 512 kB."""
_ROWS_OF_ONE_COLUMN = 4096


class Matrix(NamedTuple):
    """One type for every layout, so that each dtype compiles once."""

    flat: np.ndarray
    row_step: int
    column_step: int
    rows: int
    columns: int
    tile_rows: int
    tile_columns: int


def as_matrix(numbers: np.ndarray) -> Matrix:
    rows, columns = numbers.shape
    row_step, column_step = (stride // numbers.itemsize for stride in numbers.strides)
    if not (
        numbers.flags.aligned and min(row_step, column_step) >= 0 and (row_step == 1 or column_step == 1)
    ):
        numbers, row_step, column_step = numbers.copy("F"), 1, rows
    if numbers.flags.forc:
        flat = read_only(numbers.ravel("K"))
    else:
        length = (rows - 1) * row_step + (columns - 1) * column_step + 1
        flat = as_strided(numbers, (length,), (numbers.itemsize,), writeable=False)
    if row_step == 1:
        return Matrix(flat, 1, column_step, rows, columns, _ROWS_OF_ONE_COLUMN, 1)
    # Whole rows where they fit, since the processor prefetches only what follows on.
    across = -(-columns // -(-columns // _MOST_COLUMNS))
    return Matrix(flat, row_step, 1, rows, columns, _ROWS, across)


@lean_subroutine
def offset(matrix: Matrix, row: int, column: int) -> int:
    return row * matrix.row_step + column * matrix.column_step


@intrinsic
def prefetch(typing: Any, array: Any = None, index: Any = None) -> Any:
    """Start to bring an element into the second-level cache. It is only a hint, so any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        read, second_level, of_data = map(ir.IntType(32), (0, 2, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, read, second_level, of_data])

    return void(array, index), emit
