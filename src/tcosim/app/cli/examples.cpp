#include "tcosim/app/cli/examples.hpp"

#include <array>

#include <fmt/format.h>

namespace tcosim::app {
namespace {

/// The tests run these examples in this order, in one folder.
constexpr auto examples = std::to_array<std::string_view>({
    "init",
    "init chip --out my-chip.yaml",
    "sweep",
    "sweep study.yaml --out results",
    "curve study.yaml --speeds 20,50,100 --plot curves.svg",
    "whatif --chip l40s --model llama-3.2-1b --set 'dram.bandwidth=700 GB/s'",
    "whatif --chip l40s --versus l4 --model resnet-50 --arg batch=64 --out l4.html",
    "whatif --chip my-chip.yaml --model llama-3.2-1b --arg batch=32,chips=1",
    "report results",
    "export results --out winner.yaml",
    "export results 3",
    "run --chip h100-sxm5 --model llama-3-8b --arg prompt_tokens=2048,slo.tpot=30ms",
    "run --chip tpu-v5p --model llama-3-8b --task train --chips 64",
    "kernel gemm --chip tpu-v5e --arg m=4096,n=4096,k=4096",
    "kernel gemm --chip l4 --arg m=512,n=512,k=512 --schedule tile_m=64 --trace trace.json",
    "cost --chip h100-sxm5",
    "cost --chip tpu-v5e --set volume=50000 --datacenter colocation",
    "predict timings.csv > predicted.csv",
    "validate timings.csv --plot errors.svg",
    "calibrate timings.csv --chip h100-sxm5 --out my-h100.yaml",
    "inspect h100-sxm5",
    "inspect llama-3-8b --arg context=8192",
    "list --format csv",
    "schema study > study.schema.json",
    "completion > tcosim.bash",
});

}  // namespace

std::string examples_of(std::string_view command) {
  if (command.empty())
    return "To start:\n  tcosim init\n  tcosim sweep study.yaml --out results\n\n"
           "Exit status: 0 done, 2 bad input or usage, 3 infeasible, 1 anything else.";
  std::string text = "Examples:";
  for (const std::string_view example : examples)
    if (example.substr(0, example.find(' ')) == command) text += fmt::format("\n  tcosim {}", example);
  return text;
}

}  // namespace tcosim::app
