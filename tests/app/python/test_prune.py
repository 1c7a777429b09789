"""The hooks of `triton.autotune`, judging each config from its own IR."""

import math
import warnings
from unittest import mock

import numpy as np
import pytest
import triton
import triton.language as tl

import kernels
import tcosim
from kernels import blocks, blocks_grid, matmul_arguments, matmul_config, matmul_grid, place_of
from tcosim.triton import prune_configs_by, rank

A100, H100 = "a100-sxm4-80gb", "h100-sxm5"
TOO_LARGE = matmul_config(128, 256, 128, stages=5, warps=8)
CONFIGS = [
    TOO_LARGE,
    *[matmul_config(m, n, 64, stages) for m in (32, 128) for n in (32, 128) for stages in (2, 3)],
]
POINTERS = [triton.MockTensor(tl.float32)] * 2


def kept(hooks, kernel, configs, arguments, grid, /, **launch):
    """What Triton's autotuner goes on to compile."""
    tuner = triton.autotune(configs, [], prune_configs_by=hooks)(kernel)
    tuner.nargs = dict(zip(kernel.arg_names, arguments, strict=False))
    return tuner.prune_configs({"grid": grid, "warmup": False, **launch})


def ranked(chip, kernel, configs, arguments, grid, **options):
    return [config for config, _ in rank(chip, kernel, arguments, grid=grid, configs=configs, **options)]


def test_the_autotuner_times_only_the_fastest(use_gpu):
    use_gpu(80)
    times = iter([2.0, 1.0, 3.0])
    tuner = triton.autotune(
        CONFIGS,
        ["M", "N", "K"],
        prune_configs_by=prune_configs_by(A100, top_k=3),
        do_bench=lambda call, quantiles: next(times),
    )(kernels.matmul)
    arguments = matmul_arguments(4096, 2048, 1024)
    compiled = tuner.run(*arguments, grid=matmul_grid, warmup=True, ACTIVATION="leaky")
    expected = ranked(A100, kernels.matmul, CONFIGS, arguments, matmul_grid)[:3]
    assert list(tuner.configs_timings) == expected
    assert tuner.best_config == expected[1]
    assert compiled.metadata.num_stages == expected[1].num_stages


def test_one_hook_serves_any_kernel_and_follows_each_launch():
    hooks = prune_configs_by(A100, top_k=2)
    tiles = [triton.Config({"BLOCK_M": m, "BLOCK_N": n}) for m in (32, 64, 128) for n in (32, 64)]
    launches = [
        (kernels.matmul, CONFIGS, matmul_arguments(4096, 4096, 4096), matmul_grid),
        (kernels.matmul, CONFIGS, matmul_arguments(32, 256, 4096), matmul_grid),
        (
            kernels.attention,
            tiles,
            kernels.attention_arguments(2, 16, 2048, 64, True),
            kernels.attention_grid,
        ),
        (kernels.copy, blocks(32, 2048, 64), POINTERS, blocks_grid),
    ]
    survivors = [kept(hooks, *launch) for launch in launches]
    assert survivors == [ranked(A100, *launch)[:2] for launch in launches]
    assert survivors[0] != survivors[1]


def test_each_tile_shape_is_compiled_once_whatever_the_launchs_sizes():
    hooks, source = prune_configs_by(A100), triton.compiler.ASTSource
    with mock.patch.object(source, "make_ir", autospec=True, side_effect=source.make_ir) as make_ir:
        for rows in (1024, 2048):
            kept(hooks, kernels.matmul, CONFIGS, matmul_arguments(rows, 1024, 1024), matmul_grid)
    assert make_ir.call_count == 5


def test_what_does_not_fit_is_dropped_even_if_there_is_room():
    hooks = prune_configs_by(A100, top_k=100)
    survivors = kept(hooks, kernels.matmul, CONFIGS, matmul_arguments(4096, 4096, 4096), matmul_grid)
    assert set(CONFIGS) - set(survivors) == {TOO_LARGE}


def test_heuristics_keywords_and_options_of_the_launch_are_taken():
    configs = [triton.Config({}, num_warps=warps) for warps in (128, 8)]
    arguments, sizes = [*POINTERS, 3000, 3000], {"rows": 16384, "cols": 3000}
    assert (
        kept(prune_configs_by(A100), kernels.softmax, configs, arguments, (864,), **sizes, debug=True)
        == configs[1:]
    )


def test_it_may_be_called_from_the_users_own_hook():
    def no_large_blocks(configs, named_args, **launch):
        small = [config for config in configs if config.kwargs["BLOCK"] < 1024]
        return prune_configs_by(A100, top_k=1)["early_config_prune"](small, named_args, **launch)

    configs = blocks(32, 2048, 256)
    assert (
        kept({"early_config_prune": no_large_blocks}, kernels.copy, configs, POINTERS, blocks_grid)
        == configs[2:]
    )


def test_the_model_alone_works_from_the_ir_too():
    hooks = {"perf_model": prune_configs_by(H100)["perf_model"], "top_k": 1}
    configs = [
        triton.Config({"BM": side, "BN": side, "BK": 64}, pre_hook=kernels.set_blocks) for side in (16, 128)
    ]
    arguments = kernels.descriptors(2048)
    assert kept(hooks, kernels.described_matmul, configs, arguments, kernels.described_grid) == configs[1:]


