#include "tcosim/app/text/training_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::app {
namespace {

std::string recomputation_of(const workload::Training& chosen) {
  constexpr EnumArray<workload::Recompute, std::string_view> words{
      {"", "nothing", "attention's scores", "norms, activations and any MLA up-projections",
       "norms, activations and all up-projections", "every layer"}};
  const std::int64_t layers = chosen.recomputed_layers.value_or(0);
  if (layers == 0 || chosen.recompute == workload::Recompute::Full)
    return std::string(words[chosen.recompute]);
  return fmt::format("{} of each stage's layers, and {} in the others", layers, words[chosen.recompute]);
}

}  // namespace

Row training_fields(const system::Outcome& outcome, const workload::Training& chosen) {
  const auto name = [](auto value) { return std::string(name_of(value)); };
  return {{"micro_batch", chosen.micro_batch.value_or(1)},
          {"interleave", chosen.interleave.value_or(1)},
          {"pipeline_schedule", name(chosen.schedule)},
          {"context_method", name(outcome.context_method)},
          {"sharding", name(chosen.sharding)},
          {"recompute", name(chosen.recompute)},
          {"recomputed_layers", chosen.recomputed_layers.value_or(0)},
          {"tensor_overlap", name(chosen.tensor_overlap)},
          {"expert_overlap", name(chosen.expert_overlap)},
          {"offload", name(chosen.offload)},
          count_field("offloaded_bytes", outcome.offloaded.value),
          {"utilisation", outcome.utilisation}};
}

std::vector<std::vector<std::string>> training_lines(const system::Outcome& outcome,
                                                     const workload::Training& chosen) {
  constexpr EnumArray<workload::ZeroStage, std::string_view> sharded{
      {"", "nothing", "the optimiser's state (ZeRO-1)", "gradients and the optimiser's state (ZeRO-2)",
       "weights, gradients and the optimiser's state (FSDP)"}};
  constexpr EnumArray<workload::Offload, std::string_view> offloaded{
      {"", "", "activations", "the optimiser's state", "activations and the optimiser's state"}};
  const workload::Mesh& plan = outcome.plan;
  std::vector<std::vector<std::string>> lines;
  if (plan.pipeline > 1)
    lines.push_back({"pipeline", chosen.schedule == workload::PipelineSchedule::DualPipe ? "DualPipe"
                                 : chosen.interleave > 1 ? fmt::format("1F1B, interleaved {} times",
                                                                       chosen.interleave.value_or(1))
                                                         : "1F1B"});
  if (plan.data * plan.context * plan.groups() > 1)
    lines.push_back({"sharding", std::string(sharded[chosen.sharding])});
  lines.push_back({"recomputes", recomputation_of(chosen)});
  std::vector<std::string> hidden;
  if (chosen.tensor_overlap == workload::Choice::On) hidden.emplace_back("tensor-parallel collectives");
  if (plan.context > 1 && outcome.context_method == workload::ContextMethod::Ring)
    hidden.emplace_back("a ring of keys and values");
  if (chosen.expert_overlap == workload::Choice::On) hidden.emplace_back("the experts' all-to-all");
  if (!hidden.empty()) lines.push_back({"overlaps", fmt::format("{}", fmt::join(hidden, ", "))});
  if (chosen.offload != workload::Offload::None)
    lines.push_back({"offloads", fmt::format("{} of {} from each chip to its host",
                                             to_string(outcome.offloaded), offloaded[chosen.offload])});
  return lines;
}

}  // namespace tcosim::app
