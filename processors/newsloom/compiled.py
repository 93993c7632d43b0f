"""How hot loops are compiled, and the array helpers that they share."""

import inspect
import math
import mmap
import zlib
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# In a kernel, `int` keeps a narrow type, and each new type of argument is compiled afresh.
wide = cast(Callable[[Any], int], np.int64)
F = TypeVar("F", bound=Callable[..., Any])
_MAPPED_BYTES = 1 << 20


def kernel(function: F) -> F:
    """Compiles on first use and caches on disk. Kernels release the GIL, so heartbeats go on."""
    # numba's cache watches only a kernel's own file, so the name carries what else is compiled in.
    function.__qualname__ += f"_{_digest(_imported_kernel_files(function.__globals__))}"
    return cast(F, numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A small helper of kernels, compiled into each caller so that passing arrays costs nothing."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def _prefetch(_: Any, array: Any, row: Any) -> tuple[Any, Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(fields.strides, 0))
        address = builder.gep(builder.bitcast(fields.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        # For reading, into every cache, of data.
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, numba.intp), emit


# In a kernel, starts to load a row that will soon be read. The row need not exist.
prefetch = cast(Callable[[Array, Any], None], intrinsic(_prefetch))


def _imported_kernel_files(namespace: dict[str, Any]) -> frozenset[str]:
    files = set()
    for value in namespace.values():
        if isinstance(value, numba.core.dispatcher.Dispatcher):
            home = value.py_func.__globals__
            if home is not namespace and home["__file__"] not in files:
                files |= {home["__file__"], *_imported_kernel_files(home)}
        elif isinstance(value, type) and issubclass(value, IntEnum) and value is not IntEnum:
            files.add(inspect.getfile(value))
    return frozenset(files)


@cache
def _digest(files: frozenset[str]) -> str:
    return f"{zlib.crc32(b''.join(Path(file).read_bytes() for file in sorted(files))):08x}"


def with_room(array: Array, length: int) -> Array:
    """`array`, or a longer copy that ends in zeros, so that it has at least `length` rows."""
    if length <= len(array):
        return array
    shape = (max(length, len(array) * 3 // 2), *array.shape[1:])
    longer = np.ndarray(shape, array.dtype, _zeroed(math.prod(shape) * array.itemsize))
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return longer


def _zeroed(size: int) -> bytearray | mmap.mmap:
    """A mapping of its own costs nothing until written, and leaves no hole in the heap when outgrown."""
    if size < _MAPPED_BYTES:
        return bytearray(size)
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only some kernels have large pages
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


def offsets(counts: Any) -> Array:
    """Where each of several runs starts when they are laid end to end, and then their total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=starts[1:], dtype=np.int64)
    return starts
