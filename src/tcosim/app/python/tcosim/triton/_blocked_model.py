"""Estimates a config with a blocked kernel that stands for the Triton kernel, matched by names."""

from collections.abc import Mapping
from typing import Any

from tcosim._core import Chip, Error, Estimate, Kernel, Problem
from tcosim.triton._arguments import Name, Values, as_integer, dtype_of, our_type, values_of
from tcosim.triton._options import check_one_block, max_registers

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


class BlockedModel:
    """Turns the arguments of a launch into the blocked kernel's sizes and schedule."""

    def __init__(
        self,
        chip: Chip,
        kernel: Kernel,
        names: Mapping[str, str],
        values: Values,
        dtype: str | None,
        software: Name | None,
    ) -> None:
        self._chip = chip
        self._kernel = kernel
        self._names = dict(names)
        self._values = values
        self._dtype = dtype
        self._software = software
        self._lowered: dict[tuple[str, int], Problem] = {}

    def estimate(self, arguments: dict[str, Any]) -> Estimate:
        """`arguments` are those of the launch and of one config, by name."""
        check_one_block(arguments)
        given = values_of("values", self._values, arguments)
        sizes = _USUAL_SIZES.get(self._kernel.name, {}) | self._find(self._kernel.sizes, given, arguments)
        problem = self._problem(sizes, self._dtype or _shared_type(arguments), max_registers(arguments))
        known = [*self._kernel.sizes, *problem.knobs]
        for name in [*self._names, *given]:
            if name not in known and name not in _ADDED_KNOBS:
                raise Error(f"{self._kernel.name} has no size or knob '{name}'; it has {', '.join(known)}")
        found = _USUAL_KNOBS | self._find(problem.knobs, given, arguments)
        for knob in problem.knobs:
            if knob not in found:
                raise Error(f"no parameter seems to hold '{knob}'; give it in `names` or `values`")
        # A 0 would be searched, where Triton takes it as none.
        return problem.estimate([found[knob] or 1 for knob in problem.knobs])

    def _problem(self, sizes: dict[str, int], dtype: str, cap: int) -> Problem:
        if (dtype, cap) not in self._lowered:
            self._lowered[dtype, cap] = Problem(
                self._chip, self._kernel, sizes, dtype=dtype, software=self._software, max_registers=cap
            )
        return self._lowered[dtype, cap].with_sizes(sizes)

    def _find(self, wanted: list[str], given: Mapping[str, int], arguments: dict[str, Any]) -> dict[str, int]:
        found = {name: given[name] if name in given else self._read(name, arguments) for name in wanted}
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
