#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tcosim/base/enum_names.hpp"

namespace tcosim {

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
};

/// Kinds of reasons why a design is infeasible. Stores keep these numbers.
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
  PowerBudget
};
constexpr auto names_of(Obstacle /*unused*/) {
  return name_list("constraint", "reticle", "clock", "die edge", "package", "cooling", "rack power", "memory",
                   "latency target", "kernel", "plan", "power budget");
}

/// The input is sound, but the design cannot be built or the work does not fit. `what()` has the numbers.
class Infeasible : public std::runtime_error {
 public:
  Infeasible(Obstacle kind, const std::string& reason) : std::runtime_error(reason), obstacle(kind) {}

  Obstacle obstacle;
};

/// Help for a word that is not among `known`: the closest one, or else the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& known);

}  // namespace tcosim
