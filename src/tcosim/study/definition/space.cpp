#include "tcosim/study/definition/space.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::study {
namespace {

/// A long range is validated only at its ends: this many values at each.
constexpr std::size_t checked_ends = 500;
/// A value keeps the unit that it was typed in if the key's usual unit would take more than this many extra
/// digits, as 16 GB does.
constexpr std::size_t ugly_digits = 4;

/// The text after a quantity's number, including any space; empty if there is none, or if it comes first.
std::string unit_of(const std::string& text) {
  const std::size_t last_digit = text.find_last_of("0123456789", text.find_first_not_of("0123456789.,_e+-"));
  const bool has_words =
      last_digit != std::string::npos && text.find_first_not_of("0123456789.,_e+- ") != std::string::npos;
  return has_words ? text.substr(last_digit + 1) : "";
}

class SpaceReader {
 public:
  SpaceReader(const InputPath& folder, const KeyFinder& find_key) : folder_(folder), find_key_(find_key) {}

  void read(const Node& map, const std::string& prefix) {
    for (const Node& entry : map.map()) {
      const bool is_range = entry.is_map() && std::ranges::any_of(range_keys(), [&](const std::string& key) {
                              return entry.find(key) != nullptr;
                            });
      if (entry.is_map() && !is_range) {
        read(entry, prefix + lower_case(trim(entry.key)) + ".");
        continue;
      }
      Settings keys;
      for (const std::string& name : split(entry.key, ','))
        keys.push_back({prefix + lower_case(trim(name)), "", entry.key_where, entry.where, folder_});
      add(is_range ? read_range(entry, keys) : read_list(entry, keys, prefix), entry.where);
    }
  }

  KeySpace space;

 private:
  static std::vector<std::string> range_keys() { return {"from", "to", "step", "times"}; }

  static void check_count(double count, const Location& where) {
    if (count > KeySpace::limit)
      throw InputError(where,
                       fmt::format("these keys have over {:g} combinations, which even 'search:' cannot take",
                                   KeySpace::limit),
                       "take larger steps, or vary fewer keys");
  }

  KeyAxis read_range(const Node& range, const Settings& keys) const {
    range.allow_only(range_keys());
    const Key* found = find_key_(keys[0]);
    for (const Setting& setting : keys) {
      const Key* key = find_key_(setting);
      if (key != nullptr && !key->is_numeric())
        throw InputError(range.where, fmt::format("'{}' is not a number, so it has no range", setting.path),
                         "list its values in [ ]");
    }
    const Key scale{.unit = found == nullptr ? "" : found->unit};
    const std::string unit = unit_of(range.at("from").scalar());
    const auto number = [&](std::string_view name) {
      Setting end = setting_of(range.at(name));
      // Without a key the unit cannot be converted, so strip it here and append it again to each value.
      if (found == nullptr && unit_of(end.text) == unit) end.text.resize(end.text.size() - unit.size());
      return (found != nullptr ? *found : scale).number(end);
    };
    const double from = number("from");
    const double to = number("to");
    const double one =
        found == nullptr || unit.empty() ? 1 : scale.number({.text = "1" + unit, .where = range.where});
    if (to < from) throw InputError(range.at("to").where, "'to' is below 'from'", "exchange them");
    const Node* times = range.find("times");
    if ((times == nullptr) == (range.find("step") == nullptr))
      throw InputError(range.where, "a range has either a 'step' or 'times'",
                       "write 'step: 64' to add, or 'times: 2' to double");
    const double step = times != nullptr ? parse_number(times->scalar(), times->where) : number("step");
    if (times == nullptr && step <= 0) throw InputError(range.at("step").where, "'step' must be positive");
    if (times != nullptr && (step <= 1 || from <= 0))
      throw InputError(times->where, "'times' must be above 1, and 'from' above 0");
    // The tolerance keeps the end of the range when rounding makes the last step fall just short.
    const double steps =
        std::floor((times != nullptr ? std::log(to / from) / std::log(step) : (to - from) / step) + 1e-9);
    check_count(steps, range.where);
    return {.listed = {keys},
            .in_range =
                [=, multiplies = times != nullptr, is_converted = found != nullptr](std::size_t position) {
                  const double value = multiplies ? from * std::pow(step, position) : from + position * step;
                  const std::string as_typed = fmt::format("{:.12g}{}", value / one, unit);
                  const std::string customary = scale.spell(value);
                  return !is_converted || (!unit.empty() && as_typed.size() + ugly_digits < customary.size())
                             ? as_typed
                             : customary;
                },
            .size = static_cast<std::size_t>(steps) + 1};
  }

