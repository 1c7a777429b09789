#include "tcosim/support/config/setting.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "tcosim/support/base/thousands.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::inline support {
namespace {

/// The entry that holds a figure's value, or null if this map is a group of keys.
const Node* value_entry(const Node& map) {
  for (const char* word : {"estimate", "fitted", "value"})
    if (const Node* entry = map.find(word)) return entry;
  return nullptr;
}

void read_figure(const Node& node, const Node& value, Setting& setting) {
  const std::string kind = lower_case(value.key);
  const bool is_uncertain = kind != "value";
  node.allow_only({kind, "range", "source"});
  setting.text = value.scalar();
  setting.where = value.where;
  setting.is_fitted = kind == "fitted";
  if (is_uncertain) setting.source = kind;
  if (const Node* source = node.find("source"))
    setting.source = (is_uncertain ? kind + ": " : "") + source->scalar();
  const Node* range = node.find("range");
  if (range == nullptr && !is_uncertain) return;
  if (range == nullptr || range->list().size() != 2)
    throw InputError(
        node.where,
        fmt::format("{} needs a range of two values", setting.is_fitted ? "a fitted value" : "an estimate"),
        "add 'range: [LOW, HIGH]'");
  for (const Node& end : range->list()) setting.range.push_back(end.scalar());
}

void flatten_into(const Node& map, Setting inherited, std::initializer_list<std::string_view> lists,
                  Settings& settings) {
  if (const Node* source = map.find("source")) inherited.source = source->scalar();
  for (const Node& child : map.map()) {
    if (lower_case(child.key) == "source") continue;
    Setting setting = inherited;
    setting.path += lower_case(trim(child.key));
    setting.key_where = child.key_where;
    setting.where = child.where;
    if (child.is_list() && std::ranges::count(lists, setting.path) > 0) {
      for (const Node& item : child.children)
        setting.text += (setting.text.empty() ? "" : " ") + item.scalar();
    } else if (!child.is_map()) {
      setting.text = child.scalar();
    } else if (const Node* value = value_entry(child)) {
      read_figure(child, *value, setting);
    } else {
      setting.path += '.';
      flatten_into(child, std::move(setting), lists, settings);
      continue;
    }
    settings.push_back(std::move(setting));
  }
}

}  // namespace

Settings flatten(const Node& map, const InputPath& folder, std::initializer_list<std::string_view> lists) {
  Settings settings;
  flatten_into(map, {.folder = folder}, lists, settings);
  refuse_repeats(settings);
  return settings;
}

Settings parse_assignments(const std::vector<std::string>& values, const std::string& flag) {
  Settings settings;
  for (const std::string& value : values) {
    const Location where{fmt::format("{} {}", flag, value)};
    for (const std::string& part : split(value, ',')) {
      const std::size_t equals = part.find('=');
      if (equals == std::string::npos)
        throw InputError(where, fmt::format("expected KEY=VALUE, found '{}'", part),
                         "commas separate assignments, so numbers cannot contain them");
      settings.push_back({std::string(trim(part.substr(0, equals))),
                          std::string(trim(part.substr(equals + 1))), where, where});
    }
  }
  refuse_repeats(settings);
  return settings;
}

void refuse_repeats(const Settings& settings) {
  std::map<std::string, int> lines;
  for (const Setting& setting : settings) {
    const auto [earlier, fresh] = lines.emplace(lower_case(setting.path), setting.key_where.line);
    if (fresh) continue;
    throw InputError(
        setting.key_where, fmt::format("'{}' is given twice", setting.path),
        earlier->second > 0 ? fmt::format("it is also on line {}; keep one", earlier->second) : "keep one");
  }
}

const Setting* find_setting(const Settings& settings, std::string_view path) {
  for (const Setting& setting : std::views::reverse(settings))
    if (setting.path.size() == path.size() && lower_case(setting.path) == path) return &setting;
  return nullptr;
}

std::optional<std::int64_t> plain_count(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, count);
  return error == std::errc{} && stop == end && count >= least && count <= most ? std::optional(count)
                                                                                : std::nullopt;
}

std::int64_t parse_count(const Setting& setting, std::int64_t least, std::int64_t most) {
  if (const auto plain = plain_count(setting.text, least, most)) return *plain;
  refuse_ambiguous_point(setting.text, setting.where);
  const double number = parse_number(setting.text, setting.where);
  if (number != std::floor(number) || number < least || number > most)
    throw InputError(setting.where, fmt::format("'{}' cannot be {}", setting.path, setting.text),
                     fmt::format("give a whole number from {} to {}", least, with_commas(most)));
  return static_cast<std::int64_t>(number);
}

bool parse_flag(const Setting& setting) {
  return parse_choice(setting, {"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
}

std::size_t parse_choice(const Setting& setting, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, lower_case(trim(setting.text)),
                                       [](const std::string& name) { return lower_case(name); });
  if (found == names.end())
    throw InputError(setting.where, fmt::format("'{}' cannot be '{}'", setting.path, setting.text),
                     suggest(setting.text, names));
  return found - names.begin();
}

}  // namespace tcosim::inline support
