"""Ranks a Triton kernel's configs from the IR of each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tcosim._core import Chip, Error, Estimate
from tcosim.triton._arguments import Counts, Name, Values, as_chip
from tcosim.triton._decorated import Decorated
from tcosim.triton._ranking import CannotJudge, Ranking, Unjudged, in_order, unjudged_in, warn_of_unjudged


def rank(
    chip: Chip | Name,
    kernel: Any,
    arguments: Sequence[Any] | Mapping[str, Any],
    *,
    grid: Counts,
    configs: Iterable[Any] | None = None,
    trips: Counts = (),
    sizes: Values | None = None,
    software: Name | None = "triton",
) -> Ranking:
    """Each config of a `triton.jit` function with its estimate: the fastest first, and misfits last.

    `arguments` are those of a launch, in order or by name; a tensor may be just its type, such as "*fp16".
    `configs` default to those of the kernel's `triton.autotune`. `trips` gives the counts of the loops that
    depend on data, in order, and `sizes` the lengths of gathered tables, as `NAME_rows`. They and `grid` may
    be functions of all the arguments by name.

    Configs that cannot be judged come before the misfits, each with an `Unjudged`, and there is one warning.
    If no config can be judged, the first one's reason is raised as an `Error`.
    """
    # `import tcosim` must work where Triton is not installed.
    from tcosim.triton._ir_model import IrModel

    decorated = Decorated(kernel)
    model = IrModel(as_chip(chip), decorated, trips, sizes or {}, software, irs={})
    named = _by_name(decorated, arguments)
    candidates = list(decorated.configs if configs is None else configs)
    if not candidates:
        raise Error(f"{decorated.name} has no configs to rank; give `configs`")
    for config in candidates:
        _check(config, named)

    def judge(config: Any) -> Estimate | Unjudged | None:
        try:
            return model.estimate(named | config.all_kwargs(), grid, config.pre_hook)
        except CannotJudge as error:
            return Unjudged(str(error))

    ranking = in_order((config, judge(config)) for config in candidates)
    if (unjudged := unjudged_in(ranking)) and len(unjudged) == len(ranking):
        raise Error(unjudged[0][1].reason)
    warn_of_unjudged(ranking)
    return ranking


def _by_name(kernel: Decorated, arguments: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(arguments, Mapping):
        for name in arguments:
            if name not in kernel.parameters:
                raise Error(f"{kernel.name} has no parameter '{name}'")
        return dict(arguments)
    if len(arguments) > len(kernel.parameters):
        raise Error(f"{kernel.name} takes {len(kernel.parameters)} arguments, not {len(arguments)}")
    return dict(zip(kernel.parameters, arguments, strict=False))


def _check(config: Any, arguments: dict[str, Any]) -> None:
    if not hasattr(config, "all_kwargs"):
        raise Error(f"{config!r} is not a `triton.Config`")
    for name in config.all_kwargs():
        if name in arguments:
            raise Error(f"'{name}' is given both as an argument and by a config")
