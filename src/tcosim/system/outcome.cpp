#include "tcosim/system/outcome.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/base/expression.hpp"

namespace tcosim {
namespace {

bool is_in_layer(const Operator& op) { return op.part == Part::Layer || op.part == Part::Attention; }

}  // namespace

void add_runs(std::vector<OperatorRun>& runs, const std::vector<TimedOperator>& operators,
              const std::string& prefix, double times, double period) {
  for (const TimedOperator& timed : operators) {
    const double calls = timed.op.calls() * times;
    if (calls * timed.each.times[0].value <= 0) continue;
    runs.push_back({timed, calls, timed.each.time_at(period) * calls});
    runs.back().timed.op.name.insert(0, prefix);
  }
}

TimedOperator waiting(std::string name, Seconds time, Bound bound) {
  return {.op = {.name = std::move(name)}, .each = Load::waiting(time, bound)};
}

double stage_share(const Model& model, std::int64_t stages) {
  if (!model.transformer) return 1.0 / stages;
  const std::int64_t layers = model.transformer->layers();
  return static_cast<double>(ceil_div(layers, stages)) / layers;
}

void stretch_over_stages(std::vector<TimedOperator>& operators, const Model& model, std::int64_t stages) {
  if (stages == 1) return;
  double share = stage_share(model, stages);
  // A network is taken to split evenly, but no call can be split.
  const Seconds total = model.transformer ? Seconds{} : total_of(operators).times[0];
  for (const TimedOperator& timed : operators)
    if (total.value > 0) share = std::max(share, timed.each.times[0] * timed.op.steps / total);
  for (TimedOperator& timed : operators)
    timed.each = timed.each.stretched(stages * (is_in_layer(timed.op) ? share : 1));
}

Bytes on_fullest_stage(const OperatorGraph& graph, const Model& model, std::int64_t stages,
                       const std::function<Bytes(const Operator&)>& held) {
  EnumArray<Part, Bytes> parts;
  Bytes largest;
  for (const Operator& op : graph.operators()) {
    parts[op.part] += held(op) * op.count;
    // A table's rows can lie on several chips, but a matrix cannot.
    if (op.kernel != "gather") largest = std::max(largest, held(op));
  }
  const Bytes ends = stages > 1 ? std::max(parts[Part::Embedding], parts[Part::Head])
                                : parts[Part::Embedding] + parts[Part::Head];
  return std::max(largest, (parts[Part::Layer] + parts[Part::Attention]) * stage_share(model, stages) + ends);
}

void check_memory(const MemoryUse& use, const Job& job, const Chip& chip, const Parallelism& plan,
                  const std::string& what) {
  const Bytes usable = chip.dram.size * job.workload.usable_memory;
  if (use.total() <= usable) return;
  const std::string state =
      use.state.value == 0
          ? ""
          : fmt::format("{} {}, ", job.workload.task == Task::Train ? "gradients and optimiser" : "KV cache",
                        to_string(use.state));
  throw OutOfMemory(fmt::format(
      "{} needs {} {}for {} (weights {}, {}activations {}), but {} of {}'s {} are usable", job.model.name,
      to_string(use.total()), plan.chips() > 1 ? fmt::format("on each of {} ", describe(plan)) : "", what,
      to_string(use.weights), state, to_string(use.activations), to_string(usable), chip.name,
      to_string(chip.dram.size)));
}

void check_target(Seconds time, Seconds target, const Chip& chip, const Parallelism& plan,
                  const std::string& what) {
  if (target.value > 0 && time > target)
    throw TargetMissed(fmt::format("on {}, {} takes {} {}, but the target is {}", describe(plan), chip.name,
                                   to_string(time), what, to_string(target)),
                       time / target);
}

std::string describe(const Parallelism& plan) {
  std::vector<std::string> ways;
  for (const auto& [name, count] : {std::pair{"tensor", plan.tensor},
                                    {"expert", plan.expert},
                                    {"pipeline", plan.pipeline},
                                    {"data", plan.data}})
    if (count > 1) ways.push_back(fmt::format("{} {}", name, count));
  return ways.empty() ? "1 chip"
                      : fmt::format("{} chips ({})", with_commas(plan.chips()), fmt::join(ways, ", "));
}

}  // namespace tcosim
