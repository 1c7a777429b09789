import math
from types import SimpleNamespace

import numpy as np
import pytest
import triton
import triton.language as tl

import kernels
import tcosim
from kernels import attention_arguments, attention_grid, matmul_arguments, matmul_config, matmul_grid
from tcosim.triton import rank

A100, H100 = "a100-sxm4-80gb", "h100-sxm5"
A100_BYTES_PER_SECOND = 2039e9


def blocks(*sides):
    return [triton.Config({"BLOCK": side}) for side in sides]


def library_seconds(chip, kernel, sizes, knobs):
    problem = tcosim.Problem(
        tcosim.Chip.load(chip), tcosim.Kernel.load(kernel), sizes, dtype="fp16", software="triton"
    )
    return problem.estimate({knob: knobs.get(knob, 1) for knob in problem.knobs}).seconds


@pytest.mark.parametrize("chip", [A100, H100, "tpu-v5e"])
def test_a_matmuls_ir_takes_about_as_long_as_the_librarys_gemm(chip):
    small, large = matmul_config(32, 32, 32), matmul_config(128, 128, 64)
    tuned = triton.autotune([small, large], [])(kernels.matmul)
    ranking = rank(chip, tuned, matmul_arguments(4096, 2048, 1024), grid=matmul_grid)
    assert [config for config, _ in ranking] == [large, small]
    knobs = {"tile_m": 128, "tile_n": 128, "tile_k": 64, "group_m": 8, "stages": 3, "warps": 4}
    gemm = library_seconds(chip, "gemm", {"m": 4096, "n": 2048, "k": 1024}, knobs)
    assert ranking[0][1].seconds == pytest.approx(gemm, rel=0.15)


def test_misfits_come_last_and_stages_count():
    deep, shallow, usual = (matmul_config(128, 128, 64, stages) for stages in (9, 1, 3))
    arguments = matmul_arguments(4096, 4096, 4096)
    ranking = rank(A100, kernels.matmul, arguments, grid=matmul_grid, configs=[deep, shallow, usual])
    assert [config for config, _ in ranking] == [usual, shallow, deep]
    assert (ranking[2][1].misfit, ranking[2][1].seconds) == ("scratchpad", math.inf)


def test_causal_attention_does_half_the_work_and_a_failed_assertion_drops_a_config():
    good, bad = (triton.Config({"BLOCK_M": m, "BLOCK_N": 64}) for m in (128, 32))
    seconds = {}
    for causal in (False, True):
        arguments = attention_arguments(4, 16, 4096, 64, causal)
        [(config, estimate)] = rank(
            A100, kernels.attention, arguments, grid=attention_grid, configs=[bad, good]
        )
        assert config == good
        seconds[causal] = estimate.seconds
    assert 0.5 < seconds[True] / seconds[False] < 0.65
    sizes = {"batch": 4, "heads": 16, "kv_heads": 16, "q_length": 4096, "kv_length": 4096, "head_dim": 64}
    knobs = {"tile_q": 128, "tile_kv": 64, "stages": 3, "warps": 4}
    assert seconds[True] == pytest.approx(library_seconds(A100, "attention_prefill", sizes, knobs), rel=0.25)


def test_softmax_under_heuristics_is_bound_by_memory():
    arguments = {
        "out": "*fp32",
        "x": "*fp32",
        "x_pitch": 3000,
        "out_pitch": 3000,
        "rows": 16384,
        "cols": 3000,
    }
    [(_, estimate)] = rank(A100, kernels.softmax, arguments, grid=864, configs=[triton.Config({}, 8)])
    assert 1 < estimate.seconds * A100_BYTES_PER_SECOND / (2 * 16384 * 3000 * 4) < 1.6


def test_layer_norm_takes_floats_and_an_absent_tensor():
    arguments = ["*fp16", "*fp16", "*fp16", None, "*fp32", "*fp32", 8192, 8192, 1e-5]
    ranking = rank(A100, kernels.layer_norm, arguments, grid=(4096,), configs=blocks(32, 2048))
    assert ranking[0][0].kwargs == {"BLOCK": 2048}
    # It reads its input three times, of which the cache may save two, and writes once.
    assert 2 < ranking[0][1].seconds * A100_BYTES_PER_SECOND / (4096 * 8192 * 2) < 6


