// Uses each name that release 0.2 adds. It must build and pass, unchanged, against every later release.

#include <cstdio>

#include <tcosim/api/problem.hpp>

namespace {

using namespace tcosim::api;

Estimate gemm_with(std::int64_t max_registers) {
  const Problem gemm(Chip::load("a100-sxm4-80gb"), Kernel::load("gemm"),
                     {{"m", 2048}, {"n", 2048}, {"k", 2048}},
                     Options{.dtype = "fp16", .software = "triton", .max_registers = max_registers});
  return gemm.estimate(gemm.schedule(
      {{"tile_m", 64}, {"tile_n", 128}, {"tile_k", 32}, {"split_k", 1}, {"stages", 2}, {"warps", 4}}));
}

}  // namespace

int main() {
  try {
    // Each thread's accumulators alone take 64 registers.
    const Estimate capped = gemm_with(64);
    if (!capped.fits() || capped.spilled_bytes <= gemm_with(0).spilled_bytes)
      throw Error("a cap on registers must make the compiler spill");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