  KeyAxis read_list(const Node& list, const Settings& keys, const std::string& prefix) const {
    if (list.children.empty()) {
      find_key_(keys[0]);
      throw InputError(list.where, fmt::format("'{}' needs values to take", keys[0].path),
                       "write [A, B] or {from: A, to: B, step: C}; one value goes under 'set'");
    }
    KeyAxis axis{.size = list.children.size()};
    for (const Node& item : list.children)
      axis.listed.push_back(list.children[0].is_map() ? read_group(item, prefix, axis)
                                                      : read_values(item, keys));
    return axis;
  }

  /// Reads one item of a list: a value for all the keys, or a list with one for each.
  static Settings read_values(const Node& item, Settings keys) {
    const bool has_each = item.is_list() && keys.size() > 1;
    if (has_each && item.children.size() != keys.size())
      throw InputError(item.where, fmt::format("{} keys vary together, but this has {} values", keys.size(),
                                               item.children.size()));
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const Node& value = has_each ? item.children[i] : item;
      keys[i].text = value.scalar();
      keys[i].where = value.where;
    }
    return keys;
  }

  /// Reads an item that is a map of keys, and orders them as in the list's first item.
  Settings read_group(const Node& item, const std::string& prefix, const KeyAxis& axis) const {
    Settings values = flatten(item, folder_);
    for (Setting& value : values) value.path.insert(0, prefix);
    if (values.empty()) throw InputError(item.where, "this sets no key");
    if (axis.listed.empty()) return values;
    Settings ordered;
    for (const Setting& first : axis.listed[0])
      if (const Setting* value = find_setting(values, first.path)) ordered.push_back(*value);
    if (ordered.size() != values.size() || values.size() != axis.listed[0].size())
      throw InputError(item.where, "this has other keys than the first of its list",
                       "give each the same keys");
    return ordered;
  }

  void check_values(const KeyAxis& axis) const {
    std::set<std::vector<std::string>> seen;
    for (std::size_t position = 0; position < axis.size; ++position) {
      if (axis.in_range && position == checked_ends && axis.size > 2 * checked_ends)
        position = axis.size - checked_ends;
      const Settings values = axis.at(position);
      std::vector<std::string> meant;
      for (const Setting& value : values) {
        const Key* key = find_key_(value);

        meant.push_back(key != nullptr ? key->canonical(value) : value.text);
      }
      if (!seen.insert(meant).second)
        throw InputError(values[0].where,
                         fmt::format("'{}' takes the value {} twice", axis.name(), values[0].text),
                         "keep one");
    }
  }

  void add(KeyAxis axis, const Location& where) {
    for (const Setting& key : axis.listed[0]) axis.paths.push_back(key.path);
    check_values(axis);
    check_count(static_cast<double>(space.size()) * axis.size, where);
    space.axes.push_back(std::move(axis));
    refuse_repeats(space.values(0));
  }

  const InputPath& folder_;
  const KeyFinder& find_key_;
};

}  // namespace

Settings KeyAxis::at(std::size_t position) const {
  if (!in_range) return listed[position];
  Settings values = listed[0];
  for (Setting& value : values) value.text = in_range(position);
  return values;
}

std::string KeyAxis::name() const { return fmt::format("{}", fmt::join(paths, ", ")); }

std::size_t KeySpace::stride(std::size_t axis) const {
  std::size_t count = 1;
  while (++axis < axes.size()) count *= axes[axis].size;
  return count;
}

Settings KeySpace::values(std::size_t combination) const {
  Settings all;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    std::ranges::move(axes[axis].at(position(combination, axis)), std::back_inserter(all));
  return all;
}

KeySpace read_space(const Node& vary, const InputPath& folder, const KeyFinder& find_key) {
  SpaceReader reader(folder, find_key);
  reader.read(vary, "");
  return std::move(reader.space);
}

void change_settings(Settings& settings, const Settings& changes, std::string_view prefix) {
  for (Setting change : changes) {
    if (!change.path.starts_with(prefix)) continue;
    change.path.erase(0, prefix.size());
    std::erase_if(settings, [&](const Setting& setting) { return setting.path == change.path; });
    settings.push_back(std::move(change));
  }
}

std::string spell(const Settings& values) {
  std::string text;
  for (const Setting& value : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", value.path, value.text);
  return text;
}

}  // namespace tcosim::study
