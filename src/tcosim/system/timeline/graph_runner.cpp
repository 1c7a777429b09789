#include "tcosim/system/timeline/graph_runner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/engine/power/sustained.hpp"
#include "tcosim/system/network/collective.hpp"
#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::system {
namespace {

/// Each takes about 10 kB.
constexpr std::size_t most_kept_graphs = 1000;

}  // namespace

engine::Load total_of(std::span<const TimedOperator> operators) {
  engine::Load total;
  for (const TimedOperator& timed : operators) total.add(timed.each, timed.op.calls());
  return total;
}

GraphRunner::GraphRunner(const engine::KernelLibrary& library, const hardware::Machine& machine,
                         const engine::Software* software)
    : software_(software),
      mapper_(library, machine, software),
      methods_(collective_methods(machine.chip, software)) {}

PlacedGraph GraphRunner::place(workload::OperatorGraph graph, const workload::Numerics& numerics, Keep keep,
                               std::initializer_list<workload::Part> parts) const {
  numerics.apply(graph, machine().chip);
  PlacedGraph placed;
  for (auto& [op, structure] : place_tensors(std::move(graph), numerics, mapper_, keep)) {
    if (parts.size() > 0 && std::ranges::count(parts, op.part) == 0) continue;
    if (op.kernel == "rope" && server().attention_rotates) continue;
    placed.operators.push_back({std::move(op)});
    placed.structures.push_back(std::move(structure));
  }
  return placed;
}

PlacedGraph& GraphRunner::kept(const GraphKey& key) {
  if (!keeps_graphs_ || graphs_.size() >= most_kept_graphs) graphs_.clear();
  return graphs_[key];
}

void GraphRunner::time(PlacedGraph& graph, Clocks clocks) {
  for (std::size_t i = 0; i < graph.operators.size(); ++i) {
    TimedOperator& timed = graph.operators[i];
    if (const std::optional<engine::Collective>& call = timed.op.collective) {
      const TimedOperator sent = time(timed.op.name, *call);
      std::tie(timed.each, timed.activity) = std::tie(sent.each, sent.activity);
      continue;
    }
    timed.plan = &plan_for(timed.op, graph.structures[i]);
    const Executed& run = executed(*timed.plan, clocks);
    std::tie(timed.each, timed.activity) = std::tie(run.load, run.activity);
  }
}

std::vector<TimedOperator> GraphRunner::time(workload::OperatorGraph graph,
                                             const workload::Numerics& numerics, Keep keep) {
  PlacedGraph placed = place(std::move(graph), numerics, keep);
  time(placed);
  return std::move(placed.operators);
}

TimedOperator GraphRunner::time(const std::string& name, const engine::Collective& call) const {
  TimedOperator timed{workload::communication(name, call)};
  if (call.ranks == 1) return timed;
  timed.each =
      engine::Load::waiting(collective_time(call, machine().chip, methods_), engine::Bottleneck::Links);
  timed.each.launches = 1;
  timed.activity.dram = call.bytes * 2;
  timed.each.fixed = machine().energy.link * bytes_sent(call) + machine().energy.dram * timed.activity.dram;
  return timed;
}

const engine::Plan& GraphRunner::plan_for(const workload::Operator& op, const kernel::Structure& structure) {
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

const GraphRunner::Executed& GraphRunner::executed(const engine::Plan& plan, Clocks clocks) {
  auto known = executed_.find(&plan);
  if (known == executed_.end()) known = executed_.emplace(&plan, at_own_clock(plan)).first;
  Executed& result = known->second;
  if (clocks <= result.clocks) return result;
  engine::Engine& engine = mapper_.engine();
  auto times = result.load.times;
  for (const engine::Mapped& mapped : plan) {
    times[1] +=
        engine::execute(mapped, machine(), machine().chip.clock / engine::Load::periods[1], engine).time;
    for (std::size_t i = 2; i < times.size(); ++i) {
      engine.set_clock(machine().chip.clock / engine::Load::periods[i]);
      times[i] += engine.execute().time;
    }
  }
  result.load.times = times;
  result.clocks = clocks;
  return result;
}

GraphRunner::Executed GraphRunner::at_own_clock(const engine::Plan& plan) {
  const Hertz top = machine().chip.clock;
  engine::Engine& engine = mapper_.engine();
  Executed result;
  engine::Load& load = result.load;
  for (const engine::Mapped& mapped : plan) {
    // Constants may have changed since its search.
    const engine::Estimate estimate =
        is_refreshed_ ? engine::execute(mapped, machine(), top, engine) : mapped.mapping.estimate;
    result.activity.add(estimate.activity, 1);
    load.launches += estimate.launches;
    load.bottlenecks[estimate.bottleneck] += estimate.time;
    load.times[0] += estimate.time;
  }
  load.fixed = machine().energy.dram * result.activity.dram;
  load.switching = engine::energy_of(machine(), result.activity, {}, top) - load.fixed;
  if (load.times[0].value > 0)
    load.peak = machine().idle_power + (load.switching + load.fixed) / load.times[0];
  return result;
}

void GraphRunner::refresh(bool keeps_schedules) {
  executed_.clear();
  mapper_.refresh();
  is_refreshed_ = keeps_schedules;
  if (!keeps_schedules) mapper_.forget();
}

void GraphRunner::retarget(std::size_t kept_bytes) {
  executed_.clear();
  keeps_graphs_ = true;
  if (!mapper_.retarget(kept_bytes)) graphs_.clear();
  methods_ = collective_methods(machine().chip, software_);
}

}  // namespace tcosim::system
