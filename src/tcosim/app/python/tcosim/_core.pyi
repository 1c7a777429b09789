from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Name: TypeAlias = str | PathLike[str]
_Schedule: TypeAlias = Mapping[str, int] | Sequence[int] | NDArray[np.integer[Any]]

class Error(Exception):
    """Input is wrong, or cannot run. It reads `FILE:LINE:COLUMN: error: cause` where there is a place."""

@final
class Chip:
    @staticmethod
    def load(name: _Name, changes: Mapping[str, str | float] = {}) -> Chip:
        """From the catalogue or a file, with changed keys such as `{"clock": "1.2 GHz"}`."""
    @staticmethod
    def parse(text: str, file_name: str = "chip.yaml") -> Chip: ...
    @property
    def name(self) -> str: ...

@final
class Kernel:
    @staticmethod
    def load(name: _Name, arguments: Mapping[str, float] = {}) -> Kernel:
        """From the catalogue or a file. Only Triton's IR takes `arguments`: its scalars, grid and `trips`."""
    @staticmethod
    def parse(text: str, file_name: str = "kernel.tile", arguments: Mapping[str, float] = {}) -> Kernel: ...
    @property
    def name(self) -> str: ...
    @property
    def sizes(self) -> list[str]: ...
    @property
    def text(self) -> str:
        """As it was understood; it parses back."""

@final
class Estimate:
    """What one call of a kernel takes. It can be pickled."""

    @property
    def fits(self) -> bool: ...
    @property
    def misfit(self) -> str:
        """Empty if it fits, or else "scratchpad", "registers", "warps" or "invalid"."""
    @property
    def seconds(self) -> float:
        """Of one call with a cold cache, launches included; infinite if it does not fit."""
    @property
    def joules(self) -> float: ...
    @property
    def bound(self) -> str:
        """What limits it, such as "matrix" or "dram"."""
    @property
    def scratchpad_bytes(self) -> float:
        """What one block takes of its core's memory, which on a GPU is shared memory."""
    @property
    def register_bytes(self) -> float: ...
    @property
    def spilled_bytes(self) -> float:
        """What a compiler spills from one block's registers to memory."""

@final
class Problem:
    """It is immutable, and its calls release the GIL, so threads may share one."""

    def __init__(
        self,
        chip: Chip,
        kernel: Kernel,
        sizes: Mapping[str, int] = {},
        *,
        dtype: str = "bf16",
        software: _Name | None = None,
        sustained: bool = False,
        max_registers: int = 0,
    ) -> None:
        """`max_registers` caps each thread's registers, as Triton's `maxnreg` does; 0 is no cap."""
    def with_sizes(self, sizes: Mapping[str, int]) -> Problem:
        """The same kernel on the same chip, which is not lowered again."""
    @property
    def knobs(self) -> list[str]: ...
    def estimate(self, schedule: _Schedule) -> Estimate:
        """Knobs go by name, or in the order of `knobs`. Those that are left out or 0 are searched."""
    def estimate_batch(self, schedules: ArrayLike) -> np.recarray[Any, np.dtype[np.record]]:
        """Takes a row of knobs for each schedule, and gives a record with the fields of an `Estimate`."""
    def why_not(self, schedule: _Schedule) -> str:
        """Why it does not fit, with the numbers; empty if it does."""
    def legal(self, pins: Mapping[str, int] = {}) -> NDArray[np.int64]:
        """A row for each schedule that fits and keeps the pinned knobs, of those that a search tries."""
    def best(self, count: int, pins: Mapping[str, int] = {}) -> list[tuple[dict[str, int], Estimate]]:
        """The fastest of the legal schedules, fastest first."""

def run(
    chip: str,
    model: str,
    task: str,
    chips: str,
    dtype: str,
    software: str,
    engine: str,
    set: list[str],
    arg: list[str],
    /,
) -> tuple[str, str]: ...
def cost(chip: str, datacenter: str, set: list[str], /) -> tuple[str, str]: ...
def sweep(study: str, out: str, jobs: int, force: bool, /) -> tuple[str, str]: ...
