#pragma once

#include <functional>
#include <memory>

#include "tcosim/engine/power/cap.hpp"
#include "tcosim/system/timeline/kernel_cache.hpp"
#include "tcosim/system/timeline/timed_operator.hpp"

namespace tcosim::system {

/// What memory is counted from, which is the same on every chip: a graph, or only the most that it keeps
/// alive.
struct CountedGraph {
  workload::OperatorGraph graph;
  double peak_live_elements = 0;
};
using CountedGraphs = ByGraph<std::shared_ptr<const CountedGraph>>;

/// One thread's evaluation state: a kernel cache that it may share with other threads, and an engine and
/// graphs of its own. Copies of a workspace share them all.
struct Workspace {
  std::shared_ptr<KernelCache> cache = std::make_shared<KernelCache>();
  std::shared_ptr<engine::Engine> engine = std::make_shared<engine::Engine>();
  std::shared_ptr<CountedGraphs> graphs = std::make_shared<CountedGraphs>();
};

/// Times operator graphs on one chip with one software stack. It is immutable, and tunes each shape once.
/// Only the thread that owns its workspace may use it.
class GraphRunner {
 public:
  /// The software that `software` points into must outlive it. Once launched, kernels run at
  /// `kernel_quality` times the speed of that software's. Collectives and the host do not change.
  GraphRunner(hardware::Machine machine, engine::SuitedSoftware software, const Workspace& workspace = {},
              double kernel_quality = 1);

  /// A runner that keeps this one's schedules, but times them with the constants of `machine` and the
  /// software's current ones. Calibration varies constants in this way.
  GraphRunner retimed(hardware::Machine machine) const;
  /// Likewise, for the host's times in the server and the trainer.
  GraphRunner with_current_entries() const;
  GraphRunner with_kernel_quality(double quality) const;

  const hardware::Machine& machine() const { return machine_; }
  const engine::SuitedSoftware& software() const { return software_; }
  const engine::Server& server() const { return software_.server; }
  double kernel_quality() const { return kernel_quality_; }
  /// The share of the cores that a collective holds while it overlaps other work.
  double cores_taken() const;

  /// Applies the number formats, places the tensors and times each operator. A collective that overlaps keeps
  /// only its exposed time.
  Feasible<std::vector<TimedOperator>> time(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                            Keep keep, Clocks clocks = Clocks::All) const;
  Feasible<TimedOperator> time(const std::string& name, const engine::Collective& call) const;

  /// Times only these parts of a transformer's graph. `build` is called unless the cache has that graph.
  Feasible<engine::Load> step_of_parts(const GraphKey& key,
                                       const std::function<workload::OperatorGraph()>& build,
                                       std::initializer_list<workload::Part> parts, Clocks clocks) const;

  /// `build` is called unless the workspace has that graph.
  std::shared_ptr<const CountedGraph> counted(const GraphKey& key,
                                              const std::function<CountedGraph()>& build) const;

  /// The clock, time and energy of a repeating step, under the power cap.
  Feasible<engine::OperatingPoint> operating_point(const engine::Load& step) const {
    return engine::operating_point_of(step, machine_);
  }

  /// A kernel's cycles with no launch and no waiting for memory.
  double compute_cycles(const engine::ScheduledKernel& mapped) const;

 private:
  /// Places and lowers a graph's operators: those of `parts`, or all if that is empty.
  Feasible<CompiledGraph> compile(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                  Keep keep, std::initializer_list<workload::Part> parts) const;
  Feasible<CallTime> time_call(const PlacedOperator& placed, const CompiledCall* call, Clocks clocks) const;
  void apply_kernel_quality(engine::Load& load) const;
  /// Takes from a call the time in which the server runs it beside other kernels.
  void hide_overlap(const workload::Operator& op, CallTime& timed) const;
  Feasible<CallTime> time_collective(const engine::Collective& call) const;

  hardware::Machine machine_;
  engine::SuitedSoftware software_;
  double kernel_quality_;
  std::shared_ptr<engine::Engine> engine_;
  std::shared_ptr<CountedGraphs> graphs_;
  std::shared_ptr<SharedTimes> times_;
  /// The results of `step_of_parts`, which searches and replays ask for again and again.
  using Steps = ByGraph<std::pair<Clocks, engine::Load>>;
  std::shared_ptr<Steps> steps_ = std::make_shared<Steps>();
};

}  // namespace tcosim::system
