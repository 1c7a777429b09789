#include "tcosim/system/timeline/graph_runner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/system/network/collective.hpp"
#include "tcosim/system/timeline/fusion.hpp"
#include "tcosim/system/timeline/overlap.hpp"
#include "tcosim/system/timeline/prefetch.hpp"
#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::system {
namespace {

/// Three for each plan, of which one takes up to 100 kB.
constexpr std::size_t most_counted_graphs = 600;

Infeasible in_operator(const workload::Operator& op, const Infeasible& why) {
  return {why.obstacle, fmt::format("in '{}', {}", op.name, why.reason)};
}

Resource resource_of(const workload::Operator& op) {
  return op.collective ? Resource::Link : Resource::Compute;
}

}  // namespace

GraphRunner::GraphRunner(hardware::Machine machine, engine::SuitedSoftware software,
                         const Workspace& workspace, double kernel_quality)
    : machine_(std::move(machine)),
      software_(std::move(software)),
      kernel_quality_(kernel_quality),
      engine_(workspace.engine),
      graphs_(workspace.graphs),
      times_(workspace.cache->times_for(machine_.chip, software_)) {}

GraphRunner GraphRunner::retimed(hardware::Machine machine) const {
  GraphRunner runner = *this;
  runner.machine_ = std::move(machine);
  runner.times_ = std::make_shared<SharedTimes>(times_->code(), times_);
  runner.steps_ = std::make_shared<Steps>();
  return runner;
}

GraphRunner GraphRunner::with_current_entries() const {
  GraphRunner runner = *this;
  runner.software_.merge_entries();
  return runner;
}

GraphRunner GraphRunner::with_kernel_quality(double quality) const {
  GraphRunner runner = *this;
  runner.kernel_quality_ = quality;
  runner.steps_ = std::make_shared<Steps>();
  return runner;
}

Feasible<CompiledGraph> GraphRunner::compile(workload::OperatorGraph graph,
                                             const workload::Numerics& numerics, Keep keep,
                                             std::initializer_list<workload::Part> parts) const {
  numerics.apply(graph, machine_.chip);
  const std::vector<Fused> fused = fusions_of(graph, server());
  CompiledGraph compiled;
  for (PlacedOperator& placed : place_tensors(std::move(graph), numerics, machine_.chip, keep)) {
    const workload::Operator& op = placed.op;
    if (parts.size() > 0 && std::ranges::count(parts, op.part) == 0) continue;
    if (fused[placed.id] == Fused::Away) continue;
    const Feasible<const CompiledCall*> call =
        op.collective ? nullptr
                      : times_->code()->compile(machine_.chip, op, placed.structure,
                                                fused[placed.id] == Fused::QuantisedInput);
    if (!call) return in_operator(op, call.why());
    compiled.emplace_back(std::move(placed), *call);
  }
  return compiled;
}

Feasible<CallTime> GraphRunner::time_collective(const engine::Collective& call) const {
  if (call.ranks == 1) return CallTime{};
  const Feasible<Seconds> time = collective_time(call, machine_.chip, software_.collectives);
  if (!time) return time.why();
  CallTime sent{
      .load = engine::Load::waiting(*time, engine::Bottleneck::Links),
      .activity = {.dram = std::max(call.bytes, call.routes_tokens() ? bytes_sent(call) : Bytes{}) * 2}};
  sent.load.launches = 1;
  sent.load.energy = engine::dynamic_energy(machine_, sent.activity);
  sent.load.energy.fixed += machine_.energy.link * bytes_sent(call);
  return sent;
}

void GraphRunner::apply_kernel_quality(engine::Load& load) const {
  const Seconds before = load.times[0];
  if (kernel_quality_ == 1 || before.value == 0) return;
  const Seconds launching = machine_.chip.compute.launch * load.launches;
  for (Seconds& time : load.times)
    if (time > launching) time = launching + (time - launching) / kernel_quality_;
  for (Seconds& time : load.bottlenecks.values) time = time * (load.times[0] / before);
}

void GraphRunner::hide_overlap(const workload::Operator& op, CallTime& timed) const {
  engine::Load& load = timed.load;
  const Seconds alone = load.times[0];
  const bool is_beside = op.is_side_branch && op.size("m") <= server().side_stream_tokens;
  const Seconds hidden = is_beside ? alone - timed.activity.dram / machine_.chip.memory.dram().sustained()
                                   : std::min(server().launch_overlap * load.launches, alone / 2);
  if (hidden.value <= 0) return;
  // A time that was not asked for is 0, and stays so.
  for (Seconds& time : load.times) time = std::max(Seconds{}, time - hidden);
  for (Seconds& time : load.bottlenecks.values) time = time * (1 - hidden / alone);
}

