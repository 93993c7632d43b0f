"""How hot loops are compiled, and the array helpers that they share."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compiles on first use and caches on disk. Kernels release the GIL, so heartbeats go on."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A small helper of kernels, compiled into each caller so that passing arrays costs nothing."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def with_room(array: Array, length: int) -> Array:
    """`array`, or a longer copy that ends in zeros, so that it has at least `length` rows."""
    if length <= len(array):
        return array
    longer = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return longer


def offsets(counts: Any) -> Array:
    """Where each of several runs starts when they are laid end to end, and then their total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts
