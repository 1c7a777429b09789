// A looser limit or more of a resource is never worse, but through the mechanisms that docs/timing.md
// states under "More is never worse".

#include <random>

#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

/// Searches stop within this of their best, and a larger SRAM takes a few cycles more.
constexpr double slack = 1.02;

const std::vector<std::string> simt_chips{"a100-sxm4-80gb", "h100-sxm5", "l40s", "mi300x", "t4"};
const std::vector<std::string> systolic_chips{"tpu-v4", "tpu-v4i", "tpu-v5e", "tpu-v6e", "trainium2"};
const std::vector<std::string> common_keys{"core.matrix.count",
                                           "core.scratchpad.size",
                                           "core.scratchpad.bytes_per_cycle",
                                           "core.dma.load_bytes_per_cycle",
                                           "core.dma.store_bytes_per_cycle",
                                           "on_chip.size",
                                           "on_chip.bytes_per_cycle_per_core",
                                           "dram.bandwidth",
                                           "dram.size",
                                           "links.bandwidth",
                                           "clock"};
const std::vector<std::string> simt_keys{"core.registers.size", "core.max_warps", "core.max_blocks",
                                         "core.lanes"};
const std::vector<std::string> systolic_keys{"core.vector.alus", "core.matrix.weight_rows_per_cycle"};

/// Random cases. It uses only the generator's own numbers, which are the same in every standard library.
class Monotonic : public testing::Test {
 protected:
  template <class List>
  auto any_of(const List& list) {
    return list[random_() % list.size()];
  }
  /// Spread evenly over the orders of magnitude.
  int between(double low, double high) {
    return static_cast<int>(low * std::pow(high / low, static_cast<double>(random_() % 1000) / 1000));
  }

  /// A chip, and a setting that gives it more of one resource.
  std::pair<std::string, std::string> any_upgrade() {
    const bool is_simt = random_() % 2 == 0;
    const std::string name = any_of(is_simt ? simt_chips : systolic_chips);
    const std::string path = any_of(random_() % 4 > 0 ? common_keys : is_simt ? simt_keys : systolic_keys);
    const double factor = path == "clock" ? 1.1
                                          : any_of(path.ends_with(".size") ? std::array{1.25, 1.5, 4.0}
                                                                           : std::array{2.0, 2.0, 4.0});
    hardware::Chip copy = chip(name).chip;
    const std::string value = hardware::chip_keys(copy).find({path}).value();
    const std::size_t space = std::min(value.find(' '), value.size());
    const double now = std::stod(replace_all(value.substr(0, space), ",", ""));
    return {name, fmt::format("{}={}{}", path, now > 0 ? now * factor : 64, value.substr(space))};
  }

  std::string any_inference() {
    return fmt::format("model={},chips=1", any_of(std::array{"resnet-50", "bert-base,sequence=128",
                                                             "vit-base", "lstm", "stand-in-mlp0"}));
  }

  std::string any_serving() {
    const char* model = any_of(std::array{"llama-3.2-1b", "qwen3-0.6b"});
    const int prompt = between(32, 4000);
    const int output = between(8, 1000);
    return fmt::format("model={},chips=1,prompt_tokens={},output_tokens={}", model, prompt, output);
  }

  /// Work each second, or 0 if it is infeasible. The TDP is out of reach, since the power cap may cost speed.
  static double perf(const std::string& name, const std::string& keys, const std::string& change = "") {
    double found = 0;
    failure_of<InfeasibleError>([&] {
      const workload::Job work = job(keys);
      const hardware::ChipDescription design = chip(name, change);
      hardware::Silicon silicon(design);
      silicon.machine.tdp = Watts{1e9};
      const system::Devices devices{
          std::make_shared<system::Device>(design, silicon, work, 1, system::Workspace{})};
      found = system::deploy(work, devices).or_throw().outcome().perf;
    });
    return found;
  }

  std::mt19937_64 random_{16};
};