Feasible<CallTime> GraphRunner::time_call(const PlacedOperator& placed, const CompiledCall* call,
                                          Clocks clocks) const {
  const auto& [op, id, structure] = placed;
  if (op.collective) return time_collective(*op.collective);
  Feasible<CallTime> timed = times_->time(*call, machine_, clocks, *engine_);
  if (!timed && (!structure.places.empty() || structure.kept_bytes > 0)) {
    // If the kernel does not fit beside the tensors kept on chip, retry with its tensors in DRAM.
    const Feasible<const CompiledCall*> plain = times_->code()->compile(
        machine_.chip, op,
        {.dtype = structure.dtype, .result = structure.result, .weight = structure.weight});
    timed = plain ? times_->time(**plain, machine_, clocks, *engine_) : plain.why();
  }
  if (!timed) return in_operator(op, timed.why());
  engine::Load& load = timed->load;
  apply_kernel_quality(load);
  load.energy = engine::dynamic_energy(machine_, timed->activity);
  if (load.times[0].value > 0)
    load.peak =
        engine::energy_of(machine_, load.energy, load.times[0], machine_.chip.compute.clock) / load.times[0];
  hide_overlap(op, *timed);
  return timed;
}

Feasible<std::vector<TimedOperator>> GraphRunner::time(workload::OperatorGraph graph,
                                                       const workload::Numerics& numerics, Keep keep,
                                                       Clocks clocks) const {
  Feasible<CompiledGraph> compiled = compile(std::move(graph), numerics, keep, {});
  if (!compiled) return compiled.why();
  std::vector<TimedOperator> operators;
  // Callers add a few waits.
  operators.reserve(compiled->size() + 3);
  WeightPrefetch prefetch(machine_.chip);
  for (auto& [placed, call] : *compiled) {
    Feasible<CallTime> timed = time_call(placed, call, clocks);
    if (!timed) return timed.why();
    prefetch.shorten(placed.op, *timed);
    const Resource resource = resource_of(placed.op);
    operators.push_back({std::move(placed.op), timed->plan, timed->load, timed->activity, resource});
  }
  std::vector<Call> calls;
  calls.reserve(operators.size());
  for (TimedOperator& timed : operators) calls.push_back({&timed.op, &timed.each});
  hide_collectives(calls, cores_taken());
  return operators;
}

Feasible<TimedOperator> GraphRunner::time(const std::string& name, const engine::Collective& call) const {
  const Feasible<CallTime> sent = time_collective(call);
  if (!sent) return sent.why();
  return TimedOperator{workload::communication(name, call), nullptr, sent->load, sent->activity,
                       Resource::Link};
}

Feasible<engine::Load> GraphRunner::step_of_parts(const GraphKey& key,
                                                  const std::function<workload::OperatorGraph()>& build,
                                                  std::initializer_list<workload::Part> parts,
                                                  Clocks clocks) const {
  if (const auto known = steps_->find(key); known != steps_->end() && known->second.first >= clocks)
    return known->second.second;
  std::shared_ptr<const CompiledGraph> graph = times_->code()->find(key);
  if (!graph) {
    Feasible<CompiledGraph> compiled = compile(build(), key.numerics, Keep::All, parts);
    if (!compiled) return compiled.why();
    graph = std::make_shared<CompiledGraph>(std::move(*compiled));
    times_->code()->keep(key, graph);
  }
  std::vector<engine::Load> loads(graph->size());
  std::vector<Call> calls;
  calls.reserve(loads.size());
  WeightPrefetch prefetch(machine_.chip);
  for (const auto& [placed, call] : *graph) {
    Feasible<CallTime> timed = time_call(placed, call, clocks);
    if (!timed) return timed.why();
    prefetch.shorten(placed.op, *timed);
    calls.push_back({&placed.op, &(loads[calls.size()] = timed->load)});
  }
  hide_collectives(calls, cores_taken());
  Timeline step;
  for (const auto& [op, each] : calls) step.run(resource_of(*op), *each, op->calls());
  return ((*steps_)[key] = {clocks, step.finish()}).second;
}

std::shared_ptr<const CountedGraph> GraphRunner::counted(const GraphKey& key,
                                                         const std::function<CountedGraph()>& build) const {
  if (const auto known = graphs_->find(key); known != graphs_->end()) return known->second;
  if (graphs_->size() == most_counted_graphs) graphs_->clear();
  return (*graphs_)[key] = std::make_shared<CountedGraph>(build());
}

double GraphRunner::cores_taken() const {
  return share_of_cores(machine_.chip, software_.trainer.collective_cores);
}

double GraphRunner::compute_cycles(const engine::ScheduledKernel& mapped) const {
  engine_->bind(*mapped.executable, machine_, machine_.chip.compute.clock, mapped.mapping.symbols);
  const engine::Estimate ideal = engine_->execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim::system
