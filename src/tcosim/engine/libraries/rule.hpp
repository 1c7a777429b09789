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

/// An entry of a software's `server` or `trainer`. Only the keys in its `settings` count.
template <class Values>
struct Entry : Rule {
  Values values;
};

/// Takes each key from the first entry that gives it.
template <class Values>
Values merge(const std::vector<const Entry<Values>*>& entries, Keys (*keys_of)(Values&)) {
  Values merged;
  if (entries.empty()) return merged;
  Values own;
  const Keys to = keys_of(merged);
  const Keys from = keys_of(own);
  for (std::size_t i = entries.size(); i-- > 0;) {
    own = entries[i]->values;
    // Numbers come from the members, which a fit changes, and not from the file's text.
    for (const Setting& setting : entries[i]->settings) {
      const Key& key = to.find(setting);
      key.is_numeric() ? key.numeric().set(from.find(setting).numeric().get()) : key.assign(setting);
    }
  }
  return merged;
}

}  // namespace tcosim::engine
