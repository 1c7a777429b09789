#pragma once

#include <map>

#include "tcosim/engine/power/load.hpp"
#include "tcosim/system/memory/residency.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim {

/// An operator with what one call of it costs. It points into the runner that made it.
struct TimedOperator {
  Operator op;
  /// Null for a collective, or the host's time.
  const Plan* plan = nullptr;
  Load each;
  Activity activity;
};

/// A graph's operators, each with the structure to lower it for. That holds for all chips that are built
/// alike.
struct PlacedGraph {
  std::vector<TimedOperator> operators;
  std::vector<Structure> structures;
};

/// A load's times at lower clocks are needed only if it is over the power cap.
enum class Clocks : std::uint8_t { Own, All };

/// The sum of all calls.
Load total_of(std::span<const TimedOperator> operators);

/// Runs graphs on one chip with one software, and executes each shape once.
class GraphRunner {
 public:
  /// All three must outlive it. With no `software`, kernels get their best schedules.
  GraphRunner(const KernelLibrary& library, const Machine& machine, const Software* software);

  const Machine& machine() const { return mapper_.machine(); }
  const Server& server() const { return software_ == nullptr ? plain_server_ : software_->server; }
  Mapper& mapper() { return mapper_; }

  /// With `parts`, only their operators.
  PlacedGraph place(OperatorGraph graph, const Numerics& numerics, Keep keep,
                    std::initializer_list<Part> parts = {}) const;
  /// A model's graph, by the numbers that it is built from.
  using GraphKey = std::pair<const Transformer*, std::array<std::int64_t, 8>>;
  /// Where such a graph stays from one chip to the next. It is empty at first, and lasts until the next call.
  PlacedGraph& kept(const GraphKey& key);

  void time(PlacedGraph& graph, Clocks clocks = Clocks::All);
  std::vector<TimedOperator> time(OperatorGraph graph, const Numerics& numerics, Keep keep);
  TimedOperator time(const std::string& name, const Collective& call) const;

  /// Takes in changes to the constants of the chip and the software, with the old schedules or new ones.
  void refresh(bool keeps_schedules);
  /// As its mapper's.
  void retarget(std::size_t kept_bytes);

 private:
  struct Executed {
    Load load;
    Activity activity;
    Clocks clocks = Clocks::Own;
  };

  const Plan& plan_for(const Operator& op, const Structure& structure);
  const Executed& executed(const Plan& plan, Clocks clocks);
  Executed at_own_clock(const Plan& plan);

  const Software* software_;
  Server plain_server_;
  Mapper mapper_;
  std::vector<const CollectiveMethod*> methods_;
  std::map<const Plan*, Executed> executed_;
  std::map<GraphKey, PlacedGraph> graphs_;
  bool keeps_graphs_ = false;
  bool is_refreshed_ = false;
};

}  // namespace tcosim
