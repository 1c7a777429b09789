"""Reads what a Triton kernel is called with."""

import numbers
import os
from typing import Any

import numpy as np

from tcosim._core import Chip, Error

Name = str | os.PathLike[str]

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


def check_one_block(options: dict[str, Any]) -> None:
    if options.get("num_ctas", 1) != 1:
        raise Error("clusters of blocks (num_ctas above 1) are not modelled")
