#include <regex>

#include "helpers/command.hpp"
#include "helpers/job.hpp"
#include "tcosim/system/network/collective.hpp"

namespace tcosim::test {
namespace {

double number(const std::string& line, const char* field) { return ask(line)[field].get<double>(); }
double tco(const std::string& chip) { return number("cost --chip " + chip, "tco_usd"); }

TEST(SramOnly, AModelSpreadsOverHundredsOfChips) {
  const Json run =
      ask("run --chip groq-v1 --model llama-2-70b --arg "
          "weights=int8,chips=576,batch=1,prompt_tokens=550,output_tokens=150");
  // Its service gives 185 tokens/s, and reading each layer's weights on 64 chips alone would allow 9,000.
  EXPECT_THAT(1000 / run["tpot_ms"].get<double>(), between(185, 900));
  EXPECT_LE(run["memory_bytes"], 216 << 20);
  EXPECT_THAT(run.dump(), HasSubstr("Only makers' figures stand behind the model of SRAM-only chips"));
  expect_refusal("run --chip groq-v1 --model llama-3-8b --chips 8", 3, "216 MiB are usable");
  expect_refusal("cost --chip tpu-v5e --set dram.size=0B", 2, "add 'on_chip.size'");
  expect_refusal("kernel gemm --chip groq-v1 --dtype int8 --arg m=8,n=320,k=320 --engine detailed", 2,
                 "a chip with no DRAM");
}

TEST(SramOnly, ItsMemoryKeepsPaceWithItsClock) {
  const auto cycles = [](const char* clock) {
    const hardware::Machine target =
        machine("groq-v1", fmt::format("clock={},launch=0 us,on_chip.bytes_per_cycle_per_core=512", clock));
    return map_kernel(engine::catalogue_kernel("elementwise"), target, "m=1024,n=5120,inputs=1").estimate;
  };
  EXPECT_EQ(cycles("900 MHz").bottleneck, engine::Bottleneck::Sram);
  EXPECT_NEAR(cycles("450 MHz").cycles / cycles("900 MHz").cycles, 1, 1e-6);
  EXPECT_NEAR(cycles("900 MHz").cycles / (2 * 2 * 1024 * 5120 / 512.0), 1, 0.03);
}

TEST(SramOnly, AWaferNeedsSpareCoresAndIsPaidForWhole) {
  const TempFolder folder;
  const std::string wafer = folder.write(
      "wafer.yaml", R"({process: 5 nm, clock: 0.9 GHz, cores: 50000, spare_cores: 2000, wafer_scale: true,
    core: {style: systolic, matrix: {count: 1, rows: 8, cols: 8, rate.fp16: 1}, vector.lanes: 8, scratchpad: {size: 32 KiB, bytes_per_cycle: 64},
           dma: {load_bytes_per_cycle: 32, store_bytes_per_cycle: 16}},
    mesh.bytes_per_cycle: 8, dram.size: 0 B, on_chip: {size: 24 GiB, bytes_per_cycle_per_core: 32}, host.chips: 1, volume: 1000})");
  const Json cost = ask("cost --chip " + wafer);
  EXPECT_THAT(cost["die_area_mm2"].get<double>(), between(20'000, 46'225));
  EXPECT_THAT(cost.dump(), HasSubstr("1 whole wafer"));
  EXPECT_GT(cost["yield"], 0.9);
  expect_refusal("cost --chip " + wafer + " --set spare_cores=3", 3, "but only 3 spare cores");
  expect_refusal("cost --chip " + wafer + " --set wafer_scale=false", 3, "over the reticle");
  expect_refusal("cost --chip " + wafer + " --set on_chip.size=90GiB", 3, "over the wafer");
  EXPECT_LT(number("kernel gemm --dtype fp16 --arg m=1,n=16384,k=16384 --chip " + wafer, "time_us"), 30);
}

const std::string host_memory =
    " --set far_memory.type=ddr5,far_memory.size=512GiB,far_memory.bandwidth=50GB/s,far_memory.on_host=true";

TEST(FarMemory, DenseWeightsThatDoNotFitAreStreamedForEachToken) {
  const std::string run = "run --chip l40s --model llama-3.1-70b --arg chips=1,batch=1,software=ideal";
  expect_refusal(run, 3, "usable");
  const Json spilled = ask(run + host_memory);
  // The embedding table spills too, but only a row of it is read.
  const double streamed = spilled["far_memory_bytes"].get<double>() - 128256 * 8192 * 2;
  EXPECT_NEAR(spilled["tpot_ms"].get<double>() / (streamed / 40e9 * 1000), 1, 0.01);
  expect_refusal(run + replace_all(host_memory, "512GiB", "16GiB"), 3, "less 16 GiB in far memory");
}

TEST(FarMemory, OnlyTheExpertsThatATokenPicksAreFetched) {
  const auto run = [](int batch) {
    return ask(fmt::format("run --chip l40s --model qwen3-235b-a22b --arg "
                           "chips=1,software=ideal,prompt_tokens=8,output_tokens=200,batch={}",
                           batch) +
               host_memory);
  };
  const double all_ms = (run(1)["far_memory_bytes"].get<double>() - 151936 * 4096 * 2) / 40e9 * 1000;
  EXPECT_NEAR(run(1)["tpot_ms"].get<double>() / all_ms, 8.0 / 128, 0.01);
  EXPECT_NEAR(run(128)["tpot_ms"].get<double>() / all_ms, 1, 0.03);
}

TEST(FarMemory, TheKvCacheOverflowsIntoDramButNotIntoFlash) {
  const std::string run =
      "run --chip l4 --model llama-3-8b --arg "
      "chips=1,software=ideal,batch=64,prompt_tokens=3000,output_tokens=2000";
  const Json spilled = ask(run + host_memory);
  EXPECT_NEAR(spilled["tpot_ms"].get<double>() / (spilled["far_memory_bytes"].get<double>() / 40e9 * 1000), 1,
              0.1);
  expect_refusal(run + " --set far_memory.type=flash,far_memory.size=8000GiB,far_memory.bandwidth=28GB/s", 3,
                 "KV cache");
  const std::string small = "run --chip l4 --model llama-3-8b --arg chips=1,batch=4";
  EXPECT_DOUBLE_EQ(number(small + host_memory, "tpot_ms"), number(small, "tpot_ms"));
}

TEST(FarMemory, ThePrefixCacheSpillsThere) {
  // Forty documents of 8,192 tokens, asked about in turn, take 40 GiB of KV cache.
  std::string trace;
  for (int request = 0; request < 120; ++request) {
    Json ids = Json::array();
    for (int block = 0; block < 16; ++block) ids.push_back(request % 40 * 16 + block);
    trace +=
        Json{{"timestamp", request * 5000}, {"input_length", 8192}, {"output_length", 2}, {"hash_ids", ids}}
            .dump() +
        '\n';
  }
  const TempFolder folder;
  const std::string run =
      "run --chip l4 --model llama-3-8b --arg chips=1,software=ideal,trace=" + folder.write("t.jsonl", trace);
  const std::string flash = " --set far_memory.type=flash,far_memory.bandwidth=28GB/s,far_memory.size=";
  const double recomputed = number(run, "ttft_ms");
  EXPECT_THAT(number(run + host_memory, "ttft_ms") / recomputed, between(0.33, 0.4));
  EXPECT_THAT(number(run + flash + "56000GiB", "ttft_ms") / recomputed, between(0.33, 0.45));
  // A small drive wears out at a tenth of this rate of writes, so most blocks are dropped.
  EXPECT_GT(number(run + flash + "1500GiB", "ttft_ms") / recomputed, 0.85);
}

TEST(FarMemory, TheHostsCostsItsMarketPriceAndTheChipsOwnNeedsDieEdge) {
  EXPECT_THAT(call("cost --chip l40s" + host_memory).out, HasSubstr("far memory on the host"));
  EXPECT_THAT(tco("l40s" + host_memory) - tco("l40s"), between(512 * 2.4, 512 * 2.4 * 1.6));
  expect_refusal(
      "cost --chip tpu-v5e --set "
      "far_memory.type=lpddr5x,far_memory.size=512GiB,far_memory.bandwidth=1200GB/s",
      3, "far memory of lpddr5x");
  expect_refusal("cost --chip h100-sxm5 --set far_memory.size=512GiB", 2, "missing far_memory.type");
}

TEST(StackedDram, IsLimitedByTheDiesAreaAndItsHeat) {
  const std::string stacked = "cost --chip tpu-v5e --set dram.type=stacked-dram,";
  const Json cost = ask(stacked + "dram.size=48GiB,dram.bandwidth=2TB/s");
  EXPECT_NEAR(cost["die_area_mm2"].get<double>(), 600, 1e-6);
  EXPECT_THAT(call(stacked + "dram.size=48GiB,dram.bandwidth=2TB/s").out,
              HasSubstr("0.97 yield ^ -6 devices"));
  expect_refusal(stacked + "dram.size=96GiB", 3, "cover 1200 mm2");
  expect_refusal(stacked + "dram.size=16GiB,tdp=400W", 3, "can be cooled through stacked-dram");
  EXPECT_LT(machine("tpu-v5e", "dram.type=stacked-dram").energy.dram.value,
            machine("tpu-v5e").energy.dram.value / 5);
}

TEST(Prefetch, HidesLaunchesAndCollectivesButNeverBeatsTheDram) {
  const std::string run = "run --chip h100-sxm5 --model llama-3-8b --arg chips=2,tensor_parallel=2,batch=1";
  const Json ahead = ask(run + " --set dram.prefetch_buffer=32MiB");
  EXPECT_LT(ahead["tpot_ms"].get<double>(), 0.9 * number(run, "tpot_ms"));
  EXPECT_GT(ahead["tpot_ms"].get<double>(), 7.5e9 / 3.35e12 * 1000);
}

TEST(CoreMesh, MulticastReadsAnOperandOnceForARowOfCores) {
  const std::string gemm =
      "kernel gemm --chip wormhole-n150 --arg m=2048,n=2048,k=2048 --schedule "
      "tile_m=256,tile_n=256,tile_k=64,split_k=1 --set cores=64";
  constexpr double matrix = 2048 * 2048 * 2;
  EXPECT_DOUBLE_EQ(number(gemm, "dram_bytes"), 3 * matrix);
  EXPECT_DOUBLE_EQ(number(gemm + ",mesh.bytes_per_cycle=0", "dram_bytes"), 17 * matrix);
  // Each core takes 2 MiB over (16/3 + 7) / 8 links, and sends 128 KiB over 16/3, on four links of a byte a
  // cycle.
  EXPECT_NEAR(number(gemm + ",mesh.bytes_per_cycle=1", "time_us"),
              (0x1p21 * 37 / 24 + 0x1p17 * 16 / 3) / 4 / 1000, 60);
  EXPECT_GT(tco("wormhole-n150 --set mesh.bytes_per_cycle=64"), tco("wormhole-n150"));
}

TEST(CoreMesh, ResultsStayInTheScratchpadsAndControlSuitsASmallCore) {
  const std::string run = "run --chip wormhole-n150 --model resnet-50 --arg dtype=fp8,chips=1,batch=4";
  // Its activations are 80 MB, which would take 4 ms at this bandwidth.
  EXPECT_LT(number(run + " --set dram.bandwidth=20GB/s", "latency_ms"), 1.5);
  const hardware::Silicon silicon(chip("wormhole-n150"));
  EXPECT_LT(silicon.blocks.areas[hardware::Block::Control].value / 80, 2.5);
  EXPECT_NEAR(1000 / number("run --chip wormhole-n150 --model llama-3.1-8b --arg "
                            "weights=q8_0,chips=1,batch=32,prompt_tokens=128,output_tokens=128",
                            "tpot_ms"),
              26, 4);
}

TEST(Chiplets, CrossingCostsLatencyAndBandwidth) {
  const Seconds alone = machine("tpu-v5e").chip.memory.dram().latency;
  EXPECT_NEAR((machine("tpu-v5e", "dies=4").chip.memory.dram().latency - alone).value, 2 * 1.25 * 50e-9,
              1e-15);
  EXPECT_EQ(machine("b200").chip.memory.dram(), chip("b200").chip.memory.dram());
  const auto time = [](const std::string& changes) {
    return number("kernel elementwise --arg n=100000000,inputs=1 --chip h100-sxm5 --set " + changes,
                  "time_us");
  };
  EXPECT_LT(time("dies=2"), time("dies=16"));
  // A quarter of the 400 MB goes each way.
  EXPECT_NEAR(time("dies=2,die_link.bandwidth=100GB/s") / 1000, 1, 0.05);
  expect_refusal("cost --chip h100-sxm5 --set dies=4,die_link.bandwidth=20TB/s", 3, "between them");
}

Seconds collective(engine::CollectiveOp op, const std::string& name, const std::string& changes,
                   std::int64_t ranks, double bytes) {
  const hardware::ChipDescription design = chip(name, changes + ",launch=0 us,dram.bandwidth=1000 TB/s");
  return system::collective_time({op, ranks, Bytes{bytes}}, hardware::Silicon(design).machine.chip,
                                 engine::SuitedSoftware(nullptr, design.chip).collectives)
      .or_throw();
}

TEST(Fabrics, TiersFollowFromTheRadixAndTheDomain) {
  const auto latency = [](std::int64_t ranks) {
    return collective(engine::CollectiveOp::AllToAll, "h100-sxm5", "links.domain=100000", ranks, 1).value *
           1e6;
  };
  EXPECT_NEAR(latency(73) - latency(72), 0.6, 1e-3);
  EXPECT_NEAR(latency(2593) - latency(2592), 0.6, 1e-3);
  const auto cost = [](int domain, const char* field) {
    return number(fmt::format("cost --chip h100-sxm5 --set links.domain={}", domain), field);
  };
  // 450 GB/s through four more ports at $2, and four optical ends at $8, each of which takes 10 pJ/bit.
  EXPECT_NEAR(cost(4096, "capex_usd") - cost(72, "capex_usd"), 450 * (4 * 2 + 4 * 8), 1e-6);
  EXPECT_NEAR(cost(4096, "system_tdp_w") - cost(72, "system_tdp_w"), 8 * 36, 1e-6);
  EXPECT_GT(tco("h100-sxm5 --set links.radix=144"), tco("h100-sxm5"));
  expect_refusal("cost --chip h100-sxm5 --set links.radix=1024", 3, "of the largest");
}

TEST(Fabrics, DetoursOversubscriptionAndALongTorusSlowAnAllToAll) {
  const auto time = [](const char* name, const std::string& changes, std::int64_t ranks) {
    return collective(engine::CollectiveOp::AllToAll, name, changes, ranks, 1e10);
  };
  // With seven links, 7 peers are one hop away, 42 two and 14 three.
  EXPECT_NEAR(time("mi300x", "links.domain=64", 64) / time("mi300x", "links.domain=8", 8),
              133.0 / 63 * (63.0 / 64) / (7.0 / 8), 0.02);
  // A leaf of 72 ports has 54 chips, so 3 in 4 of the 216 lie beyond it.
  EXPECT_NEAR(time("l4", "network.oversubscription=3", 216) / time("l4", "network.oversubscription=1", 216),
              2.25, 1e-3);
  EXPECT_LT(tco("l4 --set network.oversubscription=3"), tco("l4"));
  EXPECT_NEAR(
      time("tpu-v5p", "links.sides.x=4,links.sides.y=4", 512) / time("tpu-v5p", "links.sides.x=0", 512),
      32.0 / 8, 1e-3);
  expect_refusal("cost --chip tpu-v5p --set links.sides.x=4,links.sides.y=4,links.sides.z=4", 2,
                 "has 64 chips, but 'links.domain' is 8,960");
}

TEST(Sparsity, GainsWhatWasMeasuredAndOnlyOnSparseUnits) {
  const auto gain = [](const std::string& call) {
    return number("kernel gemm --chip " + call, "time_us") /
           number("kernel gemm_sparse --chip " + call, "time_us");
  };
  EXPECT_THAT(gain("a100-sxm4-80gb --arg m=3072,n=3072,k=10240"), between(1.1, 1.5));
  EXPECT_THAT(gain("h100-sxm5 --arg m=8192,n=8192,k=8192"), between(1.1, 1.5));
  EXPECT_LT(gain("a100-sxm4-80gb --arg m=3072,n=3072,k=10240 --set core.matrix.sparse=false"), 1.1);
  for (const char* model : {"llama-3-8b", "qwen3-30b-a3b"}) {
    const auto run = [&](const char* format) {
      return ask(
          fmt::format("run --chip h100-sxm5 --model {} --arg chips=1,batch=16,weights={}", model, format));
    };
    EXPECT_THAT(run("bf16_2of4")["weight_bytes"].get<double>() / run("bf16")["weight_bytes"].get<double>(),
                between(9.0 / 16, 0.63));
    EXPECT_THAT(run("bf16")["tpot_ms"].get<double>() / run("bf16_2of4")["tpot_ms"].get<double>(),
                between(1.1, 16.0 / 9));
  }
}

TEST(SmallChips, FixedBlocksBoardHostAndCarbonShrink) {
  const Json cost = ask("cost --chip nvdla-large");
  EXPECT_THAT(cost["modelled_die_area_mm2"].get<double>(), between(3.3, 15));
  EXPECT_LT(cost["capex_usd"], 200);
  EXPECT_LT(cost["embodied_co2e_kg"], 20);
  EXPECT_NEAR(
      number("run --chip nvdla-large --model resnet-50 --arg dtype=int8,chips=1,batch=1", "samples_per_s") /
          269,
      1, 0.35);
  const TempFolder folder;
  const std::string bare = folder.write(
      "npu.yaml",
      R"({process: 7 nm, clock: 0.8 GHz, cores: 1, volume: 1e8, dram: {type: lpddr4x, size: 1 GiB, bandwidth: 17 GB/s},
    core: {style: systolic, matrix: {count: 1, rows: 64, cols: 64, rate.int8: 1}, vector.lanes: 16, scratchpad: {size: 1 MiB, bytes_per_cycle: 256},
           dma: {load_bytes_per_cycle: 32, store_bytes_per_cycle: 32}}})");
  EXPECT_LT(number("cost --chip " + bare, "capex_usd"), 500);
}

