#pragma once

#include <map>

#include "tcosim/engine/power/load.hpp"
#include "tcosim/system/memory/residency.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::system {

/// An operator with what one call of it costs. It points into the runner that made it.
struct TimedOperator {
  workload::Operator op;
  /// Null for a collective, or the host's time.
  const engine::Plan* plan = nullptr;
  engine::Load each;
  engine::Activity activity;
};

/// A graph's operators, each with the structure to lower it for. That holds for all chips that are built
/// alike.
struct PlacedGraph {
  std::vector<TimedOperator> operators;
  std::vector<kernel::Structure> structures;
};

/// A load's times at lower clocks are needed only if it is over the power cap.
enum class Clocks : std::uint8_t { Own, All };

/// The sum of all calls.
engine::Load total_of(std::span<const TimedOperator> operators);

/// Runs graphs on one chip with one software, and executes each shape once.
class GraphRunner {
 public:
  /// All three must outlive it. With no `software`, kernels get their best schedules.
  GraphRunner(const engine::KernelLibrary& library, const hardware::Machine& machine,
              const engine::Software* software);

  const hardware::Machine& machine() const { return mapper_.machine(); }
  const engine::Server& server() const { return software_ == nullptr ? plain_server_ : software_->server; }
  Mapper& mapper() { return mapper_; }

  /// With `parts`, only their operators.
  PlacedGraph place(workload::OperatorGraph graph, const workload::Numerics& numerics, Keep keep,
                    std::initializer_list<workload::Part> parts = {}) const;
  /// A model's graph, by the numbers that it is built from.
  using GraphKey = std::pair<const workload::Transformer*, std::array<std::int64_t, 8>>;
  /// Where such a graph stays from one chip to the next. It is empty at first, and lasts until the next call.
  PlacedGraph& kept(const GraphKey& key);

  void time(PlacedGraph& graph, Clocks clocks = Clocks::All);
  std::vector<TimedOperator> time(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                  Keep keep);
  TimedOperator time(const std::string& name, const engine::Collective& call) const;

  /// Takes in changes to the constants of the chip and the software, with the old schedules or new ones.
  void refresh(bool keeps_schedules);
  /// As its mapper's.
  void retarget(std::size_t kept_bytes);

 private:
  struct Executed {
    engine::Load load;
    engine::Activity activity;
    Clocks clocks = Clocks::Own;
  };

  const engine::Plan& plan_for(const workload::Operator& op, const kernel::Structure& structure);
  const Executed& executed(const engine::Plan& plan, Clocks clocks);
  Executed at_own_clock(const engine::Plan& plan);

  const engine::Software* software_;
  engine::Server plain_server_;
  Mapper mapper_;
  std::vector<const engine::CollectiveMethod*> methods_;
  std::map<const engine::Plan*, Executed> executed_;
  std::map<GraphKey, PlacedGraph> graphs_;
  bool keeps_graphs_ = false;
  bool is_refreshed_ = false;
};

}  // namespace tcosim::system