def test_trips_and_sizes_are_passed_on():
    configs, arguments = blocks(32, 1024), [POINTERS[0], triton.MockTensor(tl.int32), POINTERS[1], 1 << 16]
    hooks = prune_configs_by(A100, top_k=1, trips=lambda meta: 65536 // meta["BLOCK"])
    assert kept(hooks, kernels.ragged_sum, configs, arguments, (4096,)) == configs[1:]
    with pytest.warns(RuntimeWarning, match=rf"(?s)every config: {place_of('# depends on data')}: .*`trips="):
        assert (
            kept(prune_configs_by(A100, top_k=1), kernels.ragged_sum, configs, arguments, (4096,)) == configs
        )
    with pytest.warns(RuntimeWarning, match="has no size 'z_rows'"):
        kept(prune_configs_by(A100, sizes={"z_rows": 8}), kernels.copy, configs, POINTERS, blocks_grid)


def test_maxnreg_is_honoured():
    configs = [matmul_config(128, 128, 64, maxnreg=64), matmul_config(128, 128, 64)]
    arguments = matmul_arguments(4096, 4096, 4096)
    assert kept(prune_configs_by(A100), kernels.matmul, configs, arguments, matmul_grid) == configs[::-1]


def test_unjudged_configs_are_kept_beside_the_fastest_with_one_warning():
    unknown, broken, ruled_out, slow, fast = blocks(64, 24, 8, 32, 1024)
    [cluster] = blocks(1024, num_ctas=2)
    configs = [unknown, broken, ruled_out, cluster, slow, fast]
    with pytest.warns(RuntimeWarning, match=f"keeps 3 of 5 .*{place_of('# cannot be imported')}") as caught:
        survivors = kept(prune_configs_by(A100, top_k=1), kernels.fragile, configs, POINTERS, blocks_grid)
    assert survivors == [fast, unknown, broken, cluster]
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("configs", "arguments", "grid", "cause"),
    [
        (blocks(64, 24), POINTERS, (1,), "nonesuch"),
        (blocks(8, 8), POINTERS, (1,), "static_assert"),
        (blocks(32, 128, num_warps=128), POINTERS, (1,), "none seems to fit"),
        (blocks(32, 128), POINTERS, (0,), "positive counts"),
        (blocks(32, 128), POINTERS, None, "whole numbers"),
        (blocks(32, 128), POINTERS, lambda meta: meta["nothing"], "KeyError"),
        (blocks(32, 128), POINTERS[:1], (1,), "needs a value for y"),
        (blocks(32, 128), [np.empty(4, np.complex64)] * 2, (1,), "'complex64' is unknown"),
    ],
)
def test_if_none_is_judged_to_fit_it_warns_and_keeps_all(configs, arguments, grid, cause):
    with pytest.warns(RuntimeWarning, match=f"(?s)keeps every config.*{cause}") as caught:
        assert kept(prune_configs_by(A100, top_k=1), kernels.fragile, configs, arguments, grid) == configs
    assert len(caught) == 1


def test_a_launch_survives_a_filter_that_makes_warnings_errors():
    configs = blocks(64, 24)
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("error")
        assert kept(prune_configs_by(A100), kernels.fragile, configs, POINTERS, (1,)) == configs
        assert prune_configs_by(A100)["perf_model"]() == math.inf
    assert len(shown) == 2


def test_a_configs_hook_touches_neither_tensors_nor_descriptors():
    def prepare(args):
        kernels.set_blocks(args)
        args["c"].base.fill(0)
        args["scratch"][: args["scratch"].shape[0]] = 0
        args["scratch"][1:].fill(0)

    arguments, scratch = kernels.descriptors(2048), np.ones(8)
    configs = [triton.Config({"BM": side, "BN": side, "BK": 64}, pre_hook=prepare) for side in (16, 128)]
    hooks = prune_configs_by(H100, top_k=1)
    assert (
        kept(hooks, kernels.described_matmul, configs, arguments, kernels.described_grid, scratch=scratch)
        == configs[1:]
    )
    assert scratch.all()
    assert all(each.base.all() and each.block_shape == [1, 1] for each in arguments[:3])

    clearing = blocks(32, 1024, pre_hook=lambda args: scratch.fill(0))
    assert kept(hooks, kernels.copy, clearing, [scratch, scratch], blocks_grid) == clearing[1:]
    assert scratch.all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"chip": "h100-sxm"}, "h100-sxm5"),
        ({"kernel": "gem"}, "gemm"),
        ({"top_k": 0.5}, "top_k"),
        ({"trips": [0.5]}, "`trips` needs whole numbers"),
        ({"sizes": {"x_rows": "many"}}, "whole number for 'x_rows'"),
        ({"kernel": "gemm", "trips": 4}, "for a kernel's own IR"),
    ],
)
def test_a_wrong_hook_is_refused_at_once(options, cause):
    with pytest.raises(tcosim.Error, match=cause):
        prune_configs_by(**{"chip": A100} | options)
