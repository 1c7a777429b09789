"""The hooks of `triton.autotune`, with a blocked kernel that stands for the Triton kernel."""

import math

import numpy as np
import pytest
import triton
import triton.language as tl

import kernels
import tcosim
from kernels import matmul_arguments, matmul_config
from tcosim.triton import prune_configs_by

A100, H100 = "a100-sxm4-80gb", "h100-sxm5"
TOO_LARGE = matmul_config(128, 256, 128, stages=5, warps=8)
SMALL = matmul_config(32, 32, 32, warps=2)
CONFIGS = [
    SMALL,
    TOO_LARGE,
    *[matmul_config(m, n, k) for m in (64, 128) for n in (64, 128) for k in (32, 64)],
]


def kept(hooks, configs, arguments, function=kernels.matmul, /, **launch):
    """What Triton's autotuner goes on to compile."""
    tuner = triton.autotune(configs, [], prune_configs_by=hooks)(function)
    tuner.nargs = dict(zip(function.arg_names, arguments, strict=False))
    return tuner.prune_configs({"grid": (1,), "warmup": False, **launch})


def gemm_estimate(chip, config, sizes, dtype="fp16"):
    sizes = dict(zip("mnk", sizes, strict=True))
    gemm = tcosim.Problem(
        tcosim.Chip.load(chip), tcosim.Kernel.load("gemm"), sizes, dtype=dtype, software="triton"
    )
    knobs = {f"tile_{side}": config.kwargs[f"BLOCK_SIZE_{side.upper()}"] for side in "mnk"}
    return gemm.estimate(knobs | {"split_k": 1, "stages": config.num_stages, "warps": config.num_warps})


def fastest(chip, sizes, dtype="fp16"):
    return sorted(CONFIGS, key=lambda config: gemm_estimate(chip, config, sizes, dtype).seconds)


def test_what_does_not_fit_is_dropped_even_if_there_is_room():
    survivors = kept(prune_configs_by(A100, "gemm", top_k=100), CONFIGS, matmul_arguments(4096, 4096, 4096))
    assert set(CONFIGS) - set(survivors) == {TOO_LARGE}
    assert survivors[-1] == SMALL


def test_one_hook_follows_the_sizes_and_the_type_of_each_launch():
    hooks = prune_configs_by(A100, "gemm", top_k=9)
    for sizes, dtype, ours in [
        ((4096, 4096, 4096), tl.float16, "fp16"),
        ((64, 256, 4096), tl.float16, "fp16"),
        ((512, 512, 4096), np.dtype("int8"), "int8"),
        ((512, 512, 4096), "torch.float32", "tf32"),
    ]:
        assert kept(hooks, CONFIGS, matmul_arguments(*sizes, dtype)) == fastest(A100, sizes, ours)[:9]


def test_factors_of_two_kinds_of_fp8_outrank_their_scales():
    tensors = [triton.MockTensor(dtype) for dtype in (tl.float8e4nv, tl.float8e5, tl.float16)]
    scales = dict.fromkeys(["a_scale", "b_scale"], np.ones(1, np.float32))
    survivors = kept(prune_configs_by(H100, "gemm"), CONFIGS, [*tensors, 4096, 4096, 4096], **scales)
    assert survivors == fastest(H100, (4096, 4096, 4096), "fp8")[:9]


def test_sizes_come_by_keyword_by_another_name_or_from_a_function():
    expected = fastest(H100, (96, 8192, 512))[:4]
    tensors = [np.empty(shape, np.float16) for shape in [(96, 512), (512, 8192), (96, 8192)]]
    assert (
        kept(prune_configs_by(H100, "gemm", top_k=4), CONFIGS, tensors, M=96, N=np.int64(8192), K=512)
        == expected
    )
    renamed = prune_configs_by(H100, top_k=4, names={"m": "tokens"}, values={"k": 512})
    assert kept(renamed, CONFIGS, tensors, M=7, tokens=96, N=8192, configs=None, self=None) == expected

    def shapes(args):
        return dict(zip("mkn", [*args["a_ptr"].shape, args["b_ptr"].shape[1]], strict=True))

    assert kept(prune_configs_by(H100, top_k=4, values=shapes), CONFIGS, tensors) == expected


def test_the_model_alone_gives_seconds_or_infinity():
    model = prune_configs_by(A100, "gemm")["perf_model"]
    arguments = matmul_arguments(128, 128, 1 << 16)
    named = dict(zip(kernels.matmul.arg_names, arguments, strict=False), grid=None, maxnreg=None)
    # So long a sum would be split if that were left to a search.
    assert model(**named, **SMALL.all_kwargs()) == gemm_estimate(A100, SMALL, (128, 128, 1 << 16)).seconds
    assert model(**named, **SMALL.all_kwargs(), SPLIT_K=8) < model(**named, **SMALL.all_kwargs()) / 2
    assert model(**named, **TOO_LARGE.all_kwargs()) == math.inf
    with pytest.warns(RuntimeWarning, match="cannot time a config"):
        assert model(grid=None) == math.inf
    assert (
        kept({"perf_model": model, "top_k": 2}, CONFIGS, arguments) == fastest(A100, (128, 128, 1 << 16))[:2]
    )


