"""Kernels: loops that numba compiles once there is enough work to pay for it."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from types import FunctionType
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class Kernel:
    """Runs as Python while a process has had only small inputs, and compiled from then on.

    Importing numba takes half a second and compiling takes several, in which Python cuts a few
    pages. The work is judged by the sizes of the arrays given, so a kernel is handed its outputs.
    Both ways must give the same result, so a kernel sums in float64 and casts what it reads from a
    float32 array.

    Compiled kernels are serial and release the GIL: numba's parallel back ends survive neither a
    fork nor concurrent callers. A kernel calls only kernels of its own file, because numba does not
    notice that a cached caller's callee has changed in another.
    """

    # The array elements that this process may still hand to uncompiled kernels.
    allowance = 1_000_000
    # Called once, before numba is imported, so that a command can announce the wait.
    before_compiling: ClassVar[Callable[[], None] | None] = None

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.function, self.options = function, options
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        if Kernel.allowance > 0:
            Kernel.allowance -= sum(a.size for a in arguments if isinstance(a, np.ndarray))
        if Kernel.allowance <= 0:
            return self.compiled(*arguments)
        with np.errstate(all="ignore"):  # as in machine code
            return self.interpreted(*arguments)

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        return self._with_callees("interpreted")

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        """Its machine code is kept on disk where that is possible."""
        announce, Kernel.before_compiling = Kernel.before_compiling, None
        if announce is not None:
            announce()
        import numba

        njit = partial(numba.njit, self._with_callees("compiled"), nogil=True, **self.options)
        try:
            return njit(cache=True)
        except RuntimeError:  # numba found no writable cache folder
            return njit()

    def _with_callees(self, form: str) -> Callable[..., Any]:
        """A copy of the function that calls other kernels directly, in this form."""
        code, names = self.function.__code__, self.function.__globals__
        callees = {
            name: getattr(names[name], form)
            for name in code.co_names
            if isinstance(names.get(name), Kernel)
        }
        return FunctionType(code, names | callees, argdefs=self.function.__defaults__)


def kernel(function: Function) -> Function:
    return cast(Function, Kernel(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added in any order, which lets them use vector instructions."""
    return cast(Function, Kernel(function, fastmath={"reassoc", "contract", "nsz", "arcp"}))
