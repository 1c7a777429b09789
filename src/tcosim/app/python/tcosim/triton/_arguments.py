"""Reads what a Triton kernel is called with."""

import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tcosim._core import Chip, Error

Name = str | os.PathLike[str]
# These options may be functions of all of a launch's arguments by name, as Triton's grid may.
Counts = int | Sequence[int] | Callable[[dict[str, Any]], int | Sequence[int]]
Values = Mapping[str, int] | Callable[[dict[str, Any]], Mapping[str, int]]

# By the name in PyTorch, NumPy or Triton: Triton's spelling in a signature, and ours.
_TYPES = {
    name: (spelling, ours)
    for names, spelling, ours in [
        (["float64"], "fp64", "fp64"),
        (["float32"], "fp32", "fp32"),
        (["float16"], "fp16", "fp16"),
        (["bfloat16"], "bf16", "bf16"),
        (["float8_e4m3fn", "float8_e4m3fnuz", "fp8e4b8"], "fp8e4nv", "fp8"),
        (["float8_e5m2", "float8_e5m2fnuz", "fp8e5b16"], "fp8e5", "fp8"),
        (["bool", "int1"], "i1", "int8"),
        *[
            ([f"{sign}int{bits}"], f"{sign or 'i'}{bits}", f"int{min(bits, 32)}")
            for sign in ("", "u")
            for bits in (8, 16, 32, 64)
        ],
    ]
    for name in [*names, spelling]
}


def as_chip(chip: Chip | Name) -> Chip:
    return chip if isinstance(chip, Chip) else Chip.load(chip)


def as_integer(value: object) -> int | None:
    """Its value if it is a whole number, even in a `tl.constexpr`."""
    plain = getattr(value, "value", value)
    return int(plain) if isinstance(plain, numbers.Integral | np.bool_) else None


def counts_of(option: str, given: Counts, arguments: dict[str, Any]) -> list[int]:
    value = given(arguments) if callable(given) else given
    counts = [as_integer(each) for each in (value if isinstance(value, Sequence) else [value])]
    if None in counts:
        raise Error(f"`{option}` needs whole numbers, not {value!r}")
    return [count for count in counts if count is not None]


def values_of(option: str, given: Values, arguments: dict[str, Any]) -> dict[str, int]:
    values = given(arguments) if callable(given) else given
    if not isinstance(values, Mapping):
        raise Error(f"`{option}` needs whole numbers by name, not {values!r}")
    wholes = {}
    for name, value in values.items():
        if (whole := as_integer(value)) is None:
            raise Error(f"`{option}` needs a whole number for '{name}', not {value!r}")
        wholes[name] = whole
    return wholes


def is_descriptor(value: object) -> bool:
    return hasattr(value, "block_shape") and hasattr(value, "base")


def dtype_of(value: Any) -> str | None:
    """The name of the elements of a tensor, of a descriptor, or of a pointer written like "*fp16"."""
    if is_descriptor(value):
        return dtype_of(value.base)
    if isinstance(value, str):
        return value[1:] if value.startswith("*") else None
    # NumPy's scalars have a type too.
    if isinstance(value, np.generic) or not hasattr(value, "dtype"):
        return None
    return str(value.dtype).rpartition(".")[2]


def element_count(tensor: Any) -> int | None:
    """How many elements a real tensor spans, with the gaps of a view; None for a type or a mock."""
    if isinstance(tensor, np.ndarray):
        strides = [abs(stride) // tensor.itemsize for stride in tensor.strides]
    elif hasattr(tensor, "numel"):
        strides = tensor.stride()
    else:
        return None
    if 0 in tensor.shape:
        return None
    return 1 + sum(int((side - 1) * stride) for side, stride in zip(tensor.shape, strides, strict=True))


def names_a_type(value: object) -> bool:
    return str(value).rpartition(".")[2] in _TYPES


def triton_type(dtype: str) -> str:
    return _spellings(dtype)[0]


def our_type(dtype: str) -> str:
    return _spellings(dtype)[1]


def _spellings(dtype: str) -> tuple[str, str]:
    if dtype not in _TYPES:
        raise Error(f'the element type {dtype!r} is unknown; write it as in a signature, like "*fp8e4nv"')
    return _TYPES[dtype]