def test_descriptors_get_their_blocks_from_each_configs_hook():
    def set_blocks(args):
        for name, sides in {"a": ("BM", "BK"), "b": ("BN", "BK"), "c": ("BM", "BN")}.items():
            args[name].block_shape = [args[side] for side in sides]

    def grid(meta):
        return 2048 // meta["BM"], 2048 // meta["BN"]

    square = {"base": "*fp16", "shape": [2048, 2048], "strides": [2048, 1], "block_shape": [1, 1]}
    arguments = [*(SimpleNamespace(**square) for _ in range(3)), 2048]
    configs = [triton.Config({"BM": side, "BN": side, "BK": 64}, pre_hook=set_blocks) for side in (64, 128)]
    ranking = rank(H100, kernels.described_matmul, arguments, grid=grid, configs=configs)
    assert [estimate.scratchpad_bytes for _, estimate in ranking] == [3 * 256 * 64 * 2, 3 * 128 * 64 * 2]


def test_a_count_that_depends_on_data_must_be_supplied():
    def seconds(**trips):
        arguments = ["*fp32", "*i32", "*fp32", 1 << 16]
        return rank(A100, kernels.ragged_sum, arguments, grid=4096, configs=blocks(1024), **trips)[0][
            1
        ].seconds

    with pytest.raises(
        tcosim.Error, match=r"(?s)ragged_sum.ttir:\d+:\d+: .*depends on data.*argument trips=N"
    ):
        seconds()
    assert seconds(trips=lambda meta: 65536 // meta["BLOCK"]) == seconds(trips=[64])
    assert seconds(trips=64) / seconds(trips=32) == pytest.approx(2, rel=0.1)


def test_configs_may_come_from_a_generator():
    configs = [matmul_config(32, 32, 32), matmul_config(128, 128, 64)]
    arguments = matmul_arguments(4096, 4096, 4096)
    ranking = rank(A100, kernels.matmul, arguments, grid=matmul_grid, configs=iter(configs))
    assert [config for config, _ in ranking] == configs[::-1]


def test_numpys_truth_values_are_not_tensors():
    @triton.jit
    def clear(x, wanted, BLOCK: tl.constexpr):
        if wanted:
            tl.store(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), 0.0)

    def seconds(wanted):
        return rank(A100, clear, ["*fp32", wanted], grid=1 << 16, configs=blocks(1024))[0][1].seconds

    assert seconds(np.True_) == seconds(True)


def test_an_interpreted_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    with pytest.raises(tcosim.Error, match="TRITON_INTERPRET"):
        rank(A100, triton.jit(kernels.running_sum.fn), ["*fp32", "*fp32"], grid=1, configs=blocks(32))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, r"running_sum.ttir:\d+:\d+: error: the operation 'tt.scan' is not supported"),
        ({"configs": blocks(24)}, "(?s)Triton cannot compile running_sum.*power of 2"),
        ({"configs": None}, "give `configs`"),
        ({"configs": [triton.Config({"BLOCK": 32}, num_ctas=2)]}, "num_ctas"),
        ({"configs": [{"BLOCK": 32}]}, "not a `triton.Config`"),
        ({"configs": [triton.Config({"BLOCK": 32}, num_warps=3)]}, "power of 2, not 3"),
        ({"kernel": print}, "not a function under `triton.jit`"),
        ({"arguments": ["*fp32"]}, "needs a value for y"),
        ({"arguments": ["*fp32"] * 4}, "takes 3 arguments, not 4"),
        ({"arguments": ["*fp32", "*fp32", 32]}, "'BLOCK' is given both"),
        ({"arguments": {"z": 1}}, "no parameter 'z'"),
        ({"arguments": ["*fp33", "*fp32"]}, "'fp33' is unknown"),
        ({"arguments": ["fp32", "*fp32"]}, "'x' is a type"),
        ({"arguments": ["*fp32", tl.float32]}, "'y' is a type"),
        ({"arguments": [("*fp32",), "*fp32"]}, "'x' is a tuple"),
        ({"grid": (4, 0)}, "positive counts"),
        ({"grid": lambda meta: (0.5,)}, "whole numbers"),
    ],
)
def test_what_cannot_be_ranked_is_refused(changes, cause):
    call = {"kernel": kernels.running_sum, "arguments": ["*fp32", "*fp32"], "grid": 1, "configs": blocks(32)}
    with pytest.raises(tcosim.Error, match=cause):
        rank(A100, **call | changes)
