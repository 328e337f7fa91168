"""How kernels are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk where there is somewhere to keep it."""
    try:
        return cast(Function, njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # Executors often can write to neither the package nor their home folder.
        return cast(Function, njit(error_model="numpy")(function))


def step(function: Function) -> Function:
    """A part of a kernel. It may not allocate, so it is inlined with no reference counting left in the hot loop."""
    return cast(Function, njit(forceinline=True, _nrt=False, error_model="numpy")(function))
