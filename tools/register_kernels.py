"""Triton kernels that `tools/registers` compiles, beside those of the Python tests."""

import triton
import triton.language as tl


@triton.jit
def linear(x, w, bias, y, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, GELU: tl.constexpr):
    """y = x w' + bias, with no masks in the loop."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    left = x + rows[:, None] * K + depth[None, :]
    right = w + cols[None, :] * K + depth[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += BK
        right += BK
    if GELU:
        total += tl.load(bias + cols)[None, :].to(tl.float32)
        total *= tl.sigmoid(1.702 * total)
    inside = (rows[:, None] < M) & (cols[None, :] < N)
    tl.store(y + rows[:, None] * N + cols[None, :], total.to(y.dtype.element_ty), inside)


@triton.jit
def gated(x, gate, up, y, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """y = silu(x gate) * (x up), with two accumulators."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    first = tl.zeros((BM, BN), tl.float32)
    second = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        depth = start + tl.arange(0, BK)
        tile = tl.load(x + rows[:, None] * K + depth[None, :], rows[:, None] < M, 0.0)
        first = tl.dot(tile, tl.load(gate + depth[:, None] * N + cols[None, :]), first)
        second = tl.dot(tile, tl.load(up + depth[:, None] * N + cols[None, :]), second)
    result = first * tl.sigmoid(first) * second
    tl.store(y + rows[:, None] * N + cols[None, :], result.to(y.dtype.element_ty), rows[:, None] < M)


@triton.jit
def dequantising(x, w, scales, y, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A matmul with int8 weights, which are converted before each product."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        depth = start + tl.arange(0, BK)
        left = tl.load(x + rows[:, None] * K + depth[None, :], rows[:, None] < M, 0.0)
        right = tl.load(w + depth[:, None] * N + cols[None, :])
        total = tl.dot(left, right.to(tl.float16), total)
    total *= tl.load(scales + cols)[None, :]
    tl.store(y + rows[:, None] * N + cols[None, :], total.to(tl.float16), rows[:, None] < M)


@triton.jit
def biased_attention(Q, K, V, Out, scale, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """Attention with ALiBi, from tensors of pointers, with a mask on every load."""
    base = tl.program_id(1) * length * D
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    width = tl.arange(0, D)
    queries = tl.load(Q + base + rows[:, None] * D + width[None, :], rows[:, None] < length, 0.0)
    peak = tl.full([BM], -1e30, tl.float32)
    weight = tl.zeros([BM], tl.float32)
    total = tl.zeros([BM, D], tl.float32)
    for start in range(0, length, BN):
        cols = start + tl.arange(0, BN)
        keys = tl.load(K + base + cols[None, :] * D + width[:, None], cols[None, :] < length, 0.0)
        scores = tl.dot(queries, keys) * scale + 0.01 * cols[None, :].to(tl.float32)
        higher = tl.maximum(peak, tl.max(scores, 1))
        shares = tl.exp(scores - higher[:, None])
        fade = tl.exp(peak - higher)
        weight = weight * fade + tl.sum(shares, 1)
        values = tl.load(V + base + cols[:, None] * D + width[None, :], cols[:, None] < length, 0.0)
        total = tl.dot(shares.to(values.dtype), values, total * fade[:, None])
        peak = higher
    result = (total / weight[:, None]).to(Out.dtype.element_ty)
    tl.store(Out + base + rows[:, None] * D + width[None, :], result, rows[:, None] < length)


@triton.jit
def attention_backward(
    Q, K, V, dO, dK, dV, sums, deltas, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    """The gradients of one tile of keys and values."""
    base = tl.program_id(1) * length
    width = tl.arange(0, D)
    own = (base + tl.program_id(0) * BN + tl.arange(0, BN))[:, None] * D + width[None, :]
    keys = tl.load(K + own)
    values = tl.load(V + own)
    d_keys = tl.zeros([BN, D], tl.float32)
    d_values = tl.zeros([BN, D], tl.float32)
    for start in range(0, length, BM):
        rows = base + start + tl.arange(0, BM)
        queries = tl.load(Q + rows[None, :] * D + width[:, None])
        shares = tl.math.exp2(tl.dot(keys, queries) - tl.load(sums + rows)[None, :])
        d_out = tl.load(dO + rows[:, None] * D + width[None, :])
        d_values = tl.dot(shares.to(tl.float16), d_out, d_values)
        d_scores = shares * (tl.dot(values, tl.trans(d_out)) - tl.load(deltas + rows)[None, :])
        d_keys = tl.dot(d_scores.to(tl.float16), tl.trans(queries), d_keys)
    tl.store(dK + own, d_keys.to(tl.float16))
    tl.store(dV + own, d_values.to(tl.float16))


@triton.jit
def rms_norm(x, residual, gain, y, N, BLOCK: tl.constexpr):
    """Adds a residual, and normalises a whole row at once."""
    i = tl.arange(0, BLOCK)
    at = tl.program_id(0) * N + i
    row = tl.load(x + at, i < N, 0.0).to(tl.float32) + tl.load(residual + at, i < N, 0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(row * row) / N + 1e-6)
    tl.store(y + at, (row * scale * tl.load(gain + i, i < N).to(tl.float32)).to(y.dtype.element_ty), i < N)


@triton.jit
def swiglu(gate, up, y, N, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(gate + i, i < N).to(tl.float32)
    tl.store(y + i, (x * tl.sigmoid(x) * tl.load(up + i, i < N)).to(y.dtype.element_ty), i < N)


@triton.jit
def column_sums(x, y, M, N, BM: tl.constexpr, BN: tl.constexpr):
    cols = tl.program_id(0) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, M, BM):
        rows = start + tl.arange(0, BM)
        total += tl.load(x + rows[:, None] * N + cols[None, :], rows[:, None] < M, 0.0)
    tl.store(y + cols, tl.sum(total, 0))


@triton.jit
def cross_entropy(logits, gradients, losses, N, BLOCK: tl.constexpr):
    """The log-sum-exp of a row, found online, and then its softmax."""
    base = tl.program_id(0) * N
    peak = -1e30
    total = 0.0
    for start in range(0, N, BLOCK):
        i = start + tl.arange(0, BLOCK)
        x = tl.load(logits + base + i, i < N, -1e4).to(tl.float32)
        higher = tl.maximum(peak, tl.max(x))
        total = total * tl.exp(peak - higher) + tl.sum(tl.exp(x - higher))
        peak = higher
    tl.store(losses + tl.program_id(0), peak + tl.log(total))
    for start in range(0, N, BLOCK):
        i = start + tl.arange(0, BLOCK)
        x = tl.load(logits + base + i, i < N, -1e4).to(tl.float32)
        tl.store(gradients + base + i, (tl.exp(x - peak) / total).to(tl.float16), i < N)


@triton.jit
def norm_backward(x, d_y, gain, d_x, N, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    at = tl.program_id(0) * N + i
    row = tl.load(x + at, i < N, 0.0).to(tl.float32)
    scaled = tl.load(d_y + at, i < N, 0.0).to(tl.float32) * tl.load(gain + i, i < N, 0.0).to(tl.float32)
    tl.store(d_x + at, (scaled - row * (tl.sum(row * scaled) / N)).to(tl.float16), i < N)
