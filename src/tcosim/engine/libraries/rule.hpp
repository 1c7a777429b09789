#pragma once

#include <string>

#include "tcosim/support/config/keys.hpp"

namespace tcosim::engine {

/// What every entry of a software file has.
struct Rule {
  std::string name;
  /// Values that a chip's keys must have for the rule to apply. Numbers are minima.
  Settings needs;
  /// The rule does not apply to a chip that has all of these, if there are any.
  Settings unless;
  /// Its plain keys, with their sources.
  Settings settings;
  Location where;
  /// Whether only whole deployments measure it, so that `calibrate` fits it to those.
  bool fitted_to_serving = false;

  bool suits(const Keys& chip) const;
};

}  // namespace tcosim::engine
