#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::inline support {

/// Why a design is infeasible. The names are saved in result stores, so they must not change.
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
  Tdp,
  Yield,
  Fabric
};
constexpr auto names_of(Obstacle /*unused*/) {
  return name_list("constraint", "reticle", "clock", "die edge", "package", "cooling", "rack power", "memory",
                   "latency target", "kernel", "plan", "power budget", "keys", "tdp", "yield", "fabric");
}

/// The input is valid, but the design cannot be built or the work does not fit. This is routine in a search,
/// so it is a value, not an exception: checks return `std::optional<Infeasible>`, evaluations `Feasible<T>`.
struct Infeasible {
  Obstacle obstacle;
  /// An explanation for the user, with the numbers.
  std::string reason;
  /// What is needed, as a multiple of the limit; 1 if there is no such ratio.
  double excess = 1;
};

/// Thrown when the one design that a command is about is infeasible. Only the CLI and the API catch it.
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
