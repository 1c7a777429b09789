#include "tcosim/system/graph_runner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/power/energy.hpp"
#include "tcosim/system/collective.hpp"
#include "tcosim/system/sustained.hpp"
#include "tcosim/workload/operators.hpp"

namespace tcosim {

Load total_of(std::span<const TimedOperator> operators) {
  Load total;
  for (const TimedOperator& timed : operators) total.add(timed.each, timed.op.calls());
  return total;
}

GraphRunner::GraphRunner(const KernelLibrary& library, const Machine& machine, const Software* software)
    : software_(software),
      mapper_(library, machine, software),
      methods_(collective_methods(machine.chip, software)) {}

std::vector<TimedOperator> GraphRunner::time(OperatorGraph graph, const Numerics& numerics, Keep keep,
                                             std::initializer_list<Part> parts) {
  numerics.apply(graph, machine().chip);
  std::vector<TimedOperator> timed;
  for (auto& [op, structure] : place_tensors(std::move(graph), numerics, mapper_, keep)) {
    if ((parts.size() > 0 && std::ranges::count(parts, op.part) == 0) ||
        (op.kernel == "rope" && server().attention_rotates))
      continue;
    if (op.collective) {
      timed.push_back(time(op.name, *op.collective));
      timed.back().op = std::move(op);
      continue;
    }
    const Plan& plan = plan_for(op, structure);
    const auto& [load, activity] = executed(plan);
    timed.push_back({std::move(op), &plan, load, activity});
  }
  return timed;
}

TimedOperator GraphRunner::time(const std::string& name, const Collective& call) const {
  TimedOperator timed{communication(name, call)};
  if (call.ranks == 1) return timed;
  timed.each = Load::waiting(collective_time(call, machine().chip, methods_), Bound::Links);
  timed.each.launches = 1;
  timed.activity.dram = call.bytes * 2;
  timed.each.fixed = machine().energy.link * bytes_sent(call) + machine().energy.dram * timed.activity.dram;
  return timed;
}

const Plan& GraphRunner::plan_for(const Operator& op, const Structure& structure) {
  try {
    if (!structure.places.empty() || structure.kept_bytes > 0) {
      try {
        return mapper_.plan(op, structure);
      } catch (const Infeasible&) {
        // A kernel that needs the room gets it, and its tensors go through DRAM.
        return mapper_.plan(op, {.dtype = structure.dtype, .result = structure.result});
      }
    }
    return mapper_.plan(op, structure);
  } catch (const Infeasible& infeasible) {
    throw Infeasible(infeasible.obstacle, fmt::format("in '{}', {}", op.name, infeasible.what()));
  }
}

const GraphRunner::Executed& GraphRunner::executed(const Plan& plan) {
  if (const auto known = executed_.find(&plan); known != executed_.end()) return known->second;
  const Hertz top = machine().chip.clock;
  Engine& engine = mapper_.engine();
  Executed result;
  Load& load = result.load;
  for (const Mapped& mapped : plan) {
    // Constants may have changed since its search.
    const Estimate estimate =
        is_refreshed_ ? execute(mapped, machine(), top, engine) : mapped.mapping.estimate;
    result.activity.add(estimate.activity, 1);
    load.launches += estimate.launches;
    load.bounds[estimate.bound] += estimate.time;
    load.times[0] += estimate.time;
    load.times[1] += execute(mapped, machine(), top / Load::periods[1], engine).time;
    for (std::size_t i = 2; i < Load::periods.size(); ++i) {
      engine.set_clock(top / Load::periods[i]);
      load.times[i] += engine.execute().time;
    }
  }
  load.fixed = machine().energy.dram * result.activity.dram;
  load.switching = energy_of(machine(), result.activity, {}, top) - load.fixed;
  if (load.times[0].value > 0)
    load.peak = machine().idle_power + (load.switching + load.fixed) / load.times[0];
  return executed_.emplace(&plan, result).first->second;
}

void GraphRunner::refresh(bool keeps_schedules) {
  executed_.clear();
  mapper_.refresh();
  is_refreshed_ = keeps_schedules;
  if (!keeps_schedules) mapper_.forget();
}

void GraphRunner::retarget(std::size_t kept_bytes) {
  executed_.clear();
  mapper_.retarget(kept_bytes);
  methods_ = collective_methods(machine().chip, software_);
}

}  // namespace tcosim
