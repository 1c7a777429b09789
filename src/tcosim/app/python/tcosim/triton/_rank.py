"""Ranks a Triton kernel's configs from the IR of each."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tcosim._core import Chip, Error, Estimate, Kernel, Problem
from tcosim.triton._arguments import Name, as_chip, as_integer, check_one_block, is_descriptor

_Counts = int | Sequence[int] | Callable[[dict[str, Any]], int | Sequence[int]]


def rank(
    chip: Chip | Name,
    kernel: Any,
    arguments: Sequence[Any] | Mapping[str, Any],
    *,
    grid: _Counts,
    configs: Iterable[Any] | None = None,
    trips: _Counts = (),
    software: Name | None = "triton",
) -> list[tuple[Any, Estimate]]:
    """Each config of a `triton.jit` function with its estimate: the fastest first, and misfits last.

    `arguments` are those of a launch, in order or by name; a tensor may be just its type, such as "*fp16".
    `configs` default to those of the kernel's `triton.autotune`. `trips` gives the counts of the loops and
    conditions that depend on data, in order. It and `grid` may be functions of all the arguments by name.
    """
    # Only this call needs Triton to be installed.
    from tcosim.triton._compile import Call

    target = as_chip(chip)
    decorated = _Decorated(kernel)
    candidates = list(decorated.configs if configs is None else configs)
    if not candidates:
        raise Error(f"{decorated.name} has no configs to rank; give `configs`")
    for config in candidates:
        _check(config)
    # Where Triton compiles to the end, it is quickest with the fewest elements for each thread.
    warps = max(config.num_warps for config in candidates)
    texts: dict[str, str | None] = {}
    ranked = []
    for config in candidates:
        bound = decorated.bind(arguments, config)
        call = Call(decorated.function, bound)
        if call.key() not in texts:
            texts[call.key()] = call.ir(warps)
        if (text := texts[call.key()]) is None:
            continue
        numbers = call.scalars() | _grid_sizes(_counts("grid", grid, bound))
        for i, count in enumerate(_counts("trips", trips, bound)):
            numbers[f"trips_{i + 1}" if i else "trips"] = count
        problem = Problem(target, Kernel.parse(text, f"{decorated.name}.ttir", numbers), software=software)
        knobs = {"warps": config.num_warps, "stages": max(config.num_stages, 1), "interleave": 1}
        ranked.append((config, problem.estimate([knobs[knob] for knob in problem.knobs])))
    return sorted(ranked, key=lambda choice: choice[1].seconds)


def _check(config: Any) -> None:
    if not hasattr(config, "all_kwargs"):
        raise Error(f"{config!r} is not a `triton.Config`")
    if config.num_warps < 1 or config.num_warps & (config.num_warps - 1):
        raise Error(f"num_warps must be a power of 2, not {config.num_warps}")


class _Decorated:
    """A jitted function under any `triton.autotune` and `triton.heuristics`."""

    def __init__(self, kernel: Any) -> None:
        self.configs: Sequence[Any] = []
        self._heuristics: list[tuple[str, Callable[[dict[str, Any]], Any]]] = []
        if not hasattr(kernel, "arg_names"):
            raise Error(f"{kernel!r} is not a function under `triton.jit`")
        while not inspect.isfunction(kernel.fn):
            self.configs = getattr(kernel, "configs", self.configs)
            self._heuristics += getattr(kernel, "values", {}).items()
            kernel = kernel.fn
        self.function = kernel
        self.name: str = kernel.fn.__name__
        self._signature = inspect.signature(kernel.fn)

    def bind(self, arguments: Sequence[Any] | Mapping[str, Any], config: Any) -> dict[str, Any]:
        """A value for each parameter, in order."""
        options = config.all_kwargs()
        check_one_block(options)
        parameters = self._signature.parameters
        if not isinstance(arguments, Mapping):
            if len(arguments) > len(parameters):
                raise Error(f"{self.name} takes {len(parameters)} arguments, not {len(arguments)}")
            arguments = dict(zip(parameters, arguments, strict=False))
        for name in arguments:
            if name not in parameters:
                raise Error(f"{self.name} has no parameter '{name}'")
            if name in options:
                raise Error(f"'{name}' is given both as an argument and by a config")
        defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
        named = {**defaults, **arguments, **options}
        # Such a hook sets the blocks of descriptors. Others clear tensors, which a ranking must not do.
        if config.pre_hook and any(map(is_descriptor, named.values())):
            config.pre_hook(named)
        for name, heuristic in self._heuristics:
            named[name] = heuristic(named)
        if missing := [name for name in parameters if name not in named]:
            raise Error(f"{self.name} needs a value for {', '.join(missing)}")
        return {name: named[name] for name in parameters}


def _counts(what: str, given: _Counts, arguments: dict[str, Any]) -> list[int]:
    value = given(arguments) if callable(given) else given
    counts = [as_integer(each) for each in (value if isinstance(value, Sequence) else [value])]
    if None in counts:
        raise Error(f"`{what}` needs whole numbers, not {value!r}")
    return [count for count in counts if count is not None]


def _grid_sizes(counts: list[int]) -> dict[str, float]:
    if not 1 <= len(counts) <= 3 or min(counts) < 1:
        raise Error(f"a grid has one to three positive counts, not {counts}")
    return {f"grid_{axis}": count for axis, count in zip("xyz", counts, strict=False)}
