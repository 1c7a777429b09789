"""Uses each name of release 0.1. It must pass, unchanged, with every later release."""

import math

import pytest
import triton
import triton.language as tl

import tcosim

chip = tcosim.Chip.load(name="a100-sxm4-80gb", changes={"clock": "1.2 GHz"})
assert tcosim.Chip.parse(text="name: mine\nbase: l4", file_name="mine.yaml").name == "mine"
kernel = tcosim.Kernel.load(name="gemm", arguments={})
assert tcosim.Kernel.parse(text=kernel.text, file_name="gemm.tile", arguments={}).name == kernel.name
assert {"m", "n", "k"} <= set(kernel.sizes)
with pytest.raises(tcosim.Error):
    tcosim.Chip.load("nonesuch")

small = {"m": 64, "n": 64, "k": 64}
gemm = tcosim.Problem(chip=chip, kernel=kernel, sizes=small, dtype="fp16", software="triton", sustained=True)
gemm = gemm.with_sizes(sizes={"m": 2048, "n": 2048, "k": 2048})
pins = {"tile_m": 128, "tile_n": 128, "tile_k": 64, "split_k": 1}
[(schedule, best)] = gemm.best(count=1, pins=pins)
assert isinstance(best, tcosim.Estimate)
assert list(schedule) == gemm.knobs
for estimate in best, gemm.estimate_batch(schedules=gemm.legal(pins=pins))[0]:
    assert (estimate.fits, estimate.misfit) == (True, "")
    assert estimate.seconds >= best.seconds > 2 * 2048**3 / 312e12
    assert all([estimate.joules, estimate.bound, estimate.scratchpad_bytes, estimate.register_bytes])
assert gemm.estimate(schedule=schedule | {"stages": 16}).misfit == "scratchpad"
assert gemm.why_not(schedule=schedule | {"stages": 16})

run = tcosim.run(
    chip="l4",
    model="lstm",
    task="infer",
    chips=1,
    dtype="fp16",
    software=None,
    engine="fast",
    changes={"clock": "1 GHz"},
    arguments={"batch": 4},
)
assert isinstance(run, tcosim.Report)
assert math.isclose(sum(row["time_us"] for row in run), run.json["time_us"], rel_tol=1e-4)
[cost] = tcosim.cost(chip="tpu-v5e", datacenter=None, changes={"volume": 10_000})
assert cost["tco_usd"] > cost["capex_usd"] > 0
assert len(tcosim.sweep(study="study.yaml", out="results", jobs=1)) == 4


@triton.jit
def double(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 2 * tl.load(x + at, at < n), at < n)


configs = [triton.Config({"BLOCK": side}) for side in (32, 1024)]
ranking = tcosim.triton.rank(
    chip="l4",
    kernel=double,
    arguments=["*fp32", 1 << 20],
    grid=lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),),
    configs=configs,
    trips=[],
    software="triton",
)
assert [config for config, _ in ranking] == configs[::-1]

hooks = tcosim.triton.prune_configs_by(
    chip="a100-sxm4-80gb",
    kernel="gemm",
    top_k=1,
    names={"m": "rows"},
    values={"k": 4096},
    dtype="fp16",
    software="triton",
)
configs = [triton.Config({"BM": side, "BN": side, "BK": 32}) for side in (16, 128)]
assert hooks["early_config_prune"](configs, {"rows": 4096, "N": 4096}) == configs[1:]
assert callable(hooks["perf_model"])
