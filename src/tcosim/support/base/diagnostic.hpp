#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/feasible.hpp"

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

  /// The cause and the help on one line, without the location.
  std::string summary() const;
  /// Like `summary`, but prefixed with the location if there is one.
  std::string placed_summary() const;
  /// A copy with `circumstance` appended to the cause.
  InputError with(std::string_view circumstance) const;

 private:
  explicit InputError(const std::string& text) : std::runtime_error(text) {}
};

/// Help text for a word that is not among `known`: "did you mean ...?", or else a list of the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& known);

}  // namespace tcosim::inline support
