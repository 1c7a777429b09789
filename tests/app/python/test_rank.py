import math
import pickle
import runpy
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
import triton
import triton.language as tl

import kernels
import tcosim
from kernels import (
    attention_arguments,
    attention_grid,
    blocks,
    blocks_grid,
    matmul_arguments,
    matmul_config,
    matmul_grid,
    place_of,
)
from tcosim.triton import Unjudged, rank

A100, H100 = "a100-sxm4-80gb", "h100-sxm5"
A100_BYTES_PER_SECOND = 2039e9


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
    configs = [
        triton.Config({"BM": side, "BN": side, "BK": 64}, pre_hook=kernels.set_blocks) for side in (64, 128)
    ]
    ranking = rank(
        H100,
        kernels.described_matmul,
        kernels.descriptors(2048),
        grid=kernels.described_grid,
        configs=configs,
    )
    assert [estimate.scratchpad_bytes for _, estimate in ranking] == [3 * 256 * 64 * 2, 3 * 128 * 64 * 2]


def test_a_count_that_depends_on_data_must_be_supplied():
    def seconds(**trips):
        arguments = ["*fp32", "*i32", "*fp32", 1 << 16]
        return rank(A100, kernels.ragged_sum, arguments, grid=4096, configs=blocks(1024), **trips)[0][
            1
        ].seconds

    with pytest.raises(tcosim.Error, match=rf"(?s)^{place_of('# depends on data')}: error: .*`trips=\[N\]`"):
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


def test_a_tables_length_may_be_given():
    def seconds(sizes):
        arguments = ["*fp16", "*i32", "*fp16", 256]
        return rank(A100, kernels.embed, arguments, grid=1 << 14, configs=blocks(32), sizes=sizes)[0][
            1
        ].seconds

    # A short table stays in the cache.
    assert seconds({"table_rows": 64}) < 0.8 * seconds(lambda meta: {"table_rows": meta["WIDTH"] << 16})


def test_a_real_tensor_tells_its_tables_length():
    def seconds(table, **sizes):
        arguments = [table, "*i32", "*fp16", 256]
        return rank(A100, kernels.embed, arguments, grid=1 << 14, configs=blocks(32), sizes=sizes)[0][
            1
        ].seconds

    like_torch = SimpleNamespace(
        dtype="torch.float16", shape=(64, 256), stride=lambda: (256, 1), numel=lambda: 64 * 256
    )
    short = seconds("*fp16", table_rows=64)
    assert seconds(np.empty((64, 256), np.float16)) == seconds(like_torch) == short
    assert (
        seconds(triton.MockTensor(tl.float16)) == seconds(np.empty(0, np.float16)) == seconds("*fp16") > short
    )
    assert seconds(like_torch, table_rows=1 << 20) == seconds("*fp16", table_rows=1 << 20)


def test_tuples_and_large_seeds_are_taken():
    @triton.jit
    def paired(seed, job, BLOCK: tl.constexpr):
        i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(job.ends[1] + i * job.step, tl.load(job.ends[0] + i, i < job.count), i < job.count)

    job = namedtuple("Job", "ends step count")(("*fp32", "*fp32"), 1, 1 << 24)
    [(_, estimate)] = rank(A100, paired, [1 << 62, job], grid=blocks_grid, configs=blocks(1024))
    [(_, plain)] = rank(A100, kernels.copy, ["*fp32"] * 2, grid=blocks_grid, configs=blocks(1024))
    assert estimate.seconds == pytest.approx(plain.seconds, rel=0.05)


def test_a_stride_of_one_is_a_constant_as_in_a_launch():
    @triton.jit
    def clear(x, rows, pitch, step, BLOCK: tl.constexpr):
        tiles = tl.make_tensor_descriptor(x, [rows, 64], [pitch, step], [BLOCK, 64])
        tiles.store([tl.program_id(0) * BLOCK, 0], tl.zeros((BLOCK, 64), tl.float32))

    assert rank(H100, clear, ["*fp32", 4096, 64, 1], grid=64, configs=blocks(64))[0][1].fits


def test_a_heuristic_may_choose_the_warps():
    def registers(kernel, config):
        return rank(A100, kernel, ["*fp32"] * 2, grid=4096, configs=[config])[0][1].register_bytes

    wide = triton.heuristics({"num_warps": lambda args: 16})(kernels.copy)
    assert registers(wide, *blocks(4096)) == registers(kernels.copy, *blocks(4096, num_warps=16))
    assert registers(wide, *blocks(4096)) != registers(kernels.copy, *blocks(4096))


