"""Estimates a config from the IR that Triton makes for it. Importing this module imports Triton."""

from typing import Any

from tcosim._core import Chip, Error, Estimate, Kernel, Problem
from tcosim.triton import _options
from tcosim.triton._arguments import Counts, Name, Values, counts_of, values_of
from tcosim.triton._compile import Call, FrontEnd
from tcosim.triton._decorated import Decorated, PreHook
from tcosim.triton._messages import IR_FILE, import_error
from tcosim.triton._ranking import CannotJudge


class IrModel:
    """Estimates the configs of one launch. `irs` keeps compiled IR, which later launches may use again."""

    def __init__(
        self,
        chip: Chip,
        kernel: Decorated,
        trips: Counts,
        sizes: Values,
        software: Name | None,
        irs: dict[object, str | None],
    ) -> None:
        self._chip = chip
        self._kernel = kernel
        self._trips = trips
        self._sizes = sizes
        self._software = software
        self._irs = irs
        self._front_end = FrontEnd()
        self._problems: dict[object, Problem] = {}

    def estimate(self, arguments: dict[str, Any], grid: Counts, pre_hook: PreHook) -> Estimate | None:
        """None if a `tl.static_assert` rules the config out.

        `arguments` are those of the launch and of one config, by name. A mistake in them raises `Error`, and
        what tcosim cannot do raises `CannotJudge`.
        """
        named = self._kernel.complete(arguments, pre_hook)
        knobs = {"warps": _options.warps(named), "stages": _options.stages(named)}
        max_registers = _options.max_registers(named)
        call = Call(self._kernel.function, named)
        _options.check_one_block(named)
        if (key := call.key()) not in self._irs:
            self._irs[key] = self._front_end.ir(call, knobs["warps"])
        if (ir := self._irs[key]) is None:
            return None
        numbers = call.numbers() | _grid_sizes(counts_of("grid", grid, named)) | self._given_sizes(named)
        try:
            problem = self._problem(ir, numbers, max_registers)
            # Triton does nothing that lowering's other knobs stand for.
            return problem.estimate([knobs.get(knob, 1) for knob in problem.knobs])
        except Error as error:
            raise CannotJudge(import_error(error, ir, self._kernel.function.fn)) from None

    def _problem(self, ir: str, numbers: dict[str, float], max_registers: int) -> Problem:
        """Configs that differ only in warps and stages share a problem."""
        key = ir, tuple(numbers.items()), max_registers
        if key not in self._problems:
            kernel = Kernel.parse(ir, IR_FILE, numbers)
            self._problems[key] = Problem(
                self._chip, kernel, software=self._software, max_registers=max_registers
            )
        return self._problems[key]

    def _given_sizes(self, named: dict[str, Any]) -> dict[str, int]:
        trips = counts_of("trips", self._trips, named)
        counts = {f"trips_{i + 1}" if i else "trips": count for i, count in enumerate(trips)}
        return counts | values_of("sizes", self._sizes, named)


def _grid_sizes(counts: list[int]) -> dict[str, int]:
    if not 1 <= len(counts) <= 3 or min(counts) < 1:
        raise Error(f"a grid has one to three positive counts, not {counts}")
    return {f"grid_{axis}": count for axis, count in zip("xyz", counts, strict=False)}
