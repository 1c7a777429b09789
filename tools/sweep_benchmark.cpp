// Times sweeps, as whole commands with a store. docs/speed.md gives the method.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "peak_memory.hpp"
#include "tcosim/app/cli/cli.hpp"

namespace tcosim {
namespace {

constexpr std::string_view pinned = "batch: 32, chips: 1";
constexpr std::string_view searched = "slo: {ttft: 2 s, tpot: 50 ms}";

/// A study with 400 designs for each of `clocks` clock frequencies.
std::string study_of(std::string_view plan, int clocks) {
  return fmt::format(R"(
workloads: [{{model: llama-3-8b, prompt_tokens: 1024, output_tokens: 256, {}}}]
designs:
  - chip: tpu-v5e
    set: {{dram.type: hbm3e, dram.size: 48 GiB}}
    vary:
      core.matrix.count: {{from: 2, to: 10, step: 2}}
      core.matrix.rows: [64, 128]
      core.matrix.cols: [64, 128]
      core.scratchpad.size: {{from: 8 MiB, to: 128 MiB, times: 2}}
      dram.bandwidth: {{from: 600 GB/s, to: 2400 GB/s, step: 600 GB/s}}
      clock: {{from: 750 MHz, to: 1749 MHz, step: {} MHz}}
)",
                     plan, 1000 / clocks);
}

/// 216 designs, no two of which have the same core.
std::string study_of_cores() {
  const std::string study = study_of(pinned, 1);
  return study.substr(0, study.find("vary:")) +
         "vary: {core.matrix.count: [1, 2, 3, 4, 6, 8], core.matrix.rows: [64, 128, 256], core.matrix.cols: "
         "[64, 128, 256], "
         "core.scratchpad.size: [16 MiB, 32 MiB, 64 MiB, 128 MiB]}\n";
}

/// 24,000 schedules of GEMMs under Triton, as `predict` takes them.
std::string table_of_schedules() {
  std::string table = "source,chip,dtype,m,n,k,tile_m,tile_n,tile_k,stages,warps,group_m\n";
  for (int side = 256; side <= 200 * 256; side += 256)
    for (int i = 0; i < 120; ++i)
      table += fmt::format("inductor,a100-sxm4-80gb,fp16,{},4096,4096,{},{},{},{},{},8\n", side, 32 << i % 3,
                           64 << i / 3 % 2, 32 << i / 6 % 2, 1 + i / 12 % 5, 4 << i / 60);
  return table;
}

/// Runs a command, and returns the seconds of wall time and those of all its threads' work.
std::pair<double, double> time_command(std::vector<std::string> words) {
  std::ostringstream text;
  const std::clock_t worked = std::clock();
  const auto start = std::chrono::steady_clock::now();
  if (app::run_cli(std::move(words), {text, text}) != 0) throw std::runtime_error(text.str());
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(std::clock() - worked) / CLOCKS_PER_SEC};
}

class SweepBench {
 public:
  SweepBench() = default;
  SweepBench(const SweepBench&) = delete;
  SweepBench& operator=(const SweepBench&) = delete;
  ~SweepBench() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  /// Times one sweep, starting from an empty result store.
  double seconds(const std::string& study, int jobs) const {
    std::filesystem::remove_all(folder_);
    std::filesystem::create_directory(folder_);
    std::ofstream(folder_ / "study.yaml") << study;
    return time_command(
               {"sweep", folder_ / "study.yaml", "--out", folder_ / "out", "--jobs", std::to_string(jobs)})
        .first;
  }

  /// Needs an earlier sweep, which makes the folder.
  double predicting(const std::string& table) const {
    std::ofstream(folder_ / "table.csv") << table;
    return time_command({"predict", folder_ / "table.csv"}).second;
  }

  double best() const {
    return nlohmann::json::parse(std::ifstream(folder_ / "out/ranking.json"))["ranking"][0]["perf_per_tco"];
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / fmt::format("tcosim-{}", getpid());
};

/// Times a sweep beside an independent one in another process, to show the most that a second core can give.
double seconds_side_by_side(const std::string& study) {
  std::fflush(stdout);
  const pid_t other = fork();
  const double seconds = SweepBench().seconds(study, 1);
  if (other == 0) std::_Exit(0);
  waitpid(other, nullptr, 0);
  return seconds;
}

void run_all() {
  const SweepBench bench;
  const double few = bench.seconds(study_of(pinned, 25), 2);
  const double few_peak = peak_megabytes();
  const double many = bench.seconds(study_of(pinned, 250), 2);
  fmt::print("10,000 designs: {:.1f} s and {:.0f} MB; 100,000: {:.1f} s, {:.1f}x that, and {:.0f} MB\n", few,
             few_peak, many, many / few, peak_megabytes());
  fmt::print("216 designs with cores of their own: {:.1f} ms each on one thread\n",
             bench.seconds(study_of_cores(), 1) * 1e3 / 216);
  fmt::print("24,000 given schedules: {:.2f} s of one core\n", bench.predicting(table_of_schedules()));
  for (const std::string_view plan : {pinned, searched}) {
    const std::string study = study_of(plan, 5);
    const double one = bench.seconds(study, 1);
    const double apart = seconds_side_by_side(study);
    fmt::print(
        "2,000 designs with {}: {:.1f} ms each on one thread; {:.2f}x on two, where two processes give "
        "{:.2f}x\n",
        plan, one / 2, one / bench.seconds(study, 2), 2 * one / apart);
  }
  const double best = bench.best();
  for (const int seed : {1, 2, 3}) {
    bench.seconds(study_of(searched, 5) + fmt::format("search: {{budget: 200, seed: {}}}", seed), 2);
    fmt::print("A search of 200 of those, with seed {}: {:.2f}% of the best\n", seed,
               100 * bench.best() / best);
  }
}

}  // namespace
}  // namespace tcosim

int main() try { tcosim::run_all(); } catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
