"""Reads Triton's compile options, which a config, a heuristic or the launch puts among the arguments."""

from typing import Any

from tcosim._core import Error
from tcosim.triton._arguments import as_integer
from tcosim.triton._ranking import CannotJudge


def warps(arguments: dict[str, Any]) -> int:
    count = _option(arguments, "num_warps", 4)
    if count < 1 or count & (count - 1):
        raise Error(f"num_warps must be a power of 2, not {count}")
    return count


def stages(arguments: dict[str, Any]) -> int:
    """Triton takes 0 stages as no pipelining, which is 1 stage."""
    return max(_option(arguments, "num_stages", 3), 1)


def max_registers(arguments: dict[str, Any]) -> int:
    """The cap on each thread's registers; 0 for none."""
    return _option(arguments, "maxnreg", 0)


def check_one_block(arguments: dict[str, Any]) -> None:
    if _option(arguments, "num_ctas", 1) > 1:
        raise CannotJudge("clusters of blocks (num_ctas above 1) are not modelled")


def _option(arguments: dict[str, Any], name: str, default: int) -> int:
    if (value := arguments.get(name)) is None:
        return default
    if (whole := as_integer(value)) is None or whole < 0:
        raise Error(f"{name} must be a whole number, not {value!r}")
    return whole
