#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/config/yaml.hpp"

namespace tcosim::inline support {

/// One key with its value, still as text, from a file or a flag.
struct Setting {
  /// The dotted key, such as `dram.size`, however the file nested it.
  std::string path;
  std::string text;
  Location key_where;
  Location where;
  /// The folder against which a relative path in the value resolves.
  InputPath folder;
  /// The value's provenance, such as a datasheet or a paper.
  std::string source;
  /// For an estimate or a fitted value: its lowest and highest plausible values.
  std::vector<std::string> range;
  bool is_fitted = false;
};

using Settings = std::vector<Setting>;

/// The setting for a map entry whose value is a scalar.
inline Setting setting_of(const Node& entry) {
  return {entry.key, entry.scalar(), entry.key_where, entry.where};
}

/// The setting for the command-line flag `--NAME`, which errors then name as the location.
inline Setting flag_setting(const std::string& name, const std::string& value) {
  const Location where{"--" + name};
  return {name, value, where, where};
}

/// Flattens nested keys, and refuses a key that is given twice in any spelling.
///
/// A value is plain, `{value: X, source: TEXT}`, or `{estimate: X, range: [LOW, HIGH]}` with `fitted` in
/// place of `estimate` if `calibrate` found it. A `source` beside other keys covers all of them that name
/// none.
/// The keys in `lists` may have a list, whose items become words with spaces between them.
Settings flatten(const Node& map, const InputPath& folder = {},
                 std::initializer_list<std::string_view> lists = {});

/// Reads the values of a repeatable flag, each `a=1` or `a=1,b=2`.
Settings parse_assignments(const std::vector<std::string>& values, const std::string& flag);

/// Throws if two settings have the same path.
void refuse_repeats(const Settings& settings);

/// The last setting of `path`, or null.
const Setting* find_setting(const Settings& settings, std::string_view path);

/// Reads a whole number between the two limits.
std::int64_t parse_count(const Setting& setting, std::int64_t least, std::int64_t most);

/// The fast path of `parse_count`: succeeds only for plain digits within the limits.
std::optional<std::int64_t> plain_count(std::string_view text, std::int64_t least, std::int64_t most);

bool parse_flag(const Setting& setting);

/// The position of the setting's value among `names`, in any letter case.
std::size_t parse_choice(const Setting& setting, const std::vector<std::string>& names);

template <class Enum>
Enum parse_enum(const Setting& setting) {
  return static_cast<Enum>(parse_choice(setting, all_names<Enum>()));
}

}  // namespace tcosim::inline support
