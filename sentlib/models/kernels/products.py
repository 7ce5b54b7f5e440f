"""Matrix products, with float32 sums. Their factors are rounded to bfloat16 where the processor has that type.

NumPy's BLAS has no bfloat16, so those products go to the oneDNN library inside TensorFlow. Each function's first
argument is that routine, or ``None`` for float32.
"""

import ctypes
import os
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding
import numpy as np

from sentlib.models.kernels import cells
from sentlib.models.kernels.cells import ONE, ZERO, kernel, rowwise

# So many rows are rounded at a time, and are still in the processor's cache when they are multiplied.
CHUNK = 256
_PLAIN, _TRANSPOSED = ord("N"), ord("T")


def routine() -> Any:
    """oneDNN's bfloat16 product, or ``None`` if the processor or TensorFlow lacks it, or ``SENTLIB_FLOAT32`` is 1."""
    return None if os.environ.get("SENTLIB_FLOAT32") == "1" else _find()


@cache
def _find() -> Any:
    import tensorflow as tf

    library = Path(tf.sysconfig.get_lib()) / "libtensorflow_cc.so.2"
    if not (library.exists() and llvmlite.binding.get_host_cpu_features().get("avx512bf16")):
        return None
    gemm = getattr(ctypes.CDLL(str(library)), "dnnl_gemm_bf16bf16f32", None)
    if gemm:
        size, matrix = ctypes.c_int64, [ctypes.c_void_p, ctypes.c_int64]
        gemm.argtypes = [*[ctypes.c_int8] * 2, *[size] * 3, ctypes.c_float, *matrix * 2, ctypes.c_float, *matrix]
    return gemm


@rowwise
def _round(halves: Any, bits: Any) -> None:
    for j in range(len(bits)):
        halves[j] = np.uint32(bits[j] + np.uint32(0x8000)) >> np.uint32(16)


@kernel
def factor(gemm: Any, matrix: Any) -> Any:
    """A contiguous matrix in the form that ``multiply`` takes on its right. Either form has one type, for Numba."""
    if gemm is None:
        return matrix.view(np.uint16)
    rounded = np.empty(matrix.shape, np.uint16)
    _round(rounded.ravel(), matrix.ravel().view(np.uint32))
    return rounded


@kernel
def multiply(gemm: Any, left: Any, right: Any, out: Any) -> Any:
    """Set ``out`` to ``left @ right``, and return it. ``right`` comes from ``factor``."""
    if gemm is None:
        np.dot(left, right.view(np.float32), out)
    else:
        for at in range(0, len(left), CHUNK):
            _call(gemm, _PLAIN, factor(gemm, left[at : at + CHUNK]), right, ZERO, out[at : at + CHUNK])
    return out


@kernel
def add_transposed(gemm: Any, left: Any, right: Any, out: Any) -> Any:
    """Add ``left.T @ right`` to ``out``, and return it."""
    if gemm is None:
        cells.add(out.ravel(), np.dot(left.T, right).ravel())
    else:
        for at in range(0, len(left), CHUNK):
            _call(
                gemm, _TRANSPOSED, factor(gemm, left[at : at + CHUNK]), factor(gemm, right[at : at + CHUNK]), ONE, out
            )
    return out


@kernel
def _call(gemm: Any, form: int, left: Any, right: Any, kept: Any, out: Any) -> None:
    rows, columns = out.shape
    if gemm(form, _PLAIN, rows, columns, len(right), ONE, left.ctypes, left.shape[1], right.ctypes, columns,
            kept, out.ctypes, columns):  # fmt: skip
        raise RuntimeError("oneDNN refused a bfloat16 product. Set SENTLIB_FLOAT32=1.")


def times(gemm: Any, left: Any, right: Any) -> Any:
    """``left @ right``."""
    out = np.empty((len(left), right.shape[1]), np.float32)
    return multiply(gemm, own(left), factor(gemm, own(right)), out)


def transposed_times(gemm: Any, left: Any, right: Any) -> Any:
    """``left.T @ right``."""
    return add_transposed(gemm, own(left), own(right), np.zeros((left.shape[1], right.shape[1]), np.float32))


def own(array: Any) -> Any:
    """Numba compiles anew for each layout, and for read-only arrays."""
    return np.require(array, requirements=["C", "W"])
