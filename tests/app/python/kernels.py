"""Triton kernels in the styles that people write them."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import triton
import triton.language as tl


@triton.jit
def leaky(x):
    return tl.where(x >= 0, x, 0.01 * x)


@triton.jit
def matmul(
    a_ptr, b_ptr, c_ptr, M, N, K, stride_am, stride_ak, stride_bk, stride_bn, stride_cm, stride_cn,
    BLOCK_SIZE_M: tl.constexpr, BLOCK_SIZE_N: tl.constexpr, BLOCK_SIZE_K: tl.constexpr,
    GROUP_SIZE_M: tl.constexpr, ACTIVATION: tl.constexpr = "",
):  # fmt: skip
    program = tl.program_id(axis=0)
    per_band = GROUP_SIZE_M * tl.cdiv(N, BLOCK_SIZE_N)
    band_top = program // per_band * GROUP_SIZE_M
    band_height = min(tl.cdiv(M, BLOCK_SIZE_M) - band_top, GROUP_SIZE_M)
    down = band_top + program % per_band % band_height
    across = program % per_band // band_height
    tl.assume(down >= 0)
    tl.assume(stride_am > 0)
    rows = down * BLOCK_SIZE_M + tl.arange(0, BLOCK_SIZE_M)
    cols = across * BLOCK_SIZE_N + tl.arange(0, BLOCK_SIZE_N)
    depth = tl.arange(0, BLOCK_SIZE_K)
    wrapped_rows = tl.max_contiguous(tl.multiple_of(rows % M, BLOCK_SIZE_M), BLOCK_SIZE_M)
    left = a_ptr + (wrapped_rows[:, None] * stride_am + depth[None, :] * stride_ak)
    right = b_ptr + (depth[:, None] * stride_bk + (cols % N)[None, :] * stride_bn)
    total = tl.zeros((BLOCK_SIZE_M, BLOCK_SIZE_N), dtype=tl.float32)
    for step in range(0, tl.cdiv(K, BLOCK_SIZE_K)):
        remaining = K - step * BLOCK_SIZE_K
        x = tl.load(left, mask=depth[None, :] < remaining, other=0.0)
        y = tl.load(right, mask=depth[:, None] < remaining, other=0.0)
        total = tl.dot(x, y, total)
        left += BLOCK_SIZE_K * stride_ak
        right += BLOCK_SIZE_K * stride_bk
    if ACTIVATION == "leaky":
        total = leaky(total)
    inside = (rows[:, None] < M) & (cols[None, :] < N)
    result = total.to(c_ptr.dtype.element_ty)
    tl.store(c_ptr + stride_cm * rows[:, None] + stride_cn * cols[None, :], result, mask=inside)


@triton.jit
def described_matmul(a, b, c, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m, n = tl.program_id(0) * BM, tl.program_id(1) * BN
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        total = tl.dot(a.load([m, k]), b.load([n, k]).T, total)
    c.store([m, n], total.to(tl.float16))


@triton.jit
def attend(state, queries, keys, values, rows, scale, start, end, BLOCK_N: tl.constexpr, MASK: tl.constexpr):
    total, weight, peak = state
    keys = tl.advance(keys, (0, start))
    values = tl.advance(values, (start, 0))
    for first in range(start, end, BLOCK_N):
        first = tl.multiple_of(first, BLOCK_N)
        scores = tl.dot(queries, tl.load(keys)) * scale
        if MASK:
            scores += tl.where(rows[:, None] >= first + tl.arange(0, BLOCK_N)[None, :], 0, -1.0e6)
        higher = tl.maximum(peak, tl.max(scores, 1))
        shares = tl.math.exp2(scores - higher[:, None])
        fade = tl.math.exp2(peak - higher)
        weight = weight * fade + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(values), total * fade[:, None])
        peak = higher
        keys = tl.advance(keys, (0, BLOCK_N))
        values = tl.advance(values, (BLOCK_N, 0))
    return total, weight, peak


@triton.jit
def attention(
    sums, Q, K, V, Out, sm_scale, stride_z, stride_h, stride_m, stride_d, Z, H, N_CTX,
    HEAD_DIM: tl.constexpr, IS_CAUSAL: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):  # fmt: skip
    tl.static_assert(BLOCK_N <= BLOCK_M)
    top = tl.program_id(0) * BLOCK_M
    head = tl.program_id(1)
    base = (head // H).to(tl.int64) * stride_z + (head % H).to(tl.int64) * stride_h
    shape, strides = (N_CTX, HEAD_DIM), (stride_m, stride_d)
    queries = tl.load(tl.make_block_ptr(Q + base, shape, strides, (top, 0), (BLOCK_M, HEAD_DIM), (1, 0)))
    keys = tl.make_block_ptr(
        K + base, (HEAD_DIM, N_CTX), (stride_d, stride_m), (0, 0), (HEAD_DIM, BLOCK_N), (0, 1)
    )
    values = tl.make_block_ptr(V + base, shape, strides, (0, 0), (BLOCK_N, HEAD_DIM), (1, 0))
    rows = top + tl.arange(0, BLOCK_M)
    scale = sm_scale * 1.44269504
    peak = tl.zeros([BLOCK_M], tl.float32) - float("inf")
    state = tl.zeros([BLOCK_M, HEAD_DIM], tl.float32), tl.zeros([BLOCK_M], tl.float32) + 1.0, peak
    if IS_CAUSAL:
        state = attend(state, queries, keys, values, rows, scale, 0, top, BLOCK_N, False)
        state = attend(state, queries, keys, values, rows, scale, top, top + BLOCK_M, BLOCK_N, True)
    else:
        state = attend(state, queries, keys, values, rows, scale, 0, N_CTX, BLOCK_N, False)
    total, weight, peak = state
    tl.store(sums + head * N_CTX + rows, peak + tl.math.log2(weight))
    result = tl.make_block_ptr(Out + base, shape, strides, (top, 0), (BLOCK_M, HEAD_DIM), (1, 0))
    tl.store(result, (total / weight[:, None]).to(Out.type.element_ty))


@triton.heuristics({"BLOCK": lambda args: triton.next_power_of_2(args["cols"])})
@triton.jit
def softmax(out, x, x_pitch, out_pitch, rows, cols, BLOCK: tl.constexpr, num_stages: tl.constexpr):
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=num_stages):
        i = tl.arange(0, BLOCK)
        z = tl.load(x + row * x_pitch + i, mask=i < cols, other=-float("inf"))
        shares = tl.exp(z - tl.max(z, axis=0))
        tl.store(out + row * out_pitch + i, shares / tl.sum(shares, axis=0), mask=i < cols)


@triton.jit
def layer_norm(X, Y, gain, bias, means, scales, pitch, N, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    X += row * pitch
    Y += row * pitch
    sums = tl.zeros([BLOCK], dtype=tl.float32)
    for start in range(0, N, BLOCK):
        i = start + tl.arange(0, BLOCK)
        sums += tl.load(X + i, mask=i < N, other=0.0).to(tl.float32)
    mean = tl.sum(sums, axis=0) / N
    squares = tl.zeros([BLOCK], dtype=tl.float32)
    for start in range(0, N, BLOCK):
        i = start + tl.arange(0, BLOCK)
        centred = tl.where(i < N, tl.load(X + i, mask=i < N, other=0.0).to(tl.float32) - mean, 0.0)
        squares += centred * centred
    scale = 1 / tl.sqrt(tl.sum(squares, axis=0) / N + eps)
    tl.store(means + row, mean)
    tl.store(scales + row, scale)
    for start in range(0, N, BLOCK):
        i = start + tl.arange(0, BLOCK)
        y = (tl.load(X + i, mask=i < N, other=0.0).to(tl.float32) - mean) * scale
        y *= tl.load(gain + i, mask=i < N)
        if bias is not None:
            y += tl.load(bias + i, mask=i < N)
        tl.store(Y + i, y, mask=i < N)


@triton.jit
def ragged_sum(x, lengths, y, pitch, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    length = tl.load(lengths + row)
    total = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, length, BLOCK):  # depends on data
        i = start + tl.arange(0, BLOCK)
        total += tl.load(x + row * pitch + i, i < length, 0.0)
    tl.store(y + row, tl.sum(total))


@triton.jit
def copy(x, y, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i))


@triton.jit
def embed(table, ids, y, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    rows, cols = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), tl.arange(0, WIDTH)[None, :]
    tl.store(y + rows[:, None] * WIDTH + cols, tl.load(table + tl.load(ids + rows)[:, None] * WIDTH + cols))


@tl.core.extern
def nonesuch(x, _semantic=None):
    """A function of a library that the importer will never know."""
    symbols = {(tl.float32,): ("nonesuch", tl.float32)}
    return tl.core.extern_elementwise("", "", [x], symbols, is_pure=True, _semantic=_semantic)


@triton.jit
def apply_nonesuch(x):
    return nonesuch(x)  # cannot be imported


@triton.jit
def ramp(BLOCK: tl.constexpr):
    return tl.arange(0, BLOCK)  # cannot be compiled


@triton.jit
def fragile(x, y, BLOCK: tl.constexpr):
    """A block of 64 cannot be imported, one of 24 cannot be compiled, and one of 8 is ruled out."""
    tl.static_assert(BLOCK != 8)
    i = tl.program_id(0) * BLOCK + ramp(BLOCK)  # calls ramp
    values = tl.load(x + i)
    if BLOCK == 64:
        values = apply_nonesuch(values)  # calls apply_nonesuch
    tl.store(y + i, values)


def place_of(text):
    """A pattern for `FILE:LINE` of the first line of this file that has `text`."""
    lines = Path(__file__).read_text().splitlines()
    return re.escape(f"{__file__}:{next(i + 1 for i, line in enumerate(lines) if text in line)}")


def blocks(*sides, **options):
    return [triton.Config({"BLOCK": side}, **options) for side in sides]


def blocks_grid(meta):
    return (triton.cdiv(1 << 24, meta["BLOCK"]),)


def descriptors(side):
    """Arguments of `described_matmul`, on real arrays of ones."""
    layout = {"shape": [side, side], "strides": [side, 1]}
    bases = [np.ones((side, side), np.float16) for _ in range(3)]
    return [*(SimpleNamespace(base=base, block_shape=[1, 1], **layout) for base in bases), side]


def set_blocks(args):
    for name, sides in {"a": ("BM", "BK"), "b": ("BN", "BK"), "c": ("BM", "BN")}.items():
        args[name].block_shape[:] = [args[side] for side in sides]


def described_grid(meta):
    return meta["K"] // meta["BM"], meta["K"] // meta["BN"]


def matmul_config(m, n, k, stages=3, warps=4, **options):
    tiles = {"BLOCK_SIZE_M": m, "BLOCK_SIZE_N": n, "BLOCK_SIZE_K": k, "GROUP_SIZE_M": 8}
    return triton.Config(tiles, num_stages=stages, num_warps=warps, **options)


def matmul_arguments(m, n, k, dtype=tl.float16):
    return [*[triton.MockTensor(dtype)] * 3, m, n, k, k, 1, n, 1, n, 1]


def matmul_grid(meta):
    return (triton.cdiv(meta["M"], meta["BLOCK_SIZE_M"]) * triton.cdiv(meta["N"], meta["BLOCK_SIZE_N"]),)


def attention_arguments(batch, heads, length, width, causal):
    tensors = [triton.MockTensor(tl.float32), *[triton.MockTensor(tl.float16)] * 4]
    strides = [heads * length * width, length * width, width, 1]
    return [*tensors, width**-0.5, *strides, batch, heads, length, width, causal]


def attention_grid(meta):
    return triton.cdiv(meta["N_CTX"], meta["BLOCK_M"]), meta["Z"] * meta["H"]
