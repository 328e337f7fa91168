"""The two decorators that compile Sentivar's kernels with numba."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache its machine code on disk if there is a writable folder."""
    try:
        return cast(Function, njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # Executors often can write to neither the package nor their home folder.
        return cast(Function, njit(error_model="numpy")(function))


def step(function: Function) -> Function:
    """Compile a function that kernels inline. It must not allocate, since reference counting is off for speed."""
    return cast(Function, njit(forceinline=True, _nrt=False, error_model="numpy")(function))
