"""Times kernels on accelerators, ranks their schedules, and prices designs."""

from tcosim import triton
from tcosim._commands import Report, cost, run, sweep
from tcosim._core import Chip, Error, Estimate, Kernel, Problem

__all__ = ["Chip", "Error", "Estimate", "Kernel", "Problem", "Report", "cost", "run", "sweep", "triton"]
