#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::inline support {

/// Kinds of reasons why a design is infeasible. Stores keep their names.
enum class Obstacle : std::uint8_t {
  Constraint,
  Reticle,
  Clock,
  DieEdge,
  Package,
  Cooling,
  Rack,
  Memory,
  Target,
  Kernel,
  Plan,
  PowerBudget,
  Keys,
  Tdp
};
constexpr auto names_of(Obstacle /*unused*/) {
  return name_list("constraint", "reticle", "clock", "die edge", "package", "cooling", "rack power", "memory",
                   "latency target", "kernel", "plan", "power budget", "keys", "tdp");
}

/// The input is sound, but the design cannot be built or the work does not fit. Searches meet this all the
/// time, so it is a value: a check returns a `std::optional<Infeasible>`, and an evaluation a `Feasible<T>`.
struct Infeasible {
  Obstacle obstacle;
  /// A sentence with the numbers.
  std::string reason;
  /// What is needed over what the limit allows; 1 if that has no measure.
  double excess = 1;
};

/// Ends a command whose only subject is infeasible. Only the outermost layer catches it.
class InfeasibleError : public std::runtime_error {
 public:
  explicit InfeasibleError(const Infeasible& why) : std::runtime_error(why.reason) {}
};

/// A result, or the reason why there is none.
template <class Result>
class [[nodiscard]] Feasible {
 public:
  Feasible(Result result) : held_(std::move(result)) {}
  Feasible(Infeasible why) : held_(std::move(why)) {}

  explicit operator bool() const { return held_.index() == 0; }
  Result& operator*() { return std::get<0>(held_); }
  const Result& operator*() const { return std::get<0>(held_); }
  Result* operator->() { return &**this; }
  const Result* operator->() const { return &**this; }
  const Infeasible& why() const { return std::get<1>(held_); }

  /// For a caller that has no alternative to try.
  Result or_throw() && {
    if (!*this) throw InfeasibleError(why());
    return std::move(**this);
  }

 private:
  std::variant<Result, Infeasible> held_;
};

}  // namespace tcosim::inline support