TEST_F(Monotonic, MoreOfAResourceSlowsNoKernel) {
  for (int round = 0; round < 200; ++round) {
    const auto [name, change] = any_upgrade();
    const int m = between(1, 8192);
    const int n = between(64, 16384);
    const int k = between(64, 16384);
    const auto [kernel, sizes] = any_of(std::to_array<std::pair<std::string, std::string>>(
        {{"gemm", fmt::format("m={},n={},k={}", m, n, k)},
         {"gemm", fmt::format("m={},n={},k={}", 1 + m / 256, n, k)},
         {"attention_decode",
          fmt::format("batch={},heads=32,kv_heads=8,kv_length={},head_dim=128", 1 + m / 64, n)},
         {"attention_prefill",
          fmt::format("heads=32,kv_heads=8,q_length={0},kv_length={0},head_dim=128", 64 + m)},
         {"rms_norm", fmt::format("m={},n={}", m, n)}}));
    const auto time = [&, chip = name, op = kernel, shape = sizes](const std::string& changes) {
      return map_kernel(engine::catalogue_kernel(op), machine(chip, changes), shape).estimate.time;
    };
    EXPECT_LE(time(change) / time(""), slack)
        << kernel << " " << sizes << " on " << name << " with " << change;
  }
}

TEST_F(Monotonic, MoreOfAResourceSlowsNoWorkload) {
  for (int round = 0; round < 12; ++round) {
    const auto [name, change] = any_upgrade();
    const std::string keys =
        any_of(std::array{any_inference(), any_inference() + ",slo.latency=10 ms", any_serving(),
                          any_serving() + ",slo.tpot=20 ms,slo.ttft=1 s",
                          std::string("model=qwen3-0.6b,task=train,sequence=512,batch=64,chips=2")});
    EXPECT_LE(perf(name, keys), slack * perf(name, keys, change))
        << keys << " on " << name << " with " << change;
  }
}

TEST_F(Monotonic, ALooserLatencyTargetNeverGivesFewerSamples) {
  for (int round = 0; round < 3; ++round) {
    const std::string name = any_upgrade().first;
    const std::string keys = any_inference();
    double before = 0;
    for (int microseconds = between(300, 1000); microseconds < 1e6; microseconds *= 5) {
      const double now = perf(name, fmt::format("{},slo.latency={} us", keys, microseconds));
      EXPECT_GE(now, before) << keys << " on " << name << " within " << microseconds << " us";
      before = now;
    }
    EXPECT_GE(perf(name, keys), before) << keys << " on " << name;
  }
}

TEST_F(Monotonic, ALevelStretchOfThroughputHidesNoBetterLoad) {
  const std::string keys =
      "model=llama-3.2-1b,chips=1,prompt_tokens=128,output_tokens=32,slo.ttft=500 ms,slo.tpot=";
  EXPECT_GE(slack * Deployed("mi300x", keys + "200 ms")->perf, Deployed("mi300x", keys + "100 ms")->perf);
}

TEST_F(Monotonic, LooserServingTargetsNeverGiveFewerTokens) {
  for (int round = 0; round < 4; ++round) {
    const std::string name = any_upgrade().first;
    const std::string keys = any_serving() + any_of(std::array{"", ",software=vllm"});
    std::array targets{between(50, 500), between(2, 10)};
    double before = 0;
    for (int step = 0; step < 5; ++step, targets[random_() % 2] *= 4) {
      const std::string within =
          fmt::format("{},slo.ttft={} ms,slo.tpot={} ms", keys, targets[0], targets[1]);
      const double now = perf(name, within);
      EXPECT_GE(slack * now, before) << within << " on " << name;
      before = now;
    }
    // With no target the loop is closed, and its prompts share fewer iterations with decodes.
    EXPECT_GE(1.06 * perf(name, keys), before) << keys << " on " << name;
  }
}

}  // namespace
}  // namespace tcosim::test
