#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::inline support {

/// A place in a file, counted from 1. Line 0 means the whole file, or a command-line flag named in `file`.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// The user's input is wrong. `what()` reads `FILE:LINE:COLUMN: error: cause`, then a line of help.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, std::string_view cause, std::string_view help = {});

  /// The cause and the help on one line, with no place.
  std::string summary() const;
  /// The same, after the place if there is one.
  std::string placed_summary() const;
  /// The same error, with more words after its cause.
  InputError with(std::string_view circumstance) const;

 private:
  explicit InputError(const std::string& text) : std::runtime_error(text) {}
};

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

/// The input is sound, but the design cannot be built or the work does not fit. `what()` has the numbers.
class Infeasible : public std::runtime_error {
 public:
  Infeasible(Obstacle kind, const std::string& reason, double times_the_limit = 1)
      : std::runtime_error(reason), obstacle(kind), excess(times_the_limit) {}

  Obstacle obstacle;
  /// What it needs over what it may have; 1 if that has no measure.
  double excess;
};

/// Help for a word that is not among `known`: the closest one, or else the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& known);

}  // namespace tcosim::inline support