TEST(Architectures, TheStudyHasAWinnerAtEachSpeed) {
  const std::string text = call("sweep memory-architectures").out;
  for (const char* line : {"=30 +hbm ", "=100 +stacked ", "=300 +sram ", "=1000 +sram "})
    EXPECT_TRUE(std::regex_search(text, std::regex(line))) << line;
}

TEST(Architectures, AWhatIfMovesEachNewResource) {
  const auto moves = [](const std::string& chip) {
    return call("whatif --model lstm --arg batch=4,chips=1,dtype=fp16 --chip " + chip).out;
  };
  EXPECT_THAT(moves("wormhole-n150"), HasSubstr("mesh.bytes_per_cycle"));
  EXPECT_THAT(moves("groq-v1"), AllOf(HasSubstr("on_chip.size"), Not(HasSubstr("dram.size"))));
}

TEST(FarMemory, MoreDramNeverStopsAModelFromFitting) {
  double speed = 0;
  for (const char* size : {"0B", "18GiB", "18.5GiB", "19GiB", "19.4GiB"}) {
    const double now = number(
        "run --chip l40s --model llama-3-8b --arg chips=1,batch=8" + host_memory + ",dram.size=" + size,
        "tokens_per_s");
    EXPECT_GE(now, speed) << size;
    speed = now;
  }
}

