"""Gets a kernel's IR from Triton's compiler, which needs no GPU. No other file imports Triton."""

import inspect
import math
import numbers
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from tcosim._core import Error
from tcosim.triton._arguments import dtype_of, is_descriptor, names_a_type, triton_type

# The IR is not yet laid out for a chip. This target takes fp8, and keeps descriptors as they are.
_TARGET = GPUTarget("cuda", 90, 32)
_HOOK_LOCK = threading.Lock()


class Call:
    """A jitted function with its arguments, as the compiler takes them."""

    def __init__(self, function: Any, arguments: dict[str, Any]) -> None:
        if not isinstance(function, triton.JITFunction):
            raise Error("Triton's interpreter makes no IR; unset TRITON_INTERPRET")
        self._function = function
        self._types: dict[str, str] = {}
        self._constants: dict[str, Any] = {}
        # The IR's arguments in order, with None for those that are not numbers.
        self._scalars: list[float | None] = []
        parameters = inspect.signature(function.fn).parameters
        for name, value in arguments.items():
            self._add(name, value, "constexpr" in str(parameters[name].annotation))

    def _add(self, name: str, value: Any, is_constant: bool) -> None:
        if not is_constant and (dtype := dtype_of(value)) is not None:
            self._scalars.append(None)
            if is_descriptor(value):
                self._types[name] = f"tensordesc<{triton_type(dtype)}{list(value.block_shape)}>"
                self._scalars += [*value.shape, *value.strides]
            else:
                self._types[name] = "*" + triton_type(dtype)
        elif not is_constant and isinstance(value, numbers.Real | np.bool_):
            self._types[name] = _scalar_type(value)
            self._scalars.append(float(value))
        elif not is_constant and isinstance(value, tuple | list):
            raise Error(f"the argument '{name}' is a tuple, which is not supported")
        elif not is_constant and names_a_type(value):
            raise Error(f"the argument '{name}' is a type; write a tensor as a pointer, like \"*fp16\"")
        else:
            self._types[name] = "constexpr"
            self._constants[name] = value

    def key(self) -> str:
        """Calls with equal keys have the same IR, whatever their warps and stages."""
        return repr((self._types, self._constants))

    def scalars(self) -> dict[str, float]:
        """By position, since not every version of Triton prints their names."""
        return {str(i): x for i, x in enumerate(self._scalars) if x is not None and math.isfinite(x)}

    def ir(self, warps: int) -> str | None:
        """None if the kernel rules this call out with `tl.static_assert`."""
        source = ASTSource(self._function, self._types, self._constants)
        try:
            with _stopping_at_ir():
                compiled = triton.compile(source, _TARGET, {"num_warps": warps, "num_stages": 1})
        except _Stopped as stopped:
            return str(stopped)
        except triton.CompilationError as error:
            if _is_static_assert(error):
                return None
            raise Error(f"Triton cannot compile {self._function.__name__}: {error}") from error
        return str(compiled.asm["ttir"])


def _scalar_type(value: numbers.Real | np.bool_) -> str:
    if isinstance(value, bool | np.bool_):
        return "i1"
    if isinstance(value, numbers.Integral):
        return "i32" if abs(int(value)) < 1 << 31 else "i64"
    return "fp32"


def _is_static_assert(error: BaseException | None) -> bool:
    # Triton does not export the class, and wraps it for each function that the assertion is inside.
    return error is not None and (
        type(error).__name__ == "CompileTimeAssertionFailure" or _is_static_assert(error.__cause__)
    )


class _Stopped(Exception):
    """Carries the IR out of the compiler."""


@contextmanager
def _stopping_at_ir() -> Iterator[None]:
    """Later stages take nearly all of the time. Triton 3.6 has a hook that can leave them out."""
    if not triton.__version__.startswith("3.6."):
        yield
        return
    knobs = triton.knobs.runtime
    thread = threading.get_ident()

    def stop(module: object, _metadata: object) -> None:
        raise _Stopped(str(module))

    def hook(backend: object, stages: dict[str, Any], *rest: object) -> None:
        if earlier:
            earlier(backend, stages, *rest)
        if threading.get_ident() == thread:
            stages["ttgir"] = stop

    with _HOOK_LOCK:
        earlier, knobs.add_stages_inspection_hook = knobs.add_stages_inspection_hook, hook
        try:
            yield
        finally:
            knobs.add_stages_inspection_hook = earlier
