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
  // Limits allow for rounding error, so that 10 GHz and 10000 MHz are treated alike.
  if (value >= key.least * (1 - 1e-12) && value <= key.most * (1 + 1e-12) &&
      (value > 0 || !key.must_be_positive))
    return value;
  throw InputError(setting.where, fmt::format("'{}' cannot be {}", key.path, setting.text),
                   "give " + key.accepts());
}

double checked_number(const Key& key, const Setting& setting) {
  if (!key.is_whole()) return checked_real(key, setting);
  return static_cast<double>(parse_count(setting,
                                         static_cast<std::int64_t>(key.must_be_positive ? 1 : key.least),
                                         static_cast<std::int64_t>(std::min(key.most, largest_count))));
}

void check_entry(CatalogueKind kind, const Reference& reference) {
  // A model may be large or binary, and a pool's chip may be the design itself; their readers check those.
  if (kind != CatalogueKind::Model && kind != CatalogueKind::Chip) open_source(kind, reference);
}

void check_range(const Key& key, const Setting& setting) {
  if (setting.range.empty() || !key.is_numeric()) return;
  const auto end = [&](int i) {
    const Setting bound{.text = setting.range[i], .where = setting.where};
    return key.is_sampled ? checked_real(key, bound) : key.number(bound);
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

Key& Key::sampled() {
  is_sampled = true;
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

Key& Key::unset_by_zero() {
  is_unset_by_zero = true;
  return *this;
}

double Key::number(const Setting& setting) const {
  if (is_whole()) refuse_ambiguous_point(setting.text, setting.where);
  return unit.empty() ? parse_number(setting.text, setting.where)
                      : parse_quantity(setting.text, unit, setting.where);
}

std::string Key::spell(double value) const {
  constexpr int digits = 12;

  std::string text =
      unit.empty() ? fmt::format("{:.{}g}", value, digits) : format_quantity(value, unit, digits);
  const std::string figure = text.substr(0, text.find(' '));
  if (!point_may_group_thousands(figure)) return text;
  try {
    number({.text = text});
  } catch (const InputError&) {
    // A fourth decimal shows that the point in 3.864 does not group thousands.
    text.insert(figure.size(), "0");
  }
  return text;
}

void Key::assign(const Setting& setting) const {
  if (is_numeric()) {
    const double given = checked_number(*this, setting);
    numeric().set(given == 0 && is_unset_by_zero ? std::nullopt : std::optional(given));
  } else if (bool* const* flag = std::get_if<bool*>(&target)) {
    **flag = parse_flag(setting);
  } else if (std::string* const* text = std::get_if<std::string*>(&target)) {
    **text = setting.text;
  } else if (const Choice* choice = std::get_if<Choice>(&target)) {
    choice->write(choice->member, parse_choice(setting, {choice->names.begin(), choice->names.end()}));
  } else {
    const auto& entry = std::get<Entry>(target);
    *entry.reference = {setting.text, setting.where, setting.folder};
    check_entry(entry.catalogue_kind, *entry.reference);
  }
  check_range(*this, setting);
}

std::string Key::canonical(const Setting& setting) const {
  if (const Choice* choice = std::get_if<Choice>(&target))
    return std::string(choice->names[parse_choice(setting, {choice->names.begin(), choice->names.end()})]);
  if (std::holds_alternative<bool*>(target)) return parse_flag(setting) ? "true" : "false";
  if (const Entry* entry = std::get_if<Entry>(&target))
    check_entry(entry->catalogue_kind, {setting.text, setting.where, setting.folder});
  if (!is_numeric()) return setting.text;
  const double given = checked_number(*this, setting);
  check_range(*this, setting);
  return spell(given);
}

std::string Key::value() const {
  if (is_numeric()) {
    const std::optional<double> held = is_unset_by_zero ? numeric().get().value_or(0) : numeric().get();
    return !held ? "" : is_whole() ? std::to_string(std::llround(*held)) : spell(*held);
  }
  if (bool* const* flag = std::get_if<bool*>(&target)) return **flag ? "true" : "false";
  if (std::string* const* text = std::get_if<std::string*>(&target)) return **text;
  if (const Choice* choice = std::get_if<Choice>(&target))
    return std::string(choice->names[choice->read(choice->member)]);
  return std::get<Entry>(target).reference->name;
}

bool Key::agrees_with(const Key& other) const {
  // Formatting a number is slow, and needed only to tell whether two differ by more than rounding.
  return (is_numeric() && numeric().get() == other.numeric().get()) || value() == other.value();
}

std::string Key::accepts() const {
  if (std::holds_alternative<bool*>(target)) return "true or false";
  if (std::holds_alternative<std::string*>(target)) return "text";
  if (const Choice* choice = std::get_if<Choice>(&target))
    return fmt::format("{}", fmt::join(choice->names, ", "));
  if (const Entry* entry = std::get_if<Entry>(&target))
    return fmt::format("a {} by name or path", name_of(entry->catalogue_kind));
  if (least == most) return spell(least);
  std::string noun = is_whole() ? "a whole number" : "a number";
  if (!unit.empty()) noun = "a quantity";
  if (most < Key{}.most) return fmt::format("{} from {} to {}", noun, spell(least), spell(most));
  return fmt::format("{} {} {}", noun, must_be_positive ? "above" : "of at least", spell(least));
}

Key& Keys::start(KeyText path, KeyText meaning) {
  for (KeyText* text : {&path, &meaning})
    if (text->owner) owned_.push_back(std::move(text->owner));
  Key& key = keys_.emplace_back();
  key.path = path.view;
  key.meaning = meaning.view;
  key.affects = affects_;
  return key;
}

Key& Keys::add(KeyText path, Reference& member, CatalogueKind catalogue_kind, KeyText meaning) {
  Key& key = start(std::move(path), std::move(meaning));
  key.target = Key::Entry{catalogue_kind, &member};
  return key;
}

const Key& Keys::find(const Setting& setting) const {
  const std::string path = lower_case(setting.path);
  const auto found = std::ranges::find(keys_, path, &Key::path);
  if (found != keys_.end()) return *found;
  std::vector<std::string> paths;
  std::vector<std::string> members;
  for (const Key& key : keys_) {
    paths.emplace_back(key.path);
    if (key.path.starts_with(path + ".")) members.emplace_back(key.path);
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
      missing.emplace_back(key.path);
  if (!missing.empty())
    throw InputError(where, fmt::format("missing {}", fmt::join(missing, ", ")),
                     "docs/keys.md explains each key");
}

}  // namespace tcosim::inline support
