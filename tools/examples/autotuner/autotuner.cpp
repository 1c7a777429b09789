// Prints the five schedules of a GEMM that are worth compiling and timing: autotuner [CHIP]

#include <cstdio>

#include <tcosim/api/problem.hpp>

int main(int count, char** words) try {
  using namespace tcosim::api;
  const Problem gemm(Chip::load(count > 1 ? words[1] : "h100-sxm5"), Kernel::load("gemm"),
                     {{"m", 4096}, {"n", 1536}, {"k", 8192}}, {.dtype = "fp16"});
  // This compiler cannot split a sum.
  for (const auto& [schedule, estimate] : gemm.best(5, {{"split_k", 1}})) {
    for (std::size_t i = 0; i < schedule.size(); ++i)
      std::printf("%s=%s ", gemm.knobs()[i].c_str(), std::to_string(schedule[i]).c_str());
    std::printf("takes %.1f us, %s\n", estimate.seconds * 1e6, std::string(estimate.bound).c_str());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
