"""The hooks of `triton.autotune`. Nothing that goes wrong in them may fail a launch."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tcosim._core import Chip, Error, Estimate, Kernel
from tcosim.triton._arguments import Counts, Name, Values, as_chip, counts_of, values_of
from tcosim.triton._blocked_model import BlockedModel
from tcosim.triton._decorated import Decorated, PreHook
from tcosim.triton._ranking import Ranking, Unjudged, in_order, unjudged_in, warn, warn_of_unjudged

if TYPE_CHECKING:
    from tcosim.triton._ir_model import IrModel


def prune_configs_by(
    chip: Chip | Name,
    kernel: Kernel | Name | None = None,
    *,
    top_k: int = 10,
    trips: Counts = (),
    sizes: Values | None = None,
    names: Mapping[str, str] | None = None,
    values: Values | None = None,
    dtype: str | None = None,
    software: Name | None = "triton",
) -> dict[str, Any]:
    """What `triton.autotune` takes to time only the `top_k` fastest configs of those that fit.

    Each config is judged from its own IR, with `trips` and `sizes` as in `rank`. Configs that cannot be
    judged are kept as well, with one warning.

    With `kernel`, `names`, `values` or `dtype`, a blocked kernel stands for the Triton kernel: "gemm" by
    default. `names` maps its sizes and knobs to the Triton kernel's parameters, where their names are
    unusual. `values` gives those that no parameter holds; it may be a function of all the arguments by name.
    """
    if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
        raise Error(f"top_k is how many configs to keep, at least 1, not {top_k!r}")
    reads_ir = all(option is None for option in (kernel, names, values, dtype))
    has_trips = callable(trips) or counts_of("trips", trips, {})
    has_sizes = callable(sizes) or values_of("sizes", sizes or {}, {})
    if not reads_ir and (has_trips or has_sizes):
        raise Error(
            "`trips` and `sizes` are for a kernel's own IR; a blocked kernel takes its sizes in `values`"
        )
    target = as_chip(chip)
    blocked = kernel if isinstance(kernel, Kernel) else Kernel.load("gemm" if kernel is None else kernel)
    blocked_model = BlockedModel(target, blocked, names or {}, values or {}, dtype, software)

    irs: dict[object, str | None] = {}

    def judge_for(tuner: Any) -> Callable[[dict[str, Any], PreHook], Estimate | Unjudged | None]:
        @functools.cache
        def ir_model() -> "IrModel":
            # The import fails on a Triton whose compiler has changed, so it too happens inside `judge`.
            from tcosim.triton._ir_model import IrModel

            return IrModel(target, Decorated(tuner), trips, sizes or {}, software, irs)

        def judge(arguments: dict[str, Any], pre_hook: PreHook) -> Estimate | Unjudged | None:
            try:
                # A hook that is called by hand has no kernel to compile, only names to go by.
                if tuner is None or not reads_ir:
                    return blocked_model.estimate(arguments)
                return ir_model().estimate(arguments, arguments.get("grid", ()), pre_hook)
            # The user's grid, heuristics and `values` may raise anything.
            except Exception as error:
                return Unjudged(str(error) if isinstance(error, Error) else repr(error))

        return judge

    def early_config_prune(
        configs: Sequence[Any], named_args: Mapping[str, Any], /, **launch: Any
    ) -> list[Any]:
        judge = judge_for(_calling_autotuner())
        ranking = in_order(
            (config, judge({**named_args, **launch, **config.all_kwargs()}, config.pre_hook))
            for config in configs
        )
        fastest = [config for config, estimate in ranking if estimate.fits][:top_k]
        if configs and not fastest:
            warn(f"keeps every config: {_why_none_fits(ranking, target)}")
            return list(configs)
        warn_of_unjudged(ranking)
        return fastest + [config for config, _ in unjudged_in(ranking)]

    def perf_model(**arguments: Any) -> float:
        tuner = _calling_autotuner()
        estimate = judge_for(tuner)(arguments, _pre_hook_for(tuner, arguments))
        if isinstance(estimate, Unjudged):
            warn(f"cannot time a config: {estimate.reason}")
        return estimate.seconds if isinstance(estimate, Estimate) else math.inf

    # Triton's own cut would drop the unjudged configs, so its share is all.
    return {"early_config_prune": early_config_prune, "perf_model": perf_model, "top_k": 1.0}


def _calling_autotuner() -> Any:
    """Triton gives its hooks the arguments and the grid, but the kernel must be found on the stack."""
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_code.co_name == "prune_configs" and hasattr(
            tuner := frame.f_locals.get("self"), "base_fn"
        ):
            return tuner
        frame = frame.f_back
    return None


def _pre_hook_for(tuner: Any, arguments: dict[str, Any]) -> PreHook:
    """`perf_model` gets a config's values, but not the config."""
    for config in tuner.configs if tuner else []:
        if config.pre_hook and config.all_kwargs().items() <= arguments.items():
            pre_hook: PreHook = config.pre_hook
            return pre_hook
    return None


def _why_none_fits(ranking: Ranking, chip: Chip) -> str:
    if not ranking:
        return "each seems to fail a `tl.static_assert`"
    first = ranking[0][1]
    if isinstance(first, Unjudged):
        return first.reason
    return f"none seems to fit {chip.name}; the first one's misfit is '{first.misfit}'"
