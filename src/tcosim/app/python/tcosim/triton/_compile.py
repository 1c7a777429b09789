"""Gets a kernel's IR from the front end of Triton's compiler, which needs no GPU, no ptxas and no cache."""

import inspect
import math
import numbers
from typing import Any

import numpy as np
import triton
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

from tcosim._core import Error
from tcosim.triton._arguments import dtype_of, element_count, is_descriptor, names_a_type, triton_type
from tcosim.triton._messages import compile_error
from tcosim.triton._ranking import CannotJudge

# The IR is not yet laid out for a chip. This target takes fp8, and keeps descriptors as they are.
_TARGET = GPUTarget("cuda", 90, 32)
# The importer refuses larger sizes. Such an integer is a seed or an address, whose value does not matter.
_SIZE_LIMIT = 1 << 40


class Call:
    """A jitted function with its arguments, as the compiler takes them."""

    def __init__(self, function: Any, arguments: dict[str, Any]) -> None:
        if not isinstance(function, triton.JITFunction):
            raise Error("Triton's interpreter makes no IR; unset TRITON_INTERPRET")
        self._function = function
        # Constants go by their parameter's position, followed by their positions within tuples.
        self._constants: dict[tuple[int, ...], Any] = {}
        # The values of the IR's arguments in order, with None for those that have none.
        self._numbers: list[float | None] = []
        self._types = {
            each.name: self._add(each, (each.num,), arguments[each.name]) for each in function.params
        }

    def _add(self, parameter: Any, path: tuple[int, ...], value: Any) -> Any:
        """Records an argument, and returns its type in the signature."""
        if not parameter.is_constexpr:
            if isinstance(value, tuple):
                types = [self._add(parameter, (*path, i), each) for i, each in enumerate(value)]
                return getattr(value, "_make", tuple)(types)
            if (dtype := dtype_of(value)) is not None:
                return self._add_tensor(value, triton_type(dtype))
            if isinstance(value, numbers.Real | np.bool_):
                if (scalar := _scalar_type(parameter, value)) is not None:
                    is_seed = isinstance(value, numbers.Integral) and abs(int(value)) > _SIZE_LIMIT
                    self._numbers.append(float(_SIZE_LIMIT if is_seed else value))
                    return scalar
                value = 1
            elif isinstance(value, list):
                raise Error(f"the argument '{parameter.name}' is a list; Triton takes a tuple")
            elif names_a_type(value):
                raise Error(
                    f"the argument '{parameter.name}' is a type; write a tensor as a pointer, like \"*fp16\""
                )
        self._constants[path] = value
        return "constexpr"

    def _add_tensor(self, tensor: Any, element: str) -> str:
        if is_descriptor(tensor):
            self._numbers += [None, *tensor.shape, *tensor.strides]
            return f"tensordesc<{element}{list(tensor.block_shape)}>"
        # The count tells the importer how long a table of experts or of pages is.
        self._numbers.append(element_count(tensor))
        return "*" + element

    def key(self) -> tuple[object, str]:
        """Calls with equal keys have the same IR, whatever their warps and stages."""
        # Two jitted functions that are passed as constants may have the same name.
        sources = [
            each.cache_key for each in self._constants.values() if isinstance(each, triton.JITFunction)
        ]
        return self._function.fn, repr((self._types, self._constants, sources))

    def numbers(self) -> dict[str, float]:
        """By position, since not every version of Triton prints their names."""
        return {str(i): x for i, x in enumerate(self._numbers) if x is not None and math.isfinite(x)}

    def source(self) -> Any:
        return ASTSource(self._function, self._types, self._constants)


class FrontEnd:
    """The first stage of `triton.compile`, without its later stages, its cache keys and its files.

    Its compilations share an MLIR context, whose threads would not survive a fork, so keep it only briefly.
    """

    def __init__(self) -> None:
        self._backend = make_backend(_TARGET)
        self._context = ir.context()
        ir.load_dialects(self._context)
        self._backend.load_dialects(self._context)

    def ir(self, call: Call, warps: int) -> str | None:
        """None if the kernel rules this call out with `tl.static_assert`."""
        source = call.source()
        try:
            return self._compile(source, self._backend.parse_options({"num_warps": warps}))
        # The compiler runs the user's constexpr code, and its own passes raise RuntimeError.
        except Exception as error:
            if _is_static_assert(error):
                return None
            raise CannotJudge(compile_error(error, source.fn.fn)) from error

    def _compile(self, source: Any, options: Any) -> str:
        # Triton 3.4 takes no target.
        target = [_TARGET] if "target" in inspect.signature(source.make_ir).parameters else []
        generators = self._backend.get_codegen_implementation(options)
        module = source.make_ir(*target, options, generators, self._backend.get_module_map(), self._context)
        stages: dict[str, Any] = {}
        self._backend.add_stages(stages, options, source.language)
        return str(stages["ttir"](module, {}))


def _scalar_type(parameter: Any, value: numbers.Real | np.bool_) -> str | None:
    """None for an integer 1, which Triton makes a constant. A descriptor's last stride must be one."""
    if isinstance(value, bool | np.bool_):
        return "i1"
    if parameter.annotation_type:
        return str(parameter.annotation_type)
    if not isinstance(value, numbers.Integral):
        return "fp32"
    if int(value) == 1 and not parameter.do_not_specialize:
        return None
    return "i32" if abs(int(value)) < 1 << 31 else "i64"


def _is_static_assert(error: BaseException | None) -> bool:
    # Triton does not export the class, and wraps it for each function that the assertion is inside.
    return error is not None and (
        type(error).__name__ == "CompileTimeAssertionFailure" or _is_static_assert(error.__cause__)
    )
