#pragma once

#include <map>

#include "tcosim/mapper/residency.hpp"
#include "tcosim/power/load.hpp"

namespace tcosim {

/// An operator with what one call of it costs. It points into the runner that made it.
struct TimedOperator {
  Operator op;
  /// Null for a collective, or the host's time.
  const Plan* plan = nullptr;
  Load each;
  Activity activity;
};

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
  std::vector<TimedOperator> time(OperatorGraph graph, const Numerics& numerics, Keep keep,
                                  std::initializer_list<Part> parts = {});
  TimedOperator time(const std::string& name, const Collective& call) const;

  /// Takes in changes to the constants of the chip and the software, with the old schedules or new ones.
  void refresh(bool keeps_schedules);
  /// As its mapper's.
  void retarget(std::size_t kept_bytes);

 private:
  struct Executed {
    Load load;
    Activity activity;
  };

  const Plan& plan_for(const Operator& op, const Structure& structure);
  const Executed& executed(const Plan& plan);

  const Software* software_;
  Server plain_server_;
  Mapper mapper_;
  std::vector<const CollectiveMethod*> methods_;
  std::map<const Plan*, Executed> executed_;
  bool is_refreshed_ = false;
};

}  // namespace tcosim