TEST(FarMemory, BetterSoftwareGainsNothingUnderAStreamOfWeights) {
  const TempFolder folder;
  const auto delivered = [&](const char* gain) {
    const std::string chip = folder.write(
        "chip.yaml", fmt::format(R"({{base: l4, volume: 100000, maturity: {{share: 0.5, gain: {}}},
      far_memory: {{type: ddr5, size: 128 GiB, bandwidth: 20 GB/s, on_host: true}}, dram.size: 12 GiB}})",
                                 gain));
    const std::string study = folder.write("study.yaml", fmt::format(R"({{designs: [{{chip: {}}}],
      workloads: [{{task: serve, model: llama-3-8b, chips: 1, batch: 1, prompt_tokens: 16}}]}})",
                                                                     chip));
    return ask("sweep " + study)["ranking"][0]["perf"].get<double>();
  };
  EXPECT_NEAR(delivered("1") / delivered("0"), 1, 0.025);
}

TEST(FarMemory, FlashReadsWholePagesAndAHostHasLimits) {
  const auto time = [](const char* type) {
    return number(
        fmt::format(
            "run --chip l4 --model dlrm --arg batch=8192,chips=1 --set "
            "far_memory.type={},far_memory.size=512GiB,far_memory.bandwidth=14GB/s,far_memory.on_host=true",
            type),
        "latency_ms");
  };
  // A row of 256 bytes costs a page of 4,096.
  EXPECT_THAT(time("flash") / time("ddr5"), between(8, 16));
  expect_refusal("cost --chip l40s" + replace_all(host_memory, "512GiB", "4TiB"), 3,
                 "256 devices of ddr5, but their host holds 48");
}

TEST(Fabrics, ATorusBeyondARackPaysForOptics) {
  const auto of = [](int domain) {
    return tco(fmt::format("tpu-v5p --set volume=100000,links.domain={}", domain));
  };
  EXPECT_DOUBLE_EQ(of(64), of(32));
  EXPECT_GT(of(4096), of(64));
}

}  // namespace
}  // namespace tcosim::test
