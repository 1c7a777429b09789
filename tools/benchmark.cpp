// Times the detailed engine, the built-in study, whole systems, and binding and executing one GEMM candidate.
// docs/speed.md gives the method.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "peak_memory.hpp"
#include "tcosim/api/problem.hpp"
#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/study/sweep/sweep.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"
#include "tcosim/support/threads/loop.hpp"
#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/timeline/graph_runner.hpp"

namespace {

std::atomic<std::size_t> allocated_bytes{0};

}  // namespace

void* operator new(std::size_t bytes) {
  allocated_bytes.fetch_add(bytes, std::memory_order_relaxed);
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace tcosim {
namespace {

/// The minimum time over several runs, which is the least disturbed by other processes.
template <class Work>
double seconds_for(int runs, Work work) {
  double least = HUGE_VAL;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

void time_study() {
  std::size_t designs = 0;
  const double seconds = seconds_for(1, [&] {
    designs =
        study::sweep(
            study::parse_study_set(open_source(CatalogueKind::Study, {std::string(study::default_study)})),
            {2})
            .effort.designs;
  });
  fmt::print("Built-in study: {} designs in {:.2f} s on two threads, with a peak of {:.0f} MB\n\n", designs,
             seconds, peak_megabytes());
}

/// Runs first, since the peak of memory is the whole process's.
void time_replay() {
  const auto seconds = [](int requests) {
    const workload::Job job = workload::load_job(
        parse_assignments(
            {fmt::format("model=deepseek-v3,software=sglang,chips=64,tensor_parallel=1,expert_parallel=64,"
                         "concurrency=4000,length_spread=0.5,waves={}",
                         requests / 4000)},
            "benchmark"),
        {});
    return seconds_for(3, [&] { system::deploy(job, hardware::load_chip({"h200-sxm"})).or_throw(); });
  };
  const double few = seconds(20'000);
  const double megabytes = peak_megabytes();
  fmt::print(
      "A replay of 20,000 requests on 64 ranks: {:.2f} s and {:.0f} MB; ten times the requests take {:.1f}x "
      "as long\n\n",
      few, megabytes, seconds(200'000) / few);
}

/// Times the Monte Carlo sampling, on designs that are quick to simulate since only the sampling matters.
void time_uncertainty() {
  study::StudySet studies = study::parse_study_set({"draws.yaml", R"(
workloads: [{model: lstm, task: infer, batch: 8, chips: 1}]
designs:
  - {chip: h100-sxm5, vary: {cores: {from: 83, to: 132, step: 1}, dram.size: {from: 71 GiB, to: 80 GiB, step: 1 GiB}}}
  - {chip: tpu-v5e, vary: {clock: {from: 1.01 GHz, to: 1.5 GHz, step: 10 MHz}, core.matrix.count: {from: 1, to: 10, step: 1}}}
)"});
  study::Study& study = studies.variants[0];
  study::Ranking ranking;
  const double simulating = seconds_for(1, [&] { ranking = study::sweep(studies).rankings[0]; });
  study.uncertainty.emplace();
  const double drawing = seconds_for(3, [&] { study::add_uncertainty(study, ranking, all_threads); });
  fmt::print("{} draws over {} designs: {:.2f} s on all cores, {:.2f}x the time to simulate them once\n\n",
             study::usual_samples, ranking.feasible.size(), drawing, drawing / simulating);
}

/// Times system simulations end to end, including model import.
void time_systems() {
  const auto seconds = [&](const std::string& chip, const std::string& keys) {
    return seconds_for(3, [&] {
      system::deploy(workload::load_job(parse_assignments({keys}, ""), {}), hardware::load_chip({chip}))
          .or_throw();
    });
  };
  for (const char* chip : {"h100-sxm5", "h200-sxm", "tpu-v5p"})
    fmt::print("Plan search for DeepSeek-V3 on {}: {:.2f} s\n", chip,
               seconds(chip, "model=deepseek-v3,slo.ttft=2 s,slo.tpot=50 ms"));

  const std::filesystem::path trace =
      std::filesystem::temp_directory_path() / fmt::format("tcosim-{}.csv", getpid());
  std::ofstream file(trace);
  file << "timestamp,prompt_tokens,output_tokens\n";
  std::mt19937 random;
  std::exponential_distribution<double> gap(5);
  double arrival = 0;
  for (int request = 0; request < 2000; ++request)
    file << fmt::format("{},{},{}\n", arrival += gap(random), 2 + (random() % 90) * (random() % 50),
                        1 + random() % 500);
  file.close();
  fmt::print("A trace of 2,000 requests: {:.2f} s\n",
             seconds("h100-sxm5", "model=llama-3.1-8b,chips=1,trace=" + trace.string()));
  std::filesystem::remove(trace);

  fmt::print("The search for training llama-3.1-405b on 16,384 chips: {:.2f} s\n",
             seconds("h100-sxm5", "task=train,model=llama-3.1-405b,chips=16384,sequence=8192"));
  const std::string step =
      "task=train,context_parallel=1,tensor_parallel=8,pipeline_parallel=8,micro_batch=1,batch=8192,model=";
  const double few = seconds("h100-sxm5", step + "llama-3.1-70b,chips=64");
  fmt::print("A training step on 65,536 chips takes {:.2f}x as long to work out as on 64\n",
             seconds("h100-sxm5", step + "llama-3.1-70b,chips=65536") / few);
  double slowest = 0;
  for (const std::string& name : catalogue_names(CatalogueKind::Model))
    slowest = std::max(slowest, seconds_for(1, [&] { workload::load_job({{"model", name}}, {}); }));
  fmt::print("The slowest import of the catalogue: {:.1f} ms; peak memory so far: {:.0f} MB\n\n",
             slowest * 1e3, peak_megabytes());
}

/// Every schedule of a fixed menu that fits the chip.
std::vector<kernel::SymbolValues> candidates(const engine::Executable& gemm, const hardware::Machine& machine,
                                             std::int64_t side) {
  const bool is_simt = machine.chip.compute.core.is_simt();
  const auto sides = is_simt ? std::vector{64, 128, 256} : std::vector{256, 512, 1024};
  const auto depths = is_simt ? std::vector{32, 64, 128} : sides;
  const Settings sizes = parse_assignments({fmt::format("m={0},n={0},k={0}", side)}, "");
  std::vector<kernel::SymbolValues> legal;
  engine::Engine engine;
  for (const int m : sides)
    for (const int n : sides)
      for (const int k : depths)
        for (const int stages : {2, 3, 4})
          for (const char* warps : is_simt ? std::vector{",warps=4", ",warps=8"} : std::vector{""}) {
            const std::string schedule = fmt::format(
                "tile_m={},tile_n={},tile_k={},split_k=1,group_m=8,stages={}{}", m, n, k, stages, warps);
            kernel::SymbolValues symbols =
                gemm.program().signature.bind(sizes, parse_assignments({schedule}, ""));
            if (!engine.bind(gemm, machine, machine.chip.compute.clock, symbols))
              legal.push_back(std::move(symbols));
          }
  return legal;
}

void time_candidates(const kernel::Kernel& kernel, const std::string& chip) {
  constexpr std::int64_t largest_in_full = 16384;
  const hardware::Machine machine = hardware::Silicon(hardware::load_chip({chip})).machine;
  const engine::Executable gemm(kernel::lower(kernel, machine.chip, {}).or_throw());
  for (std::int64_t side = 1024; side <= 1 << 20; side *= 4) {
    const std::vector<kernel::SymbolValues> schedules = candidates(gemm, machine, side);
    std::vector<double> times(schedules.size());
    const std::size_t before_engine = allocated_bytes;
    engine::Engine engine;
    const auto run = [&](const kernel::SymbolValues& symbols, bool skips) {
      engine.bind(gemm, machine, machine.chip.compute.clock, symbols);
      return engine.execute({.skips_periods = skips}).cycles;
    };
    for (const kernel::SymbolValues& symbols : schedules) run(symbols, true);
    const std::size_t when_warm = allocated_bytes;
    std::ranges::transform(schedules, times.begin(), [&](const kernel::SymbolValues& symbols) {
      return 1e6 * seconds_for(20, [&] { run(symbols, true); });
    });
    const std::size_t later = allocated_bytes - when_warm;
    const double sum = std::accumulate(times.begin(), times.end(), 0.0);
    std::ranges::sort(times);
    fmt::print("{:<16}{:>8}{:>7}{:>9.1f}{:>11.1f}{:>10.1f}{:>13.0f}{:>9}", chip, side, times.size(),
               sum / times.size(), times[times.size() / 2], times.back(),
               (when_warm - before_engine) / 1024.0, later);
    if (side <= largest_in_full) {
      double worst = 0;
      const double full = seconds_for(1, [&] {
        for (const kernel::SymbolValues& symbols : schedules)
          worst = std::max(worst, std::abs(run(symbols, true) / run(symbols, false) - 1));
      });
      fmt::print("{:>10.0f}x{:>12.2f}%", 1e6 * full / sum - 1, 100 * worst);
    }
    fmt::print("\n");
  }
}

/// Times the public API on one batch of all the legal schedules of a GEMM.
void time_library(const std::string& chip) {
  const api::Problem gemm(api::Chip::load(chip), api::Kernel::load("gemm"),
                          {{"m", 4096}, {"n", 4096}, {"k", 4096}});
  api::Schedule batch;
  for (const api::Schedule& schedule : gemm.legal())
    batch.insert(batch.end(), schedule.begin(), schedule.end());
  const std::size_t count = batch.size() / gemm.knobs().size();
  std::vector<api::Estimate> ours(count);
  std::vector<api::Estimate> theirs(count);
  gemm.estimate(batch, ours);
  const std::size_t when_warm = allocated_bytes;
  // Enough work that starting a thread, and warming its scratch, do not count.
  constexpr int batches = 20;
  const auto work = [&](std::vector<api::Estimate>& results) {
    for (int i = 0; i < batches; ++i) gemm.estimate(batch, results);
  };
  const double alone = seconds_for(30, [&] { work(ours); });
  const std::size_t later = allocated_bytes - when_warm;
  const double together = seconds_for(30, [&] {
    const std::jthread other([&] { work(theirs); });
    work(ours);
  });
  fmt::print(
      "The library on {}: {} schedules, {:.1f} us each, {} B allocated, {:.2f}x on two threads; the best ten "
      "in {:.1f} ms\n",
      chip, count, 1e6 * alone / batches / count, later, 2 * alone / together,
      1e3 * seconds_for(3, [&] { gemm.best(10); }));
}

/// Times the detailed engine on a GEMM with its best schedule, including worker start-up. Peak memory only
/// grows, so call this with small cases first.
void time_detailed(const hardware::ChipDescription& chip, ElementType type, std::int64_t side) {
  const hardware::Machine machine = hardware::Silicon(chip).machine;
  const engine::Executable executable(
      kernel::lower(engine::catalogue_kernel("gemm"), machine.chip, {type}).or_throw());
  const kernel::SymbolValues sizes =
      executable.program().signature.bind(engine::as_settings({{"m", side}, {"n", side}, {"k", side}}));
  engine::Engine engine;
  const engine::Mapping mapping = engine::find_mapping(executable, machine, sizes, engine).or_throw();
  const double detailed = seconds_for(
      2, [&] { engine::simulate(executable, mapping.symbols, machine, machine.chip.compute.clock); });
  const double fast = seconds_for(20, [&] {
    engine.bind(executable, machine, machine.chip.compute.clock, mapping.symbols);
    engine.execute();
  });
  fmt::print(
      "The detailed engine, side {} on {}: {:.3f} s, {:.0f}x the fast one; its worker's peak is {:.0f} MB\n",
      side, machine.chip.name, detailed, detailed / fast, peak_megabytes(RUSAGE_CHILDREN));
}

void run_all() {
  time_replay();
  time_detailed(
      hardware::parse_chip({"array.cfg",
                            "[architecture_presets]\nArrayHeight: 128\nArrayWidth: 128\nDataflow: ws\n"
                            "IfmapSramSzkB: 1024\nFilterSramSzkB: 1024\nOfmapSramSzkB: 1024\n"}),
      ElementType::Int8, 1024);
  for (const char* chip : {"h100-sxm5", "a100-sxm4-80gb"})
    time_detailed(hardware::load_chip({chip}), ElementType::Bf16, 4096);
  fmt::print("\n");
  for (const char* chip : {"a100-sxm4-80gb", "h100-sxm5", "tpu-v5e"}) time_library(chip);
  fmt::print("\n");
  time_study();

  time_systems();
  time_uncertainty();
  fmt::print("{:<16}{:>8}{:>7}{:>9}{:>11}{:>10}{:>13}{:>9}{:>11}{:>13}\n", "GEMM on", "side", "count",
             "mean us", "median us", "worst us", "scratch KiB", "then, B", "vs full", "worst error");
  for (const char* chip : {"a100-sxm4-80gb", "h100-sxm5", "tpu-v4i", "tpu-v5e"})
    time_candidates(engine::catalogue_kernel("gemm"), chip);
}

}  // namespace
}  // namespace tcosim

int main() try { tcosim::run_all(); } catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
