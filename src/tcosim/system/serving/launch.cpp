#include "tcosim/system/serving/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/system/network/expert_exchange.hpp"

namespace tcosim::system {
namespace {

using engine::LaunchPart;

/// The value of a part that the other flags already cover.
constexpr std::string_view implied = "implied";

/// The algorithm that dispatches an iteration's tokens, if any leave their chip.
std::optional<engine::Algorithm> dispatch_of(const Replica& replica, const Iteration& iteration) {
  if (replica.plan().groups() == 1) return std::nullopt;
  const workload::Job& job = replica.job();
  const hardware::Architecture& chip = replica.machine().chip;
  const std::int64_t tokens = std::max(1LL, std::llround(iteration.tokens()));
  workload::OperatorGraph graph =
      workload::build_graph(*job.model.transformer, {.prefills = {1, tokens, tokens}}, replica.plan());
  job.numerics(job.model, chip).apply(graph, chip);
  for (const workload::Operator& op : graph.operators())
    if (op.collective && op.collective->op == engine::CollectiveOp::Dispatch)
      return exchange_algorithm(*op.collective, chip, replica.runner().software().collectives);
  return std::nullopt;
}

EnumArray<LaunchPart, bool> parts_needed(Replica& replica, const Round& round) {
  using enum LaunchPart;
  const workload::Job& job = replica.job();
  const workload::Mesh& plan = replica.plan();
  const std::optional<engine::Algorithm> dispatch =
      dispatch_of(replica, round.decode_steps > 0 ? round.decode : round.prefill);
  EnumArray<LaunchPart, bool> needs{};
  needs[Command] = needs[Limits] = true;
  needs[Memory] = job.workload.usable_memory.has_value();
  needs[Nodes] = plan.chips() / plan.data > replica.machine().chip.network.chips_per_host;
  needs[TensorInRanks] = plan.groups() > 1 && plan.tensor > 1;
  needs[SlicedExperts] = plan.expert > 1 && plan.expert < plan.tensor;
  needs[Pipeline] = plan.pipeline > 1;
  needs[ContextParallel] = plan.context > 1;
  needs[AttentionDp] = plan.groups() > 1;
  needs[ExpertParallel] = plan.expert > 1;
  needs[RedundantExperts] = plan.expert > 1 && (routing_of(job, plan, replica.server()).redundant ||
                                                job.model.transformer->experts() % plan.expert != 0);
  needs[PerExpert] = dispatch == engine::Algorithm::PerExpert;
  needs[PerNode] = dispatch == engine::Algorithm::PerNode;
  needs[HoldPrompts] = replica.hold_prompts() > 0;
  needs[TwoBatches] = (round.prefill_steps > 0 && replica.overlaps(round.prefill)) ||
                      (round.decode_steps > 0 && replica.overlaps(round.decode));
  needs[Fp8Cache] = job.numerics(job.model, replica.machine().chip).cache == ElementType::Fp8;
  needs[OwnDraft] = job.drafts_itself();
  needs[DraftModel] = job.draft && !job.drafts_itself();
  needs[PrefillPool] = replica.role() == Role::Prefill;
  needs[DecodePool] = replica.role() == Role::Decode;
  return needs;
}

std::string with_numbers(std::string text, const Replica& replica) {
  const workload::Job& job = replica.job();
  const workload::Mesh& plan = replica.plan();
  const workload::Request longest = workload::longest_request(job);
  const std::int64_t experts = job.model.transformer->experts();
  const std::int64_t slots =
      workload::expert_slots(experts, plan.expert, routing_of(job, plan, replica.server())) * plan.expert;
  // No more than the cache could hold, since each size of batch takes a graph.
  std::int64_t requests = replica.capacity(job.trace.empty() ? job.workload.serving().prompt_tokens : 1, 1);
  if (const std::optional<std::int64_t> clients = job.workload.pinned_load())
    requests = std::min(requests, ceil_div(*clients, plan.groups() * plan.data));
  const Bytes usable = usable_memory(job, replica.runner());
  const auto& dram = replica.machine().chip.memory.dram();
  const auto share = [&](Bytes bytes) {
    return std::floor(1000 * (bytes / (dram.size * dram.visible)) + 1e-6) / 1000;
  };
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, double>>{
           {"tensor", plan.tensor},
           {"ranks", plan.groups()},
           {"stage_chips", plan.tensor * plan.groups()},
           {"expert", plan.expert},
           {"pipeline", plan.pipeline},
           {"chunk", replica.chunk_tokens()},
           {"all_chunks", replica.chunk_tokens() * plan.groups()},
           {"requests", requests},
           {"all_requests", requests * plan.groups()},
           {"context", longest.prompt_tokens + longest.output_tokens},
           {"memory", share(usable)},
           {"static_memory", share(usable - replica.memory().use({}, requests).activations)},
           {"slots", slots},
           {"redundant", slots - experts},
           {"hold", replica.hold_prompts()},
           {"draft_tokens", replica.verified() - 1},
           {"verified", replica.verified()}})
    text = replace_all(text, fmt::format("{{{}}}", name), fmt::format("{}", value));
  return text;
}

}  // namespace

std::string launch_command(Replica& replica, const Round& round) {
  const EnumArray<LaunchPart, std::string>& parts = replica.server().launch;
  if (parts[LaunchPart::Command].empty()) return {};
  const EnumArray<LaunchPart, bool> needs = parts_needed(replica, round);
  std::string command;
  std::vector<std::string_view> options;
  std::vector<std::string_view> lacking;
  for (const LaunchPart part : values_of<LaunchPart>()) {
    if (!needs[part] || parts[part] == implied) continue;
    if (parts[part].empty()) {
      lacking.push_back(name_of(part));
    } else if (part == LaunchPart::Command || parts[part].starts_with('-')) {
      command += (command.empty() ? "" : " ") + parts[part];
    } else {
      options.emplace_back(parts[part]);
    }
  }
  if (!options.empty())
    command += " " + replace_all(parts[LaunchPart::Options], "{options}",
                                 fmt::format("{}", fmt::join(options, ", ")));
  if (!lacking.empty())
    command += fmt::format("  # the plan also needs, with no flag here: {}", fmt::join(lacking, ", "));
  // Models' names are the user's text, so they go in last, each as one word.
  const workload::Job& job = replica.job();
  command = with_numbers(command, replica);
  const std::size_t draft = std::min(command.find("{draft}"), command.size());
  return replace_all(command.substr(0, draft), "{model}", shell_word(job.model.name)) +
         replace_all(command.substr(draft), "{draft}", shell_word(job.draft ? job.draft->name : ""));
}

}  // namespace tcosim::system
