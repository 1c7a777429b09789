"""The hooks of `triton.autotune`. They see no IR, so a blocked kernel stands for Triton's."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tcosim._core import Chip, Error, Kernel, Problem
from tcosim.triton._arguments import Name, as_chip, as_integer, check_one_block, dtype_of, our_type

_Values = Mapping[str, int] | Callable[[dict[str, Any]], Mapping[str, int]]

_HEADS = ["H", "num_heads", "n_heads", "nheads", "num_q_heads", "HQ"]
_LENGTH = ["N_CTX", "seq_len", "seqlen"]
# What kernels call our sizes and knobs, beside our own names. Capitals are tried too.
_USUAL_NAMES = {
    "batch": ["batch_size", "B", "Z"],
    "heads": _HEADS,
    "kv_heads": ["num_kv_heads", "n_kv_heads", "nheads_k", "H_KV", "HK", "heads", *_HEADS],
    "q_length": ["seqlen_q", "q_len", "N_CTX_Q", *_LENGTH],
    "kv_length": ["seqlen_k", "kv_len", "N_CTX_K", *_LENGTH],
    "head_dim": ["headdim", "BLOCK_DMODEL", "D"],
    "causal": ["is_causal"],
    "tile_m": ["BLOCK_M", "BLOCK_SIZE_M", "BM"],
    "tile_n": ["BLOCK_N", "BLOCK_SIZE_N", "BN"],
    "tile_k": ["BLOCK_K", "BLOCK_SIZE_K", "BK"],
    "group_m": ["GROUP_SIZE_M"],
    "tile_q": ["BLOCK_M", "BLOCK_Q", "BLOCK_SIZE_M", "BLOCK_SIZE_Q", "BM"],
    "tile_kv": ["BLOCK_N", "BLOCK_KV", "BLOCK_SIZE_N", "BLOCK_SIZE_KV", "BN"],
    "warps": ["num_warps"],
    "stages": ["num_stages"],
}
# Triton does none of these unless the kernel's author does.
_USUAL_KNOBS = {"split_k": 1, "interleave": 1, "group_m": 1}
# Nor do its attention kernels usually mix the queries of several heads in a tile.
_USUAL_SIZES = {"attention_prefill": {"pack": 1}}
# Lowering adds these on some chips only, so naming one is no mistake.
_ADDED_KNOBS = ["stages", "warps", "interleave"]


def prune_configs_by(
    chip: Chip | Name,
    kernel: Kernel | Name = "gemm",
    *,
    top_k: int = 10,
    names: Mapping[str, str] | None = None,
    values: _Values | None = None,
    dtype: str | None = None,
    software: Name | None = "triton",
) -> dict[str, Any]:
    """What `triton.autotune` takes to time only the `top_k` fastest configs of those that fit.

    `names` maps the blocked kernel's sizes and knobs to the Triton kernel's parameters, where their names are
    unusual. `values` gives those that no parameter holds; it may be a function of all the arguments by name.
    If the configs cannot be judged, there is a warning and all are kept.
    """
    if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
        raise Error(f"top_k is how many configs to keep, at least 1, not {top_k!r}")
    blocked = kernel if isinstance(kernel, Kernel) else Kernel.load(kernel)
    model = _Model(as_chip(chip), blocked, names or {}, values or {}, dtype, software)

    def early_config_prune(
        configs: Sequence[Any], named_args: Mapping[str, Any], /, **launch: Any
    ) -> list[Any]:
        try:
            return model.fastest(configs, {**named_args, **launch})[:top_k]
        # A caller's `values` may raise anything, and a launch must not fail for want of an estimate.
        except Exception as error:
            _warn("keeps every config", error)
            return list(configs)

    def perf_model(**arguments: Any) -> float:
        try:
            problem, schedule = model.bind(arguments)
            return problem.estimate(schedule).seconds
        except Exception as error:
            _warn("cannot time a config", error)
            return math.inf

    # Triton's own cut would also apply when nothing could be judged, so its share is all.
    return {"early_config_prune": early_config_prune, "perf_model": perf_model, "top_k": 1.0}


def _warn(outcome: str, error: Exception) -> None:
    cause = str(error) if isinstance(error, Error) else repr(error)
    warnings.warn(f"tcosim {outcome}: {cause}", RuntimeWarning, stacklevel=3)


class _Model:
    """Turns the arguments of a launch into a problem and a schedule."""

    def __init__(
        self,
        chip: Chip,
        kernel: Kernel,
        names: Mapping[str, str],
        values: _Values,
        dtype: str | None,
        software: Name | None,
    ) -> None:
        self._chip = chip
        self._kernel = kernel
        self._names = dict(names)
        self._values = values
        self._dtype = dtype
        self._software = software
        self._lowered: dict[str, Problem] = {}

    def fastest(self, configs: Sequence[Any], arguments: dict[str, Any]) -> list[Any]:
        """The configs that fit, fastest first."""
        bound = [self.bind({**arguments, **config.all_kwargs()}) for config in configs]
        seconds = [problem.estimate(schedule).seconds for problem, schedule in bound]
        fitting = sorted((time, i) for i, time in enumerate(seconds) if time < math.inf)
        if configs and not fitting:
            problem, schedule = bound[0]
            raise Error(f"none seems to fit {self._chip.name}; for the first, {problem.why_not(schedule)}")
        return [configs[i] for _, i in fitting]

    def bind(self, arguments: dict[str, Any]) -> tuple[Problem, dict[str, int]]:
        check_one_block(arguments)
        given = self._values(arguments) if callable(self._values) else self._values
        sizes = _USUAL_SIZES.get(self._kernel.name, {}) | self._find(self._kernel.sizes, given, arguments)
        problem = self._problem(sizes, self._dtype or _shared_type(arguments))
        known = [*self._kernel.sizes, *problem.knobs]
        for name in [*self._names, *given]:
            if name not in known and name not in _ADDED_KNOBS:
                raise Error(f"{self._kernel.name} has no size or knob '{name}'; it has {', '.join(known)}")
        found = _USUAL_KNOBS | self._find(problem.knobs, given, arguments)
        for knob in problem.knobs:
            if knob not in found:
                raise Error(f"no parameter seems to hold '{knob}'; give it in `names` or `values`")
        # A 0 would be searched, where Triton takes it as none.
        return problem, {knob: found[knob] or 1 for knob in problem.knobs}

    def _problem(self, sizes: dict[str, int], dtype: str) -> Problem:
        if dtype not in self._lowered:
            self._lowered[dtype] = Problem(
                self._chip, self._kernel, sizes, dtype=dtype, software=self._software
            )
        return self._lowered[dtype].with_sizes(sizes)

    def _find(self, wanted: list[str], given: Mapping[str, int], arguments: dict[str, Any]) -> dict[str, int]:
        found = {
            name: _whole(name, given[name]) if name in given else self._read(name, arguments)
            for name in wanted
        }
        return {name: value for name, value in found.items() if value is not None}

    def _read(self, name: str, arguments: dict[str, Any]) -> int | None:
        if name in self._names:
            value = as_integer(arguments.get(self._names[name]))
            if value is None:
                raise Error(f"'{name}' is mapped to '{self._names[name]}', which is no integer argument")
            return value
        for usual in [name, *_USUAL_NAMES.get(name, [])]:
            for spelling in (usual, usual.upper()):
                if (value := as_integer(arguments.get(spelling))) is not None:
                    return value
        return None


def _whole(name: str, value: object) -> int:
    if (whole := as_integer(value)) is None:
        raise Error(f"`values` needs a whole number for '{name}', not {value!r}")
    return whole


def _shared_type(arguments: dict[str, Any]) -> str:
    """The first type that two tensors have, as the factors of a product do; or else the first tensor's."""
    dtypes = [dtype for dtype in map(dtype_of, arguments.values()) if dtype is not None]
    if not dtypes:
        raise Error("no argument is a tensor to read the element type from; give `dtype`")
    # The factors may be of two kinds of fp8.
    kinds = ["fp8" if dtype.startswith(("fp8", "float8")) else dtype for dtype in dtypes]
    ours = our_type(next((dtypes[i] for i, kind in enumerate(kinds) if kind in kinds[:i]), dtypes[0]))
    # `tl.dot` multiplies fp32 as tf32 unless it is told otherwise.
    return "tf32" if ours == "fp32" else ours
