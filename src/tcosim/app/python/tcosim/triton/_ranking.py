"""Orders configs by their estimates, and warns of those that have none."""

import inspect
import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tcosim._core import Error, Estimate


class CannotJudge(Error):
    """The call is right, but one of its configs cannot be compiled, imported or modelled."""


@dataclass(frozen=True)
class Unjudged:
    """Takes the place of an `Estimate` for a config that tcosim cannot judge, and which may well be fast.

    It has an estimate's fields, so that code which prints a ranking needs no special case.
    """

    reason: str
    fits: None = None
    misfit: str = ""
    seconds: float = math.nan
    joules: float = math.nan
    bound: str = "unknown"
    scratchpad_bytes: float = math.nan
    register_bytes: float = math.nan
    spilled_bytes: float = math.nan

    def __repr__(self) -> str:
        return f"Unjudged({self.reason!r})"


Ranking = list[tuple[Any, Estimate | Unjudged]]


def in_order(estimates: Iterable[tuple[Any, Estimate | Unjudged | None]]) -> Ranking:
    """Configs that fit, fastest first; then unjudged ones; then misfits. Those with None are left out."""

    def place(estimate: Estimate | Unjudged) -> tuple[float, bool]:
        return (math.inf, False) if isinstance(estimate, Unjudged) else (estimate.seconds, True)

    ranking = [(config, estimate) for config, estimate in estimates if estimate is not None]
    return sorted(ranking, key=lambda choice: place(choice[1]))


def unjudged_in(ranking: Ranking) -> list[tuple[Any, Unjudged]]:
    return [(config, estimate) for config, estimate in ranking if isinstance(estimate, Unjudged)]


def warn_of_unjudged(ranking: Ranking) -> None:
    """One warning for all of a call's unjudged configs, with the reason for the first."""
    if unjudged := unjudged_in(ranking):
        config, first = unjudged[0]
        warn(f"keeps {len(unjudged)} of {len(ranking)} configs unjudged, such as ({config}): {first.reason}")


def warn(message: str) -> None:
    """The warning cites the user's line: the call of `rank`, or the launch."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("tcosim", "triton"):
        level, frame = level + 1, frame.f_back
    text = f"tcosim {message}"
    try:
        warnings.warn(text, RuntimeWarning, stacklevel=level)
    except RuntimeWarning as warning:
        # The filter "error" must not fail a launch that would succeed without tcosim.
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else ("tcosim", 0)
        warnings.showwarning(warning, RuntimeWarning, *place)
