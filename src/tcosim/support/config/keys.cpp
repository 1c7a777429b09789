#include "tcosim/support/config/keys.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/thousands.hpp"

namespace tcosim::inline support {
namespace {

constexpr double largest_count = 1e12;

double checked_real(const Key& key, const Setting& setting) {
  const double value = key.number(setting);
  // Limits hold to rounding, so that 10 GHz and 10000 MHz fare alike.
  if (value >= key.least * (1 - 1e-12) && value <= key.most * (1 + 1e-12) &&
      (value > 0 || !key.must_be_positive))
    return value;
  throw InputError(setting.where, fmt::format("'{}' cannot be {}", key.path, setting.text),
                   "give " + key.accepts());
}

void check_range(const Key& key, const Setting& setting) {
  if (setting.range.empty() || !key.is_numeric()) return;
  const auto end = [&](int i) {
    const Setting bound{.text = setting.range[i], .where = setting.where};
    return key.is_drawn ? checked_real(key, bound) : key.number(bound);
  };
  const double value = key.number(setting);
  if (value < end(0) * (1 - 1e-12) || value > end(1) * (1 + 1e-12))
    throw InputError(setting.where, fmt::format("{} lies outside its own range, {} to {}", setting.text,
                                                setting.range[0], setting.range[1]));
}

}  // namespace

Key& Key::between(double low, double high) {
  least = low;
  most = high;
  return *this;
}

Key& Key::positive() {
  must_be_positive = true;
  return *this;
}

Key& Key::required() {
  is_required = true;
  return *this;
}

Key& Key::measured() {
  is_measured = true;
  return *this;
}

Key& Key::drawn() {
  is_drawn = true;
  return *this;
}

Key& Key::fitted(double low, double high) {
  fit_low = low;
  fit_high = high;
  return measured();
}

Key& Key::only_for(std::string_view kind) {
  scope = kind;
  return *this;
}

bool Key::is_numeric() const {
  return std::holds_alternative<double*>(target) || std::holds_alternative<std::int64_t*>(target);
}

double Key::number(const Setting& setting) const {
  if (std::holds_alternative<std::int64_t*>(target)) refuse_ambiguous_point(setting.text, setting.where);
  return unit.empty() ? parse_number(setting.text, setting.where)
                      : parse_quantity(setting.text, unit, setting.where);
}

std::string Key::spell(double value) const {
  constexpr int digits = 12;
  return unit.empty() ? fmt::format("{:.{}g}", value, digits) : format_quantity(value, unit, digits);
}

void Key::assign(const Setting& setting) const {
  if (double* const* real = std::get_if<double*>(&target)) {
    **real = checked_real(*this, setting);
  } else if (std::int64_t* const* count = std::get_if<std::int64_t*>(&target)) {
    **count = parse_count(setting, static_cast<std::int64_t>(must_be_positive ? 1 : least),
                          static_cast<std::int64_t>(std::min(most, largest_count)));
  } else if (bool* const* flag = std::get_if<bool*>(&target)) {
    **flag = parse_flag(setting);
  } else if (std::string* const* text = std::get_if<std::string*>(&target)) {
    **text = setting.text;
  } else if (const Choice* choice = std::get_if<Choice>(&target)) {
    choice->set(parse_choice(setting, choice->names));
  } else {
    const auto& entry = std::get<Entry>(target);
    *entry.reference = {setting.text, setting.where, setting.folder};
    // A model may be large or binary, and a pool's chip may be the design itself; their readers check those.
    if (entry.catalogue_kind != CatalogueKind::Model && entry.catalogue_kind != CatalogueKind::Chip)
      open_source(entry.catalogue_kind, *entry.reference);
  }
  check_range(*this, setting);
}

std::string Key::value() const {
  if (double* const* real = std::get_if<double*>(&target)) return spell(**real);
  if (std::int64_t* const* count = std::get_if<std::int64_t*>(&target)) return std::to_string(**count);
  if (bool* const* flag = std::get_if<bool*>(&target)) return **flag ? "true" : "false";
  if (std::string* const* text = std::get_if<std::string*>(&target)) return **text;
  if (const Choice* choice = std::get_if<Choice>(&target)) return choice->names[choice->get()];
  return std::get<Entry>(target).reference->name;
}

bool Key::agrees_with(const Key& other) const {
  // Spelling a number is slow, and needed only to tell whether two differ by more than rounding.
  double* const* real = std::get_if<double*>(&target);
  return (real != nullptr && **real == *std::get<double*>(other.target)) || value() == other.value();
}

std::string Key::accepts() const {
  if (std::holds_alternative<bool*>(target)) return "true or false";
  if (std::holds_alternative<std::string*>(target)) return "text";
  if (const Choice* choice = std::get_if<Choice>(&target))
    return fmt::format("{}", fmt::join(choice->names, ", "));
  if (const Entry* entry = std::get_if<Entry>(&target))
    return fmt::format("a {} by name or path", name_of(entry->catalogue_kind));
  if (least == most) return spell(least);
  std::string noun = std::holds_alternative<double*>(target) ? "a number" : "a whole number";
  if (!unit.empty()) noun = "a quantity";
  if (most < Key{}.most) return fmt::format("{} from {} to {}", noun, spell(least), spell(most));
  return fmt::format("{} {} {}", noun, must_be_positive ? "above" : "of at least", spell(least));
}

const Key& Keys::find(const Setting& setting) const {
  const std::string path = lower_case(setting.path);
  const auto found = std::ranges::find(keys_, path, &Key::path);
  if (found != keys_.end()) return *found;
  std::vector<std::string> paths;
  std::vector<std::string> members;
  for (const Key& key : keys_) {
    paths.push_back(key.path);
    if (key.path.starts_with(path + ".")) members.push_back(key.path);
  }
  if (!members.empty())
    throw InputError(setting.key_where, fmt::format("'{}' is a group of keys, not a value", setting.path),
                     fmt::format("set one of {}", fmt::join(members, ", ")));
  throw InputError(setting.key_where, fmt::format("unknown key '{}'", setting.path), suggest(path, paths));
}

void Keys::assign(const Settings& settings) const {
  for (const Setting& setting : settings) find(setting).assign(setting);
}

void Keys::check_required(const Settings& given, const Location& where, std::string_view scope) const {
  std::vector<std::string> missing;
  for (const Key& key : keys_)
    if (key.is_required && (key.scope.empty() || key.scope == scope) &&
        find_setting(given, key.path) == nullptr)
      missing.push_back(key.path);
  if (!missing.empty())
    throw InputError(where, fmt::format("missing {}", fmt::join(missing, ", ")),
                     "docs/keys.md explains each key");
}

}  // namespace tcosim::inline support