@pytest.mark.parametrize(
    ("options", "configs", "arguments", "cause"),
    [
        ({}, CONFIGS, matmul_arguments(64, 64, 64)[:5], "needs a value for the size 'k'"),
        ({}, CONFIGS, matmul_arguments(0, 64, 64), "'m'"),
        ({}, CONFIGS, matmul_arguments(64, 64, 64, "complex64"), "'complex64' is unknown"),
        ({}, CONFIGS, [None, None, None, 64, 64, 64], "give `dtype`"),
        ({"names": {"m": "rows"}}, CONFIGS, None, "'m' is mapped to 'rows'"),
        ({"names": {"tile_j": "M"}}, CONFIGS, None, "no size or knob 'tile_j'"),
        ({"values": {"m": 64 / 2}}, CONFIGS, None, "whole number for 'm', not 32.0"),
        ({"values": lambda args: args["nothing"]}, CONFIGS, None, "KeyError"),
        ({}, [triton.Config({"TILE": side}) for side in (16, 32)], None, "seems to hold 'tile_m'"),
        ({}, [TOO_LARGE, matmul_config(256, 128, 128, stages=6)], None, "none seems to fit"),
    ],
)
def test_if_it_cannot_judge_it_warns_and_keeps_all(options, configs, arguments, cause):
    hooks = prune_configs_by(A100, "gemm", top_k=1, **options)
    with pytest.warns(RuntimeWarning, match=f"keeps every config.*{cause}"):
        assert kept(hooks, configs, arguments or matmul_arguments(512, 512, 512)) == configs


def test_a_cluster_is_kept_beside_the_fastest():
    cluster = matmul_config(256, 256, 64, num_ctas=2)
    with pytest.warns(RuntimeWarning, match="keeps 1 of 11 configs unjudged.*clusters"):
        survivors = kept(
            prune_configs_by(A100, "gemm", top_k=2), [cluster, *CONFIGS], matmul_arguments(512, 512, 512)
        )
    assert survivors == [*fastest(A100, (512, 512, 512))[:2], cluster]


def test_maxnreg_is_honoured():
    configs = [matmul_config(128, 128, 64, maxnreg=64), matmul_config(128, 128, 64)]
    assert kept(prune_configs_by(A100, "gemm"), configs, matmul_arguments(4096, 4096, 4096)) == configs[::-1]


def test_a_hook_that_is_called_by_hand_takes_the_kernel_for_a_gemm():
    hooks = prune_configs_by(A100, top_k=3)
    named = dict(zip(kernels.matmul.arg_names, matmul_arguments(512, 512, 4096), strict=False))
    assert hooks["early_config_prune"](CONFIGS, named) == fastest(A100, (512, 512, 4096))[:3]
    assert (
        hooks["perf_model"](**named, **SMALL.all_kwargs())
        == gemm_estimate(A100, SMALL, (512, 512, 4096)).seconds
    )


@pytest.mark.parametrize("causal", [False, True, np.False_])
def test_attention_is_known_by_its_usual_names(causal):
    sizes = {"batch": 2, "heads": 16, "kv_heads": 16, "q_length": 2048, "kv_length": 2048, "head_dim": 128}
    kernel = tcosim.Kernel.load("attention_prefill")
    problem = tcosim.Problem(
        tcosim.Chip.load(H100), kernel, sizes | {"causal": int(causal)}, dtype="fp16", software="triton"
    )
    seconds = {
        triton.Config({"BLOCK_M": q, "BLOCK_N": kv}, num_warps=warps): problem.estimate(
            dict.fromkeys(problem.knobs, 1) | {"tile_q": q, "tile_kv": kv, "warps": warps, "stages": 3}
        ).seconds
        for q in (64, 128)
        for kv in (32, 64, 128)
        for warps in (4, 8)
    }
    hooks = prune_configs_by(H100, kernel, top_k=6)
    arguments = kernels.attention_arguments(2, 16, 2048, 128, causal)
    assert kept(hooks, list(seconds), arguments, kernels.attention) == sorted(seconds, key=seconds.get)[:6]


def test_a_users_blocked_kernel_stands_for_theirs(tmp_path):
    path = tmp_path / "copy.tile"
    path.write_text("""
        kernel copy
        type In
        size length
        tune piece tiles length
        input x: In[length]
        output y: In[length]
        grid i < ceil(length / piece) { store y[i * piece +: piece], load x[i * piece +: piece] }
    """)
    hooks = prune_configs_by(A100, path, top_k=1, names={"piece": "BLOCK"}, values={"length": 1 << 24})
    configs = [triton.Config({"BLOCK": block}) for block in (32, 2048, 64)]
    assert kept(hooks, configs, [np.empty(1, np.float32)] * 2, kernels.copy) == [configs[1]]


@pytest.mark.parametrize(("chip", "capability"), [(A100, 80), (H100, 90)])
@pytest.mark.parametrize("shape", [(128, 128, 32, 3, 4), (128, 256, 64, 4, 8), (64, 64, 64, 2, 4)])
def test_shared_memory_is_the_compilers(use_gpu, chip, capability, shape):
    use_gpu(capability)
    config, arguments = matmul_config(*shape), matmul_arguments(4096, 4096, 4096)
    shared = kernels.matmul.warmup(*arguments, grid=(1,), **config.all_kwargs()).metadata.shared
    assert gemm_estimate(chip, config, (4096, 4096, 4096)).scratchpad_bytes == shared
    [(_, imported)] = tcosim.triton.rank(
        chip, kernels.matmul, arguments, grid=kernels.matmul_grid, configs=[config]
    )
    assert imported.scratchpad_bytes == shared