def test_maxnreg_caps_the_registers():
    free, capped = matmul_config(128, 128, 64), matmul_config(128, 128, 64, maxnreg=64)
    arguments = matmul_arguments(4096, 4096, 4096)
    estimates = dict(rank(A100, kernels.matmul, arguments, grid=matmul_grid, configs=[capped, free]))
    assert estimates[capped].register_bytes == 64 * 128 * 4 < estimates[free].register_bytes
    assert estimates[capped].seconds > estimates[free].seconds


def test_unjudged_configs_come_between_the_ranked_ones_and_the_misfits_with_one_warning():
    unknown, broken, ruled_out, slow, fast = blocks(64, 24, 8, 32, 1024)
    [cluster], [misfit] = blocks(1024, num_ctas=2), blocks(1024, num_warps=128)
    configs = [misfit, unknown, broken, ruled_out, cluster, slow, fast]
    with pytest.warns(RuntimeWarning, match=r"keeps 3 of 6 configs unjudged, such as \(BLOCK: 64") as caught:
        ranking = rank(A100, kernels.fragile, ["*fp32"] * 2, grid=blocks_grid, configs=configs)
    assert [warning.filename for warning in caught] == [__file__]
    assert [config for config, _ in ranking] == [fast, slow, unknown, broken, cluster, misfit]
    assert [estimate.fits for _, estimate in ranking] == [True, True, None, None, None, False]
    unjudged = pickle.loads(pickle.dumps(ranking))[4][1]
    assert isinstance(unjudged, Unjudged)
    assert "num_ctas" in unjudged.reason
    assert math.isnan(unjudged.seconds)
    assert unjudged.misfit == ""


@pytest.mark.parametrize(
    ("side", "fault", "cause", "caller"),
    [
        (64, "# cannot be imported", "nonesuch", "# calls apply_nonesuch"),
        (24, "# cannot be compiled", "power of 2", "# calls ramp"),
    ],
)
def test_an_error_cites_the_users_line_and_its_caller(side, fault, cause, caller):
    pattern = rf"(?s)^{place_of(fault)}: error: .*{cause}.*\n  note: called from {place_of(caller)}$"
    with pytest.raises(tcosim.Error, match=pattern) as caught:
        rank(A100, kernels.fragile, ["*fp32"] * 2, grid=1, configs=blocks(side))
    assert "ttir" not in str(caught.value)


def test_an_error_inside_tritons_library_cites_the_call_whatever_the_files_name(tmp_path):
    path = tmp_path / 'na\u00efve "loc(1)" #loc1.py'
    path.write_text(
        "import triton, triton.language as tl, kernels\n"
        "@triton.jit\n"
        "def unknown(x, BLOCK: tl.constexpr):\n"
        "    tl.store(x, kernels.nonesuch(tl.load(x)))\n"
        "@triton.jit\n"
        "def broken(x, BLOCK: tl.constexpr):\n"
        "    tl.store(x, tl.sum(tl.zeros((BLOCK,), tl.float32), 3))\n"
    )
    module = runpy.run_path(str(path))
    for name, line in {"unknown": 4, "broken": 7}.items():
        with pytest.raises(tcosim.Error) as caught:
            rank(A100, module[name], ["*fp32"], grid=1, configs=blocks(32))
        assert str(caught.value).startswith(f"{path}:{line}: error: ")
        assert "called from" not in str(caught.value)


def test_an_interpreted_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    with pytest.raises(tcosim.Error, match="TRITON_INTERPRET"):
        rank(A100, triton.jit(kernels.copy.fn), ["*fp32", "*fp32"], grid=1, configs=blocks(32))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"configs": blocks(24)}, "(?s)Triton cannot compile copy.*power of 2"),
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
        ({"arguments": [["*fp32"], "*fp32"]}, "'x' is a list"),
        ({"configs": [*blocks(32), *blocks(32, maxnreg=-1)]}, "maxnreg must be a whole number"),
        ({"configs": [*blocks(32), triton.Config({})]}, "needs a value for BLOCK"),
        ({"sizes": {"z_rows": 4}}, f"^{place_of('def copy')}: error: copy has no size 'z_rows'"),
        ({"sizes": {"x_rows": 0.5}}, "whole number for 'x_rows'"),
        ({"sizes": [4]}, "whole numbers by name"),
        ({"grid": (4, 0)}, "positive counts"),
        ({"grid": lambda meta: (0.5,)}, "whole numbers"),
    ],
)
def test_what_cannot_be_ranked_is_refused(changes, cause):
    call = {"kernel": kernels.copy, "arguments": ["*fp32", "*fp32"], "grid": 1, "configs": blocks(32)}
    with pytest.raises(tcosim.Error, match=cause):
        rank(A100, **call | changes)
