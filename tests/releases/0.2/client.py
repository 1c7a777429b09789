"""Uses each name that release 0.2 adds. It must pass, unchanged, with every later release."""

import math
import pickle
from pathlib import Path

import pytest
import triton
import triton.language as tl

import tcosim

chip = tcosim.Chip.load("a100-sxm4-80gb")
sizes = {"m": 2048, "n": 2048, "k": 2048}
gemm = tcosim.Problem(chip, tcosim.Kernel.load("gemm"), sizes, software="triton", max_registers=64)
schedule = {"tile_m": 64, "tile_n": 128, "tile_k": 32, "split_k": 1, "stages": 2, "warps": 4}
# Each thread's accumulators alone take 64 registers.
assert pickle.loads(pickle.dumps(gemm.estimate(schedule))).spilled_bytes > 0
assert gemm.estimate_batch(gemm.legal(schedule))[0].spilled_bytes > 0

tcosim.sweep("work.yaml", out="results")
Path("results/ranking.csv").write_text("my notes\n")
with pytest.raises(tcosim.Error):
    tcosim.sweep("work.yaml", out="results")
assert len(tcosim.sweep("work.yaml", out="results", force=True)) == 2


@triton.jit
def sum_rows(table, rows, counts, out, BLOCK: tl.constexpr):
    bag = tl.program_id(0)
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32)
    for i in range(tl.load(counts + bag)):
        total += tl.load(table + tl.load(rows + bag * 64 + i) * 1024 + cols)
    tl.store(out + bag * 1024 + cols, total)


configs = [triton.Config({"BLOCK": 256}, num_ctas=2), triton.Config({"BLOCK": 256}, maxnreg=128)]
with pytest.warns(RuntimeWarning):
    [(_, estimate), (config, unjudged)] = tcosim.triton.rank(
        "h100-sxm5",
        sum_rows,
        {"table": "*fp32", "rows": "*i32", "counts": "*i32", "out": "*fp32"},
        grid=(512, 4),
        configs=configs,
        trips=lambda arguments: [16],
        sizes={"table_rows": 4096},
    )
assert estimate.fits
assert config is configs[0]
assert isinstance(unjudged, tcosim.triton.Unjudged)
assert unjudged.fits is None
assert unjudged.reason
assert math.isnan(unjudged.seconds)

hooks = tcosim.triton.prune_configs_by("h100-sxm5", trips=[16], sizes={"table_rows": 4096})
assert callable(hooks["early_config_prune"])
